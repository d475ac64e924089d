// The rows of axes, stencils and dense products. Elements are whole numbers, so every result is checked exactly.

#include "rows/rows.hpp"
#include "rows/workloads.hpp"

#include <algorithm>
#include <numeric>

namespace bench {
namespace {

float cell_at(std::uint32_t i) { return random_odd(i, 0); }

/// Also times every library's plain copy of the input, which stands for the speed of the device's memory.
template <class Enter, class ElementAt>
std::vector<Measurement> race_beside_copy(const Race& race, Input<float> input, const Enter& enter, std::size_t size,
                                          const ElementAt& right_at) {
    const auto right = expect_array(size, [&](std::uint32_t i, std::int64_t /*runs*/) { return right_at(i); });
    const auto same = expect_array(input.size, [&](std::uint32_t i, std::int64_t /*runs*/) { return input.data[i]; });
    std::vector<Entry> entries = enter_libraries(race, enter, right);
    for (Entry& entry : enter_libraries(race, [&](Library& library) { return library.copy(input); }, same)) {
        entries.push_back(std::move(entry));
    }
    return measure(entries, race.turns);
}

std::vector<Measurement> race_axis(const Race& race, std::uint32_t rows, std::uint32_t columns, int axis) {
    const HostArray<float> cells(std::size_t{rows} * columns, cell_at);
    const std::uint32_t count = axis == 0 ? columns : rows;
    HostArray<float> sums(count);
    // Drawing a cell again is quicker than reading down a column.
    for_each_costly_index(count, [&](std::uint32_t i) {
        float sum = 0;
        for (std::uint32_t k = 0; k < (axis == 0 ? rows : columns); ++k) {
            sum += cell_at(axis == 0 ? k * columns + i : i * columns + k);
        }
        sums.data()[i] = sum;
    });
    return race_beside_copy(
        race, cells, [&](Library& library) { return library.sum_axis({cells.data(), rows, columns}, axis); }, count,
        [&](std::uint32_t i) { return sums[i]; });
}

/// Of two square matrices, with the second given by its columns.
HostArray<float> exact_product(const HostArray<std::int16_t>& rows, const HostArray<std::int16_t>& columns,
                               std::size_t side) {
    // A band of rows stays in the cache while the columns go by.
    constexpr std::size_t band = 16;
    HostArray<float> product(side * side);
    for_each_costly_index((side + band - 1) / band * side, [&](std::uint32_t task) {
        const std::size_t first = task / side * band;
        const std::size_t j = task % side;
        for (std::size_t i = first; i < std::min(side, first + band); ++i) {
            const std::int16_t* row = &rows[i * side];
            product.data()[i * side + j] =
                static_cast<float>(std::inner_product(row, row + side, &columns[j * side], 0));
        }
    });
    return product;
}

} // namespace

std::vector<Measurement> race_axis_0(const Race& race) {
    return race_axis(race, side_of(race.size), side_of(race.size), 0);
}

std::vector<Measurement> race_axis_1(const Race& race) {
    return race_axis(race, side_of(race.size), side_of(race.size), 1);
}

std::vector<Measurement> race_axis_short(const Race& race) {
    return race_axis(race, race.size / short_axis, short_axis, 1);
}

std::vector<Measurement> race_transpose(const Race& race) {
    const std::uint32_t side = side_of(race.size);
    const std::size_t n = std::size_t{side} * side;
    const HostArray<float> cells(n, cell_at);
    return race_beside_copy(
        race, cells, [&](Library& library) { return library.transpose({cells.data(), side, side}); }, n,
        [&](std::uint32_t i) { return cell_at(i % side * side + i / side); });
}

std::vector<Measurement> race_stencil_1d(const Race& race) {
    const HostArray<float> x(race.size, cell_at);
    const HostArray<float> weights(stencil_taps, [](std::uint32_t k) { return random_odd(k, 1); });
    const auto weighted_sum = [&](std::uint32_t i) {
        float sum = 0;
        for (std::size_t k = 0; k < stencil_taps; ++k) {
            sum += weights[k] * x[std::clamp(i + k, stencil_radius, race.size - 1 + stencil_radius) - stencil_radius];
        }
        return sum;
    };
    return race_beside_copy(
        race, x, [&](Library& library) { return library.convolve(x, weights); }, race.size, weighted_sum);
}

std::vector<Measurement> race_stencil_2d(const Race& race) {
    const std::uint32_t side = side_of(race.size);
    const std::size_t n = std::size_t{side} * side;
    const HostArray<float> cells(n, cell_at);
    const auto five_points = [&](std::uint32_t i) {
        const std::uint32_t row = i / side;
        const std::uint32_t column = i % side;
        return cells[row == 0 ? i : i - side] + cells[row == side - 1 ? i : i + side] + cells[column == 0 ? i : i - 1] +
               cells[column == side - 1 ? i : i + 1] - 4 * cells[i];
    };
    return race_beside_copy(
        race, cells, [&](Library& library) { return library.laplacian({cells.data(), side, side}); }, n, five_points);
}

std::vector<Measurement> race_matmul(const Race& race) {
    const std::uint32_t side = side_of(race.size);
    const std::size_t n = std::size_t{side} * side;
    // Odd numbers of 12 bits, one more than TF32 keeps, so a product in that format fails. At a side of 4096, sums are
    // exact up to 12 standard deviations.
    const auto a_at = [](std::uint32_t i) { return static_cast<float>((random_bits(i, 1) >> 19) | 1U) - 4096; };
    const HostArray<float> a(n, a_at);
    const HostArray<float> b(n, cell_at);
    const HostArray<float> product = exact_product(
        {n, [&](std::uint32_t i) { return static_cast<std::int16_t>(a[i]); }},
        {n, [&](std::uint32_t i) { return static_cast<std::int16_t>(cell_at(i % side * side + i / side)); }}, side);
    return run_race(
        race, [&](Library& library) { return library.matmul({a.data(), side, side}, {b.data(), side, side}); },
        expect_array(n, [&](std::uint32_t i, std::int64_t /*runs*/) { return product[i]; }));
}

} // namespace bench
