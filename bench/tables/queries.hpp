#pragma once
// TPC-H's queries 1, 3 and 6, and db-benchmark's first five group-bys and its joins. against_duckdb.py has their SQL.

#include <clcoll/interop/arrow.hpp>

#include <functional>
#include <string>

namespace bench {

/// Gives a stream of the table with that name.
using TableSource = std::function<ArrowArrayStream*(const char* table)>;
/// Returns when its result is stored and finished. With a stream, it also exports that.
using Query = std::function<void(ArrowArrayStream* result)>;

/// Loads the tables that the query needs. Throws `std::out_of_range` for an unknown name.
Query prepare_query(const std::string& name, const TableSource& source);

} // namespace bench
