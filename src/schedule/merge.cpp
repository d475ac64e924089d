#include "schedule/merge.hpp"

#include "ir/chains.hpp"
#include "ir/scratch.hpp"

#include <boost/container/flat_map.hpp>

#include <algorithm>
#include <array>
#include <bit>

namespace clcoll::detail::schedule {
namespace {

using ir::Id;
using ir::IdList;

class Merger {
public:
    explicit Merger(const FiberTest& is_stored) : is_stored_(is_stored) { graph_.clear(); }

    void add(const Step& member) {
        const ir::Kernel& kernel = *member.pass.kernel;
        const std::optional<std::size_t> status =
            member.results[0].status ? std::optional(status_count_++) : std::nullopt;
        copy_nodes(member.pass, kernel.is_reduction() ? static_cast<Id>(reduced_.terms.size()) : 0, status.value_or(0));
        adopt_settings(member);
        if (kernel.is_reduction()) append(reduced_, *kernel.monoid());
        if (kernel.has<ir::output::Scan>()) {
            append(scanned_.emplace(), *kernel.monoid());
            scanned_->laws = kernel.laws();
        }
        for (std::size_t k = 0; k < member.results.size(); ++k) {
            FiberSet sources = sources_of(member.results[k]);
            Output& output = (kernel.is_reduction() ? scalars_ : arrays_).emplace_back();
            output.result.fiber = member.results[k].fiber;
            output.result.sources = std::move(sources);
            output.result.status = status;
            output.value = ids_[kernel.results()[k]];
        }
    }

    Step finish() {
        IdList stored;
        for (const Output& array : arrays_) {
            if (!is_stored_(array.result.fiber)) continue;
            stored.push_back(array.value);
            step_.results.push_back(array.result);
        }
        IdList totals;
        for (const Output& scalar : scalars_) {
            totals.push_back(scalar.value);
            step_.results.push_back(scalar.result);
        }
        if (scanned_) {
            kernel_.outputs.emplace_back(ir::output::Scan{*scanned_, stored});
        } else if (kernel_.traversal.is_grid || !stored.empty()) {
            kernel_.outputs.emplace_back(ir::output::Arrays{stored});
        } else {
            kernel_.outputs.emplace_back(ir::output::Reduction{reduced_, totals});
        }
        if (!kernel_.is_reduction() && !totals.empty()) add_tally(totals);
        extract(kernel_, step_.pass);
        std::ranges::sort(step_.consumers);
        step_.consumers.erase(std::ranges::unique(step_.consumers).begin(), step_.consumers.end());
        return std::move(step_);
    }

private:
    struct Output {
        Result result;
        Id value = ir::no_id;
    };

    struct Slot {
        array::Input input;
        Op op;
        std::uint16_t is_shifted;
    };

    /// A node with the bits of its constants in place of their ids.
    using Meaning = std::array<std::uint64_t, 2>;

    const Output* array_for(const array::Fiber* fiber) const {
        const auto found = std::ranges::find(arrays_, fiber, [](const Output& array) { return array.result.fiber; });
        return found != arrays_.end() ? &*found : nullptr;
    }

    FiberSet sources_of(const Result& result) const {
        FiberSet sources;
        for (const array::Fiber* source : result.sources) {
            const Output* const own = array_for(source);
            for (const array::Fiber* fiber : own != nullptr ? own->result.sources : FiberSet{source})
                add_once(sources, fiber);
        }
        return sources;
    }

    Id read(ir::Node node, const array::Input& input) {
        if (const Output* const own = input.fiber != nullptr ? array_for(input.fiber) : nullptr) return own->value;
        auto slot = std::ranges::find_if(slots_, [&](const Slot& known) {
            return known.input.fiber == input.fiber && known.input.offset == input.offset && known.op == node.op &&
                   known.is_shifted == node.tag;
        });
        if (slot == slots_.end()) slot = slots_.insert(slot, {input, node.op, node.tag});
        node.words[1] = static_cast<Id>(slot - slots_.begin());
        return graph_.add(node);
    }

    /// The graph keeps equal constants apart, so that values do not change a kernel. Here they count as one where the
    /// same operation is done with them, or a view that two members use would be computed twice.
    Id compute(const ir::Node& node) {
        ir::Node plain = node;
        for (Id& operand : plain.operands()) {
            if (graph_[operand].op == Op::constant)
                operand = graph_.literal(graph_.type(operand), graph_[operand].bits());
        }
        if (plain == node) return chains_.add(graph_, node);
        const auto meaning = std::bit_cast<Meaning>(plain);
        if (const auto found = earlier_.find(meaning); found != earlier_.end()) return found->second;
        return fresh_.emplace_back(meaning, chains_.add(graph_, node)).second;
    }

