#pragma once
// Makes one row kernel of folds along an axis and the maps around them.

#include "schedule/merge.hpp"

namespace clcoll::detail::schedule {

/// What a consumer does for the lines of a space.
struct LineMember {
    enum class Role : std::uint8_t { fold, map_of_positions, map_of_lines };

    /// Empty if it cannot be part of a row kernel over that space.
    static std::optional<LineMember> of(const Step& consumer, const ir::LineSpace& space);

    /// Whether it reads `fiber` only where a row kernel has it at hand. The fiber has an element for each line if
    /// `is_of_lines`, and else for each position.
    bool can_take(const array::Fiber* fiber, bool is_of_lines) const;

    const Step* step;
    Role role;
    /// Which axis of its own grid the lines run along, if it has one.
    std::size_t axis = 0;
};

/// At least one is a fold. Each can take what it reads of the earlier ones, none of which can fail.
Step merge_lines(std::span<const LineMember> members, const ir::LineSpace& space, const FiberTest& is_stored);

} // namespace clcoll::detail::schedule
