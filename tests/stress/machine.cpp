#include "machine.hpp"

#include <cstdlib>
#include <iostream>
#include <mutex>
#include <optional>

namespace fuzz {
namespace {

struct Strict {
    std::mutex mutex;
    std::optional<Context> context;
};

Strict& kept_strict() {
    static Strict strict;
    return strict;
}

} // namespace

Machine::Machine(Index length) : length(length) {
    for (Index k = 0; k < slot_count; ++k) {
        const auto host = tabulate(length, [&](Index i) { return test::scrambled(i * slot_count + k); });
        slots[k] = Value<Word>{CLArray<Word>(host), host};
    }
}

void Machine::run(const Call& call) {
    random_.seed(call.seed);
    source_ = below(3) == 0 ? below(slot_count) : target_; // Often the last result, for long chains.
    target_ = below(slot_count);
    call.step->run(*this);
}

void Machine::check_slots() const {
    for (const Slot& slot : slots) std::visit([](const auto& last) { FUZZ_EXPECT(last.device, last.host); }, slot);
}

const std::vector<Step>& all_steps() {
    static const std::vector<Step> steps = [] {
        std::vector<Step> all;
        for (const auto kind : {lazy_steps, algorithm_steps, awkward_steps, compiled_steps, shape_steps, table_steps,
                                writing_steps, reading_steps})
            std::ranges::copy(kind(), std::back_inserter(all));
        return all;
    }();
    return steps;
}

Context strict_context() {
    auto& [mutex, context] = kept_strict();
    const std::lock_guard lock(mutex);
    if (!context) context = test::new_context({.require_device = test::reads_code});
    return *context;
}

void drop_strict_context() {
    const std::lock_guard lock(kept_strict().mutex);
    kept_strict().context.reset();
}

std::vector<Call> random_program(std::mt19937& random) {
    constexpr Index steps = 10;
    return tabulate(
        steps, [&](Index) { return Call{&all_steps()[random() % all_steps().size()], static_cast<Word>(random())}; });
}

// CI must give the same verdict on the same code. Anywhere else, each run should look at new programs.
unsigned first_seed() {
    const unsigned seed = test::number_from("CLCOLL_TEST_FIRST_SEED",
                                            std::getenv("CI") != nullptr ? 0 : std::random_device()() % 1'000'000'000);
    std::cerr << "To repeat this run, set CLCOLL_TEST_FIRST_SEED=" << seed << '\n';
    return seed;
}

} // namespace fuzz
