#pragma once
// Decides how a user's operator can run. Every reduction and scan with one gives the result of a plain loop:
// - An operator of the form `g(total, h(x))` becomes a map by `h`, whose results are called terms, and a fold by `g`.
// - Any other that proves associative on samples folds the elements as it is.
// - The rest run in order; see in_order.hpp.

#include "exec/rows.hpp"
#include "ops/folds/combiner.hpp"

#include <algorithm>
#include <functional>

namespace clcoll::detail::ops {

/// Elements that are folded run by run, with the functions that say how. Each takes a position.
struct Runs {
    /// It may be filtered only if there is one run.
    NodePtr elements;
    /// Null if there is one run.
    std::function<Value(Value)> starts = nullptr;
    /// The total before a run that starts there. If null, a run's first element is its first total.
    std::function<Row(Value)> init = nullptr;
    /// Whether the element is in any run; if not, `starts` holds there. Null if all are.
    std::function<Value(Value)> covers = nullptr;

    Value is_start(Value position) const { return starts ? starts(position) : calc.binary(Op::equal, position, 0); }
};

/// One run, after the scalar `init` unless that is null.
Runs one_run(NodePtr elements, const NodePtr& init);

class Folding {
public:
    /// What will run it. `plan_fold` keeps built-in products in range by itself, and faster than wider terms do.
    enum class By : std::uint8_t { anything, plan_fold };

    Folding(const Operator& op, std::span<const Type> element_types, By runner = By::anything);
    Folding(const Folding&) = delete;
    Folding& operator=(const Folding&) = delete;

    const Operator& op() const { return op_; }
    std::span<const Type> element_types() const { return as_span(element_types_); }
    const ir::Function& function() const { return *function_; }
    std::size_t width() const { return op_.total_types.size(); }

    /// `op(total, x)`, with its watches left out.
    Row step(RowView total, RowView x) const;
    /// `x` as a total.
    Row converted(RowView x) const;

    bool needs_order() const { return method_ == Method::guessed || method_ == Method::in_order; }
    /// Whether `combiner()` may be tried on the data, although it needs order.
    bool may_guess() const { return method_ == Method::guessed; }

    bool adds_fields() const {
        return method_ == Method::built_in && keeps_elements_ &&
               std::ranges::all_of(joins_, [](const ir::Join& join) { return join.op == Op::add; });
    }

    // The rest is for operators that do not need order. Their terms may have more fibers than a total.

    Combiner combiner() const;
    std::size_t term_width() const;
    Row term(RowView x) const;
    /// A total, as the term that a fold can start with.
    Row as_term(RowView total) const;
    /// Whether a run's first element, as a total, differs from its term.
    bool treats_first_apart() const { return method_ == Method::built_in && !keeps_elements_; }

    /// The terms, and for runs without `init` the first totals in their places.
    NodePtr terms(const Runs& runs) const;
    /// The first `key_count` fibers as they are, and the terms of the others.
    NodePtr keyed_terms(NodePtr input, std::size_t key_count) const;
    /// Null for null.
    NodePtr as_term(const NodePtr& total) const;
    /// The totals among the stored results of a fold, after the first `key_count` fibers.
    NodePtr totals(NodePtr folded, std::size_t key_count = 0) const;

private:
    enum class Method : std::uint8_t { built_in, associative, guessed, in_order };

    struct Combining {
        void operator()(const Value* both, Value* result) const;
        const Folding* folding;
    };

    bool recognise(By runner);
    bool is_wide_product(std::size_t fiber) const;
    Method try_on_samples() const;
    Row join_terms(RowView a, RowView b) const;

    const Operator& op_;
    graph::TypeList element_types_;
    FunctionPtr function_;
    Method method_ = Method::in_order;
    SmallVector<ir::Join> joins_;
    /// Those of `joins_`, unless one of them has no identity or needs wider terms.
    SmallVector<Op> join_ops_;
    /// Whether each term is only its element, converted.
    bool keeps_elements_ = true;
    /// Whether the operator can take a second total in place of an element.
    bool takes_totals_ = false;
    Combining combining_{this};
};

} // namespace clcoll::detail::ops
