#pragma once
// Turns Oclgrind's callbacks for one work-group into its trace.

#include "oclgrind.hpp"
#include "trace.hpp"

#include <optional>

namespace clcoll::explore {

/// The watched value, as the call that is running got it.
oclgrind::TypedValue watched_operand(const oclgrind::WorkItem& item, const Operation& call);

class Recorder {
public:
    Recorder(const Code& code, const oclgrind::WorkGroup& group, std::uint64_t index);

    void executed(const oclgrind::WorkItem& item, const Operation& operation);
    /// `written` is null unless the kind is a write. Without `item`, it is a write by the whole group.
    void accessed(const oclgrind::WorkItem* item, Kind kind, const oclgrind::Memory& memory, std::size_t address,
                  std::size_t size, const unsigned char* written);
    void passed_barrier(std::uint32_t fences);

    GroupTrace finish() { return std::move(trace_); }

private:
    ItemTrace& trace_of(const oclgrind::WorkItem& item);
    void add(ItemTrace& item, Event event, const unsigned char* data = nullptr);
    void jumped(const oclgrind::WorkItem& item, const Operation& jump);
    void watched(const oclgrind::WorkItem& item, const Operation& call);

    const Code& code_;
    const oclgrind::WorkGroup& group_;
    GroupTrace trace_;
    /// While an annotation's expression is evaluated, which is no part of the kernel.
    bool is_muted_ = false;
    /// An atomic is announced before it runs, so waits here for its result.
    std::optional<Event> atomic_;
    const unsigned char* atomic_target_ = nullptr;
};

} // namespace clcoll::explore
