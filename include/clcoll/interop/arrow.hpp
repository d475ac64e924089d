#pragma once
// Tables in and out through Arrow's C data and stream interfaces. It needs no Arrow library.

#include <clcoll/clcoll.hpp>
#include <clcoll/detail/core/arrow.hpp>

#include <string>
#include <vector>

namespace clcoll {

/// In place of the names of a struct's fields, or for the parts of a tuple, or for a single number.
using ColumnNames = std::vector<std::string>;

namespace detail {

template <Element T>
Column column_of() {
    if constexpr (part_count<T> == 0) {
        return {Column::Kind::number, type_of<T>};
    } else if constexpr (is_array<T>) {
        return {Column::Kind::list, Type::none, std::vector(part_count<T>, column_of<PartType<0, T>>())};
    } else {
        Column column{is_tuple<T> ? Column::Kind::by_position : Column::Kind::by_name};
        [&]<std::size_t... I>(std::index_sequence<I...>) {
            column.parts = {column_of<PartType<I, T>>()...};
        }(std::make_index_sequence<part_count<T>>{});
        for (std::size_t k = 0; k < part_count<T>; ++k) {
            if constexpr (Struct<T>) {
                column.parts[k].name = FieldsOf<T>::clcoll_field_names()[k];
            } else {
                column.parts[k].name = is_tuple<T> ? std::to_string(k) : k == 0 ? "real" : "imag";
            }
        }
        return column;
    }
}

template <Element T>
Column column_of(const char* operation, const ColumnNames& names) {
    Column column = column_of<T>();
    column.rename(operation, names);
    return column;
}

/// One of Arrow's structs, which users hold by reference or by pointer.
template <class Struct>
class Either {
public:
    Either(Struct& given) : given_(&given) {}
    Either(Struct* given) : given_(given) {
        if (given == nullptr) throw UsageError("from_arrow and to_arrow take no null pointer");
    }

    Struct& operator*() const { return *given_; }

private:
    Struct* given_;
};

/// The values, and which are present or else null.
template <Collection C>
std::pair<NodePtr, NodePtr> exported_nodes(const C& collection) {
    if constexpr (std::derived_from<C, CLFilteredArray<Plain<C>>>) {
        return {clcoll_node(collection.values()), clcoll_node(collection.presence())};
    } else {
        return {store(clcoll_node(collection)), nullptr};
    }
}

} // namespace detail

/// Copies a record batch or an array to the device, and leaves it to the caller to release both structs. A row with a
/// null in any column that `T` takes is absent from the view.
template <Element T>
[[nodiscard]] CLView<T> from_arrow(detail::Either<const ArrowSchema> schema, detail::Either<const ArrowArray> array,
                                   const ColumnNames& names = {}) {
    return {detail::FromNode{}, detail::import_batch(detail::column_of<T>("from_arrow", names), *schema, *array)};
}

/// The same for all the batches that a stream has left. The caller releases the stream.
template <Element T>
[[nodiscard]] CLView<T> from_arrow(detail::Either<ArrowArrayStream> stream, const ColumnNames& names = {}) {
    return {detail::FromNode{}, detail::import_stream(detail::column_of<T>("from_arrow", names), *stream)};
}

/// Waits, and fills both structs with a copy that lives until they are released. Only a `CLFilteredArray` gives nulls.
template <detail::Collection C>
void to_arrow(const C& collection, detail::Either<ArrowSchema> schema, detail::Either<ArrowArray> array,
              const ColumnNames& names = {}) {
    const auto [values, presence] = detail::exported_nodes(collection);
    detail::export_batch(detail::column_of<detail::Plain<C>>("to_arrow", names), values, presence, *schema, *array);
}

/// The same as a stream of one batch.
template <detail::Collection C>
void to_arrow(const C& collection, detail::Either<ArrowArrayStream> stream, const ColumnNames& names = {}) {
    const auto [values, presence] = detail::exported_nodes(collection);
    detail::export_stream(detail::column_of<detail::Plain<C>>("to_arrow", names), values, presence, *stream);
}

} // namespace clcoll
