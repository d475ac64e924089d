// A differential fuzzer: random programs of every kind of operation, beside a model on the host.

#include "machine.hpp"

#include <iostream>

namespace fuzz {
namespace {

using namespace test;

struct Setting {
    std::int64_t length;
    std::size_t devices;
    ContextOptions options;
    bool is_fused;
};

/// What went wrong, or nothing.
std::string run(const std::vector<Call>& program, const Setting& setting) {
    const Device device = setting.length % 2 == 0 ? profile_device() : device_that_needs_no_events();
    const ScopedContext use(device_count() > 1 ? new_context()
                                               : Context(std::vector(setting.devices, device), setting.options));
    try {
        Machine machine(setting.length);
        const auto run_all = [&] {
            for (const Call& call : program) machine.run(call);
        };
        setting.is_fused ? fuse(run_all) : run_all();
        machine.check_slots();
    } catch (const std::exception& error) {
        return error.what();
    }
    Context::current().finish();
    return Context::current().stats().bytes_in_use == 0 ? "" : "memory is still in use";
}

/// The steps without which the program would not fail.
std::string essentials(std::vector<Call> program, const Setting& setting) {
    for (auto k = std::ssize(program) - 1; k >= 0; --k) {
        std::vector<Call> shorter = program;
        shorter.erase(shorter.begin() + k);
        if (!run(shorter, setting).empty()) program = shorter;
    }
    std::string text;
    for (const Call& call : program) text.append(call.step->name).append("; ");
    return text + "which gives " + run(program, setting);
}

} // namespace

TEST_CASE("random programs agree with a model on the host", "[fuzz]") {
    const Deadline deadline;
    for (unsigned seed = first_seed(); !deadline.has_passed(); ++seed) {
        std::cerr << "Seed " << seed << '\n'; // For a crash.
        std::mt19937 random(seed);
        const auto below = [&](std::size_t n) { return static_cast<std::int64_t>(random() % n); };
        const std::vector<Call> program = random_program(random);
        const ContextOptions options{.max_group_size = below(4) == 0 ? 12 : 0,
                                     .portable_kernels = below(4) == 0 || profile_name() == "portable"};
        // Building takes most of the time, so each program runs at many lengths. Several devices need other kernels.
        const std::size_t devices = below(2) == 0 ? 1 : 2 + below(2);
        for (const std::int64_t bits : {0, 1, 2, 4, 6, 8, 10, 12, 14, 17}) {
            const std::int64_t near_edge = (std::int64_t{1} << bits) - below(2);
            const std::int64_t length = below(2) == 0 ? near_edge : near_edge - below(near_edge / 2 + 1);
            if (affordable(length * 8) < length * 8) break;
            Setting setting{length, devices, options, seed % 2 == 1};
            for (std::size_t k = 0; k < devices; ++k)
                setting.options.weights.push_back(static_cast<double>(1 + below(8)));
            const std::string failure = run(program, setting);
            CAPTURE(seed, length, devices, failure);
            INFO((failure.empty() ? "" : essentials(program, setting)));
            CHECK(failure.empty());
            if (!failure.empty()) break;
        }
    }
}

TEST_CASE("every operation takes a slice, and a filter that keeps nothing", "[odd_inputs]") {
    const std::array inputs{Value<Word>{CLArray<Word>{9, 9, 3, 1, 2}.slice(2, 5), {3, 1, 2}},
                            Value<Word>{CLArray<Word>{1, 2}.filter([](auto x) { return x > 9U; }), {}}};
    for (const Step& step : all_steps()) {
        for (const Value<Word>& input : inputs) {
            CAPTURE(step.name, input.size());
            Machine machine(input.size());
            machine.slots.fill(input);
            CHECK_NOTHROW(machine.run({&step, 0}));
            CHECK_NOTHROW(machine.check_slots());
        }
    }
}

} // namespace fuzz
