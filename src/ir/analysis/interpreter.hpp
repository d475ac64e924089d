#pragma once
// Runs a traced operator on the host, with every float as a `double`.

#include "ir/function.hpp"

#include <vector>

namespace clcoll::detail::ir {

class Interpreter {
public:
    /// One element, fiber by fiber.
    using Bits = SmallVector<std::uint64_t>;

    /// The function must be one of which `takes_totals` holds.
    explicit Interpreter(const Function& function);

    static constexpr Type widened(Type type) { return type == Type::f32 ? Type::f64 : type; }

    Bits operator()(const Bits& total, const Bits& element);

    /// Forgets the two answers below.
    void start_trial();
    /// Whether it met something on the device, a division by zero, or a loop that went on for long.
    bool gave_up() const { return steps_left_ <= 0; }
    /// The largest finite result of float arithmetic, which bounds the rounding; 0 if there was no arithmetic.
    double largest_rounded() const { return largest_rounded_; }

    /// Whether each comparison has been both true and false, over all calls.
    bool has_decided_both_ways() const;

private:
    struct Slot {
        std::uint64_t bits = 0;
        std::uint64_t stamp = 0;
        /// Bit 0 for false, and bit 1 for true.
        unsigned outcomes = 0;
    };

    struct Level {
        std::uint64_t counter = 0;
        Bits state;
    };

    std::uint64_t value_of(Id id);
    std::uint64_t compute(const Node& node);
    std::uint64_t arithmetic(const Node& node);
    Bits values_of(const IdList& ids);
    Bits run_loop(Id id);

    const Function& function_;
    Bits arguments_;
    std::vector<Slot> slots_;
    std::vector<Level> levels_;
    /// Changes with the arguments and with each step of a loop, and so outdates the slots.
    std::uint64_t stamp_ = 0;
    std::int64_t steps_left_ = 0;
    double largest_rounded_ = 0;
};

} // namespace clcoll::detail::ir
