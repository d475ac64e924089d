// Which queue each command goes to. User events stand in for kernels, so the test decides what has finished.

#include "support/checks.hpp"

#include "runtime/devices/device_info.hpp"
#include "runtime/scheduler.hpp"

#include <boost/compute/user_event.hpp>

using namespace clcoll::detail::runtime;
namespace compute = boost::compute;

namespace {

Access reading(BufferLog& log) { return {&log, false}; }
Access writing(BufferLog& log) { return {&log, true}; }

struct Command {
    Placement placement;
    compute::user_event event;

    std::size_t queue() const { return placement.queue_index; }
    bool waits_for(const Command& other) const { return std::ranges::count(placement.waits, other.event.get()) == 1; }
};

class Queues {
public:
    // A driver may wait for them as the context goes.
    ~Queues() {
        for (const compute::user_event& event : events_) clSetUserEventStatus(event.get(), CL_COMPLETE);
    }

    Command submit(std::initializer_list<Access> accesses) {
        Command command{scheduler_.place(accesses), compute::user_event(context_)};
        clRetainEvent(command.event.get());
        scheduler_.commit(command.placement, accesses, command.event.get());
        events_.push_back(command.event);
        return command;
    }

    /// It is not really enqueued, so a marker after it ends at once.
    EventPtr submit_brief(std::initializer_list<Access> accesses) {
        const Placement placement = scheduler_.place(accesses, true);
        cl_event event = nullptr;
        if (placement.takes_event) clEnqueueMarkerWithWaitList(placement.queue, 0, nullptr, &event);
        return scheduler_.commit(placement, accesses, event);
    }

    Scheduler& scheduler() { return scheduler_; }

private:
    Counters counters_;
    DeviceInfo device_ = clcoll_info(test::device_that_needs_no_events());
    compute::context context_{compute::device(device_.id)};
    Scheduler scheduler_{context_, device_, counters_};
    std::vector<compute::user_event> events_;
};

} // namespace

TEST_CASE("independent work overlaps, and a chain stays on its queue", "[scheduler]") {
    Queues queues;
    BufferLog a;
    BufferLog b;
    BufferLog c;
    const Command first = queues.submit({writing(a)});
    const Command independent = queues.submit({writing(b)});
    const Command next = queues.submit({reading(a), writing(c)});
    CHECK(independent.queue() != first.queue());
    CHECK(independent.placement.waits.empty());
    CHECK(next.queue() == first.queue());
    CHECK(next.placement.waits.empty());
}

TEST_CASE("readers overlap each other, and the next writer waits for all", "[scheduler]") {
    Queues queues;
    BufferLog shared;
    const Command writer = queues.submit({writing(shared)});
    const Command one = queues.submit({reading(shared)});
    const Command other = queues.submit({reading(shared)});
    const Command overwriter = queues.submit({writing(shared)});
    CHECK(one.queue() == writer.queue());
    CHECK(other.queue() != one.queue());
    CHECK(other.waits_for(writer));
    CHECK(overwriter.queue() == other.queue());
    CHECK(overwriter.waits_for(one));
}

TEST_CASE("a queue whose work has finished is used again", "[scheduler]") {
    Queues queues;
    BufferLog a;
    BufferLog b;
    Command first = queues.submit({writing(a)});
    first.event.set_status(CL_COMPLETE);
    CHECK(queues.submit({writing(b)}).queue() == first.queue());
}

TEST_CASE("a brief command gets an event only before longer work, or for another queue", "[scheduler]") {
    Queues queues;
    BufferLog a;
    BufferLog b;
    const Command elsewhere = queues.submit({writing(b)});
    const EventPtr first = queues.submit_brief({writing(a)});
    const EventPtr second = queues.submit_brief({writing(a)});
    CHECK(first->queue != elsewhere.queue());
    CHECK(second->queue == first->queue);
    CHECK(second->handle() == nullptr);

    SECTION("longer work") {
        const Command longer = queues.submit({reading(a)});
        CHECK(longer.queue() == first->queue);
        REQUIRE(first->handle() != nullptr);
        CHECK(first->try_wait() == CL_SUCCESS); // Although the longer work never ends.
    }
    SECTION("another queue") {
        queues.submit({writing(b)});
        const EventPtr joins = queues.submit_brief({reading(a), reading(b)});
        CHECK(joins->queue == elsewhere.queue());
        CHECK(second->handle() != nullptr);
        CHECK(joins->handle() != nullptr);
    }
    SECTION("a long run") {
        for (int k = 0; k < 64; ++k) queues.submit_brief({writing(a)});
        CHECK(first->handle() != nullptr);
    }
    SECTION("a wait") {
        second->wait();
        queues.scheduler().note_finished(*second);
        queues.submit({reading(a)});
        CHECK(second->handle() == nullptr);
        CHECK(queues.scheduler().is_finished(*first));
    }
}

TEST_CASE("results without events can be polled, waited for and read", "[scheduler]") {
    const test::FreshContext context({}, test::device_that_needs_no_events());
    clcoll::CLArray<int> a(100, 0);
    for (int k = 1; k <= 200; ++k) {
        a = a.reverse() + clcoll::CLArray<int>(std::vector(100, 1));
        if (k % 50 == 10) a.wait();
        if (k % 50 == 20) CHECK_RESULT(a.sum(), std::int64_t{100} * k);
        while (k % 50 == 30 && !a.ready()) continue;
    }
    CHECK_RESULT(a, std::vector(100, 200));
}
