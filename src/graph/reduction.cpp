#include "graph/reduction.hpp"

#include "graph/build.hpp"
#include "graph/fuser.hpp"
#include "ir/analysis/monoid.hpp"
#include "ir/extremes.hpp"
#include "ir/scratch.hpp"
#include "ir/wide_product.hpp"

namespace clcoll::detail::graph {
namespace {

using ir::Id;
using ir::IdList;

/// One accumulator field, as the two parameters of `combine`. `finish` reads `a`.
struct Field {
    Id a;
    Id b;
};

using Fields = SmallVector<Field>;

class FoldSink {
public:
    FoldSink(const Node& node, const Portion& portion, Stage& stage) : node_(node), portion_(portion), stage_(stage) {
        fuser_->start(has_checks(node));
        if (!portion.extents.empty()) fuser_->locator().fold_along(portion.extents, portion.axis);
        row_ = fuser_->row_of(node);
        kernel_.length = fuser_->length_of(node);
        kernel_.sink = ir::Sink::reduction;
        kernel_.fold.commutes = true;
        stage_.bound = node.length.bound;
    }

    void builtin(Reduction kind, std::span<const Type> result_types) {
        switch (kind) {
        case Reduction::sum: append_converted(totals(Op::add), result_types); break;
        case Reduction::product: append_converted(totals(Op::multiply), result_types); break;
        case Reduction::any: results_.push_back(simple(row_.values[0], Op::bit_or, 0)); break;
        case Reduction::all: results_.push_back(simple(row_.values[0], Op::bit_and, 1)); break;
        case Reduction::mean: mean(result_types); break;
        case Reduction::min: extreme(Op::min); break;
        case Reduction::max: extreme(Op::max); break;
        case Reduction::minmax:
            extreme(Op::min);
            extreme(Op::max);
            break;
        case Reduction::argmin: position_of(Op::min); break;
        case Reduction::argmax: position_of(Op::max); break;
        }
        if (kind >= Reduction::mean && kind <= Reduction::argmax) require_an_element();
    }

    void count() { results_.push_back(element_count()); }

    void fold(std::span<const Op> joins, const Node& init, const Closure& op) {
        EnginePtr engine = node_.engine;
        join_context(engine, init);
        const IdList first = fuser_->row_of(init).values;
        if (joins.empty()) return custom(first, op);
        kernel_.fold.is_sum = true;
        for (std::size_t k = 0; k < joins.size(); ++k) {
            const Type type = node_.types[k];
            if (joins[k] == Op::multiply && ir::is_float(type)) {
                kernel_.fold.is_sum = false;
                results_.push_back(float_product(first[k], row_.values[k]));
                continue;
            }
            const Field field = add_field(row_.values[k], ir::identity_bits(joins[k], type));
            kernel_.fold.combine.push_back(ir::joined_by(graph_, joins[k], field.a, field.b));
            kernel_.fold.is_sum = kernel_.fold.is_sum && (joins[k] == Op::add || !ir::is_float(type));
            const Id total = ir::commutes(joins[k], type) ? field.a : with_first_zero(row_.values[k], field.a);
            results_.push_back(ir::joined_by(graph_, joins[k], first[k], total));
        }
    }

    void finish() {
        if (portion_.first) {
            results_.clear();
            for (const Id value : kernel_.values)
                results_.push_back(graph_.leaf(Op::param, graph_.type(value), static_cast<Id>(2 * results_.size())));
        } else if (portion_.accumulators != nullptr) {
            kernel_.values = fuser_->row_of(*portion_.accumulators).values;
            kernel_.length = fuser_->length_of(*portion_.accumulators);
            stage_.bound = portion_.accumulators->length.bound;
        }
        fuser_->finish(stage_);
        // The node only gave this stage its types.
        if (stage_.fused && !portion_.first && portion_.accumulators != nullptr)
            stage_.fused->uses = {{portion_.accumulators, Walk::in_order, 0}};
    }

private:
    Field add_field(Id value, std::uint64_t identity_bits) {
        const Type type = graph_.type(value);
        const Id identity = graph_.literal(type, identity_bits);
        const auto number = static_cast<Id>(kernel_.values.size());
        kernel_.values.push_back(row_.presence == ir::no_id ? value : graph_.branch(row_.presence, value, identity));
        kernel_.fold.identity.push_back(identity);
        return {graph_.leaf(Op::param, type, 2 * number), graph_.leaf(Op::param, type, 2 * number + 1)};
    }

