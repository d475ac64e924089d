#include "ir/failure.hpp"

#include <string>

namespace clcoll::detail::ir {

LeftToHost::LeftToHost(std::int64_t exit, std::int64_t row, std::int64_t serial)
    : EvaluationError("a compiled function inside a traced one took a path that only the host can follow, such as a "
                      "throw or a read beyond a captured array; pass it to map by itself"),
      exit(exit), row(row), serial(serial) {}

void throw_failure(Failure failure, std::int64_t a, std::int64_t b, std::int64_t c) {
    using std::to_string;
    const std::string found = to_string(b) + " at position " + to_string(a);
    switch (failure) {
    case Failure::bad_index:
        throw EvaluationError("index " + to_string(a) + " is out of range for a collection of size " + to_string(b));
    case Failure::division_by_zero: throw EvaluationError("integer division by zero: " + to_string(a) + " / 0");
    case Failure::unequal_lengths:
        throw UsageError("zip and array expressions need equal lengths, but got " + to_string(a) + " and " +
                         to_string(b));
    case Failure::empty_input:
        throw UsageError("min, max, minmax, argmin, argmax, mean, variance and a product by a type's own * have no "
                         "value for an empty collection or loop, such as one that a filter has emptied");
    case Failure::bad_bin:
        throw EvaluationError("histogram: bin " + found + " is out of range for " + to_string(c) + " bins");
    case Failure::bad_scatter_index:
        throw EvaluationError("scatter: index " + found + " is out of range for a collection of size " + to_string(c));
    case Failure::negative_count: throw EvaluationError("flat_map: the count " + found + " is negative");
    case Failure::offset_out_of_range:
        throw EvaluationError("segment offset " + found + " is out of range for a collection of size " + to_string(c));
    case Failure::offsets_decrease:
        throw EvaluationError("segment offsets must not decrease, but " + found + " follows " + to_string(c));
    case Failure::no_offsets: throw UsageError("n segments need n + 1 offsets, but there are none");
    case Failure::out_of_order:
        throw EvaluationError("a merge or set operation needs sorted inputs, but element " + to_string(a) + " of the " +
                              (b == 0 ? "first" : "second") + " is less than the one before it");
    case Failure::edges_decrease:
        throw EvaluationError("histogram: the edges must not decrease or be NaN, but edge " + to_string(a) + " does");
    case Failure::bad_coordinate:
        throw EvaluationError("index " + to_string(a) + " is out of range for axis " + to_string(c) + " of extent " +
                              to_string(b));
    case Failure::beyond_radius:
        throw EvaluationError("stencil: the offset " + to_string(a) + " along axis " + to_string(c) +
                              " is beyond the radius " + to_string(b));
    case Failure::left_to_host: throw LeftToHost(a, b, c);
    case Failure::none: break;
    }
    throw DeviceError("a kernel left an unreadable status");
}

} // namespace clcoll::detail::ir
