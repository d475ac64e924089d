// The schema is matched with the element type first, which gives the way to each fiber's column. The batches are then
// checked and copied fiber by fiber.

#include "api/arrow/formats.hpp"
#include "array/host_memory.hpp"
#include "exec/rows.hpp"

#include <clcoll/errors.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace clcoll::detail {
namespace api {
namespace {

/// From a table or a struct to one of its columns, or from a list to one of its items.
struct Descent {
    std::int64_t child;
    std::int64_t list_size = 1;
    std::int64_t item = 0;
};

struct Leaf {
    std::vector<Descent> way;
    std::string name;
    const ArrowSchema* schema;
    Type type;
};

[[noreturn]] void refuse_column(const std::string& name, const std::string& why) {
    throw UsageError(fmt::format("from_arrow: {} {}", name.empty() ? "the array" : "column '" + name + "'", why));
}

std::string_view own_name(const ArrowSchema* schema) { return schema->name != nullptr ? schema->name : ""; }

std::span<ArrowSchema* const> children_of(const ArrowSchema& schema) {
    return {schema.children, static_cast<std::size_t>(schema.n_children)};
}

std::string column_list(const ArrowSchema& table) {
    std::vector<std::string_view> names;
    std::ranges::transform(children_of(table), std::back_inserter(names), own_name);
    return fmt::format("'{}'", fmt::join(names, "', '"));
}

void require_number(const Leaf& leaf) {
    const std::optional<Type> given = type_of_format(leaf.schema->format);
    // The producer chooses how wide the codes are.
    if (leaf.schema->dictionary != nullptr ? given && ir::is_integer(*given) && ir::is_integer(leaf.type)
                                           : given == leaf.type)
        return;
    refuse_column(leaf.name, fmt::format("holds {}, but its field is {}",
                                         leaf.schema->dictionary != nullptr ? "a dictionary's integer codes"
                                                                            : describe_format(leaf.schema->format),
                                         name_of(leaf.type)));
}

void find_leaves(const Column& wanted, const Leaf& at, std::vector<Leaf>& leaves) {
    const ArrowSchema& schema = *at.schema;
    const std::string_view format = schema.format;
    const auto descend = [&](const Column& part, Descent descent) {
        Leaf inner = at;
        inner.way.push_back(descent);
        inner.schema = schema.children[descent.child];
        if (format == "+s") inner.name += (at.name.empty() ? "" : ".") + std::string(own_name(inner.schema));
        find_leaves(part, inner, leaves);
    };
    const auto count = std::ssize(wanted.parts);
    if (wanted.kind == Column::Kind::number || wanted.kind == Column::Kind::list) {
        if (format == "+s" && at.way.empty()) {
            if (schema.n_children == 1) return descend(wanted, {0});
            throw UsageError("from_arrow: name the column that is wanted, among " + column_list(schema));
        }
        if (wanted.kind == Column::Kind::number)
            return require_number(leaves.emplace_back(Leaf{at.way, at.name, at.schema, wanted.type}));
        if (format != fmt::format("+w:{}", count))
            refuse_column(at.name, fmt::format("holds {}, but its field needs lists of the fixed size {}",
                                               describe_format(format), count));
        for (std::int64_t item = 0; item < count; ++item) descend(wanted.parts[0], {0, count, item});
        return;
    }
    if (format != "+s")
        refuse_column(at.name,
                      fmt::format("holds {}, but {} columns are wanted of it", describe_format(format), count));
    if (wanted.kind == Column::Kind::by_position && schema.n_children != count)
        refuse_column(
            at.name,
            fmt::format("has the columns {}, but the tuple has {} parts; pass the names of those that are wanted",
                        column_list(schema), count));
    for (std::int64_t position = 0; const Column& part : wanted.parts) {
        const std::span<ArrowSchema* const> columns = children_of(schema);
        const auto namesakes = std::ranges::count(columns, part.name, own_name);
        if (wanted.kind == Column::Kind::by_name && namesakes != 1)
            refuse_column((at.name.empty() ? "" : at.name + ".") + part.name,
                          fmt::format("{} among {}", namesakes == 0 ? "is missing" : "occurs more than once",
                                      column_list(schema)));
        descend(part, {wanted.kind == Column::Kind::by_name
                           ? std::ranges::find(columns, part.name, own_name) - columns.begin()
                           : position++});
    }
}

/// Row `i` of a batch is at `first + step * i` in the array's buffers.
struct Placed {
    bool is_null(std::int64_t row) const { return has_nulls() && !bit_at(array->buffers[0], first + step * row); }
    bool has_nulls() const { return array->null_count != 0 && array->n_buffers > 0 && array->buffers[0] != nullptr; }

