#include "ops/folds/folding.hpp"

#include "ir/analysis/dependence.hpp"
#include "ir/wide_product.hpp"
#include "trace/baking.hpp"
#include "trace/watch.hpp"

#include <algorithm>
#include <mutex>

namespace clcoll::detail::ops {
namespace {

using WideProducts = ir::WideProducts<const tracing::Calculator, Value>;

/// Whether `term` is the element's fiber in `slot`, converted to the total's type at most.
bool is_plain_term(const ir::Function& function, ir::Id term, std::size_t slot, Type total_type) {
    if (term == ir::no_id) return false;
    const ir::Node& node = function.nodes[term];
    const ir::Node& source = node.op == Op::convert ? function.nodes[node.words[0]] : node;
    return source.op == Op::param && source.slot() == slot &&
           (node.type == total_type || source.type == total_type || &node == &source);
}

/// Whether `b` takes the place of `a` in an extreme of floats.
Value takes_place(const ir::Join& join, Value a, Value b) {
    const Value larger = join.op == Op::max ? b : a;
    const Value smaller = join.op == Op::max ? a : b;
    if (!join.takes_nan) return calc.binary(join.takes_ties ? Op::greater_equal : Op::greater, larger, smaller);
    return calc.unary(Op::logical_not, calc.binary(join.takes_ties ? Op::less : Op::less_equal, larger, smaller));
}

} // namespace

Runs one_run(NodePtr elements, const NodePtr& init) {
    if (!init) return {std::move(elements)};
    return {std::move(elements), nullptr, [init](Value /*position*/) { return read_scalar_row(init); }};
}

Folding::Folding(const Operator& op, std::span<const Type> element_types, By runner)
    : op_(op), element_types_(element_types.begin(), element_types.end()) {
    function_ = trace_on_two(op.apply, op.total_types, element_types, width());
    if (recognise(runner)) {
        method_ = Method::built_in;
    } else if (element_types.size() == width()) {
        takes_totals_ = ir::takes_totals(*function_, op.total_types);
        method_ = try_on_samples();
    }
    // They would keep arrays from being overwritten in place.
    function_->captures.clear();
}

bool Folding::recognise(By runner) {
    const std::span<const ir::Node> nodes = as_span(function_->nodes);
    const std::vector<char> uses_totals =
        ir::reaching(nodes, [this](const ir::Node& node) { return node.op == Op::param && node.slot() < width(); });
    bool keeps_elements = element_types_.size() == width();
    SmallVector<ir::Join> joins;
    for (std::size_t k = 0; k < width(); ++k) {
        const auto is_total = [k](const ir::Node& node) { return node.op == Op::param && node.slot() == k; };
        const std::optional<ir::Recognised> found =
            ir::recognise_join(nodes, function_->results[k], uses_totals, is_total);
        if (!found) return false;
        const ir::Join join = joins.emplace_back(found->join);
        const bool drops_nan = !ir::commutes(join.op, op_.total_types[k]) && !join.takes_nan;
        keeps_elements =
            keeps_elements && !drops_nan && is_plain_term(*function_, found->term, width() + k, op_.total_types[k]);
    }
    keeps_elements_ = keeps_elements;
    joins_ = std::move(joins);
    const bool have_identities =
        std::ranges::none_of(joins_, [](const ir::Join& join) { return join.takes_ties || join.takes_nan; });
    if (have_identities && (runner == By::plan_fold || term_width() == width())) {
        for (const ir::Join& join : joins_) join_ops_.push_back(join.op);
    }
    return true;
}

Folding::Method Folding::try_on_samples() const {
    if (!takes_totals_) return function_->loop_depth > 0 ? Method::in_order : Method::guessed;
    tracing::SiteHistory& history = *op_.apply.site.history.load(std::memory_order_acquire);
    const std::lock_guard lock(history.mutex);
    if (history.tested != function_->nodes || history.tested_results != function_->results) {
        history.associativity = ir::test_associativity(*function_, op_.total_types);
        history.tested = function_->nodes;
        history.tested_results = function_->results;
    }
    return history.associativity == ir::Associativity::found      ? Method::associative
           : history.associativity == ir::Associativity::doubtful ? Method::guessed
                                                                  : Method::in_order;
}

Row Folding::step(RowView total, RowView x) const {
    const tracing::WatchesLeftOut quietly;
    return invoke(op_.apply, {total, x}, width());
}

Row Folding::converted(RowView x) const {
    Row total;
    for (std::size_t k = 0; k < width(); ++k) total.push_back(calc.convert(op_.total_types[k], x[k]));
    return total;
}

bool Folding::is_wide_product(std::size_t fiber) const {
    return join_ops_.empty() && joins_[fiber].op == Op::multiply && ir::is_float(op_.total_types[fiber]);
}

/// After the total's own fibers, a term says of each extreme that takes NaN whether there was one, and holds each
/// product of floats as a `WideProduct`.
std::size_t Folding::term_width() const {
    std::size_t count = width();
    for (std::size_t k = 0; k < joins_.size(); ++k) count += is_wide_product(k) ? 2 : joins_[k].takes_nan ? 1 : 0;
    return count;
}

Row Folding::as_term(RowView total) const {
    Row row = joined({total});
    for (std::size_t k = 0; k < joins_.size(); ++k) {
        if (joins_[k].takes_nan) row.push_back(calc.unary(Op::isnan, total[k]));
        if (!is_wide_product(k)) continue;
        const WideProducts::Wide product = WideProducts(calc, total[k].type).of(total[k]);
        row.insert(row.end(), {product.significand, product.steps});
    }
    return row;
}

Row Folding::term(RowView x) const {
    Row identity;
    for (std::size_t k = 0; !keeps_elements_ && k < width(); ++k)
        identity.push_back(baked({ir::identity_bits(joins_[k].op, op_.total_types[k]), 0, op_.total_types[k]}));
    const Row total = keeps_elements_ ? converted(x) : step(as_span(identity), x);
    return as_term(as_span(total));
}

Row Folding::join_terms(RowView a, RowView b) const {
    Row result = joined({b});
    for (std::size_t k = 0, extra = width(); k < width(); ++k) {
        const ir::Join& join = joins_[k];
        if (is_wide_product(k)) {
            const WideProducts products(calc, a[k].type);
            const WideProducts::Wide product = products.times({a[extra], a[extra + 1]}, {b[extra], b[extra + 1]});
            result[k] = products.narrowed(product);
            result[extra++] = product.significand;
            result[extra++] = product.steps;
            continue;
        }
        if (!join.takes_ties && !join.takes_nan) {
            result[k] = ir::joined_by(calc, join.op, a[k], b[k]);
            continue;
        }
        Value takes_b = takes_place(join, a[k], b[k]);
        if (join.takes_nan) {
            takes_b = calc.binary(Op::bit_or, takes_b, b[extra]);
            result[extra] = calc.binary(Op::bit_or, a[extra], b[extra]);
            ++extra;
        }
        result[k] = calc.select(takes_b, b[k], a[k]);
    }
    return result;
}

void Folding::Combining::operator()(const Value* both, Value* result) const {
    const std::size_t n = folding->term_width();
    Row b(both + n, both + 2 * n);
    if (folding->method_ == Method::built_in) {
        std::ranges::copy(folding->join_terms({both, n}, as_span(b)), result);
        return;
    }
    // An operator that converts its element first gets a total in its place, which then needs no converting.
    for (std::size_t k = 0; !folding->takes_totals_ && k < n; ++k)
        b[k] = calc.convert(folding->element_types_[k], b[k]);
    std::ranges::copy(folding->step({both, n}, as_span(b)), result);
}

Combiner Folding::combiner() const {
    static LambdaSite built_in;
    return {{method_ == Method::built_in ? built_in : op_.apply.site, Body(combining_)}, as_span(join_ops_)};
}

NodePtr Folding::keyed_terms(NodePtr input, std::size_t key_count) const {
    if (keeps_elements_ && term_width() == width() && std::ranges::equal(element_types_, op_.total_types)) return input;
    return map_rows(keeps_elements_ ? nullptr : &op_.apply.site, {std::move(input)}, key_count + term_width(),
                    [&](RowView in) {
                        const Row own = term(in.subspan(key_count));
                        return joined({in.first(key_count), as_span(own)});
                    });
}

NodePtr Folding::terms(const Runs& runs) const {
    if (runs.init || !treats_first_apart()) return keyed_terms(runs.elements, 0);
    return map_rows(&op_.apply.site, {make_indexed(runs.elements)}, term_width(), [&](RowView in) {
        const RowView x = in.first(element_types_.size());
        if (!decide(runs.is_start(in.back()))) return term(x);
        const Row first = converted(x);
        return as_term(as_span(first));
    });
}

NodePtr Folding::as_term(const NodePtr& total) const {
    if (!total || term_width() == width()) return total;
    return map_rows(nullptr, {total}, term_width(), [this](RowView in) { return as_term(in); });
}

NodePtr Folding::totals(NodePtr folded, std::size_t key_count) const {
    return folded->types.size() == key_count + width() ? folded : make_pick(std::move(folded), 0, key_count + width());
}

} // namespace clcoll::detail::ops
