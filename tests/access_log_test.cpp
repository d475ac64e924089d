// The ordering rule for one buffer, with fake events.

#include "support/catch.hpp"

#include "runtime/access_log.hpp"

#include <algorithm>
#include <deque>
#include <random>
#include <set>

namespace {

constexpr std::size_t queue_count = 3;

struct FakeEvent {
    std::size_t queue;
    int id;
    bool finished = false;
};

using Ids = std::set<int>;

class Buffer {
public:
    /// Each gives the commands that the new one must wait for. Commands are numbered from 0.
    Ids read(std::size_t queue) {
        Ids waits;
        log_.before_read([&](const FakeEvent* event) { waits.insert(event->id); });
        log_.record_read(add_event(queue));
        return waits;
    }

    Ids write(std::size_t queue) {
        Ids waits;
        log_.before_write([&](const FakeEvent* event) { waits.insert(event->id); });
        log_.record_write(add_event(queue));
        return waits;
    }

    void finish(int id) {
        events_.at(static_cast<std::size_t>(id)).finished = true;
        log_.prune([](const FakeEvent* event) { return event->finished; });
    }

private:
    const FakeEvent* add_event(std::size_t queue) {
        events_.push_back({queue, static_cast<int>(events_.size())});
        return &events_.back();
    }

    std::deque<FakeEvent> events_;
    clcoll::detail::runtime::AccessLog<const FakeEvent*, queue_count> log_;
};

} // namespace

TEST_CASE("readers wait for the write and not for each other", "[access_log]") {
    Buffer buffer;
    CHECK(buffer.write(0).empty());
    CHECK(buffer.read(1) == Ids{0});
    CHECK(buffer.read(2) == Ids{0});
}

TEST_CASE("a writer waits for the write and the reads since, and replaces them", "[access_log]") {
    Buffer buffer;
    buffer.write(0);
    buffer.read(1);
    buffer.read(2);
    CHECK(buffer.write(0) == Ids{0, 1, 2});
    CHECK(buffer.write(1) == Ids{3});
}

TEST_CASE("a finished write does not clear later reads", "[access_log]") {
    Buffer buffer;
    buffer.write(0);
    buffer.read(1);
    buffer.read(2);
    buffer.finish(0);
    buffer.finish(2);
    CHECK(buffer.write(0) == Ids{1});
}

TEST_CASE("the log keeps only the last read of each queue", "[access_log]") {
    Buffer buffer;
    for (std::size_t i = 0; i < 1000; ++i) buffer.read(i % 2);
    CHECK(buffer.write(2) == Ids{998, 999});
}

TEST_CASE("in random schedules every conflicting pair is ordered", "[access_log]") {
    struct Command {
        std::size_t queue;
        bool writes;
        Ids predecessors; // Everything known to end before it starts.
    };
    for (unsigned seed = 0; seed < 100; ++seed) {
        std::mt19937 random(seed);
        Buffer buffer;
        std::deque<Command> commands;
        Ids finished;
        const auto add_with_predecessors = [&commands](Ids& ids, int id) {
            const Ids& earlier = commands[static_cast<std::size_t>(id)].predecessors;
            ids.insert(earlier.begin(), earlier.end());
            ids.insert(id);
        };
        for (int id = 0; id < 30; ++id) {
            Command next{random() % queue_count, random() % 4 == 0, finished};
            const Ids waits = next.writes ? buffer.write(next.queue) : buffer.read(next.queue);
            Ids conflicts;
            for (int earlier = 0; earlier < id; ++earlier) {
                const Command& other = commands[static_cast<std::size_t>(earlier)];
                if (waits.contains(earlier) || other.queue == next.queue)
                    add_with_predecessors(next.predecessors, earlier);
                if (other.writes || next.writes) conflicts.insert(earlier);
            }
            CAPTURE(seed, id);
            REQUIRE(std::ranges::includes(next.predecessors, conflicts));
            commands.push_back(next);

            if (random() % 5 == 0) add_with_predecessors(finished, static_cast<int>(random() % commands.size()));
            for (const int done : finished) buffer.finish(done);
        }
    }
}
