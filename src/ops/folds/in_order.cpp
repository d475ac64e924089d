#include "ops/folds/in_order.hpp"

#include "array/transfer.hpp"
#include "exec/arrays.hpp"
#include "exec/statements.hpp"
#include "graph/build.hpp"
#include "ir/analysis/dependence.hpp"
#include "ops/scans/scans.hpp"
#include "ops/sorts/ordering.hpp"

#include <clcoll/errors.hpp>

#include <algorithm>
#include <array>
#include <limits>

namespace clcoll::detail::ops {
namespace {

/// One work-item of a GPU gets through this many before a display's watchdog would stop it.
constexpr std::int64_t longest_stretch = 1 << 23;
constexpr std::int64_t shortest_stretch = 256;
/// Two groupings of the same floats differ by a few roundings for each level of a scan.
constexpr double allowed_roundings = 256;

/// Some neighbouring positions of the runs, with the total that the position before them had.
class Stretch {
public:
    Stretch(const Folding& folding, const Runs& runs, std::int64_t first, std::int64_t n, NodePtr carry)
        : folding_(folding), runs_(runs), site_(&folding.op().apply.site), first_(first), carry_(std::move(carry)),
          elements_(store(make_slice(runs.elements, first, first + n, 1))) {}

    NodePtr totals() const {
        if (folding_.may_guess()) {
            NodePtr guess = guess_totals();
            if (follows_step_by_step(guess)) return guess;
        }
        return walk();
    }

private:
    Value in_whole(Value position) const { return calc.binary(Op::add, position, known(first_)); }
    Value is_start(Value position) const {
        return calc.binary(Op::bit_or, calc.binary(Op::equal, position, 0), runs_.is_start(in_whole(position)));
    }

    /// The total at a position where `is_start` holds.
    Row first_total(Value position, RowView x) const {
        const Value at = in_whole(position);
        const bool continues = !decide(runs_.is_start(at));
        if (!continues && !runs_.init) return folding_.converted(x);
        Row before = continues ? read_scalar_row(carry_) : runs_.init(at);
        return !runs_.covers || decide(runs_.covers(at)) ? folding_.step(as_span(before), x) : before;
    }

    NodePtr guess_totals() const {
        const Combiner combiner = folding_.combiner();
        const Accumulator accumulator(&combiner, folding_.op().total_types, graph::Counter::segments, Type::boolean);
        const NodePtr accumulators = map_rows(site_, {make_indexed(elements_)}, accumulator.width(), [&](RowView in) {
            const RowView x = in.first(in.size() - 1);
            const Value starts = is_start(in.back());
            const Row own = decide(starts) ? first_total(in.back(), x) : folding_.converted(x);
            return accumulator.of(as_span(own), starts);
        });
        return running_folds(accumulators, accumulator);
    }

    /// How far field `k` of a total may be off by rounding, for the numbers that it is made of.
    Value tolerance(std::size_t k, RowView total, RowView before, RowView x) const {
        const ir::Function& function = folding_.function();
        const auto is_made_of = [&](const auto& test) {
            return ir::reaching(as_span(function.nodes), test)[function.results[k]] != 0;
        };
        const Type type = total[k].type;
        if (!is_made_of(ir::rounds)) return calc.number(type, 0);
        const Row operands = joined({before, x});
        Value scale = calc.unary(Op::fabs, total[k]);
        for (std::size_t slot = 0; slot < operands.size(); ++slot) {
            const auto is_operand = [slot](const ir::Node& node) {
                return node.op == Op::param && node.slot() == slot;
            };
            if (ir::is_float(operands[slot].type) && is_made_of(is_operand))
                scale = calc.binary(Op::fmax, scale, calc.unary(Op::fabs, calc.convert(type, operands[slot])));
        }
        const double epsilon =
            type == Type::f32 ? double{std::numeric_limits<float>::epsilon()} : std::numeric_limits<double>::epsilon();
        return calc.select(calc.unary(Op::isfinite, scale),
                           calc.binary(Op::multiply, scale, allowed_roundings * epsilon), calc.number(type, 0));
    }

    Value follows(RowView total, RowView before, RowView x) const {
        const Row expected = folding_.step(before, x);
        Value all_agree = calc.literal(true);
        for (std::size_t k = 0; k < total.size(); ++k) {
            Value agrees = are_tied(total.subspan(k, 1), as_span(expected).subspan(k, 1));
            if (ir::is_float(total[k].type) && !is_short_float(total[k].type)) {
                const Value distance = calc.unary(Op::fabs, calc.binary(Op::subtract, total[k], expected[k]));
                agrees =
                    calc.binary(Op::bit_or, agrees, calc.binary(Op::less, distance, tolerance(k, total, before, x)));
            }
            all_agree = calc.binary(Op::bit_and, all_agree, agrees);
        }
        return all_agree;
    }

