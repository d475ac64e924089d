#include "ops/choices.hpp"

#include "array/host_memory.hpp"
#include "array/transfer.hpp"
#include "graph/lengths.hpp"
#include "runtime/replay/recorder.hpp"

namespace clcoll::detail::ops {
namespace {

bool read_flag(const NodePtr& flag) {
    const array::FiberPtr& fiber = fibers_of(flag).back();
    std::int64_t value = 0;
    array::download_unchecked(*flag->engine, {&fiber, 1}, 0, 1, array::run_layout(fiber->type), &value);
    return value != 0;
}

} // namespace

std::optional<bool> prompt_answer(const NodePtr& flag) {
    // A recorded step must serve any data, and the ranks of a team must all go the same way.
    if (runtime::Recorder::current() != nullptr || graph::team_of(*flag) != nullptr) return std::nullopt;
    const array::FiberPtr& fiber = fibers_of(flag).back();
    if (!flag->engine->is_written_soon(fiber->buffer(), fiber->ticket())) return std::nullopt;
    return read_flag(flag);
}

Ways choose(const NodePtr& flag, const NodePtr& if_false, const NodePtr& if_true, Waiting waiting) {
    if (waiting == Waiting::until_known) flag->engine->count_host_wait();
    if (const std::optional<bool> answer = waiting == Waiting::until_known ? read_flag(flag) : prompt_answer(flag))
        return *answer ? Ways{nullptr, if_true} : Ways{if_false, nullptr};
    const auto only_if = [&](bool wanted, const NodePtr& way) {
        const NodePtr length = map_rows(nullptr, {flag, graph::count_node(way->length)}, 1, [&](RowView in) {
            const Value is_taken = calc.binary(Op::equal, calc.convert(Type::boolean, in[0]), wanted);
            return Row{calc.select(is_taken, in[1], calc.literal(std::int64_t{0}))};
        });
        return truncated(way, {way->length.bound, store(length)});
    };
    return {only_if(false, if_false), only_if(true, if_true)};
}

} // namespace clcoll::detail::ops
