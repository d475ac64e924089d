#pragma once
// Each cost adds its findings to a row of the report.

#include "harness/options.hpp"
#include "harness/report.hpp"

namespace bench {

void measure_host_time(const Options& options, RowReport& row);
void measure_second_process(const Options& options, RowReport& row);
void measure_compile_time(const Options& options, RowReport& row);
void measure_stream_memory(const Options& options, RowReport& row);
void measure_long_scopes(const Options& options, RowReport& row);
void measure_ten_times(const Options& options, RowReport& row);

} // namespace bench
