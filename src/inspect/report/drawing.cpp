#include "inspect/report/drawing.hpp"

#include "array/host_memory.hpp"
#include "graph/node.hpp"

#include <algorithm>
#include <cmath>

namespace clcoll::detail::inspect {
namespace {

constexpr std::int64_t most_plotted = 4096;
constexpr std::int64_t most_pixels_across = 512;
constexpr double most_bins = 48;
/// Beyond this a double cannot hold the halves between whole numbers.
constexpr double largest_binned_integer = 0x1p51;

Histogram empty_histogram(const Block& whole, Type type) {
    if (whole.finite == 0) return {};
    if (ir::is_float(type) || std::max(-whole.low, whole.high) > largest_binned_integer) {
        const auto bins = static_cast<std::size_t>(whole.low < whole.high ? most_bins : 1);
        return {whole.low, whole.high, false, std::vector<std::int64_t>(bins)};
    }
    // Each bin must span equally many whole numbers.
    const double span = std::ceil((whole.high - whole.low + 1) / most_bins);
    const double bins = std::ceil((whole.high - whole.low + 1) / span);
    return {whole.low - 0.5, whole.low - 0.5 + bins * span, true,
            std::vector<std::int64_t>(static_cast<std::size_t>(bins))};
}

DrawnField draw_field(const Drawing& drawing, Type type, const std::byte* numbers) {
    DrawnField field{type, {}, {}, {}, {}};
    field.blocks.resize(static_cast<std::size_t>(drawing.block_rows() * drawing.block_columns()));
    std::size_t n = 0;
    for (std::int64_t row = 0; row < drawing.rows; ++row) {
        Block* const blocks = field.blocks.data() + row / drawing.step * drawing.block_columns();
        for (std::int64_t column = 0; column < drawing.columns; ++column, ++n) {
            const double value = number_at(type, numbers, n);
            field.tally.add(static_cast<std::int64_t>(n), value);
            blocks[column / drawing.step].add(value);
        }
    }
    for (const Block& block : field.blocks) field.whole.add(block);

    Histogram& histogram = field.histogram = empty_histogram(field.whole, type);
    // Halved, since the span of two finite numbers may not be finite.
    const double half_span = histogram.max / 2 - histogram.min / 2;
    const auto bins = static_cast<double>(histogram.counts.size());
    for (std::size_t k = 0; k < n; ++k) {
        const double value = number_at(type, numbers, k);
        if (!std::isfinite(value)) continue;
        const double bin = half_span > 0 ? (value / 2 - histogram.min / 2) / half_span * bins : 0;
        ++histogram.counts[static_cast<std::size_t>(std::min(bin, bins - 1))];
    }
    return field;
}

} // namespace

void Block::add(double value) { add(std::isfinite(value) ? Block{value, 1, value, value} : Block{.worst = value}); }

void Block::add(const Block& other) {
    sum += other.sum;
    finite += other.finite;
    low = std::min(low, other.low);
    high = std::max(high, other.high);
    if (worst == 0 || std::isnan(other.worst)) worst = other.worst;
}

Drawing::Drawing(const NodePtr& values, std::int64_t row_length, std::size_t most_fields)
    : is_image(row_length > 0), field_count(values->types.size()) {
    const NodePtr stored = store(values);
    const std::int64_t n = size_of(stored);
    columns = is_image ? row_length : n;
    rows = is_image ? n / columns : 1;
    const std::int64_t most = is_image ? most_pixels_across : most_plotted;
    step = std::max<std::int64_t>((std::max(rows, columns) + most - 1) / most, 1);
    for (std::size_t k = 0; k < std::min(field_count, most_fields); ++k) {
        const HostLayout layout = array::run_layout(stored->types[k]);
        const auto numbers = std::make_unique_for_overwrite<std::byte[]>(array::bytes_of(layout, n));
        download(make_pick(stored, k, 1), {layout, numbers.get(), n});
        fields.push_back(draw_field(*this, stored->types[k], numbers.get()));
    }
    has_colour = is_image && fields.size() >= 3 && field_count <= 4 &&
                 std::ranges::count(fields, Type::u8, &DrawnField::type) == std::ssize(fields);
}

void Drawing::coarsen() {
    const auto across = static_cast<std::size_t>(block_columns());
    step *= 2;
    const auto new_across = static_cast<std::size_t>(block_columns());
    for (DrawnField& field : fields) {
        std::vector<Block> blocks(static_cast<std::size_t>(block_rows()) * new_across);
        for (std::size_t k = 0; k < field.blocks.size(); ++k)
            blocks[k / across / 2 * new_across + k % across / 2].add(field.blocks[k]);
        field.blocks = std::move(blocks);
    }
}

} // namespace clcoll::detail::inspect