    const ArrowArray* array;
    std::int64_t first;
    std::int64_t step;
};

/// Its bytes, which are all that two dictionaries need to share.
std::optional<std::string_view> dictionary_entry(const Leaf& leaf, const ArrowArray& dictionary, std::int64_t code) {
    if (Placed{&dictionary, dictionary.offset, 1}.is_null(code)) return std::nullopt;
    const std::string_view format = leaf.schema->dictionary->format;
    const std::int64_t index = dictionary.offset + code;
    const auto bytes = [&](std::int64_t buffer, std::int64_t from, std::int64_t to) {
        return std::string_view(static_cast<const char*>(dictionary.buffers[buffer]) + from,
                                static_cast<std::size_t>(to - from));
    };
    const auto between_offsets = [&]<class Offset>(const Offset* offsets) {
        return bytes(2, offsets[index], offsets[index + 1]);
    };
    if (format == "u" || format == "z") return between_offsets(static_cast<const std::int32_t*>(dictionary.buffers[1]));
    if (format == "U" || format == "Z") return between_offsets(static_cast<const std::int64_t*>(dictionary.buffers[1]));
    if (format == "vu" || format == "vz") {
        // A view has a length, and then up to 12 bytes, or else a prefix, a buffer and an offset.
        const std::int32_t* view = static_cast<const std::int32_t*>(dictionary.buffers[1]) + 4 * index;
        return view[0] <= 12 ? bytes(1, 16 * index + 4, 16 * index + 4 + view[0])
                             : bytes(2 + view[2], view[3], view[3] + view[0]);
    }
    const std::optional<Type> type = type_of_format(format);
    if (!type || type == Type::boolean)
        refuse_column(leaf.name,
                      "has dictionaries that cannot be compared from batch to batch; combine the batches first");
    return bytes(1, index * ir::byte_size(*type), (index + 1) * ir::byte_size(*type));
}

/// Codes mean the same in all batches only if each dictionary begins as the longest does.
void require_one_dictionary(const Leaf& leaf, std::span<const Placed> pieces) {
    const ArrowArray* longest = nullptr;
    for (const Placed& piece : pieces) {
        const ArrowArray& own = *piece.array->dictionary;
        const bool is_same_memory = longest != nullptr && own.offset == longest->offset &&
                                    own.n_buffers == longest->n_buffers &&
                                    std::equal(own.buffers, own.buffers + own.n_buffers, longest->buffers);
        for (std::int64_t code = 0;
             longest != nullptr && !is_same_memory && code < std::min(own.length, longest->length); ++code) {
            if (dictionary_entry(leaf, own, code) != dictionary_entry(leaf, *longest, code))
                refuse_column(leaf.name, "has another dictionary in a later batch, so its codes would be mixed up; "
                                         "unify the dictionaries first");
        }
        if (longest == nullptr || own.length > longest->length) longest = &own;
    }
    const std::uint64_t most = ir::worst_bits(Op::min, leaf.type);
    if (longest != nullptr && longest->length > 0 && std::cmp_greater(longest->length - 1, most))
        refuse_column(leaf.name, fmt::format("has {} different values, which is too many for {}", longest->length,
                                             name_of(leaf.type)));
}

class Importer {
public:
    explicit Importer(std::span<const ArrowArray* const> batches) : batches_(batches) {
        for (const ArrowArray* batch : batches) {
            if (batch->release == nullptr) throw UsageError("from_arrow: the array has been released");
            if (batch->length < 0) refuse_column("", "has a negative length");
            starts_.push_back(starts_.back() + batch->length);
        }
    }

    NodePtr run(std::span<const Leaf> leaves) {
        graph::NodeList columns;
        for (const Leaf& leaf : leaves) columns.push_back(uploaded(leaf));
        if (presence_.empty()) return store(make_map(as_span(columns), nullptr));
        constexpr Type flag = Type::boolean;
        columns.push_back(upload(array::run_layout(flag), presence_.data(), starts_.back()));
        return make_pick(
            exec::filter_rows(make_map(as_span(columns), nullptr), [](exec::RowView row) { return row.back(); }), 0,
            leaves.size());
    }

private:
    void mark_absent(std::size_t batch, const std::function<bool(std::int64_t)>& is_null) {
        for (std::int64_t row = 0; row < batches_[batch]->length; ++row) {
            if (!is_null(row)) continue;
            presence_.resize(static_cast<std::size_t>(starts_.back()), 1);
            presence_[static_cast<std::size_t>(starts_[batch] + row)] = 0;
        }
    }

    /// Notes the nulls on the way too.
    Placed find_column(const Leaf& leaf, std::size_t batch) {
        const std::int64_t rows = batches_[batch]->length;
        Placed at{batches_[batch], 0, 1};
        for (std::size_t depth = 0;; ++depth) {
            const bool is_last = depth == leaf.way.size();
            const ArrowArray& array = *at.array;
            const bool has_parts = is_last ? array.n_buffers >= 2 && array.buffers[1] != nullptr &&
                                                 (leaf.schema->dictionary == nullptr || array.dictionary != nullptr)
                                           : leaf.way[depth].child < array.n_children;
            if (!has_parts || array.offset < 0 || at.first + at.step * (rows - 1) >= array.length)
                refuse_column(leaf.name, "does not have the buffers or the length that its schema and its table say");
            at.first += array.offset;
            if (at.has_nulls()) mark_absent(batch, [&](std::int64_t row) { return at.is_null(row); });
            if (is_last) return at;
            const Descent& descent = leaf.way[depth];
            at = {array.children[descent.child], at.first * descent.list_size + descent.item,
                  at.step * descent.list_size};
        }
    }

