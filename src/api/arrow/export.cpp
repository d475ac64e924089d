// A consumer may keep any column after it has released the rest, so each struct owns just its own memory and children.

#include "api/arrow/formats.hpp"
#include "array/host_memory.hpp"
#include "graph/node.hpp"

#include <clcoll/errors.hpp>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <memory>

namespace clcoll::detail {
namespace api {
namespace {

template <class Struct>
struct Contents {
    std::vector<Owned<Struct>> children;
    std::vector<Struct*> child_pointers;
    std::string format;
    std::string name;
    std::vector<std::uint8_t> validity;
    std::unique_ptr<std::byte[]> values;
    std::array<const void*, 2> buffers{};
};

template <class Struct>
Owned<Struct> owner_of(std::unique_ptr<Contents<Struct>> contents) {
    for (Struct& child : contents->children) contents->child_pointers.push_back(&child);
    Owned<Struct> owner;
    owner.n_children = std::ssize(contents->children);
    owner.children = contents->child_pointers.data();
    owner.private_data = contents.release();
    owner.release = [](Struct* released) {
        delete static_cast<Contents<Struct>*>(released->private_data);
        released->release = nullptr;
    };
    return owner;
}

std::span<const Column> child_columns(const Column& column) {
    return std::span(column.parts).first(column.kind == Column::Kind::list ? 1 : column.parts.size());
}

Owned<ArrowSchema> schema_of(const Column& column) {
    auto contents = std::make_unique<Contents<ArrowSchema>>();
    Contents<ArrowSchema>& kept = *contents;
    kept.name = column.name;
    kept.format = column.kind == Column::Kind::number ? std::string(format_of(column.type))
                  : column.kind == Column::Kind::list ? "+w:" + std::to_string(column.parts.size())
                                                      : "+s";
    if (kept.format.empty())
        throw UsageError("to_arrow: Arrow has no bfloat16, which column '" + column.name + "' holds; cast it to float");
    for (Column part : child_columns(column)) {
        if (column.kind == Column::Kind::list) part.name = "item";
        kept.children.push_back(schema_of(part));
    }
    Owned<ArrowSchema> schema = owner_of(std::move(contents));
    schema.format = kept.format.c_str();
    schema.name = kept.name.c_str();
    schema.flags = ARROW_FLAG_NULLABLE;
    return schema;
}

std::size_t fibers_in(const Column& column) {
    std::size_t count = column.parts.empty() ? 1 : 0;
    for (const Column& part : column.parts) count += fibers_in(part);
    return count;
}

std::vector<std::uint8_t> as_bits(std::span<const std::byte> flags) {
    std::vector<std::uint8_t> bits(flags.size() / 8 + 1);
    for (std::size_t k = 0; k < flags.size(); ++k) bits[k / 8] |= static_cast<std::uint8_t>(flags[k] << k % 8);
    return bits;
}

class Exporter {
public:
    Exporter(const NodePtr& values, const NodePtr& presence) : values_(values), rows_(read_size(values)) {
        if (!presence) return;
        const std::unique_ptr<std::byte[]> flags = downloaded(presence);
        const std::span<const std::byte> all(flags.get(), static_cast<std::size_t>(rows_));
        nulls_ = std::ranges::count(all, std::byte{0});
        validity_ = as_bits(all);
    }

    /// A table cannot have null rows, so its columns take the nulls.
    Owned<ArrowArray> whole(const Column& column) const {
        return array_of(column, {0}, column.kind == Column::Kind::number || column.kind == Column::Kind::list ? 0 : 1);
    }

private:
    std::unique_ptr<std::byte[]> downloaded(const NodePtr& fiber) const {
        const HostLayout layout = array::run_layout(fiber->types[0]);
        const std::size_t bytes = array::bytes_of(layout, rows_);
        auto memory = std::make_unique_for_overwrite<std::byte[]>(bytes);
        prepare_fresh_memory(memory.get(), bytes);
        download(fiber, {layout, memory.get(), rows_});
        return memory;
    }

