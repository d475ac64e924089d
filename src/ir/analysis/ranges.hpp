#pragma once
// The least and greatest value of each integer node, from the values that this launch's constants have. It is what
// proves an index valid, so that its check can be left out.

#include "ir/graph.hpp"

#include <array>
#include <cstdint>
#include <vector>

namespace clcoll::detail::ir {

class Ranges {
public:
    __extension__ using Wide = __int128;

    /// Empty for a node that is never computed, such as the counter of a loop with no steps.
    struct Range {
        Wide low;
        Wide high;

        bool is_empty() const { return low > high; }
    };

    void clear();
    /// The number of positions along the last axis, and then along the outer ones.
    void set_extents(const std::array<std::int64_t, 3>& extents) { extents_ = extents; }

    void set_grid(const std::array<std::int64_t, 4>& extents) { grid_ = extents; }

    bool is_valid_index(const Graph& graph, Id index, Id size);
    bool always_holds(const Graph& graph, Id condition);
    bool has_been_asked() const { return !ranges_.empty(); }

private:
    Range of(const Graph& graph, Id id);
    Range find(const Node& node) const;
    Range arithmetic(const Node& node) const;

    std::array<std::int64_t, 3> extents_{};
    std::array<std::int64_t, 4> grid_{};
    std::vector<Range> ranges_;
};

} // namespace clcoll::detail::ir
