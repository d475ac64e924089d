#include "ir/watch.hpp"

#include "trace/calculator.hpp"
#include "trace/tracer.hpp"
#include "trace/watch.hpp"

#include <algorithm>

namespace clcoll::detail::tracing {

void Tracer::watch(WatchSite site, Value value) {
    if (leaves_out_watches) return;
    if (!watches_) watches_ = std::make_shared<Watches>();
    std::vector<WatchSite>& sites = watches_->sites;
    site.depth = watched_steps.size();
    auto found = std::ranges::find_if(sites, [&](const WatchSite& known) {
        return known.name == site.name && known.type == site.type && known.depth == site.depth;
    });
    if (found == sites.end()) found = sites.insert(found, std::move(site));
    if (!records_watches()) return;
    IdList steps;
    for (const Value step : watched_steps) steps.push_back(node_of(step, Type::i64));
    const auto number = static_cast<std::uint16_t>(found - sites.begin());
    scope_->statements.push_back(
        graph_.add({Op::watch, Type::none, number, {graph_.list(as_span(steps)), node_of(value, value.type), 0}}));
}

void trace_watches(Function& function, TraceRequest request) {
    StoreLog statements;
    statements.records_watches = true;
    request.stores = &statements;
    FunctionPtr recording = trace_own_function(request);
    if (!recording->watches || recording->captures.size() != function.captures.size()) throw_side_effects();
    recording->results.erase(recording->results.begin(), recording->results.end() - 1);
    // They would keep arrays from being overwritten in place.
    recording->captures.clear();
    function.watches->recording = std::move(recording);
}

WatchesLeftOut::WatchesLeftOut() : leaving_out_(running_tracer().leaves_out_watches, true) {}

WatchedStep::WatchedStep(Value step) : tracer_(current_tracer()) {
    if (tracer_ != nullptr && !tracer_->records_watches()) tracer_ = nullptr;
    if (tracer_ != nullptr) tracer_->watched_steps.push_back(step);
}

WatchedStep::~WatchedStep() {
    if (tracer_ != nullptr) tracer_->watched_steps.pop_back();
}

void run_counting_steps(std::span<Value> state, const Body& test, Body step) {
    // The count is one more part of the state, after those that the bodies know of.
    const std::size_t count = state.size();
    SmallVector<Value> counted(state.begin(), state.end());
    counted.push_back(Calculator::literal(std::int64_t{0}));
    const auto test_at = [&](const Value* params, Value* result) {
        const WatchedStep at(params[1 + count]);
        test(params, result);
    };
    const auto step_at = [&](const Value* params, Value* next) {
        const WatchedStep at(params[1 + count]);
        step(params, next);
        next[count] = Calculator::binary(Op::add, params[1 + count], 1);
    };
    const Body counting_test(test_at);
    running_tracer().loop(nullptr, as_span(counted), &counting_test, Body(step_at));
    std::copy_n(counted.begin(), count, state.begin());
}

} // namespace clcoll::detail::tracing
