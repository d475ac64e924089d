#pragma once
// A row is a function that makes inputs and says what the result must be. To add one, give `Library` a member for it,
// override that in clcoll and its peers, and list the row with its sizes and targets in main.cpp.

#include "harness/race.hpp"

namespace bench {

using RowFunction = std::vector<Measurement> (*)(const Race&);

/// For rows whose size counts the cells of a square, so that `--scale` is a factor of their work too.
inline std::uint32_t side_of(std::uint32_t cells) { return static_cast<std::uint32_t>(std::sqrt(cells)); }

std::vector<Measurement> race_cosine(const Race& race);
std::vector<Measurement> race_map(const Race& race);
std::vector<Measurement> race_axpy(const Race& race);
std::vector<Measurement> race_dot(const Race& race);
std::vector<Measurement> race_stream(const Race& race);
std::vector<Measurement> race_compact(const Race& race);
std::vector<Measurement> race_query(const Race& race);

std::vector<Measurement> race_vector_cos(const Race& race);
std::vector<Measurement> race_power(const Race& race);
std::vector<Measurement> race_exp_log(const Race& race);

std::vector<Measurement> race_summary(const Race& race);
std::vector<Measurement> race_standardize(const Race& race);
std::vector<Measurement> race_store_and_norm(const Race& race);
std::vector<Measurement> race_two_outputs(const Race& race);
std::vector<Measurement> race_drawdown(const Race& race);
std::vector<Measurement> race_heat(WholeProgram program, const Race& race);
std::vector<Measurement> race_small_cg(const Race& race);
std::vector<Measurement> race_lines(LineProgram program, const Race& race);

/// The usual rows race clcoll's peers. The others race clcoll itself, on the usual rows or on a tenth as many.
enum class TableRows : std::uint8_t { usual, skewed, wide_keys, fine_values, beside_a_tenth };
std::vector<Measurement> race_tables(TableProgram program, TableRows rows, const Race& race);

std::vector<Measurement> race_kmeans(const Race& race);
std::vector<Measurement> race_nbody(const Race& race);
std::vector<Measurement> race_mandelbrot(const Race& race);
std::vector<Measurement> race_monte_carlo(const Race& race);

std::vector<Measurement> race_scan(const Race& race);
std::vector<Measurement> race_sort(const Race& race);
std::vector<Measurement> race_sort_pairs(const Race& race);
std::vector<Measurement> race_sort_compare(const Race& race);
std::vector<Measurement> race_group_16(const Race& race);
std::vector<Measurement> race_group_1m(const Race& race);
std::vector<Measurement> race_histogram(const Race& race);
std::vector<Measurement> race_histogram_one(const Race& race);
std::vector<Measurement> race_top_k(const Race& race);
std::vector<Measurement> race_segments(const Race& race);
std::vector<Measurement> race_even_segments(const Race& race);

std::vector<Measurement> race_axis_0(const Race& race);
std::vector<Measurement> race_axis_1(const Race& race);
std::vector<Measurement> race_axis_short(const Race& race);
std::vector<Measurement> race_transpose(const Race& race);
std::vector<Measurement> race_stencil_1d(const Race& race);
std::vector<Measurement> race_stencil_2d(const Race& race);
std::vector<Measurement> race_matmul(const Race& race);

std::vector<Measurement> race_spmv(const Race& race);
std::vector<Measurement> race_spmv_skewed(const Race& race);
std::vector<Measurement> race_cg_100(const Race& race);
std::vector<Measurement> race_cg_10(const Race& race);
std::vector<Measurement> race_shuffled_cg(const Race& race);

std::vector<Measurement> race_host_map(const Race& race);
std::vector<Measurement> race_host_cosine(const Race& race);
std::vector<Measurement> race_host_reduce(const Race& race);
std::vector<Measurement> race_upload(const Race& race);
std::vector<Measurement> race_download(const Race& race);

} // namespace bench
