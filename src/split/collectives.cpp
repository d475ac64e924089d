#include "split/collectives.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <exception>
#include <new>
#include <span>
#include <string>
#include <utility>

namespace clcoll::detail::split {
namespace {

/// What a process tells the others when its members' work ends, or is about to need them. Nothing means a good end.
enum class Report : std::uint8_t { needs_others, usage, trace, build, evaluation, memory, device, other };

/// How deeply this thread is in `on_members`.
thread_local int depth = 0;
/// Every process knows of it already.
thread_local std::exception_ptr agreed_error;

Bytes report_of(Report kind, std::string_view text = "") {
    Bytes bytes(1 + text.size(), static_cast<std::byte>(kind));
    std::memcpy(bytes.data() + 1, text.data(), text.size());
    return bytes;
}

Bytes report_of(const std::exception& error) {
    const auto is = [&]<class Kind>(const Kind* /*kind*/) { return dynamic_cast<const Kind*>(&error) != nullptr; };
    const Report kind = is(static_cast<UsageError*>(nullptr))        ? Report::usage
                        : is(static_cast<TraceError*>(nullptr))      ? Report::trace
                        : is(static_cast<BuildError*>(nullptr))      ? Report::build
                        : is(static_cast<EvaluationError*>(nullptr)) ? Report::evaluation
                        : is(static_cast<OutOfMemory*>(nullptr)) || is(static_cast<std::bad_alloc*>(nullptr))
                            ? Report::memory
                        : is(static_cast<DeviceError*>(nullptr)) ? Report::device
                                                                 : Report::other;
    return report_of(kind, error.what());
}

std::exception_ptr error_in(const Bytes& report, const std::string& suffix) {
    const std::string text = std::string(reinterpret_cast<const char*>(report.data()) + 1, report.size() - 1) + suffix;
    switch (static_cast<Report>(report[0])) {
    case Report::usage: return std::make_exception_ptr(UsageError(text));
    case Report::trace: return std::make_exception_ptr(TraceError(text));
    case Report::build: return std::make_exception_ptr(BuildError(text));
    case Report::evaluation: return std::make_exception_ptr(EvaluationError(text));
    case Report::memory: return std::make_exception_ptr(OutOfMemory(text));
    case Report::device: return std::make_exception_ptr(DeviceError(text));
    default: return std::make_exception_ptr(Error(text));
    }
}

/// Throws the error of the lowest rank that has one.
void agree(Team& team, const Bytes& own) {
    const std::vector<Bytes> reports = team.transport->all_gather(own);
    const auto is_error = [](const Bytes& report) {
        return !report.empty() && static_cast<Report>(report[0]) != Report::needs_others;
    };
    const auto failed = std::ranges::find_if(reports, is_error);
    if (failed != reports.end()) {
        const bool all_met_it = std::ranges::count(reports, *failed) == std::ssize(reports);
        agreed_error =
            error_in(*failed, all_met_it ? "" : fmt::format(" (reported by rank {})", failed - reports.begin()));
    } else if (std::ranges::count(reports, own) != std::ssize(reports)) {
        agreed_error =
            std::make_exception_ptr(UsageError("the ranks are out of step: a function must not filter or reduce a "
                                               "collection of an MPI context; do that before, and capture the result"));
    } else {
        return;
    }
    std::rethrow_exception(agreed_error);
}

} // namespace

void on_members(Team& team, const std::function<void(std::size_t)>& work) {
    if (!team.transport) {
        for (std::size_t member = 0; member < team.size(); ++member) work(member);
        return;
    }
    // A process that has failed in the outer work is at its end, and answers this with its error.
    if (depth > 0) agree(team, report_of(Report::needs_others));
    Bytes report;
    ++depth;
    try {
        work(team.home);
    } catch (const std::exception& error) {
        if (std::current_exception() == agreed_error) {
            --depth;
            throw;
        }
        report = report_of(error);
    } catch (...) {
        report = report_of(Report::other, "a function threw something that is no std::exception");
    }
    --depth;
    agree(team, report);
}

void on_processes(Team& team, const std::function<void()>& work) {
    on_members(team, [&](std::size_t member) {
        if (member == team.home) work();
    });
}

bool holds_everywhere(Team& team, bool own) {
    return std::cmp_equal(gather_bounds(team, [own](std::size_t /*member*/) { return own ? 1 : 0; }).back(),
                          team.size());
}

void allocate_on_all(Team& team, std::size_t bytes, const std::function<void()>& allocate) {
    bytes < runtime::least_agreed_bytes ? allocate() : on_processes(team, allocate);
}

std::vector<Bytes> gather_bytes(Team& team, const std::function<Bytes(std::size_t)>& make) {
    std::vector<Bytes> all(team.size());
    on_members(team, [&](std::size_t member) { all[member] = make(member); });
    return team.transport ? team.transport->all_gather(all[team.home]) : all;
}

std::vector<std::vector<std::int64_t>> gather_lists(Team& team,
                                                    const std::function<std::vector<std::int64_t>(std::size_t)>& make) {
    const auto make_bytes = [&](std::size_t member) {
        const std::vector<std::int64_t> numbers = make(member);
        const std::span<const std::byte> bytes = std::as_bytes(std::span(numbers));
        return Bytes(bytes.begin(), bytes.end());
    };
    const std::vector<Bytes> all = gather_bytes(team, make_bytes);
    std::size_t total = 0;
    for (const Bytes& bytes : all) total += bytes.size();
    std::vector<std::vector<std::int64_t>> lists;
    allocate_on_all(team, total, [&] {
        for (const Bytes& bytes : all) {
            std::vector<std::int64_t>& numbers = lists.emplace_back(bytes.size() / sizeof(std::int64_t));
            std::ranges::copy(bytes, reinterpret_cast<std::byte*>(numbers.data()));
        }
    });
    return lists;
}

std::vector<std::int64_t> gather_bounds(Team& team, const std::function<std::int64_t(std::size_t)>& count) {
    std::vector<std::int64_t> bounds{0};
    for (const auto& one : gather_lists(team, [&](std::size_t member) { return std::vector{count(member)}; }))
        bounds.push_back(bounds.back() + one[0]);
    return bounds;
}

void require_same_length(Team& team, std::int64_t n) {
    if (!team.transport) return;
    const auto all = gather_lists(team, [n](std::size_t /*member*/) { return std::vector{n}; });
    const auto other = std::ranges::find_if(all, [&](const auto& one) { return one != all[0]; });
    if (other == all.end()) return;
    throw RanksDiffer(fmt::format("a length must be the same on all ranks, but is {} on rank 0 and {} on rank {}; to "
                                  "join the elements that each rank has, use mpi::from_local",
                                  all[0][0], other->front(), other - all.begin()));
}

} // namespace clcoll::detail::split
