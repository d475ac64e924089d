// The rows that join, group and select.

#include "rows/rows.hpp"
#include "rows/workloads.hpp"

#include <bit>

namespace bench {
namespace {

constexpr std::uint32_t rows_for_each_other = 32;

/// Half of the keys of a join have a match. In skewed rows, half have one key, or for a median one value.
class TableData {
public:
    TableData(TableProgram program, TableRows rows, std::uint32_t n)
        : program_(program), rows_(rows),
          others_(program == TableProgram::join ? std::max(n / rows_for_each_other, 1U) : 0),
          key_count_(std::min(table_keys, std::bit_floor(std::max(n / 64, 1U)))),
          keys_(program == TableProgram::median ? 0 : n,
                [this](std::uint32_t i) { return program_ == TableProgram::join ? mix(number_of(i)) : number_of(i); }),
          values_(program == TableProgram::distinct ? 0 : n, [this](std::uint32_t i) { return value_of(i); }),
          other_keys_(others_, [](std::uint32_t i) { return mix(i); }),
          other_values_(others_, [this](std::uint32_t i) { return value_of(i); }), n_(n) {}

    Tables tables() const { return {keys_, values_, other_keys_, other_values_, rows_ == TableRows::wide_keys}; }

    std::vector<double> results() const {
        if (program_ == TableProgram::join) {
            return {sum_over_indices<double>(n_, [this](std::uint32_t i) {
                return number_of(i) < others_ ? double{values_[i]} * other_values_[number_of(i)] : 0;
            })};
        }
        if (program_ == TableProgram::median) {
            std::vector<float> copy(values_.data(), values_.data() + n_);
            const auto lower = copy.begin() + (n_ - 1) / 2;
            std::nth_element(copy.begin(), lower, copy.end());
            return {n_ % 2 == 1 ? *lower : (*lower + *std::min_element(lower + 1, copy.end())) / 2};
        }
        std::vector<std::pair<double, std::int64_t>> groups(key_count_);
        for (std::uint32_t i = 0; i < n_; ++i) {
            if (program_ == TableProgram::group_mean) groups[keys_[i]].first += values_[i];
            ++groups[keys_[i]].second;
        }
        std::vector<double> means;
        for (const auto& [total, count] : groups) {
            if (count > 0) means.push_back(total / static_cast<double>(count));
        }
        return program_ == TableProgram::distinct ? std::vector{static_cast<double>(means.size())} : means;
    }

private:
    bool is_common(std::uint32_t i) const { return rows_ == TableRows::skewed && mix(i + 3) % 2 == 0; }
    std::uint32_t number_of(std::uint32_t i) const {
        return is_common(i) ? 0 : mix(i + 77) % (program_ == TableProgram::join ? 2 * others_ : key_count_);
    }

    float value_of(std::uint32_t i) const {
        if (program_ == TableProgram::median && is_common(i)) return 0.25F;
        const float fraction = static_cast<float>(mix(i) >> 8) * 0x1p-24F;
        return rows_ == TableRows::fine_values ? fraction * fraction : fraction;
    }

    TableProgram program_;
    TableRows rows_;
    std::uint32_t others_;
    std::uint32_t key_count_;
    HostArray<std::uint32_t> keys_;
    HostArray<float> values_;
    HostArray<std::uint32_t> other_keys_;
    HostArray<float> other_values_;
    std::uint32_t n_;
};

auto expect_results(const TableData& data, TableProgram program) {
    const auto results = std::make_shared<std::vector<double>>(data.results());
    // A peer's median may be either middle value, and its sums are added one by one.
    const double tolerance = program == TableProgram::distinct ? 0 : 1e-4 * std::max(results->front(), 1.0);
    return expect_array(
        results->size(), [results](std::uint32_t i, std::int64_t /*runs*/) { return (*results)[i]; }, tolerance);
}

} // namespace

std::vector<Measurement> race_tables(TableProgram program, TableRows rows, const Race& race) {
    const TableData data(program, rows, race.size);
    if (rows == TableRows::usual)
        return run_race(
            race, [&](Library& library) { return library.table_program(program, data.tables()); },
            expect_results(data, program));
    const bool is_tenth = rows == TableRows::beside_a_tenth;
    const TableData usual(program, TableRows::usual, is_tenth ? std::max(race.size / 10, 1U) : race.size);
    Library& clcoll = *race.libraries.front();
    return measure(
        {make_entry(clcoll.name(), clcoll.table_program(program, data.tables()), expect_results(data, program)),
         make_entry(is_tenth ? "clcoll-tenth" : "clcoll-usual", clcoll.table_program(program, usual.tables()),
                    expect_results(usual, program))},
        race.turns);
}

} // namespace bench