    /// A guess may also fail, at an index or a divisor that a loop would never meet.
    bool follows_step_by_step(const NodePtr& guess) const {
        const std::size_t width = folding_.width();
        const NodePtr faults = map_rows(site_, {guess, make_indexed(elements_)}, 1, [&](RowView in) {
            if (decide(is_start(in.back()))) return Row{calc.literal(false)};
            const Row before = read_previous(guess, in.back());
            return Row{calc.unary(Op::logical_not,
                                  follows(in.first(width), as_span(before), in.subspan(width, in.size() - width - 1)))};
        });
        try {
            return read_number(reduce(faults, Reduction::sum, std::array{Type::i64})) == 0;
        } catch (const EvaluationError&) {
            return false;
        } catch (const UsageError&) {
            return false;
        }
    }

    NodePtr walk() const {
        NodePtr totals = fresh_array(*elements_, folding_.op().total_types, elements_->length.bound);
        // The state of the loop is the next position, and then the total.
        const auto goes_on = [&](const Value* in, Value* out) {
            *out = decide(calc.binary(Op::less, in[1], traced_length(elements_)))
                       ? calc.unary(Op::logical_not, runs_.is_start(in_whole(in[1])))
                       : calc.literal(false);
        };
        const auto step = [&](const Value* in, Value* out) {
            const Row x = read_row(elements_, in[1]);
            const Row total = folding_.step({in + 2, folding_.width()}, as_span(x));
            store_row(totals, in[1], as_span(total));
            out[0] = calc.binary(Op::add, in[1], 1);
            std::ranges::copy(total, out + 1);
        };
        const auto walk_run = [&](Value position) {
            if (!decide(is_start(position))) return;
            const Row x = read_row(elements_, position);
            Row state = first_total(position, as_span(x));
            store_row(totals, position, as_span(state));
            state.insert(state.begin(), calc.binary(Op::add, position, 1));
            const Body test(goes_on);
            run_loop(nullptr, as_span(state), &test, Body(step));
        };
        each_position(site_, elements_, walk_run, Lanes::one);
        return totals;
    }

    const Folding& folding_;
    const Runs& runs_;
    LambdaSite* site_;
    std::int64_t first_;
    NodePtr carry_;
    NodePtr elements_;
};

/// Calls `take(first, totals)` for each stretch, and gives the last total, which is not yet stored.
NodePtr go_through(const Folding& folding, const Runs& runs, NodePtr carry,
                   const std::function<void(std::int64_t, const NodePtr&)>& take) {
    const graph::Node& all = *runs.elements;
    std::int64_t bytes = graph::element_bytes(all);
    for (const Type type : folding.op().total_types) bytes += 2 * ir::byte_size(type);
    const std::int64_t size = std::clamp(all.engine->free_bytes() / (2 * bytes), shortest_stretch, longest_stretch);
    for (std::int64_t first = 0; first < all.length.bound; first += size) {
        const std::int64_t n = std::min(size, all.length.bound - first);
        carry = store(std::move(carry));
        const NodePtr totals = Stretch(folding, runs, first, n, carry).totals();
        take(first, totals);
        carry = make_element(totals, n - 1);
    }
    return carry;
}

NodePtr with_known_length(NodePtr elements) {
    elements = positioned(std::move(elements));
    if (!elements->length.count) return elements;
    const std::int64_t n = read_number(elements->length.count);
    return truncated(std::move(elements), {n, nullptr});
}

/// Stands for the carry where there is none, so that the first stretch has the same kernels as the others.
NodePtr any_total(const Folding& folding, const graph::Node& context) {
    array::FiberList fibers;
    for (const Type type : folding.op().total_types) fibers.push_back(array::make_zeros(*context.engine, type, 1));
    return graph::stored_scalar(context.engine, std::move(fibers));
}

} // namespace

NodePtr totals_in_order(const Folding& folding, const Runs& given) {
    Runs runs = given;
    runs.elements = with_known_length(runs.elements);
    const graph::Node& all = *runs.elements;
    NodePtr results;
    go_through(folding, runs, any_total(folding, all), [&](std::int64_t first, const NodePtr& totals) {
        if (first == 0)
            results = totals->length.bound == all.length.bound
                          ? totals
                          : fresh_array(all, folding.op().total_types, all.length.bound);
        for (std::size_t k = 0; results != totals && k < folding.width(); ++k)
            array::copy_into(*all.engine, *fibers_of(results)[k], first, *fibers_of(totals)[k], totals->length.bound);
    });
    return results ? results : fresh_array(all, folding.op().total_types, 0);
}

NodePtr total_in_order(const Folding& folding, NodePtr elements, const NodePtr& init) {
    graph::EnginePtr engine = elements->engine;
    graph::join_context(engine, *init);
    const ScopedContext use{Context(engine)};
    const Runs runs{with_known_length(std::move(elements)), [](Value /*position*/) { return calc.literal(false); }};
    return store(go_through(folding, runs, init, [](std::int64_t /*first*/, const NodePtr& /*totals*/) {}));
}

} // namespace clcoll::detail::ops
