#pragma once
// Local memory as it stands at each step of the replay. The simulator's own will not do: when a work-item reaches an
// annotation there, those before it have run on to the next barrier, and those after it have not started.

#include "sites.hpp"

#include <map>
#include <span>

namespace clcoll::explore {

class LocalContents {
public:
    LocalContents(const GroupTrace& trace, const Buffers& buffers);

    void write(std::span<const Lane> lanes);
    /// The array from the watched address to the end of its buffer, with the elements that nothing has written.
    Json snapshot(const Event& watch) const;

private:
    struct Contents {
        std::vector<unsigned char> bytes;
        /// Grows with the order of simulation, which decides among atomics and racing writes; 0 if never written.
        std::vector<std::size_t> versions;
    };
    const GroupTrace& trace_;
    std::map<Buffer, Contents> contents_;
};

} // namespace clcoll::explore
