#pragma once

#include <clcoll/watch.hpp>

#include <cstdint>
#include <memory>
#include <string>

namespace clcoll {

struct ReportOptions {
    /// The most values that one run of a function records of one `watch`, from 1 to 2^24. More are sampled.
    std::int64_t max_samples = 1 << 18;
    /// The most events of the timeline, from 1 to 20,000. Later ones are only counted.
    std::int64_t max_events = 10'000;
};

/// From its making until it is closed, records the watched values and the timeline of every thread and context.
/// Only one can be open at a time.
class Report {
public:
    explicit Report(std::string title = "clcoll report", const ReportOptions& options = {});
    ~Report();
    Report(const Report&) = delete;
    Report& operator=(const Report&) = delete;

    /// Adds a plot and a histogram of each field of the elements, in row-major order. Waits for them.
    template <detail::Collection C>
    void plot(const C& values, const detail::Label& name = {"", __builtin_FILE(), __builtin_LINE()}) {
        draw(clcoll_node(values), 0, name);
    }

    /// Adds an image and a histogram of each field. Elements of three or four `uint8_t` are a picture in colour.
    template <detail::Collection C>
    void image(const C& values, const detail::Label& name = {"", __builtin_FILE(), __builtin_LINE()}) {
        static_assert(detail::rank_of<C> == 2,
                      "clcoll: an image needs two axes; call reshape({rows, columns}) or at(axis, i) first");
        draw(clcoll_node(values), values.shape().back(), name);
    }

    /// Writes one HTML page that needs nothing else, once the work on its timeline is done. Recording goes on.
    void save(const std::string& path) const;
    /// Stops recording. The other members still work.
    void close();

private:
    struct State;

    /// `columns` is 0 for a plot.
    void draw(detail::NodePtr values, std::int64_t columns, const detail::Label& name);

    std::unique_ptr<State> state_;
};

} // namespace clcoll