    /// An extreme of floats keeps the first of 0 and -0. So that the fold may commute, a field of its own finds that.
    Id with_first_zero(Id value, Id extreme) {
        if (!portion_.extents.empty()) {
            kernel_.fold.commutes = false;
            return extreme;
        }
        const Id zero = graph_.literal(graph_.type(value), 0);
        const Id one = graph_.literal(std::uint64_t{1});
        const Id doubled = graph_.binary(Op::shift_left, graph_.convert(Type::u64, position()), one);
        const Id key = graph_.binary(Op::bit_or, doubled, graph_.convert(Type::u64, graph_.unary(Op::signbit, value)));
        const Id first = simple(
            graph_.select(graph_.binary(Op::equal, value, zero), key, graph_.literal(~std::uint64_t{0})), Op::min, -1);
        const Id is_negative = graph_.convert(Type::boolean, graph_.binary(Op::bit_and, first, one));
        return graph_.select(graph_.binary(Op::equal, extreme, zero),
                             graph_.select(is_negative, graph_.unary(Op::negate, zero), zero), extreme);
    }

    /// Within the whole.
    Id position() {
        const Id own = graph_.leaf(Op::index, Type::i64);
        return portion_.first ? graph_.binary(Op::add, own, graph_.constant(*portion_.first)) : own;
    }

    Id simple(Id value, Op op, int identity) {
        const Field field = add_field(value, ir::bits_as(graph_.type(value), identity));
        kernel_.fold.combine.push_back(graph_.binary(op, field.a, field.b));
        return field.a;
    }

    Id float_product(Id first, Id value) {
        const Type type = graph_.type(value);
        const ir::WideProducts<ir::Graph, Id> products(graph_, type);
        const ir::WideProduct<Id> own = products.of(value);
        const Field significand = add_field(own.significand, ir::bits_as(type, 1));
        const Field steps = add_field(own.steps, 0);
        const ir::WideProduct<Id> both = products.times({significand.a, steps.a}, {significand.b, steps.b});
        kernel_.fold.combine.insert(kernel_.fold.combine.end(), {both.significand, both.steps});
        return products.narrowed(products.times(products.of(first), {significand.a, steps.a}));
    }

    IdList totals(Op op) {
        kernel_.fold.is_sum = op == Op::add;
        IdList fields;
        for (const Id value : row_.values) {
            const Type type = ir::widened(graph_.type(value));
            fields.push_back(op == Op::multiply && ir::is_float(type)
                                 ? float_product(graph_.literal(type, ir::bits_as(type, 1)), value)
                                 : simple(graph_.convert(type, value), op, op == Op::add ? 0 : 1));
        }
        return fields;
    }

    void append_converted(const IdList& values, std::span<const Type> types) {
        for (std::size_t k = 0; k < values.size(); ++k) results_.push_back(graph_.convert(types[k], values[k]));
    }

    Id element_count() {
        if (row_.presence == ir::no_id) return kernel_.length;
        if (count_ == ir::no_id) count_ = simple(graph_.literal(std::int64_t{1}), Op::add, 0);
        return count_;
    }

    /// Floats are also summed scaled down, for where their sum overflows although their mean does not.
    void mean(std::span<const Type> result_types) {
        const auto number = [this](Type type, double value) { return graph_.literal(type, ir::bits_as(type, value)); };
        constexpr double scale = 0x1p40;
        const std::size_t width = row_.values.size();
        for (std::size_t k = 0; k < width; ++k) {
            const Id value = row_.values[k];
            const Type type = graph_.type(value);
            if (ir::is_float(type)) row_.values.push_back(graph_.binary(Op::multiply, value, number(type, 1 / scale)));
            if (!ir::is_float(type)) row_.values[k] = graph_.convert(Type::f64, value);
        }
        IdList means = totals(Op::add);
        const Id n = element_count();
        for (Id& total : means) total = graph_.binary(Op::divide, total, graph_.convert(graph_.type(total), n));
        for (std::size_t k = 0, scaled = width; k < width; ++k) {
            if (!ir::is_float(node_.types[k])) continue;
            const Id rescaled = graph_.binary(Op::multiply, means[scaled++], number(node_.types[k], scale));
            means[k] = graph_.select(graph_.unary(Op::isfinite, means[k]), means[k], rescaled);
        }
        means.resize(width);
        append_converted(means, result_types);
    }

