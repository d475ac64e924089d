#include "skeletons/signals.hpp"

#include "base/rounding.hpp"
#include "base/text.hpp"
#include "codegen/spelling.hpp"
#include "kernels/kernels.hpp"

#include <algorithm>

namespace clcoll::detail::skeletons {

std::int64_t accumulator_words(const ir::Kernel& kernel) {
    const ir::Monoid& monoid = *kernel.monoid();
    const auto words_of = [&](ir::Id term) { return ceil_div(ir::byte_size(kernel.nodes[term].type), 4); };
    std::int64_t words = 0;
    for (const ir::Id term : monoid.terms) words += words_of(term);
    for (const std::size_t field : monoid.sums) words += words_of(monoid.terms[field]);
    return round_up(words, sector_words);
}

bool stops_early(const ir::Kernel& kernel) {
    const auto* survivors = kernel.find<ir::output::Survivors>();
    return (survivors != nullptr ? survivors->is_limited : kernel.laws().is_settled_by_one) &&
           std::ranges::count(kernel.nodes, Op::fail, &ir::Node::op) == 0;
}

std::string signals_text(const ir::Kernel& kernel) {
    return concatenated({codegen::definition("SECTOR_WORDS", sector_words),
                         codegen::definition("STOPS_EARLY", stops_early(kernel)), kernels::signals});
}

} // namespace clcoll::detail::skeletons
