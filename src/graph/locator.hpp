#pragma once
// Finds the coordinates of a flat position in a stage's graph. They come from the skeleton, or from whoever made the
// position of them, and only else from dividing.

#include "graph/node.hpp"
#include "ir/analysis/ranges.hpp"
#include "ir/kernel.hpp"

#include <functional>
#include <numeric>
#include <span>
#include <vector>

namespace clcoll::detail::graph {

inline std::int64_t product_of(std::span<const std::int64_t> extents) {
    return std::accumulate(extents.begin(), extents.end(), std::int64_t{1}, std::multiplies<>());
}

class Locator {
public:
    Locator(ir::Graph& graph, ir::Ranges& ranges) : graph_(graph), ranges_(ranges) {}

    void clear();
    /// Lets the first node that asks at the stage's own position make this a grid stage, if it has `n` elements.
    void offer_grid(std::int64_t n) { offered_ = n; }
    /// Makes this a stage that folds along one axis.
    void fold_along(std::span<const std::int64_t> extents, std::size_t folded);

    /// The fibers of a `Coordinates` node.
    ir::IdList locate(ir::Id position, const Coordinates& wanted);
    /// Where a position of the view lies in its input.
    ir::Id source_of(ir::Id position, const Strided& view, const Node& input);
    /// The arithmetic of an `Op::place`.
    ir::Id lower_place(const ir::Node& place);
    ir::Tap tap_at(ir::Id position);

    /// Sets the sink, if the stage has become one with coordinates.
    void finish(ir::Traversal& traversal, ir::Grid& grid) const;

private:
    struct Place {
        ir::Id flat;
        ir::Id outer;
        ir::Id extent;
        ir::Id coordinate;
    };

    struct SharedConstant {
        const Node* array;
        std::size_t purpose;
        ir::Id id;
    };

    ir::IdList coordinates_of(ir::Id position, const ExtentList& extents, bool gains_by_grid);
    ir::Id shared_constant(const Node& array, std::size_t purpose, std::int64_t value);
    void note_if_of_line(ir::Id source, const Strided& view);
    ir::Tap tap_along_row(ir::Id position);
    const Place* place_of(ir::Id flat) const;
    bool has_value(ir::Id id, std::int64_t value) const;
    ir::IdList remembered(ir::Id position, std::span<const std::int64_t> extents) const;
    ir::IdList divided(ir::Id position, std::span<const std::int64_t> extents);
    ir::Id axis(std::size_t number) { return graph_.leaf(Op::axis, Type::i64, static_cast<ir::Id>(number)); }
    bool depends_on_column(ir::Id id);
    bool takes_local_memory(const Reach& reach);
    void start_grid(std::span<const std::int64_t> extents);

    ir::Graph& graph_;
    ir::Ranges& ranges_;
    std::vector<Place> places_;
    /// Positions that number the stage's lines, each with its `Tap::line_axis`.
    std::vector<std::pair<ir::Id, std::uint8_t>> lines_;
    std::vector<SharedConstant> shared_constants_;
    /// Which of its own extents a fold runs along.
    std::size_t folded_ = 0;
    /// By node, as far as it has been asked.
    std::vector<char> varies_;
    std::int64_t offered_ = -1;
    bool is_grid_ = false;
    ir::Grid grid_;
    /// Of all the stencils that read local memory.
    Reach cached_;
    ir::Id read_axis_ = ir::last_axis;
    /// Of the stage's own position. Empty unless the skeleton gives its coordinates.
    ExtentList own_extents_;
    ir::IdList own_;
};

} // namespace clcoll::detail::graph
