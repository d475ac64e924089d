#pragma once
// Users' functions in the form that the core takes.

#include <clcoll/detail/core/dispatch.hpp>
#include <clcoll/detail/lambda.hpp>

#include <cstdint>
#include <type_traits>

namespace clcoll::detail {

/// Holds the body that a `Callback` borrows, from elements of types `A` to one of type `R`.
template <class F, Element R, Element... A>
class TracedCallback {
public:
    explicit TracedCallback(const F& f) : site_(site_of(f)), body_(body_of<R, A...>(f)) {}

    Callback callback() const { return {site_, Body(body_)}; }

private:
    LambdaSite& site_;
    decltype(body_of<R, A...>(std::declval<const F&>())) body_;
};

/// A `CLFunction` knows only at run time how it was made.
template <class F>
concept TracedOrCompiled = requires(const F* f) { clcoll_is_compiled(f); };

template <class F, Element R, Element... A>
class EitherCallback {
public:
    explicit EitherCallback(const F& f) : is_compiled_(clcoll_is_compiled(&f)), traced_(f), compiled_(f) {}

    Callback callback() const { return is_compiled_ ? compiled_.callback() : traced_.callback(); }

private:
    bool is_compiled_;
    TracedCallback<F, R, A...> traced_;
    CompiledCallback<const F, R, A&...> compiled_;
};

template <class F, Element R, Element... A>
using ElementFunction =
    std::conditional_t<IsCompiled<F, A...>, CompiledCallback<const F, R, A&...>,
                       std::conditional_t<TracedOrCompiled<F>, EitherCallback<F, R, A...>, TracedCallback<F, R, A...>>>;

template <Element R, Element T, class F>
NodePtr map_elements(NodePtr input, const F& f) {
    return api::map({&input, 1}, ElementFunction<F, R, T>(f).callback(), fiber_count<R>);
}

/// Whether a fold starts from a total that it is given, or from its first element.
enum class Start : std::uint8_t { init, element };

/// An operator sees the elements as they are, unless it cannot take them beside a total.
template <class F, Element R, Element T, Start start>
using FoldedElement = std::conditional_t<(IsCompiled<F, R, T> || Takes<const F&, Traced<R>&, Traced<T>&>) &&
                                             (start == Start::init || fiber_count<R> == fiber_count<T>),
                                         T, R>;

/// `f` as an operator with totals of type `R`, for elements of type `T`.
template <class F, Element R, Element T, Start start>
class ElementOperator {
public:
    using Operand = FoldedElement<F, R, T, start>;

    explicit ElementOperator(const F& f) : function_(f) {}

    Operator op() const { return {function_.callback(), fiber_types<R>}; }

    template <HandleOperand C>
    static NodePtr elements_of(const C& collection) {
        return node_as<Operand>(collection);
    }

private:
    ElementFunction<F, R, R, Operand> function_;
};

} // namespace clcoll::detail
