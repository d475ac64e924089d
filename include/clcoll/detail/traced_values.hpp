#pragma once
// Moves elements between their plain form, their traced form, and the flat values that the core takes.

#include <clcoll/detail/listed_fields.hpp>
#include <clcoll/detail/operand.hpp>
#include <clcoll/detail/trace.hpp>

#include <array>
#include <concepts>
#include <memory>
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
    require_listed_fields<T>();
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

/// `element = value`, where `element` is a temporary or const. Throws unless that is an `a[i]` after all.
template <class E, class X>
Traced<Plain<E>> store_into(const E& element, const X& value) {
    const Traced<Plain<E>> stored = lift_as<Plain<E>>(value);
    for_each_leaf([](const auto& from, const auto& to) { store_element(clcoll_held(to), clcoll_value(from)); }, stored,
                  element);
    return stored;
}

/// `&value`. The host's object for an `a[i]` has no neighbours, and is not the only one for its element.
template <class X>
X* address_unless_element(X& value) {
    bool is_element = false;
    for_each_leaf([&](const auto& leaf) { is_element = is_element || clcoll_held(leaf).is_element; }, value);
    if (is_element) throw_element_has_no_address();
    return std::addressof(value);
}

/// `a[i]` as an lvalue, so that `auto` copies it and a reference stands for it. `values` are those of its fibers.
template <Element T>
Expr<T>& element_reference(const void* array, Value index, bool is_writable, const Value* values) {
    std::shared_ptr<void>& room = room_for_element(array, &fiber_types<T>, index, is_writable);
    if (!room) room = std::make_shared<Expr<T>>();
    Expr<T>& element = *static_cast<Expr<T>*>(room.get());
    for_each_leaf([&](auto& leaf) { (clcoll_held(leaf) = *values++).is_element = true; }, element);
    return element;
}

} // namespace clcoll::detail
