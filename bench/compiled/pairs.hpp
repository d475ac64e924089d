#pragma once

#include <functional>
#include <string>

namespace bench {

/// Times two ways of doing the same work in turns, and prints both medians.
struct Pairs {
    /// `agree` is asked after both have run. A sample is of `calls` calls.
    void race(const std::string& name, const std::function<void()>& reference, const std::function<void()>& own,
              const std::function<bool()>& agree, int calls = 1);

    /// Only the results are of interest, so the sizes are small.
    bool only_checks = false;
    bool have_agreed = true;
};

/// Traced functions as the reference, against their twins with typed parameters.
void race_twins(Pairs& pairs);
/// The algorithms of std as the reference, against the drop-ins.
void race_drop_ins(Pairs& pairs);

} // namespace bench
