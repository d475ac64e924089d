#include "schedule/step.hpp"

#include <algorithm>
#include <utility>

namespace clcoll::detail::schedule {

bool contains(const FiberSet& set, const array::Fiber* fiber) { return std::ranges::find(set, fiber) != set.end(); }

void add_once(FiberSet& set, const array::Fiber* fiber) {
    if (!contains(set, fiber)) set.push_back(fiber);
}

FiberSet Step::sources() const {
    FiberSet all;
    for (const Result& result : results) {
        for (const array::Fiber* source : result.sources) add_once(all, source);
    }
    return all;
}

Step consumer(runtime::Engine* engine, Pass pass, const array::FiberList& outputs) {
    Result result;
    for (const array::Input& input : pass.inputs) add_once(result.sources, input.fiber);
    if (std::ranges::count(pass.kernel->nodes, Op::fail, &ir::Node::op) > 0) result.status = 0;
    Step step;
    step.engine = engine;
    step.pass = std::move(pass);
    for (const array::FiberPtr& output : outputs) {
        result.fiber = output.get();
        step.results.push_back(result);
    }
    return step;
}

} // namespace clcoll::detail::schedule
