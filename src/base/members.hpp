#pragma once
// The members of a small aggregate, found by the compiler, so that no list of them can fall out of date.

#include <cstddef>
#include <type_traits>

namespace clcoll::detail {

struct AnyMember {
    template <class T>
    operator T() const;
};

template <class T, class... Earlier>
consteval std::size_t count_members() {
    if constexpr (requires { T{Earlier{}..., AnyMember{}}; }) {
        return count_members<T, Earlier..., AnyMember>();
    } else {
        return sizeof...(Earlier);
    }
}

template <class T, class Visit>
    requires std::is_aggregate_v<T>
void for_each_member(T& whole, const Visit& visit) {
    const auto each = [&](auto&... members) { (visit(members), ...); };
    constexpr std::size_t count = count_members<std::remove_const_t<T>>();
    if constexpr (count == 1) {
        auto& [a] = whole;
        each(a);
    } else if constexpr (count == 2) {
        auto& [a, b] = whole;
        each(a, b);
    } else if constexpr (count == 3) {
        auto& [a, b, c] = whole;
        each(a, b, c);
    } else if constexpr (count == 4) {
        auto& [a, b, c, d] = whole;
        each(a, b, c, d);
    } else if constexpr (count == 5) {
        auto& [a, b, c, d, e] = whole;
        each(a, b, c, d, e);
    } else {
        auto& [a, b, c, d, e, f] = whole;
        each(a, b, c, d, e, f);
    }
}

} // namespace clcoll::detail