    void copy_nodes(const Pass& pass, Id first_field, std::size_t status) {
        ids_.clear();
        for (const ir::Node& original : pass.kernel->nodes) {
            ir::Node node = original.renamed(ids_.data());
            if (node.op == Op::param) node.words[1] += 2 * first_field;
            if (node.op == Op::fail) node.tag = static_cast<std::uint16_t>(node.failure() + 256 * status);
            ids_.push_back(node.op == Op::constant ? graph_.constant(node.type, pass.constants[node.slot()])
                           : node.reads_buffer()   ? read(node, pass.inputs[node.slot()])
                                                   : compute(node));
        }
        earlier_.insert(fresh_.begin(), fresh_.end());
        fresh_.clear();
    }

    void adopt_settings(const Step& member) {
        const ir::Kernel& own = *member.pass.kernel;
        step_.engine = member.engine;
        step_.pass.bound = member.pass.bound;
        step_.consumers.insert(step_.consumers.end(), member.consumers.begin(), member.consumers.end());
        if (kernel_.length == ir::no_id) kernel_.length = ids_[own.length];
        kernel_.prefers_scalars = kernel_.prefers_scalars || own.prefers_scalars;
        kernel_.rounds_each_operation = kernel_.rounds_each_operation || own.rounds_each_operation;
        if (!own.traversal.is_grid) return;
        kernel_.traversal.is_grid = true;
        kernel_.traversal.rank = std::max(kernel_.traversal.rank, own.traversal.rank);
        step_.pass.grid = member.pass.grid;
    }

    /// Monoids side by side are a monoid.
    void append(ir::Monoid& whole, const ir::Monoid& part) const {
        const auto append_nodes = [this](IdList& to, const IdList& from) {
            for (const Id id : from) to.push_back(ids_[id]);
        };
        whole.laws.commutes = whole.laws.commutes && part.laws.commutes;
        whole.laws.is_settled_by_one = whole.terms.empty() && part.laws.is_settled_by_one;
        whole.laws.is_sum = whole.laws.is_sum && part.laws.is_sum;
        for (const std::size_t field : part.sums)
            whole.sums.push_back(static_cast<std::uint16_t>(whole.terms.size() + field));
        append_nodes(whole.terms, part.terms);
        append_nodes(whole.identity, part.identity);
        append_nodes(whole.combine, part.combine);
    }

    void add_tally(const IdList& totals) {
        kernel_.outputs.emplace_back(ir::output::Tally{reduced_});
        ir::output::Reduction of_pieces{reduced_, totals};
        ir::Kernel closing;
        closing.rounds_each_operation = kernel_.rounds_each_operation;
        closing.length = graph_.constant(std::int64_t{0});
        for (std::int64_t field = 0; Id & term : of_pieces.monoid.terms)
            term = read({Op::stream, graph_.type(term)}, {nullptr, field++});
        closing.outputs.emplace_back(std::move(of_pieces));
        extract(closing, step_.closing.emplace());
    }

    void extract(ir::Kernel& kernel, Pass& pass) {
        ir::Arguments arguments = ir::extract_kernel(graph_, kernel);
        pass.kernel = ir::SharedKernel(std::move(kernel));
        pass.constants = std::move(arguments.constants);
        for (const Id slot : arguments.slots) pass.inputs.push_back(slots_[slot].input);
    }

    const FiberTest& is_stored_;
    ir::Scratch<ir::Graph> scratch_;
    ir::Graph& graph_ = *scratch_;
    ir::ChainBreaker chains_;
    /// Where the nodes of the last member are.
    SmallVector<Id, 128> ids_;
    SmallVector<Slot> slots_;
    boost::container::flat_map<Meaning, Id> earlier_;
    SmallVector<std::pair<Meaning, Id>, 16> fresh_;
    SmallVector<Output, 4> arrays_;
    SmallVector<Output, 4> scalars_;
    ir::Monoid reduced_;
    std::optional<ir::Monoid> scanned_;
    std::size_t status_count_ = 0;
    ir::Kernel kernel_;
    Step step_;
};

} // namespace

Step merge(std::span<const Step* const> members, const FiberTest& is_stored) {
    Merger merger(is_stored);
    for (const Step* member : members) merger.add(*member);
    return merger.finish();
}

} // namespace clcoll::detail::schedule
