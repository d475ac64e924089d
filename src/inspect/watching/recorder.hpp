#pragma once
// The watched values of the open report, by name, in bounded memory. Any thread may call anything.

#include "inspect/watching/samples.hpp"
#include "ir/watch.hpp"

#include <clcoll/watch.hpp>

#include <mutex>
#include <optional>
#include <set>
#include <string>

namespace clcoll::detail::inspect {

/// At most a line's worth of `text`.
std::string shortened(std::string_view text);
/// "name", or "name[2]" for one of several fields. Without a name, the label's file and line.
std::string field_name(const Label& label, std::size_t field, std::size_t fields);

struct Watched {
    /// The first with this name.
    ir::WatchSite site;
    std::int64_t run_count = 0;
    /// Over all runs on devices. The first element that is not finite is of `first_bad_run`.
    Tally total = {};
    std::int64_t first_bad_run = -1;
    /// That run, and those whose number is a multiple of `run_stride`, unless they never reached the watch.
    std::vector<Samples> runs = {};
    std::int64_t run_stride = 1;
    std::optional<Samples> plain = std::nullopt;
    /// Why something is missing.
    std::set<std::string> remarks = {};

    bool keeps(std::int64_t run) const { return run % run_stride == 0 || run == first_bad_run; }
};

class Recorder {
public:
    static constexpr std::size_t most_names = 128;

    explicit Recorder(std::int64_t most) : max_samples(most) {}

    /// Numbers a run and adds its tally. Says whether its samples are wanted.
    bool count(const ir::WatchSite& site, Samples& run);
    void keep(const ir::WatchSite& site, Samples run);
    void add_plain(const ir::WatchSite& site, double value);
    void tell(const ir::WatchSite& site, const std::string& remark);

    /// In the order in which they were first met.
    std::vector<Watched> watched() const;
    bool has_left_names_out() const;

    const std::int64_t max_samples;

private:
    /// Null if there are too many.
    Watched* find(const ir::WatchSite& site);

    mutable std::mutex mutex_;
    std::vector<Watched> watched_;
    bool has_left_names_out_ = false;
};

/// The run with the most samples, or null. Adds the samples of all runs to `total`.
Samples* largest_run(std::vector<Watched>& watched, std::int64_t& total);

bool is_open();
/// Null if no report is open.
std::shared_ptr<Recorder> open_recorder();
/// Throws `UsageError` if another is open.
void open(std::shared_ptr<Recorder> recorder);
/// Does nothing unless it is the open one.
void close(const Recorder& recorder);

} // namespace clcoll::detail::inspect