    static std::uint64_t bits_at(const Placed& piece, Type type, std::int64_t row) {
        const std::int64_t index = piece.first + piece.step * row;
        if (type == Type::boolean) return bit_at(piece.array->buffers[1], index) ? 1 : 0;
        std::uint64_t bits = 0;
        std::memcpy(&bits, static_cast<const std::byte*>(piece.array->buffers[1]) + index * ir::byte_size(type),
                    static_cast<std::size_t>(ir::byte_size(type)));
        return bits;
    }

    NodePtr uploaded(const Leaf& leaf) {
        const Type given = type_of_format(leaf.schema->format).value_or(leaf.type);
        const std::int64_t size = ir::byte_size(leaf.type);
        std::vector<Placed> pieces;
        std::vector<std::byte> gathered;
        const void* values = nullptr;
        for (std::size_t batch = 0; batch < batches_.size(); ++batch) {
            const std::int64_t rows = batches_[batch]->length;
            if (rows == 0) continue;
            const Placed piece = pieces.emplace_back(find_column(leaf, batch));
            if (leaf.schema->dictionary != nullptr) mark_null_entries(piece, given, batch);
            const bool is_one_run = piece.step == 1 && given != Type::boolean && ir::byte_size(given) == size;
            values = static_cast<const std::byte*>(piece.array->buffers[1]) + (is_one_run ? piece.first * size : 0);
            if (is_one_run && rows == starts_.back()) break;
            gathered.resize(static_cast<std::size_t>(starts_.back() * size));
            std::byte* const to = gathered.data() + starts_[batch] * size;
            if (is_one_run) std::memcpy(to, values, static_cast<std::size_t>(rows * size));
            for (std::int64_t row = 0; !is_one_run && row < rows; ++row) {
                const std::uint64_t bits = bits_at(piece, given, row);
                std::memcpy(to + row * size, &bits, static_cast<std::size_t>(size));
            }
            values = gathered.data();
        }
        if (leaf.schema->dictionary != nullptr) require_one_dictionary(leaf, pieces);
        return upload(array::run_layout(leaf.type), values, starts_.back());
    }

    void mark_null_entries(const Placed& codes, Type type, std::size_t batch) {
        const Placed entries{codes.array->dictionary, codes.array->dictionary->offset, 1};
        if (!entries.has_nulls()) return;
        mark_absent(batch, [&](std::int64_t row) {
            const auto code = static_cast<std::int64_t>(bits_at(codes, type, row));
            return code >= 0 && code < entries.array->length && entries.is_null(code);
        });
    }

    std::span<const ArrowArray* const> batches_;
    std::vector<std::int64_t> starts_{0};
    /// Empty until there is a null.
    std::vector<std::uint8_t> presence_;
};

std::vector<Leaf> leaves_of(const Column& wanted, const ArrowSchema& schema) {
    if (schema.release == nullptr) throw UsageError("from_arrow: the schema has been released");
    std::vector<Leaf> leaves;
    find_leaves(
        wanted,
        {{}, schema.format == std::string_view("+s") ? "" : std::string(own_name(&schema)), &schema, Type::none},
        leaves);
    return leaves;
}

void require_success(ArrowArrayStream& stream, int code) {
    if (code == 0) return;
    const char* const message = stream.get_last_error(&stream);
    throw UsageError(
        fmt::format("from_arrow: the stream has failed: {}", message != nullptr ? message : std::strerror(code)));
}

} // namespace
} // namespace api

NodePtr import_batch(const Column& wanted, const ArrowSchema& schema, const ArrowArray& array) {
    const std::vector<api::Leaf> leaves = api::leaves_of(wanted, schema);
    const std::array batches{&array};
    return api::Importer(batches).run(leaves);
}

NodePtr import_stream(const Column& wanted, ArrowArrayStream& stream) {
    if (stream.release == nullptr) throw UsageError("from_arrow: the stream has been released");
    api::Owned<ArrowSchema> schema;
    api::require_success(stream, stream.get_schema(&stream, &schema));
    const std::vector<api::Leaf> leaves = api::leaves_of(wanted, schema);
    std::vector<api::Owned<ArrowArray>> owned;
    while (owned.empty() || owned.back().release != nullptr)
        api::require_success(stream, stream.get_next(&stream, &owned.emplace_back()));
    owned.pop_back();
    std::vector<const ArrowArray*> batches;
    batches.reserve(owned.size());
    for (const ArrowArray& batch : owned) batches.push_back(&batch);
    return api::Importer(batches).run(leaves);
}

} // namespace clcoll::detail
