#pragma once
// Moves elements between their plain form, their traced form, and the flat values that the core takes.

#include <clcoll/detail/operand.hpp>
#include <clcoll/detail/trace.hpp>

#include <array>
#include <concepts>
#include <type_traits>
#include <utility>

namespace clcoll::detail {

template <Element T, DeviceScalar Scalar>
Traced<T> read_scalar(const Scalar& scalar);

/// Assigns between values of one shape, plain or traced, converting leaf by leaf as C++ does.
template <class To, class From>
void convert_into(To& to, const From& from) {
    if constexpr (DeviceScalar<From>) {
        convert_into(to, read_scalar<Plain<From>>(from));
    } else if constexpr (is_complex<Plain<To>> && Primitive<Plain<From>>) {
        convert_into(part<0>(to), from);
        convert_into(part<1>(to), 0);
    } else if constexpr (part_count<To> > 0 || part_count<From> > 0) {
        for_each_part([](auto& to_part, const auto& from_part) { convert_into(to_part, from_part); }, to, from);
    } else if constexpr (Primitive<To> && is_expr<From>) {
        to = static_cast<To>(from.get());
    } else {
        to = static_cast<To>(from); // NOLINT(bugprone-signed-char-misuse): an int8_t is a number
    }
}

/// Any single value as a traced one of element type `T`.
template <Element T, class X>
Traced<T> lift_as(const X& value) {
    if constexpr (std::same_as<X, Traced<T>>) {
        return value;
    } else {
        Traced<T> result{};
        convert_into(result, value);
        return result;
    }
}

template <ValueOperand X>
Traced<Plain<X>> lift(const X& value) {
    return lift_as<Plain<X>>(value);
}

/// The plain value of a traced one whose leaves are all known.
template <Element T, class X>
T lower(const X& value) {
    T result{};
    convert_into(result, value);
    return result;
}

template <class X>
void write_values(const X& traced, Value*& out) {
    for_each_leaf([&](const auto& leaf) { *out++ = clcoll_value(leaf); }, traced);
}

template <Element T>
Traced<T> read_values(const Value*& in) {
    Traced<T> result{};
    for_each_leaf([&]<class Leaf>(Leaf& leaf) { leaf = Leaf(*in++); }, result);
    return result;
}

template <Element T, class X>
std::array<Value, fiber_count<T>> values_of_element(const X& value) {
    std::array<Value, fiber_count<T>> values;
    Value* out = values.data();
    write_values(lift_as<T>(value), out);
    return values;
}

template <Element T>
Traced<T> element_of_values(const Value* values) {
    return read_values<T>(values);
}

/// `element = value`, where `element` is a temporary that was read from an array. Gives what was stored.
template <class E, class X>
Traced<Plain<E>> store_into(const E& element, const X& value) {
    const Traced<Plain<E>> stored = lift_as<Plain<E>>(value);
    for_each_leaf([](const auto& from, const auto& to) { store_element(clcoll_value(to), clcoll_value(from)); }, stored,
                  element);
    return stored;
}

template <class T>
consteval bool find_holds_sequence() {
    if constexpr (Sequence<T> || part_count<T> == 0) {
        return Sequence<T>;
    } else {
        return []<std::size_t... I>(std::index_sequence<I...>) {
            return (find_holds_sequence<PartType<I, T>>() || ...);
        }(std::make_index_sequence<part_count<T>>{});
    }
}

/// `Result`, but const if it holds a pair, tuple or array. Those let a temporary be assigned to, and `a[i] = x` would
/// then compile and store nothing.
template <class Result>
using ElementRead = std::conditional_t<find_holds_sequence<Plain<Result>>(), const Result, Result>;

/// What `a[i]` is in a function, for an array that can be stored into.
template <Element T>
using Storable = ElementRead<Expr<T>>;

} // namespace clcoll::detail
