#include "api/host_rows.hpp"

#include "exec/rows.hpp"

#include <clcoll/detail/core/drop_in.hpp>

#include <algorithm>
#include <cstring>

namespace clcoll::detail::api {
namespace {

constexpr std::array<Type, 1> number_type{Type::i64};
constexpr std::array<std::size_t, 1> number_offset{0};
constexpr HostLayout number_layout{number_type, number_offset, sizeof(std::int64_t)};

NodePtr with_types(NodePtr input, std::span<const Type> types) {
    if (std::ranges::equal(input->types, types)) return input;
    return exec::map_rows(nullptr, {std::move(input)}, types.size(), [&](exec::RowView in) {
        exec::Row converted;
        for (std::size_t k = 0; k < types.size(); ++k) converted.push_back(exec::calc.convert(types[k], in[k]));
        return converted;
    });
}

} // namespace

HostRows::HostRows(const HostLayout& layout, std::int64_t n)
    : layout_(layout), size_(n), bytes_(static_cast<std::size_t>(n) * layout.stride) {}

HostRows::HostRows(const HostLayout& layout, NodePtr source) : HostRows(layout, 0) {
    source = sliceable(with_types(std::move(source), layout.types));
    size_ = source->is_scalar ? 1 : size_of(source);
    bytes_.resize(static_cast<std::size_t>(size_) * layout.stride);
    download(std::move(source), {layout_, bytes_.data(), size_});
}

void HostRows::set(std::int64_t i, const void* element) { std::memcpy((*this)[i], element, layout_.stride); }

NodePtr sliceable(NodePtr input) {
    if (!input->is_filtered() && !input->length.count) return input;
    input = store(std::move(input));
    return make_take(input, size_of(input));
}

NodePtr constant_at(const HostLayout& layout, const void* element) {
    exec::Row values;
    for (std::size_t k = 0; k < layout.types.size(); ++k) {
        Value& value = values.emplace_back(Value{0, 0, layout.types[k]});
        std::memcpy(&value.bits, static_cast<const std::byte*>(element) + layout.offsets[k],
                    static_cast<std::size_t>(ir::byte_size(value.type)));
    }
    return make_constant(as_span(values));
}

std::vector<std::int64_t> numbers_of(const NodePtr& input) {
    HostRows rows(number_layout, input);
    const auto* first = static_cast<const std::int64_t*>(rows[0]);
    return {first, first + rows.size()};
}

NodePtr array_of_numbers(const std::vector<std::int64_t>& numbers) {
    return upload(number_layout, numbers.data(), std::ssize(numbers));
}

} // namespace clcoll::detail::api
