#pragma once
// A recording as people see it: spans in named rows, in which none overlap.

#include "timeline/origins.hpp"

#include <set>

namespace clcoll::detail::timeline {

struct Layout {
    struct Track {
        /// Null for the host.
        const Device* device;
        std::string name;
    };

    struct Bar {
        const Span& span;
        const Origin& origin;
        std::size_t row;
        /// In microseconds from the start of the recording.
        double start;
        double duration;
        /// Positions in `bars`.
        std::vector<std::size_t> after;

        /// The span's name, with its kernel's number.
        std::string title() const;
    };

    /// `others` are the numbers of devices that are shown elsewhere, and may have no span.
    explicit Layout(Snapshot recorded, std::set<std::int64_t> others = {});
    Layout(const Layout&) = delete;
    Layout& operator=(const Layout&) = delete;

    /// From 1, among the devices that are shown. Their own numbers also count those of earlier contexts.
    std::int64_t number_of(const Device& device) const;

    Snapshot snapshot;
    std::set<std::int64_t> devices;
    std::map<const Stack*, Origin> origins;
    /// The host's first, and then each device's.
    std::vector<Track> rows;
    /// One for each span.
    std::vector<Bar> bars;
};

} // namespace clcoll::detail::timeline
