#pragma once

#include <clcoll/array.hpp>
#include <clcoll/detail/core/sparse.hpp>
#include <clcoll/shaped.hpp>

#include <concepts>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <ranges>
#include <type_traits>

namespace clcoll {

namespace detail {

template <class R>
concept IndexRange = std::ranges::input_range<R> && std::integral<std::ranges::range_value_t<R>>;

} // namespace detail

/// A sparse matrix in the current context. It never changes, and copies share it.
template <Element T>
class SparseMatrix {
public:
    using value_type = T;

    /// From CSR: row i has the entries from `row_offsets[i]` to `row_offsets[i + 1]`. Within a row, columns may come in
    /// any order, and those that repeat add up.
    template <detail::IndexRange Offsets = std::initializer_list<std::int64_t>,
              detail::IndexRange Columns = std::initializer_list<std::int64_t>,
              std::ranges::input_range Values = std::initializer_list<T>>
        requires std::convertible_to<std::ranges::range_reference_t<Values>, T>
    SparseMatrix(std::int64_t rows, std::int64_t cols, Offsets&& row_offsets, Columns&& columns, Values&& values)
        : rows_(rows), cols_(cols) {
        using Column = std::conditional_t<std::same_as<std::ranges::range_value_t<Columns>, std::int32_t>, std::int32_t,
                                          std::int64_t>;
        const detail::HostElements<T> entries(values);
        nonzeros_ = entries.size();
        data_ = detail::upload_sparse({rows, cols, detail::HostElements<std::int64_t>(row_offsets).span(),
                                       detail::HostElements<Column>(columns).span(), detail::host_layout<T>(),
                                       entries.data(), entries.size()});
    }

    // Moving would leave a matrix with no data behind.
    SparseMatrix(const SparseMatrix&) = default;
    SparseMatrix& operator=(const SparseMatrix&) = default;

    std::int64_t rows() const { return rows_; }
    std::int64_t cols() const { return cols_; }
    Shape<2> shape() const { return {{rows_, cols_}}; }
    /// The entries it was given.
    std::int64_t nonzeros() const { return nonzeros_; }
    Context context() const { return detail::context_of(*data_); }

    /// A matrix of its own, which the host lays out anew.
    [[nodiscard]] SparseMatrix transpose() const {
        SparseMatrix result = *this;
        std::swap(result.rows_, result.cols_);
        result.data_ = detail::transpose_sparse(*data_, detail::host_layout<T>());
        return result;
    }

    /// A view, with elements of the type of an entry times an element of `x`, which is a vector or a matrix.
    template <detail::Collection C>
        requires(detail::rank_of<C> <= 2)
    friend auto operator*(const SparseMatrix& matrix, const C& x) {
        using X = detail::Plain<C>;
        using R = detail::ResultOf<std::multiplies<>, T, X>;
        const std::multiplies<> multiply;
        const detail::ElementFunction<std::multiplies<>, R, T, X> term(multiply);
        if constexpr (detail::rank_of<C> == 1) {
            return CLView<R>(detail::FromNode{}, detail::sparse_product(*matrix.data_, clcoll_node(x), term.callback(),
                                                                        detail::fiber_types<R>));
        } else {
            return CLView<R, 2>(detail::FromNode{},
                                detail::sparse_product(*matrix.data_, detail::Shaped{clcoll_node(x), x.shape()},
                                                       term.callback(), detail::fiber_types<R>),
                                Shape<2>{matrix.rows_, x.shape()[1]});
        }
    }

private:
    std::int64_t rows_;
    std::int64_t cols_;
    std::int64_t nonzeros_ = 0;
    std::shared_ptr<const detail::SparseData> data_;
};

} // namespace clcoll