    /// The items of lists take turns, so a column within them has several fibers.
    std::unique_ptr<std::byte[]> interleaved(Type type, std::span<const std::size_t> fibers) const {
        if (fibers.size() == 1) return downloaded(make_pick(values_, fibers[0], 1));
        const auto size = static_cast<std::size_t>(ir::byte_size(type));
        const auto rows = static_cast<std::size_t>(rows_);
        auto all = std::make_unique_for_overwrite<std::byte[]>(rows * fibers.size() * size);
        for (std::size_t k = 0; k < fibers.size(); ++k) {
            const std::unique_ptr<std::byte[]> one = downloaded(make_pick(values_, fibers[k], 1));
            for (std::size_t row = 0; row < rows; ++row)
                std::memcpy(&all[(row * fibers.size() + k) * size], &one[row * size], size);
        }
        return all;
    }

    /// Each of `firsts` is the first fiber of one such column in a row. The nulls lie `depth` levels further down.
    Owned<ArrowArray> array_of(const Column& column, const std::vector<std::size_t>& firsts, int depth) const {
        auto contents = std::make_unique<Contents<ArrowArray>>();
        Contents<ArrowArray>& kept = *contents;
        const std::int64_t length = rows_ * std::ssize(firsts);
        const std::size_t items = column.kind == Column::Kind::list ? column.parts.size() : 1;
        for (std::size_t before = 0; const Column& part : child_columns(column)) {
            std::vector<std::size_t> own;
            for (const std::size_t first : firsts) {
                for (std::size_t item = 0; item < items; ++item) own.push_back(first + before + item * fibers_in(part));
            }
            kept.children.push_back(array_of(part, own, depth - 1));
            before += fibers_in(part);
        }
        if (column.kind == Column::Kind::number) kept.values = interleaved(column.type, firsts);
        if (column.type == Type::boolean) {
            const std::vector<std::uint8_t> bits = as_bits({kept.values.get(), static_cast<std::size_t>(length)});
            std::memcpy(kept.values.get(), bits.data(), static_cast<std::size_t>((length + 7) / 8));
        }
        const bool has_nulls = depth == 0 && nulls_ > 0;
        if (has_nulls) kept.validity = validity_;
        kept.buffers = {has_nulls ? kept.validity.data() : nullptr, kept.values.get()};
        Owned<ArrowArray> array = owner_of(std::move(contents));
        array.length = length;
        array.null_count = has_nulls ? nulls_ : 0;
        array.n_buffers = column.kind == Column::Kind::number ? 2 : 1;
        array.buffers = kept.buffers.data();
        return array;
    }

    const NodePtr& values_;
    std::int64_t rows_;
    std::int64_t nulls_ = 0;
    std::vector<std::uint8_t> validity_;
};

struct OneBatch {
    static OneBatch& of(ArrowArrayStream* stream) { return *static_cast<OneBatch*>(stream->private_data); }

    Column column;
    Owned<ArrowArray> batch;
};

} // namespace
} // namespace api

void export_batch(const Column& column, const NodePtr& values, const NodePtr& presence, ArrowSchema& schema,
                  ArrowArray& array) {
    api::Owned<ArrowSchema> described = api::schema_of(column);
    array = api::Exporter(values, presence).whole(column).hand_on();
    schema = described.hand_on();
}

void export_stream(const Column& column, const NodePtr& values, const NodePtr& presence, ArrowArrayStream& stream) {
    using api::OneBatch;
    api::schema_of(column);
    auto contents = std::make_unique<OneBatch>(column, api::Exporter(values, presence).whole(column));
    stream.get_schema = [](ArrowArrayStream* own, ArrowSchema* schema) {
        try {
            *schema = api::schema_of(OneBatch::of(own).column).hand_on();
            return 0;
        } catch (const std::bad_alloc&) {
            return ENOMEM;
        }
    };
    stream.get_next = [](ArrowArrayStream* own, ArrowArray* array) {
        *array = OneBatch::of(own).batch.hand_on();
        return 0;
    };
    stream.get_last_error = [](ArrowArrayStream* /*own*/) { return "there is no memory for the schema"; };
    stream.release = [](ArrowArrayStream* own) {
        delete &OneBatch::of(own);
        own->release = nullptr;
    };
    stream.private_data = contents.release();
}

} // namespace clcoll::detail
