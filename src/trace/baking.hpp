#pragma once
// Divisors and shift counts are baked into the kernel until a lambda is seen to use another value.

#include "ir/analysis/associativity.hpp"
#include "ir/function.hpp"
#include "trace/vocabulary.hpp"

#include <clcoll/detail/trace.hpp>

#include <cstdint>
#include <mutex>
#include <vector>

namespace clcoll::detail::tracing {

struct SiteHistory {
    struct Operand {
        std::uint64_t first_bits;
        bool has_varied;
    };

    std::mutex mutex;
    std::vector<Operand> operands;
    /// For an operator: its last graph that was tried on samples, and the verdict.
    NodeList tested;
    IdList tested_results;
    Associativity associativity = Associativity::doubtful;
};

/// Turns the constants that have never varied into literals.
void bake_steady_operands(Function& function, SiteHistory& history);

} // namespace clcoll::detail::tracing
