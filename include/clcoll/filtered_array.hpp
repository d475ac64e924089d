#pragma once

#include <clcoll/array.hpp>

#include <concepts>
#include <type_traits>
#include <utility>

namespace clcoll {

/// A filtered collection stored in its original positions, with a mask of those that passed.
template <Element T>
class CLFilteredArray : public detail::CollectionMembers<CLFilteredArray<T>, T> {
    using Base = detail::CollectionMembers<CLFilteredArray, T>;

public:
    CLFilteredArray() = default;
    CLCOLL_DETAIL_ASSIGN_ONLY_NAMED(CLFilteredArray);
    CLFilteredArray(detail::FromNode /*tag*/, detail::NodePtr node) : Base(std::move(node)) {}

    /// Enqueues the work.
    template <detail::CollectionOf<T> C>
        requires(!std::same_as<std::remove_cvref_t<C>, CLFilteredArray>)
    CLFilteredArray(C&& source) : Base(detail::store_masked(detail::node_as<T>(std::forward<C>(source)))) {}

    /// One value for each position. Where `presence()` is false it is unspecified.
    CLArray<T> values() const { return {detail::FromNode{}, detail::values_of(this->node())}; }
    CLArray<bool> presence() const { return {detail::FromNode{}, detail::presence_of(this->node())}; }

    /// The values that are present, in order. The length stays on the device.
    CLArray<T> compact() const { return this->eval(); }
};

template <detail::Collection C>
CLFilteredArray(C&&) -> CLFilteredArray<detail::Plain<C>>;

} // namespace clcoll
