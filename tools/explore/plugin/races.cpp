#include "races.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace clcoll::explore {
namespace {

/// One access's use of one byte.
struct Touch {
    const Access* access;
    /// What a write stores; otherwise 0.
    unsigned char value;

    std::size_t item() const { return access->lane.item; }
    Kind kind() const { return access->lane.event->kind; }
};

bool is_race(const Touch& a, const Touch& b) {
    return a.item() != b.item() && (a.kind() != b.kind() || a.value != b.value);
}

/// A few touches of each kind, such that whatever races with any touch of a byte races with one of these. Comparing all
/// pairs would be quadratic in a loop's length.
class Witnesses {
public:
    void offer(const Touch& touch) {
        std::vector<Touch>& kept = kept_.at(static_cast<std::size_t>(touch.kind()));
        int same_item = 0, same_value = 0;
        for (const Touch& other : kept) {
            if (other.item() == touch.item() && other.value == touch.value) return;
            same_item += other.item() == touch.item() ? 1 : 0;
            same_value += other.value == touch.value ? 1 : 0;
        }
        // A rival shares its item with at most two of five, and its value with at most two.
        if (same_item < 2 && same_value < 2 && kept.size() < 5) kept.push_back(touch);
    }

    const Access* rival_of(const Touch& touch) const {
        for (const std::vector<Touch>& kept : kept_) {
            for (const Touch& other : kept) {
                if (is_race(touch, other)) return other.access;
            }
        }
        return nullptr;
    }

private:
    std::array<std::vector<Touch>, 3> kept_;
};

} // namespace

std::vector<Race> find_races(std::span<const Access> accesses, const GroupTrace& trace) {
    std::set<Buffer> written;
    for (const Access& access : accesses) {
        if (access.lane.event->kind != Kind::read) written.insert(access.lane.event->buffer);
    }

    std::map<std::pair<Buffer, std::uint64_t>, Witnesses> bytes;
    const auto for_each_byte = [&](const Access& access, const auto& use) {
        const Event& event = *access.lane.event;
        if (!written.contains(event.buffer)) return;
        for (std::size_t k = 0; k < event.size; ++k) {
            const unsigned char value = event.kind == Kind::write ? trace.bytes[event.data + k] : 0;
            use(bytes[{event.buffer, event.value + k}], Touch{&access, value});
        }
    };
    for (const Access& access : accesses)
        for_each_byte(access, [](Witnesses& witnesses, const Touch& touch) { witnesses.offer(touch); });

    std::vector<Race> races;
    for (const Access& access : accesses) {
        const Access* rival = nullptr;
        for_each_byte(access, [&](const Witnesses& witnesses, const Touch& touch) {
            if (rival == nullptr) rival = witnesses.rival_of(touch);
        });
        if (rival != nullptr) races.push_back({&access, rival});
    }
    return races;
}

} // namespace clcoll::explore
