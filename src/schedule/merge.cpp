#include "schedule/merge.hpp"

#include "schedule/splicer.hpp"

#include <algorithm>

namespace clcoll::detail::schedule {
namespace {

class Merger {
public:
    void add(const Step& member) {
        const ir::Kernel& kernel = *member.pass.kernel;
        const std::optional<std::size_t> status =
            member.results[0].status ? std::optional(status_count_++) : std::nullopt;
        const Splicer::Places places =
            splicer_.copy(member.pass, kernel.is_reduction() ? reduced_.terms.size() : 0, status.value_or(0));
        if (kernel_.length == ir::no_id) kernel_.length = places[kernel.length];
        adopt_settings(member);
        if (kernel.is_reduction()) Splicer::append(reduced_, *kernel.monoid(), places);
        if (kernel.has<ir::output::Scan>()) {
            Splicer::append(scanned_.emplace(), *kernel.monoid(), places);
            scanned_->laws = kernel.laws();
        }
        for (std::size_t k = 0; k < member.results.size(); ++k) {
            const Splicer::Output output = splicer_.output_for(member.results[k], status, places[kernel.results()[k]]);
            kernel.is_reduction() ? scalars_.push_back(output) : splicer_.provide(output);
        }
    }

    Step finish(const FiberTest& is_stored) {
        ir::IdList stored;
        for (const Splicer::Output& array : splicer_.provided()) {
            if (!is_stored(array.result.fiber)) continue;
            stored.push_back(array.value);
            step_.results.push_back(array.result);
        }
        ir::IdList totals;
        for (const Splicer::Output& scalar : scalars_) {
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
        splicer_.extract(kernel_, step_.pass);
        return std::move(step_);
    }

private:
    void adopt_settings(const Step& member) {
        Splicer::adopt(member, step_, kernel_);
        step_.pass.bound = member.pass.bound;
        const ir::Traversal& own = member.pass.kernel->traversal;
        if (!own.is_grid) return;
        kernel_.traversal.is_grid = true;
        kernel_.traversal.rank = std::max(kernel_.traversal.rank, own.rank);
        step_.pass.grid = member.pass.grid;
    }

    void add_tally(const ir::IdList& totals) {
        kernel_.outputs.emplace_back(ir::output::Tally{reduced_});
        ir::output::Reduction of_pieces{reduced_, totals};
        ir::Kernel closing;
        closing.rounds_each_operation = kernel_.rounds_each_operation;
        closing.length = splicer_.graph().constant(std::int64_t{0});
        for (std::int64_t field = 0; ir::Id & term : of_pieces.monoid.terms)
            term = splicer_.read({Op::stream, splicer_.graph().type(term)}, {nullptr, field++});
        closing.outputs.emplace_back(std::move(of_pieces));
        splicer_.extract(closing, step_.closing.emplace());
    }

    Splicer splicer_;
    SmallVector<Splicer::Output, 4> scalars_;
    ir::Monoid reduced_;
    std::optional<ir::Monoid> scanned_;
    std::size_t status_count_ = 0;
    ir::Kernel kernel_;
    Step step_;
};

} // namespace

Step merge(std::span<const Step* const> members, const FiberTest& is_stored) {
    Merger merger;
    for (const Step* member : members) merger.add(*member);
    return merger.finish(is_stored);
}

} // namespace clcoll::detail::schedule
