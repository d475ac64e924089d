#pragma once
// The one dispatch behind every operator and math function: traced values compute, collections and scalars map.

#include <clcoll/detail/common_shape.hpp>
#include <clcoll/detail/element_function.hpp>

#include <array>
#include <tuple>
#include <type_traits>
#include <utility>

namespace clcoll::detail {

template <class X>
Traced<Plain<X>> operand_in_trace(const X& operand, const Value*& in) {
    if constexpr (HandleOperand<X>) {
        return read_values<Plain<X>>(in);
    } else {
        return lift(operand);
    }
}

template <class X, int Rank>
void append_input(X&& operand, const Shape<Rank>& shape, NodePtr*& out) {
    if constexpr (HandleOperand<X>) *out++ = node_with_shape(std::forward<X>(operand), shape);
}

template <class X>
bool is_traced_scalar(const X& operand) {
    if constexpr (DeviceScalar<X>) return holds_traced_values(clcoll_node(operand));
    return false;
}

template <class F, class... X>
auto map_operands(const F& f, X&&... operands) {
    using R = Plain<std::invoke_result_t<const F&, Traced<Plain<X>>...>>;
    const auto shape = common_shape(operands...);
    if constexpr (!(Collection<X> || ...)) {
        if ((is_traced_scalar(operands) || ...))
            return CLScalar<R>(FromNode{}, make_constant(values_of_element<R>(f(lift(operands)...))));
    }
    std::array<NodePtr, (std::size_t{HandleOperand<X>} + ...)> inputs;
    const auto body = [&](const Value* in, Value* out) {
        const std::tuple<Traced<Plain<X>>...> arguments{operand_in_trace(operands, in)...};
        write_values(std::apply(f, arguments), out);
    };
    NodePtr* input = inputs.data();
    (append_input(std::forward<X>(operands), shape, input), ...);
    FunctionPtr function = trace_over(site_for<F, Plain<X>...>, inputs, fiber_count<R>, Body(body));
    return view_with_shape<R>(make_map(inputs, std::move(function)), shape);
}

/// A compiled function on collections, scalars and plain values.
template <Element R, class F, class... X>
auto map_compiled(const F& f, X&&... operands) {
    const auto shape = common_shape(operands...);
    const auto node_of = [&]<class Y>(Y&& operand) {
        if constexpr (HandleOperand<Y>) {
            return node_with_shape(std::forward<Y>(operand), shape);
        } else {
            return constant_node<Plain<Y>>(operand);
        }
    };
    std::array<NodePtr, sizeof...(X)> inputs{node_of(std::forward<X>(operands))...};
    return view_with_shape<R>(
        api::map(inputs, CompiledCallback<const F, R, Plain<X>&...>(f).callback(), fiber_count<R>), shape);
}

/// Has a `type` if a compiled function means the same as `F` does for these elements.
template <class F, class... T>
struct PlainFormOf {};

/// Applies `f`, a function of traced values, to operands of any kind.
template <class F, class... X>
auto elementwise(const F& f, X&&... operands) {
    if constexpr (!(TracedValue<X> || ...)) {
        if constexpr (requires { typename PlainFormOf<F, Plain<X>...>::type; }) {
            using Config = typename PlainFormOf<F, Plain<X>...>::type;
            if (current_tracer() == nullptr)
                return map_compiled<CompiledResult<const Config&, Plain<X>&...>>(Config{},
                                                                                 std::forward<X>(operands)...);
        }
        return map_operands(f, std::forward<X>(operands)...);
    } else if constexpr ((Collection<X> || ...)) {
        static_assert(never<F>, "clcoll: inside a function, read a captured collection by index, as in table[i]");
        return std::invoke_result_t<const F&, Traced<Plain<X>>...>{};
    } else {
        auto result = f(lift(operands)...);
        using R = Plain<decltype(result)>;
        if constexpr (Primitive<R> &&
                      !std::disjunction_v<std::bool_constant<is_surely_traced<std::remove_cvref_t<X>>>...>) {
            return BlockResult<R>(result);
        } else {
            return result;
        }
    }
}

/// What a block of plain type gives, and what is computed from it and plain values. Only the run can tell whether
/// it is traced, so it converts back to `T` for the sake of calls on the host.
template <Primitive T>
class BlockResult : public Expr<T> {
public:
    using Expr<T>::Expr;
    using Expr<T>::operator=;
    explicit BlockResult(const Expr<T>& value) : Expr<T>(value) {}

    operator T() const {
        if constexpr (std::same_as<T, bool>) {
            return decide(clcoll_value(*this));
        } else {
            return this->get();
        }
    }
};

} // namespace clcoll::detail
