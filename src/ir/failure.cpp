#include "ir/failure.hpp"

#include <clcoll/errors.hpp>

#include <string>

namespace clcoll::detail::ir {

void throw_failure(Failure failure, std::int64_t a, std::int64_t b) {
    using std::to_string;
    switch (failure) {
    case Failure::bad_index:
        throw EvaluationError("index " + to_string(a) + " is out of range for a collection of size " + to_string(b));
    case Failure::division_by_zero: throw EvaluationError("integer division by zero: " + to_string(a) + " / 0");
    case Failure::unequal_lengths:
        throw UsageError("zip and array expressions need equal lengths, but got " + to_string(a) + " and " +
                         to_string(b));
    case Failure::empty_input:
        throw UsageError("min, max, minmax, argmin, argmax, mean and variance have no value for an empty collection");
    case Failure::none: break;
    }
    throw DeviceError("a kernel left an unreadable status");
}

} // namespace clcoll::detail::ir