    Fields add_candidates(Op extreme) {
        Fields fields;
        for (const Id value : row_.values)
            fields.push_back(add_field(value, ir::worst_bits(extreme, graph_.type(value))));
        return fields;
    }

    /// Takes the winner whole.
    void choose(const Fields& fields, Op extreme, Id b_wins_a_tie) {
        IdList left;
        IdList right;
        for (const auto [a, b] : as_span(fields).first(row_.values.size())) {
            left.push_back(a);
            right.push_back(b);
        }
        const Id b_wins = ir::replaces<ir::Graph, Id>(graph_, extreme, as_span(left), as_span(right), b_wins_a_tie);
        for (const auto [a, b] : fields) kernel_.fold.combine.push_back(graph_.select(b_wins, b, a));
    }

    void extreme(Op which) {
        const Fields fields = add_candidates(which);
        choose(fields, which, graph_.literal(false));
        for (const Field& field : fields) results_.push_back(field.a);
    }

    void position_of(Op which) {
        Fields fields = add_candidates(which);
        const Field index = fields.emplace_back(add_field(position(), ir::worst_bits(Op::min, Type::i64)));
        choose(fields, which, graph_.binary(Op::less, index.b, index.a));
        results_.push_back(index.a);
    }

    void require_an_element() {
        if (portion_.first) {
            element_count(); // The pass that joins the portions needs it among their accumulators.
            return;
        }
        if (!node_.length.count && node_.length.bound == 0) ir::throw_failure(ir::Failure::empty_input);
        if (!node_.is_filtered() && !node_.length.count) return;
        const Id zero = graph_.literal(std::int64_t{0});
        const Id has_any = graph_.binary(Op::greater, element_count(), zero);
        for (Id& result : results_) result = graph_.checked(has_any, result, ir::Failure::empty_input, zero, zero);
    }

    IdList apply(const Closure& op, IdList left, const IdList& right) {
        left.insert(left.end(), right.begin(), right.end());
        return fuser_->call(*op.function, as_span(left), as_span(op.captures));
    }

    /// The user's operator has no known identity, so a flag says whether an accumulator holds anything.
    void custom(const IdList& init, const Closure& op) {
        kernel_.fold.commutes = false;
        const Field holds = add_field(graph_.literal(true), 0);
        kernel_.fold.combine.push_back(graph_.binary(Op::bit_or, holds.a, holds.b));
        IdList left;
        IdList right;
        for (const Id value : row_.values) {
            const Field field = add_field(value, 0);
            left.push_back(field.a);
            right.push_back(field.b);
        }
        const IdList both = apply(op, left, right);
        const IdList with_init = apply(op, init, left);
        for (std::size_t k = 0; k < left.size(); ++k) {
            kernel_.fold.combine.push_back(graph_.branch(holds.a, graph_.branch(holds.b, both[k], left[k]), right[k]));
            results_.push_back(graph_.branch(holds.a, with_init[k], init[k]));
        }
    }

    const Node& node_;
    const Portion& portion_;
    ir::Scratch<Fuser> fuser_;
    ir::Graph& graph_ = fuser_->graph();
    Stage& stage_;
    ir::Kernel& kernel_ = stage_.kernel;
    IdList& results_ = kernel_.fold.finish;
    FusedElement row_;
    Id count_ = ir::no_id;
};

} // namespace

Stage plan_reduction(const Node& node, const Portion& portion, Reduction kind, std::span<const Type> result_types) {
    Stage stage;
    FoldSink sink(node, portion, stage);
    sink.builtin(kind, result_types);
    sink.finish();
    return stage;
}

Stage plan_count(const Node& filtered, const Portion& portion) {
    Stage stage;
    FoldSink sink(filtered, portion, stage);
    sink.count();
    sink.finish();
    return stage;
}

Stage plan_fold(const Node& node, const Portion& portion, std::span<const Op> joins, const Node& init,
                const Closure& op) {
    Stage stage;
    FoldSink sink(node, portion, stage);
    sink.fold(joins, init, op);
    sink.finish();
    return stage;
}

} // namespace clcoll::detail::graph
