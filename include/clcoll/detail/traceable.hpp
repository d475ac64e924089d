#pragma once
// Users' functions in the form that the compiled algorithms take.

#include <clcoll/detail/lambda.hpp>

#include <cstdint>
#include <type_traits>

namespace clcoll::detail {

/// Holds the body that a `Callback` borrows, from elements of types `A` to one of type `R`.
template <class F, Element R, Element... A>
class Traceable {
public:
    explicit Traceable(const F& f) : site_(site_of(f)), body_(body_of<R, A...>(f)) {}

    Callback callback() const { return {site_, Body(body_)}; }

private:
    LambdaSite& site_;
    decltype(body_of<R, A...>(std::declval<const F&>())) body_;
};

/// Whether a fold starts from a total that it is given, or from its first element.
enum class Start : std::uint8_t { init, element };

/// An operator sees the elements as they are, unless it cannot take them beside a total.
template <class F, Element R, Element T, Start start>
using FoldedElement = std::conditional_t<
    Takes<const F&, Traced<R>, Traced<T>> && (start == Start::init || fiber_count<R> == fiber_count<T>), T, R>;

/// `f` as an operator with totals of type `R`, for elements of type `T`.
template <class F, Element R, Element T, Start start>
class TraceableOperator : Traceable<F, R, R, FoldedElement<F, R, T, start>> {
public:
    using Operand = FoldedElement<F, R, T, start>;
    using Traceable<F, R, R, Operand>::Traceable;

    Operator op() const { return {this->callback(), fiber_types<R>}; }

    template <HandleOperand C>
    static NodePtr elements_of(const C& collection) {
        return node_as<Operand>(collection);
    }
};

} // namespace clcoll::detail
