#pragma once
// A struct's own operator takes plain values and cannot be traced, so clcoll works field by field. Where the struct
// has one, a few samples are tried, to refuse the operation rather than give it another meaning.

#include <clcoll/detail/element.hpp>
#include <clcoll/detail/op.hpp>

#include <concepts>
#include <functional>
#include <type_traits>

namespace clcoll::detail {

/// Positive, different in each field, and small enough that no sum of two overflows.
template <Struct T>
T sample_of(int scale, int seed) {
    T sample{};
    for_each_leaf(
        [&]<class Leaf>(Leaf& leaf) {
            seed = seed * 5 % 13;
            if constexpr (Number<Leaf>) leaf = static_cast<Leaf>(seed * (sizeof(Leaf) > 1 ? scale : 1));
        },
        sample);
    return sample;
}

template <Struct T, class Operator>
bool adds_field_by_field(Operator own) {
    bool agrees = true;
    for (const int scale : {1, 1000}) {
        const T a = sample_of<T>(scale, 1);
        const T b = sample_of<T>(scale, 2);
        const T result = own(a, b);
        const auto compare = [&]<class Leaf>(const Leaf& r, const Leaf& x, const Leaf& y) {
            if constexpr (Number<Leaf>) agrees = agrees && r == static_cast<Leaf>(own(x, y));
        };
        for_each_leaf(compare, result, a, b);
    }
    return agrees;
}

template <Struct T>
bool compares_every_field() {
    const T original = sample_of<T>(1, 1);
    T changed = original;
    bool agrees = true;
    const auto change = [&]<class Leaf>(Leaf& leaf, const Leaf& saved) {
        if constexpr (Number<Leaf>) {
            leaf = Leaf{};
            agrees = agrees && !(changed == original);
            leaf = saved;
        }
    };
    for_each_leaf(change, changed, original);
    return agrees;
}

template <Op op, class T>
bool own_operator_agrees() {
    using Arithmetic = std::conditional_t<op == Op::add, std::plus<>, std::minus<>>;
    if constexpr (Struct<T> && is_comparison(op) && std::equality_comparable<T>) {
        return compares_every_field<T>();
    } else if constexpr (Struct<T> && !is_comparison(op) && std::is_invocable_r_v<T, Arithmetic, const T&, const T&>) {
        return adds_field_by_field<T>(Arithmetic{});
    } else {
        return true;
    }
}

template <Op op, class T>
void require_field_by_field() {
    static const bool agrees = own_operator_agrees<op, T>();
    if (!agrees) {
        throw_trace_error("this struct's own operator does not work field by field, and cannot be traced; write what "
                          "it does in a lambda with auto parameters");
    }
}

} // namespace clcoll::detail
