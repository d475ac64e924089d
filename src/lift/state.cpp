#include "lift/state.hpp"

#include <algorithm>

namespace clcoll::detail::lifting {
namespace {

std::size_t shared_length(const State& a, const State& b) {
    return static_cast<std::size_t>(std::ranges::mismatch(a.path, b.path).in1 - a.path.begin());
}

void merge_into(Terms& terms, State& a, const State& b) {
    const std::size_t shared = shared_length(a, b);
    const std::span<const Term> own = std::span(a.path).subspan(shared);
    const std::span<const Term> other = std::span(b.path).subspan(shared);
    const Term takes_a = all_of(terms, own);
    const Term takes_b = all_of(terms, other);
    const bool part_at_once = !own.empty() && !other.empty() && own[0] == negation(other[0]);
    const Term is_a = part_at_once ? own[0] : own.size() <= other.size() ? takes_a : negation(takes_b);
    keep_where(is_a, a.bytes, b.bytes, Op::branch);
    a.flags = Flags::either(is_a, a.flags, b.flags);
    a.path.resize(shared);
    if (const Term either = takes_a | takes_b; !either.equals(1)) a.path.push_back(either);
}

} // namespace

Term all_of(Terms& terms, std::span<const Term> conditions) {
    Term all = terms.truth(true);
    for (const Term condition : conditions) all = all & condition;
    return all;
}

// The paths that parted last are joined first, so that nested `if`s come out nested.
State merged(Terms& terms, std::vector<State> states) {
    while (states.size() > 1) {
        std::pair<std::size_t, std::size_t> closest{0, 1};
        std::size_t longest = 0;
        for (std::size_t j = 1; j < states.size(); ++j) {
            for (std::size_t i = 0; i < j; ++i) {
                const std::size_t length = shared_length(states[i], states[j]);
                if (length <= longest) continue;
                longest = length;
                closest = {i, j};
            }
        }
        merge_into(terms, states[closest.first], states[closest.second]);
        states.erase(states.begin() + static_cast<std::ptrdiff_t>(closest.second));
    }
    return std::move(states[0]);
}

} // namespace clcoll::detail::lifting
