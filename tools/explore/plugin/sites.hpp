#pragma once
// The places in a kernel where steps happen, with their totals over a launch's recorded groups.

#include "trace.hpp"

#include <map>
#include <string>
#include <tuple>
#include <vector>

namespace clcoll::explore {

inline constexpr int no_site = -1;

struct Totals {
    /// How often a warp ran it, and how often that had a bank conflict, wasted a sector or diverged.
    std::uint64_t warps = 0, slow_warps = 0;
    std::uint64_t conflicts = 0, worst_ways = 0;
    std::uint64_t sectors = 0, needed_sectors = 0;
    /// Accesses that take part in a race.
    std::uint64_t racing = 0;
    /// The work-items that took each arm.
    std::vector<std::uint64_t> taken;
};

/// One instruction, for one buffer and one chain of calls.
struct Site {
    const Operation* operation;
    Kind kind;
    Buffer buffer;
    std::uint32_t size;
    /// In an included file, the line of the call that led there.
    unsigned line;
    /// The branch that it is nested in, and in which arm.
    int parent;
    std::size_t parent_arm;
    Totals totals;
};

struct BufferInfo {
    std::string name;
    std::size_t bytes = 0;
};
using Buffers = std::map<Buffer, BufferInfo>;

class Sites {
public:
    explicit Sites(const Code& code) : code_(code) {}

    /// The site of an event in the function called at the site `caller`.
    int find(int caller, const Event& event);
    Site& operator[](int site) { return sites_[static_cast<std::size_t>(site)]; }
    Json to_json(const Buffers& buffers) const;

private:
    const Code& code_;
    std::vector<Site> sites_;
    std::map<std::tuple<int, const Operation*, Kind, Buffer>, int> numbers_;
};

} // namespace clcoll::explore
