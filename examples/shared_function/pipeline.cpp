// The library that runs the pipeline. It knows only the function's signature.

#include "pipeline.hpp"

using namespace clcoll;

MeasuredSum filtered_sum(const CLFunction<int(int)>& f, int n) {
    const Context context = Context::best(ContextOptions{}); // A new one, so that its counters start at zero.
    const ScopedContext use(context);
    const std::int64_t total = iota(n).map(f).filter([](auto x) { return x % 5 != 0; }).sum();
    return {total, context.stats()};
}
