// The length of an `iota`.

#include <clcoll/detail/core.hpp>
#include <clcoll/errors.hpp>

#include <cmath>
#include <limits>

namespace clcoll::detail {
namespace {

constexpr std::int64_t max_length = std::numeric_limits<std::int64_t>::max();

[[noreturn]] void throw_zero_step() { throw UsageError("iota: the step must not be 0"); }
[[noreturn]] void throw_too_long() {
    throw UsageError("iota: the bounds must be finite, and fewer than 2^63 steps apart");
}

} // namespace

std::int64_t count_steps(std::uint64_t distance, bool ascending, std::uint64_t stride, bool step_is_positive) {
    if (stride == 0) throw_zero_step();
    if (distance == 0 || ascending != step_is_positive) return 0;
    const std::uint64_t steps = (distance - 1) / stride + 1;
    if (steps > max_length) throw_too_long();
    return static_cast<std::int64_t>(steps);
}

std::int64_t count_steps(double steps_to_end, double step) {
    if (step == 0) throw_zero_step();
    const double steps = std::ceil(steps_to_end);
    if (!std::isfinite(steps) || steps >= static_cast<double>(max_length)) throw_too_long();
    return steps > 0 ? static_cast<std::int64_t>(steps) : 0;
}

} // namespace clcoll::detail
