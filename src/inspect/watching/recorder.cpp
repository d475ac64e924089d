#include "inspect/watching/recorder.hpp"

#include "inspect/watching/watching.hpp"

#include <clcoll/errors.hpp>

#include <algorithm>
#include <atomic>

namespace clcoll::detail::inspect {
namespace {

constexpr std::size_t longest_name = 200;
constexpr std::size_t most_runs = 16;
constexpr std::size_t most_remarks = 4;
/// All runs together hold this many times what one may.
constexpr std::int64_t full_runs_held = 8;
constexpr std::int64_t least_held = 1 << 21;

struct OpenReport {
    std::mutex mutex;
    std::shared_ptr<Recorder> recorder;
};

OpenReport& open_report() {
    static OpenReport& instance = *new OpenReport; // A static's destructor may still watch.
    return instance;
}

} // namespace

std::string shortened(std::string_view text) {
    return std::string(text.substr(0, longest_name)) + (text.size() > longest_name ? "..." : "");
}

std::string field_name(const Label& label, std::size_t field, std::size_t fields) {
    const std::string_view file = label.file;
    std::string name = shortened(label.name);
    if (name.empty()) name = shortened(file.substr(file.rfind('/') + 1)) + ':' + std::to_string(label.line);
    return fields > 1 ? name + '[' + std::to_string(field) + ']' : name;
}

Watched* Recorder::find(const ir::WatchSite& site) {
    const auto found = std::ranges::find_if(watched_, [&](const Watched& one) { return one.site.name == site.name; });
    if (found != watched_.end()) return &*found;
    has_left_names_out_ = watched_.size() == most_names;
    return has_left_names_out_ ? nullptr : &watched_.emplace_back(Watched{site});
}

bool Recorder::count(const ir::WatchSite& site, Samples& run) {
    const std::lock_guard lock(mutex_);
    Watched* watched = find(site);
    if (watched == nullptr) return false;
    run.run = watched->run_count++;
    watched->total.reached += run.tally.reached;
    watched->total.nans += run.tally.nans;
    watched->total.infinities += run.tally.infinities;
    if (watched->first_bad_run < 0 && run.tally.first_not_finite >= 0) {
        watched->first_bad_run = run.run;
        watched->total.first_not_finite = run.tally.first_not_finite;
    }
    return run.tally.reached > 0 && watched->keeps(run.run);
}

void Recorder::keep(const ir::WatchSite& site, Samples run) {
    const std::lock_guard lock(mutex_);
    Watched& watched = *find(site);
    watched.runs.insert(std::ranges::upper_bound(watched.runs, run.run, {}, &Samples::run), std::move(run));
    // Halving keeps the runs spread over the whole program, however long that turns out to be.
    while (watched.runs.size() > most_runs) {
        watched.run_stride *= 2;
        std::erase_if(watched.runs, [&](const Samples& one) { return !watched.keeps(one.run); });
    }
    for (;;) {
        std::int64_t total = 0;
        Samples* largest = largest_run(watched_, total);
        if (total <= std::max(full_runs_held * max_samples, least_held)) return;
        largest->thin(largest->size() / 2);
    }
}

void Recorder::add_plain(const ir::WatchSite& site, double value) {
    const std::lock_guard lock(mutex_);
    Watched* watched = find(site);
    if (watched == nullptr) return;
    Samples& calls = watched->plain ? *watched->plain : watched->plain.emplace(Samples{.type = site.type});
    const std::int64_t call = calls.count++;
    calls.tally.add(call, value);
    if (call % calls.sampling.stride != 0) return;
    calls.places.push_back(call);
    calls.values.push_back(value);
    if (calls.size() > max_samples) calls.thin(max_samples / 2 + 1);
}

void Recorder::tell(const ir::WatchSite& site, const std::string& remark) {
    const std::lock_guard lock(mutex_);
    Watched* watched = find(site);
    if (watched != nullptr && watched->remarks.size() < most_remarks) watched->remarks.insert(shortened(remark));
}

std::vector<Watched> Recorder::watched() const {
    const std::lock_guard lock(mutex_);
    return watched_;
}

bool Recorder::has_left_names_out() const {
    const std::lock_guard lock(mutex_);
    return has_left_names_out_;
}

Samples* largest_run(std::vector<Watched>& watched, std::int64_t& total) {
    Samples* largest = nullptr;
    const auto weigh = [&](Samples& run) {
        total += run.size();
        if (largest == nullptr || run.size() > largest->size()) largest = &run;
    };
    for (Watched& one : watched) {
        std::ranges::for_each(one.runs, weigh);
        if (one.plain) weigh(*one.plain);
    }
    return largest;
}

bool is_open() { return exec::observer.load(std::memory_order_relaxed) != nullptr; }

std::shared_ptr<Recorder> open_recorder() {
    const std::lock_guard lock(open_report().mutex);
    return open_report().recorder;
}

void open(std::shared_ptr<Recorder> recorder) {
    OpenReport& report = open_report();
    const std::lock_guard lock(report.mutex);
    if (report.recorder)
        throw UsageError("Report: another one is open; close() it first, since each records all threads");
    report.recorder = std::move(recorder);
    exec::observer = &watch_pass();
}

void close(const Recorder& recorder) {
    OpenReport& report = open_report();
    const std::lock_guard lock(report.mutex);
    if (report.recorder.get() != &recorder) return;
    report.recorder = nullptr;
    exec::observer = nullptr;
}

} // namespace clcoll::detail::inspect
