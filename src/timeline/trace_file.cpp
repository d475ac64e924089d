#include "timeline/trace_file.hpp"

#include "page/page.hpp"
#include "timeline/layout.hpp"

#include <clcoll/errors.hpp>

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <mutex>

namespace clcoll::detail::timeline {
namespace {

using nlohmann::json;

constexpr std::int64_t most_traced_spans = 100'000;

struct TraceFile {
    /// Absolute, since the program may change its folder.
    std::string path;
    Recording recording{most_traced_spans};
    /// A forked child must leave the file to its parent.
    pid_t owner = getpid();
    std::int64_t spans_seen = -1;
};

std::mutex trace_mutex;
/// Never freed, since it is written after statics are destroyed.
TraceFile* trace_file = nullptr;

class EventWriter {
public:
    EventWriter(std::ostream& out, const Layout& layout) : out_(out), layout_(layout) {}

    void write_all() {
        out_ << R"({"displayTimeUnit":"ns","otherData":{"dropped_events":)" << std::to_string(layout_.snapshot.dropped)
             << R"(},"traceEvents":[)";
        for (std::size_t row = 0; row < layout_.rows.size(); ++row) name_row(row);
        for (const Layout::Bar& bar : layout_.bars) write_bar(bar);
        for (const Layout::Bar& bar : layout_.bars) {
            for (const std::size_t earlier : bar.after) write_arrow(layout_.bars[earlier], bar);
        }
        out_ << "\n]}\n";
    }

private:
    /// A device is shown as a process, and a row as a thread. Viewers take a thread that has its process's number for
    /// that one's main thread, so the two never meet.
    json event(const char* phase, const std::string& name, std::size_t row) const {
        constexpr std::size_t first_thread = 1'000'000;
        const Device* device = layout_.rows[row].device;
        json made;
        made["ph"] = phase;
        made["name"] = name;
        made["pid"] = device != nullptr ? device->number + 1 : 1;
        made["tid"] = first_thread + row;
        return made;
    }

    void write(const json& one) { out_ << std::exchange(separator_, ",\n") << json_text(one); }

    void name_row(std::size_t row) {
        const auto name = [&](const char* what, const std::string& text) {
            json naming = event("M", what, row);
            naming["args"]["name"] = text;
            write(naming);
        };
        const Device* device = layout_.rows[row].device;
        if (row == 0 || device != layout_.rows[row - 1].device)
            name("process_name", device != nullptr
                                     ? "device " + std::to_string(layout_.number_of(*device)) + ": " + device->name
                                     : "host");
        name("thread_name", layout_.rows[row].name);
    }

    void write_bar(const Layout::Bar& bar) {
        const Span& span = bar.span;
        json slice = event("X", bar.title(), bar.row);
        slice["cat"] = name_of(span.kind);
        slice["ts"] = bar.start;
        slice["dur"] = bar.duration;
        json& facts = slice["args"] = json::object();
        if (!bar.origin.text().empty()) facts["source"] = bar.origin.text();
        if (span.bytes > 0) {
            facts["bytes"] = span.bytes;
            facts["GB/s"] = static_cast<double>(span.bytes) / bar.duration / 1000;
        }
        if (!span.plan.empty()) facts["plan"] = span.plan;
        if (span.is_estimated) facts["estimated"] = "its queue does not profile";
        write(slice);
    }

    /// Each end belongs to the slice around its time, and the arrow must not point backwards.
    void write_arrow(const Layout::Bar& from, const Layout::Bar& to) {
        const double arrives = to.start + (to.span.kind == Kind::wait ? to.duration - 0.002 : to.duration / 2);
        json tail = event("s", "dependency", from.row);
        json head = event("f", "dependency", to.row);
        tail["cat"] = head["cat"] = "dependency";
        tail["id"] = head["id"] = ++arrows_;
        tail["ts"] = from.start + from.duration / 2;
        head["ts"] = arrives;
        head["bp"] = "e";
        write(tail);
        write(head);
    }

    std::ostream& out_;
    const Layout& layout_;
    const char* separator_ = "\n";
    std::int64_t arrows_ = 0;
};

/// Gives what went wrong, or nothing.
std::string write_events(const std::string& path, Snapshot snapshot) {
    const Layout layout(std::move(snapshot));
    std::ofstream out(path, std::ios::binary);
    if (out) {
        EventWriter(out, layout).write_all();
        out.close();
    }
    return out ? "" : "CLCOLL_TRACE: cannot write '" + path + "': " + std::strerror(errno);
}

} // namespace

void start_trace_if_asked() {
    const char* wanted = std::getenv("CLCOLL_TRACE");
    if (wanted == nullptr || *wanted == '\0') return;
    const std::lock_guard lock(trace_mutex);
    if (trace_file != nullptr) return;
    std::string path = wanted;
    if (const std::size_t at = path.find("%p"); at != std::string::npos) path.replace(at, 2, std::to_string(getpid()));
    // Tried now, so that no one waits for a long run to learn that it left nothing.
    if (const std::string error = write_events(path, {}); !error.empty()) throw UsageError(error);
    trace_file = new TraceFile{std::filesystem::absolute(path)};
}

void write_trace() {
    const std::lock_guard lock(trace_mutex);
    if (trace_file == nullptr || trace_file->owner != getpid()) return;
    Snapshot snapshot = trace_file->recording.snapshot();
    const std::int64_t seen = std::ssize(snapshot.spans) + snapshot.dropped;
    if (std::exchange(trace_file->spans_seen, seen) == seen) return;
    if (snapshot.dropped > 0) {
        std::fprintf(stderr, "clcoll: CLCOLL_TRACE has the first %s events of %s\n",
                     std::to_string(most_traced_spans).c_str(), std::to_string(seen).c_str());
    }
    const std::string error = write_events(trace_file->path, std::move(snapshot));
    if (!error.empty()) std::fprintf(stderr, "clcoll: %s\n", error.c_str());
}

} // namespace clcoll::detail::timeline
