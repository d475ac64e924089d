#pragma once
// Free functions that match the elements of two collections: by key, or in their sorted order.

#include <clcoll/array.hpp>
#include <clcoll/view.hpp>

#include <concepts>
#include <tuple>
#include <utility>

namespace clcoll {
namespace detail {

template <class C>
concept KeyedCollection = Collection<C> && KeyAndValue<Plain<C>>;

template <KeyedCollection C>
using KeyOf = std::tuple_element_t<0, Plain<C>>;
template <KeyedCollection C>
using ValueOfKey = std::tuple_element_t<1, Plain<C>>;

template <Collection A, Collection B>
struct JoinedSides {
    static constexpr bool have_keys = KeyedCollection<A> && KeyedCollection<B>;
    static_assert(
        have_keys,
        "clcoll: a join takes two collections of (key, value) pairs; write zip(keys, values), or map to std::pair");
};

template <KeyedCollection A, KeyedCollection B>
auto joined_collections(const A& a, const B& b, NodePtr missing) {
    using Key = CommonKey<KeyOf<A>, KeyOf<B>>;
    using Other = ValueOfKey<B>;
    const auto match = [&](const api::Keys& keys) {
        if constexpr (HaveCommonKey<KeyOf<A>, KeyOf<B>>) {
            return api::join_rows(node_as<std::pair<Key, ValueOfKey<A>>>(a), node_as<std::pair<Key, Other>>(b), keys,
                                  missing);
        } else {
            return missing;
        }
    };
    return CLView<std::tuple<Key, ValueOfKey<A>, Other>>(FromNode{}, with_keys<Key>(match));
}

/// A missing value that changed on its way to `To` would pass for data. One on the device is judged by its type.
template <bool IsOnHost, class To, class From>
void require_missing_fits(const To& to, const From& from) {
    if constexpr (DeviceScalar<From>) {
        require_missing_fits<false>(to, Plain<From>{});
    } else if constexpr (is_complex<To> && Primitive<From>) {
        require_missing_fits<IsOnHost>(part<0>(to), from);
    } else if constexpr (part_count<To> > 0) {
        for_each_part([](const auto&... parts) { require_missing_fits<IsOnHost>(parts...); }, to, from);
    } else if constexpr (!std::same_as<From, To> && !FitsNumber<From, To>) {
        static_assert(
            IsOnHost,
            "clcoll: the missing value must fit the type of the second collection's values; cast it, or those");
        require_missing_fits(type_of<To>, known(from));
    }
}

template <Collection A, Collection B, Lambda F>
auto merged_collections(Merging kind, const A& a, const B& b, const F& less) {
    using T = CommonKey<Plain<A>, Plain<B>>;
    const auto merge = [&](const Order& order) { return api::merge_inputs(kind, node_as<T>(a), node_as<T>(b), order); };
    return CLArray<T>(FromNode{}, with_order<T>(less, merge));
}

} // namespace detail

/// Of (key, value) elements: the key and both values for each match, in the order of `a` and then of `b`. It waits
/// until `b` is in a table, so that should be the smaller one.
template <detail::Collection A, detail::Collection B>
[[nodiscard]] auto join(const A& a, const B& b) {
    if constexpr (detail::JoinedSides<A, B>::have_keys) return detail::joined_collections(a, b, nullptr);
}

/// The same, and each element of `a` that has no match once, with `missing` for the value of `b`.
template <detail::Collection A, detail::Collection B, detail::ValueOperand Missing = detail::ValueOfKey<B>>
    requires(!detail::KeyedCollection<B> || detail::ValueOf<Missing, detail::ValueOfKey<B>>)
[[nodiscard]] auto left_join(const A& a, const B& b, const Missing& missing) {
    if constexpr (detail::JoinedSides<A, B>::have_keys) {
        using Other = detail::ValueOfKey<B>;
        detail::require_missing_fits<true>(Other{}, missing);
        return detail::joined_collections(a, b, detail::scalar_node<Other>(missing));
    }
}

// As their namesakes in `std`. An input that is not sorted by `less` fails the result.

#define CLCOLL_DETAIL_MERGING(name)                                                                                    \
    template <detail::Collection A, detail::Collection B, detail::Lambda F = detail::DefaultOrder>                     \
    [[nodiscard]] auto name(const A& a, const B& b, const F& less = {}) {                                              \
        return detail::merged_collections(detail::Merging::name, a, b, less);                                          \
    }

CLCOLL_DETAIL_MERGING(merge)
CLCOLL_DETAIL_MERGING(set_union)
CLCOLL_DETAIL_MERGING(set_intersection)
CLCOLL_DETAIL_MERGING(set_difference)
CLCOLL_DETAIL_MERGING(set_symmetric_difference)

#undef CLCOLL_DETAIL_MERGING

/// Whether `a` has each element of `b`, at least as often.
template <detail::Collection A, detail::Collection B, detail::Lambda F = detail::DefaultOrder>
[[nodiscard]] CLScalar<bool> includes(const A& a, const B& b, const F& less = {}) {
    return detail::merged_collections(detail::Merging::set_intersection, a, b, less).count() == b.count();
}

} // namespace clcoll
