#include "graph/plan_cache.hpp"

#include "graph/fuser.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace clcoll::detail::graph {
namespace {

/// They are searched one by one.
constexpr std::size_t most_objects = 128;

static_assert(sizeof(Type) == 1);

template <class Range, class Value, class Projection = std::identity>
std::size_t number_in(const Range& range, const Value& value, Projection projection = {}) {
    return static_cast<std::size_t>(std::ranges::find(range, value, projection) - range.begin());
}

const array::Fiber* fiber_in(const array::FiberPtr* owner) { return owner->get(); }

} // namespace

void PlanCache::start(const void* purpose) {
    memo_.start();
    memo_.write(reinterpret_cast<std::uintptr_t>(purpose));
    objects_.clear();
    fibers_.clear();
    constants_.clear();
    // The timeline wants to know which nodes were fused.
    is_usable_ = !timeline::is_on();
}

bool PlanCache::is_first_sight(const void* object) {
    const std::size_t number = number_in(objects_, object);
    memo_.write(number);
    if (number == most_objects) is_usable_ = false;
    if (number < objects_.size() || !is_usable_) return false;
    objects_.push_back(object);
    return true;
}

void PlanCache::outline(const Node& node) {
    const NodePtr* twin = node.twin.get();
    if (!is_first_sight(&node)) return;
    // Another thread may store a twin while the graph is fused, which `keep` then sees by a source that it lacks.
    memo_.write(node.kind.index() | std::uint64_t{twin != nullptr} << 8U | std::uint64_t{node.is_scalar} << 9U |
                std::uint64_t{node.is_filtered()} << 10U | std::uint64_t{has_checks(node)} << 11U |
                std::uint64_t{node.length.count != nullptr} << 12U | node.types.size() << 16U);
    memo_.write(reinterpret_cast<std::uintptr_t>(node.engine.get()));
    outline(node.length.bound);
    std::uint64_t* types = memo_.room_for(node.types.size() / 8 + 1);
    types[node.types.size() / 8] = 0;
    std::memcpy(types, node.types.data(), as_span(node.types).size_bytes());
    if (node.length.count) outline(*node.length.count);
    twin != nullptr ? outline(**twin) : outline_kind(node);
}

void PlanCache::outline_kind(const Node& node) {
    std::visit(
        [&]<class Kind>(const Kind& kind) {
            if constexpr (std::same_as<Kind, Stored>) {
                for (const array::FiberPtr& fiber : kind.fibers) outline_fiber(fiber);
                if (kind.presence) outline_fiber(kind.presence);
            } else if constexpr (std::same_as<Kind, Constant>) {
                if (kind.is_traced()) is_usable_ = false;
                for (const Value& value : kind.values) constants_.push_back({&value, value.bits, value.type});
            } else if constexpr (std::same_as<Kind, Sharded> || std::same_as<Kind, Borrowed>) {
                is_usable_ = false;
            } else if constexpr (!std::same_as<Kind, Barrier>) {
                if constexpr (!std::is_empty_v<Kind>) outline(kind);
                outline(node.inputs.size());
                for (const NodePtr& input : node.inputs) outline(*input);
            }
        },
        node.kind);
}

void PlanCache::outline_fiber(const array::FiberPtr& fiber) {
    const std::size_t number = number_in(fibers_, fiber.get(), fiber_in);
    if (number == fibers_.size()) fibers_.push_back(&fiber);
    outline(number);
    outline(fiber->capacity);
}

void PlanCache::outline(const ir::Function& function) {
    if (!is_first_sight(&function)) return;
    memo_.write(function.nodes.size() << 32U | std::uint64_t{function.loop_depth} << 16U |
                std::uint64_t{function.prefers_scalars} << 1U | std::uint64_t{function.rounds_each_operation});
    outline(function.results);
    std::uint64_t* words = memo_.room_for(2 * function.nodes.size());
    for (const ir::Node& node : function.nodes) {
        const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(node);
        *words++ = halves[0];
        *words++ = node.op == Op::constant ? 0 : halves[1];
        if (node.op == Op::constant) constants_.push_back({&node, node.bits(), node.type});
    }
}

bool PlanCache::find(Stage& stage) const {
    const Plan* plan = is_usable_ ? memo_.find() : nullptr;
    if (plan == nullptr) return false;
    for (const auto& [number, bits] : plan->fixed) {
        if (constants_[number].bits != bits) return false;
    }
    stage = plan->stage;
    for (const auto& [slot, number] : plan->copies) stage.constants[slot] = constants_[number].bits;
    for (std::size_t k = 0; Source & source : stage.sources) {
        const std::size_t number = plan->sources[k++];
        if (source.fiber != nullptr) source.fiber = fibers_[number];
        if (source.origin != nullptr) source.origin = static_cast<const Node*>(objects_[number]);
    }
    return true;
}

void PlanCache::keep(const Stage& stage) {
    if (!is_usable_ || stage.fused) return;
    Plan plan{stage, {}, {}, {}};
    plan.stage.origins = nullptr;
    for (const Source& source : stage.sources) {
        const bool has_fiber = source.fiber != nullptr;
        plan.sources.push_back(has_fiber ? number_in(fibers_, source.fiber->get(), fiber_in)
                                         : number_in(objects_, source.origin));
        if (plan.sources.back() == (has_fiber ? fibers_.size() : objects_.size())) return;
    }
    for (std::size_t slot = 0; slot < stage.constants.size(); ++slot) {
        const void* origin = stage.origins->copied[slot];
        if (origin == nullptr) continue;
        plan.copies.emplace_back(slot, number_in(constants_, origin, &Number::address));
        if (plan.copies.back().second == constants_.size()) return;
    }
    for (std::size_t number = 0; stage.origins->depends_on_integers && number < constants_.size(); ++number) {
        if (!ir::is_float(constants_[number].type)) plan.fixed.emplace_back(number, constants_[number].bits);
    }
    memo_.keep(std::move(plan), stage.kernel.bytes());
}

} // namespace clcoll::detail::graph
