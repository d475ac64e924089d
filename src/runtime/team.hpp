#pragma once
// The engines of a context with several devices, of which some may be in other processes.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace clcoll::detail::runtime {

class Engine;

using Bytes = std::vector<std::byte>;

/// Processes agree that each got the host memory for this much data. Less is not worth the extra collective.
inline constexpr std::size_t least_agreed_bytes = 64 << 10;

/// Collectives among processes, each of which has one member. All must make the same calls in the same order.
class Transport {
public:
    virtual ~Transport() = default;

    /// Gives what each process passed.
    virtual std::vector<Bytes> all_gather(const Bytes& own) = 0;
    /// Takes one message for each process, and gives one from each.
    virtual std::vector<Bytes> all_to_all(std::vector<Bytes> outgoing) = 0;
};

struct Team {
    std::size_t size() const { return members.size(); }
    /// The member that holds, for this one's process, the scalars and whatever else is not in parts.
    std::size_t home_of(std::size_t member) const { return transport ? member : 0; }

    /// Null where it is another process's.
    std::vector<std::shared_ptr<Engine>> members;
    /// Of an array. They add up to 1.
    std::vector<double> shares;
    /// Null if all members are in this process.
    std::unique_ptr<Transport> transport;
    /// This process's.
    std::size_t home = 0;
    /// Whether all processes have the same kind of device, and so get the same bits from the same steps.
    bool homes_round_alike = true;
    /// Whether every member has them, in whatever process.
    bool has_doubles = true;
    /// The least of any member. Every process must decide alike what to store, so none goes by its own free memory.
    std::int64_t memory_limit = 0;
};

} // namespace clcoll::detail::runtime
