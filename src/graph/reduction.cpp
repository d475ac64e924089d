#include "graph/reduction.hpp"

#include "graph/build.hpp"
#include "graph/monoid_builder.hpp"
#include "graph/plan_cache.hpp"
#include "ir/analysis/joins.hpp"
#include "ir/extremes.hpp"
#include "ir/scratch.hpp"
#include "ir/wide_product.hpp"

#include <limits>

namespace clcoll::detail::graph {
namespace {

using ir::Id;
using ir::IdList;

using Field = MonoidBuilder::Field;
using Fields = SmallVector<Field>;

class FoldSink {
public:
    FoldSink(const Node& node, const Portion& portion, Stage& stage)
        : node_(node), portion_(portion), stage_(stage), row_(start()), monoid_(*fuser_, row_.presence) {
        kernel_.length = fuser_->length_of(node);
        stage_.bound = node.length.bound;
    }

    void builtin(Reduction kind, std::span<const Type> result_types) {
        switch (kind) {
        case Reduction::sum: append_converted(totals(Op::add), result_types); break;
        case Reduction::product: append_converted(totals(Op::multiply), result_types); break;
        case Reduction::any: quantify(Op::bit_or); break;
        case Reduction::all: quantify(Op::bit_and); break;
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
        constexpr std::array have_identity{Reduction::sum, Reduction::product, Reduction::any, Reduction::all};
        if (std::ranges::count(have_identity, kind) == 0) require_an_element();
    }

    void count() { results_.push_back(element_count()); }

    void fold(const Node& init, const TracedOperator& op) {
        EnginePtr engine = node_.engine;
        join_context(engine, init);
        const IdList first = fuser_->row_of(init).values;
        if (op.closure.function) return custom(first, op);
        for (std::size_t k = 0; k < op.joins.size(); ++k) {
            const Op join = op.joins[k];
            const Id value = row_.values[k];
            if (join == Op::multiply && ir::is_float(node_.types[k])) {
                results_.push_back(float_product(first[k], value));
                continue;
            }
            const bool minds_zeros = !ir::commutes(join, node_.types[k]) && portion_.extents.empty();
            const Id total = minds_zeros ? extreme_with_first_zero(value, join) : monoid_.add_join(value, join);
            results_.push_back(ir::joined_by(graph_, join, first[k], total));
        }
    }

    void finish() {
        ir::output::Reduction reduction{monoid_.finish(), std::move(results_)};
        if (portion_.first) {
            reduction.results.clear();
            for (Id field = 0; const Id term : reduction.monoid.terms)
                reduction.results.push_back(graph_.leaf(Op::param, graph_.type(term), 2 * field++));
        } else if (portion_.accumulators != nullptr) {
            reduction.monoid.terms = fuser_->row_of(*portion_.accumulators).values;
            kernel_.length = fuser_->length_of(*portion_.accumulators);
            stage_.bound = portion_.accumulators->length.bound;
        }
        if (portion_.extents.empty()) {
            kernel_.outputs.emplace_back(std::move(reduction));
        } else {
            kernel_.outputs.emplace_back(ir::output::AxisReduction{std::move(reduction), is_of_rows()});
        }
        fuser_->finish(std::move(kernel_), stage_);
        // The node only gave this stage its types.
        if (stage_.fused && !portion_.first && portion_.accumulators != nullptr)
            stage_.fused->uses = {{portion_.accumulators, Walk::in_order, 0}};
    }

private:
    FusedElement start() {
        fuser_->start(has_checks(node_));
        if (!portion_.extents.empty()) fuser_->locator().fold_along(portion_.extents, portion_.axis);
        return fuser_->row_of(node_);
    }

    void quantify(Op join) {
        results_.push_back(monoid_.add_join(row_.values[0], join));
        monoid_.laws().is_settled_by_one = true;
    }

    /// An extreme of floats keeps the first of 0 and -0. So that the fold may commute, a field of its own finds that.
    Id extreme_with_first_zero(Id value, Op which) {
        const auto [extreme, other] = monoid_.add_field(value, ir::identity_bits(which, graph_.type(value)));
        monoid_.combine_by(ir::joined_by(graph_, which, extreme, other));
        const Id zero = graph_.literal(graph_.type(value), 0);
        const Id one = graph_.literal(std::uint64_t{1});
        const Id doubled = graph_.binary(Op::shift_left, graph_.convert(Type::u64, position()), one);
        const Id key = graph_.binary(Op::bit_or, doubled, graph_.convert(Type::u64, graph_.unary(Op::signbit, value)));
        const Id first = monoid_.add_join(
            graph_.select(graph_.binary(Op::equal, value, zero), key, graph_.literal(~std::uint64_t{0})), Op::min);
        const Id is_negative = graph_.convert(Type::boolean, graph_.binary(Op::bit_and, first, one));
        return graph_.select(graph_.binary(Op::equal, extreme, zero),
                             graph_.select(is_negative, graph_.unary(Op::negate, zero), zero), extreme);
    }

    bool is_of_rows() const { return product_of(portion_.extents.subspan(portion_.axis + 1)) == 1; }

    /// Within the whole, or else along the axis.
    Id position() {
        if (!portion_.extents.empty()) return graph_.leaf(Op::axis, Type::i64, is_of_rows() ? 3 : 2);
        const Id own = graph_.leaf(Op::index, Type::i64);
        return portion_.first ? graph_.binary(Op::add, own, graph_.constant(*portion_.first)) : own;
    }

    Id float_product(Id first, Id value) {
        const Type type = graph_.type(value);
        const ir::WideProducts<ir::Graph, Id> products(graph_, type);
        const ir::WideProduct<Id> own = products.of(value);
        const Field significand = monoid_.add_field(own.significand, ir::bits_as(type, 1));
        const Field steps = monoid_.add_field(own.steps, 0);
        const ir::WideProduct<Id> both = products.times({significand.a, steps.a}, {significand.b, steps.b});
        monoid_.combine_by(both.significand);
        monoid_.combine_by(both.steps);
        return products.narrowed(products.times(products.of(first), {significand.a, steps.a}));
    }

    /// The identity of a sum of floats is -0, but the sum of nothing is 0.
    Id sum_or_product(Id value, Op op) {
        const Id total = monoid_.add_join(value, op);
        const Type type = graph_.type(value);
        return op == Op::add && ir::is_float(type) ? graph_.binary(op, total, graph_.literal(type, 0)) : total;
    }

    IdList totals(Op op) {
        IdList fields;
        for (const Id value : row_.values) {
            const Type type = ir::widened(graph_.type(value));
            fields.push_back(
                op == Op::multiply && ir::is_float(type)
                    ? float_product(graph_.literal(type, ir::bits_as(type, 1)), graph_.convert(type, value))
                    : sum_or_product(graph_.convert(type, value), op));
        }
        return fields;
    }

    void append_converted(const IdList& values, std::span<const Type> types) {
        for (std::size_t k = 0; k < values.size(); ++k) results_.push_back(graph_.convert(types[k], values[k]));
    }

    Id element_count() {
        if (!portion_.extents.empty()) return graph_.constant(portion_.line_length);
        if (row_.presence == ir::no_id) return kernel_.length;
        if (count_ == ir::no_id) count_ = monoid_.add_join(graph_.literal(std::int64_t{1}), Op::add);
        return count_;
    }

    /// Floats are also summed scaled down, for where their sum overflows although their mean does not.
    void mean(std::span<const Type> result_types) {
        const auto number = [this](Type type, double value) { return graph_.literal(type, ir::bits_as(type, value)); };
        constexpr double scale = 0x1p40;
        const std::size_t width = row_.values.size();
        for (std::size_t k = 0; k < width; ++k) {
            const Type type = ir::widened(graph_.type(row_.values[k]));
            const Id value = ir::is_float(type) ? graph_.convert(type, row_.values[k]) : row_.values[k];
            if (ir::is_float(type)) row_.values.push_back(graph_.binary(Op::multiply, value, number(type, 1 / scale)));
            if (!ir::is_float(type)) row_.values[k] = graph_.convert(Type::f64, value);
        }
        IdList means = totals(Op::add);
        const Id n = element_count();
        for (Id& total : means) total = graph_.binary(Op::divide, total, graph_.convert(graph_.type(total), n));
        for (std::size_t k = 0, scaled = width; k < width; ++k) {
            if (!ir::is_float(node_.types[k])) continue;
            const Id rescaled = graph_.binary(Op::multiply, means[scaled++], number(graph_.type(means[k]), scale));
            means[k] = graph_.select(graph_.unary(Op::isfinite, means[k]), means[k], rescaled);
        }
        means.resize(width);
        append_converted(means, result_types);
    }

    Fields add_candidates(Op extreme) {
        Fields fields;
        for (const Id value : row_.values) {
            const Type type = is_short_float(graph_.type(value)) ? Type::f32 : graph_.type(value);
            fields.push_back(monoid_.add_field(graph_.convert(type, value), ir::worst_bits(extreme, type)));
        }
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
        for (const auto [a, b] : fields) monoid_.combine_by(graph_.select(b_wins, b, a));
    }

    /// Any NaN will do, and a total that is NaN stays, so only `b` is tested for it.
    Id float_extreme(Op which, Id a, Id b) {
        const Id is_number = graph_.binary(Op::equal, b, b);
        if (!node_.engine || node_.engine->info().is_gpu) {
            const Id is_better = graph_.binary(which == Op::min ? Op::less : Op::greater, b, a);
            return graph_.select(graph_.binary(Op::bit_and, is_number, graph_.unary(Op::logical_not, is_better)), a, b);
        }
        // This is an operation more, but a CPU waits only for its own instruction for an extreme. With `b` for the NaN,
        // the compiler would make it into the form above.
        const Type type = graph_.type(a);
        const Id any_nan = graph_.literal(type, ir::bits_as(type, std::numeric_limits<float>::quiet_NaN()));
        return graph_.select(is_number, graph_.binary(which, a, b), any_nan);
    }

    void extreme(Op which) {
        const Fields fields = add_candidates(which);
        if (const auto [a, b] = fields[0]; fields.size() == 1 && ir::is_float(graph_.type(a))) {
            monoid_.combine_by(float_extreme(which, a, b));
        } else {
            choose(fields, which, graph_.literal(false));
        }
        for (std::size_t k = 0; k < fields.size(); ++k) results_.push_back(graph_.convert(node_.types[k], fields[k].a));
    }

    void position_of(Op which) {
        Fields fields = add_candidates(which);
        const Field index = fields.emplace_back(monoid_.add_field(position(), ir::worst_bits(Op::min, Type::i64)));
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

    void custom(const IdList& init, const TracedOperator& op) {
        const auto [holds, totals] = monoid_.add_operator(op, graph_.literal(true), as_span(row_.values));
        results_ = apply(*fuser_, op, init, totals);
        for (std::size_t k = 0; holds != ir::no_id && k < init.size(); ++k)
            results_[k] = graph_.branch(holds, results_[k], init[k]);
    }

    const Node& node_;
    const Portion& portion_;
    ir::Scratch<Fuser> fuser_;
    ir::Graph& graph_ = fuser_->graph();
    Stage& stage_;
    ir::Kernel kernel_;
    FusedElement row_;
    MonoidBuilder monoid_;
    IdList results_;
    Id count_ = ir::no_id;
};

Stage fuse_reduction(const Node& node, const Portion& portion, Reduction kind, std::span<const Type> result_types) {
    Stage stage;
    FoldSink sink(node, portion, stage);
    sink.builtin(kind, result_types);
    sink.finish();
    return stage;
}

Stage fuse_count(const Node& filtered, const Portion& portion) {
    Stage stage;
    FoldSink sink(filtered, portion, stage);
    sink.count();
    sink.finish();
    return stage;
}

Stage fuse_fold(const Node& node, const Portion& portion, const Node& init, const TracedOperator& op) {
    Stage stage;
    FoldSink sink(node, portion, stage);
    sink.fold(init, op);
    sink.finish();
    return stage;
}

} // namespace

Stage plan_reduction(const Node& node, const Portion& portion, Reduction kind, std::span<const Type> result_types) {
    return planned<fuse_reduction>(node, portion, kind, result_types);
}

Stage plan_count(const Node& filtered, const Portion& portion) { return planned<fuse_count>(filtered, portion); }

Stage plan_fold(const Node& node, const Portion& portion, const Node& init, const TracedOperator& op) {
    return planned<fuse_fold>(node, portion, init, op);
}

} // namespace clcoll::detail::graph
