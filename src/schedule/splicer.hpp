#pragma once
// Copies the nodes of several passes into one graph, in which what they have in common is computed once.

#include "ir/chains.hpp"
#include "ir/scratch.hpp"
#include "schedule/step.hpp"

#include <boost/container/flat_map.hpp>

#include <array>
#include <functional>

namespace clcoll::detail::schedule {

class Splicer {
public:
    /// Where each node of a pass has gone.
    using Places = SmallVector<ir::Id, 128>;
    /// Is given a node whose operands are in this graph. It may change the node, or give what takes its place.
    using Substitute = std::function<ir::Id(ir::Node&)>;

    struct Output {
        Result result;
        ir::Id value = ir::no_id;
    };

    Splicer() { graph_.clear(); }

    ir::Graph& graph() { return graph_; }
    /// Its accumulators start at `first_field`, and its failures go to that `status`.
    Places copy(const Pass& pass, std::size_t first_field, std::size_t status, const Substitute& substitute = nullptr);
    /// Later passes take this result from registers.
    void provide(const Output& output) { provided_.push_back(output); }
    const SmallVector<Output, 4>& provided() const { return provided_; }
    /// `result`, with what it inherits from those that are provided.
    Output output_for(const Result& result, std::optional<std::size_t> status, ir::Id value) const;
    ir::Id read(ir::Node node, const array::Input& input);
    /// Gives the step the engine, consumers and kernel settings of a member.
    static void adopt(const Step& member, Step& step, ir::Kernel& kernel);
    /// Monoids side by side are a monoid.
    static void append(ir::Monoid& whole, const ir::Monoid& part, const Places& places);
    void extract(ir::Kernel& kernel, Pass& pass);

private:
    struct Slot {
        array::Input input;
        Op op;
        std::uint16_t is_shifted;
    };

    /// A node with the bits of its constants in place of their ids.
    using Meaning = std::array<std::uint64_t, 2>;

    const Output* provided_for(const array::Fiber* fiber) const;
    ir::Id compute(const ir::Node& node);

    ir::Scratch<ir::Graph> scratch_;
    ir::Graph& graph_ = *scratch_;
    ir::ChainBreaker chains_;
    SmallVector<Slot> slots_;
    boost::container::flat_map<Meaning, ir::Id> earlier_;
    SmallVector<std::pair<Meaning, ir::Id>, 16> fresh_;
    SmallVector<Output, 4> provided_;
};

} // namespace clcoll::detail::schedule
