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

private:
    Counters counters_;
    DeviceInfo device_ = clcoll_info(test::profile_device());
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
