#pragma once

#include <clcoll/detail/members/collection_members.hpp>

#include <concepts>
#include <type_traits>
#include <utility>

namespace clcoll {

/// A lazy recipe for a collection. Its type names only the element.
template <Element T, int Rank>
    requires detail::ValidRank<Rank>
class CLView : public detail::CollectionMembers<CLView<T, Rank>, T> {
    static_assert(Rank == 1, "clcoll: include <clcoll/clcoll.hpp> for collections with several axes");
    using Base = detail::CollectionMembers<CLView, T>;

public:
    CLView() = default;
    CLCOLL_DETAIL_ASSIGN_ONLY_NAMED(CLView);
    CLView(detail::FromNode /*tag*/, detail::NodePtr node) : Base(std::move(node)) {}

    template <detail::CollectionOf<T> C>
        requires(!std::same_as<std::remove_cvref_t<C>, CLView>)
    CLView(C&& source) : Base(detail::node_as<T>(std::forward<C>(source))) {}
};

template <detail::Collection C>
CLView(C&&) -> CLView<detail::Plain<C>, detail::rank_of<C>>;

} // namespace clcoll
