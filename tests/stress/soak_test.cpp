// Threads that share one context for a long time.

#include "faulty_driver.hpp"
#include "machine.hpp"
#include "support/threads.hpp"

#include <iostream>

namespace fuzz {

TEST_CASE("eight threads keep memory, events and kernels flat", "[soak]") {
    SKIP_UNLESS(faulty_driver::is_loaded(), faulty_driver::why_not_loaded);
    const test::FreshContext context;
    // Every thread starts from the same arrays, and writes to its own copies of them.
    const std::array starts{Machine(100), Machine(20'000)};
    std::mt19937 random(1);
    const auto programs = tabulate(test::seed_count(4), [&](Index) { return random_program(random); });
    const auto run_round = [&] {
        test::on_eight_threads([&](int thread) {
            for (std::size_t k = 0; k < programs.size() * starts.size(); ++k) {
                Machine machine = starts[k % starts.size()];
                for (const Call& call : programs[(k / starts.size() + thread) % programs.size()]) machine.run(call);
                machine.check_slots();
            }
            return 0;
        });
        context.finish();
    };
    for (int round = 0; round < 20; ++round) run_round();

    const test::Meter meter;
    const std::int64_t resident = test::resident_bytes();
    const std::int64_t references = faulty_driver::references();
    REQUIRE(references > 0);
    for (const test::Deadline deadline; !deadline.has_passed();) run_round();
    const std::int64_t growth = test::resident_bytes() - resident;
    const std::int64_t more_references = faulty_driver::references() - references;
    std::cerr << meter(&Stats::launches) << " launches added " << growth << " resident bytes, " << more_references
              << " references and " << meter(&Stats::live_events) << " events\n";
    // A grouping that tires of waiting for a busy device enqueues both of its methods, which takes a few more kernels.
    CHECK(meter.new_kernels() < 16);
    CHECK(meter(&Stats::bytes_in_use) == 0);
    CHECK(meter(&Stats::live_events) < 64);
    // The pool keeps as many buffers as were ever busy at once, which varies.
    CHECK(more_references < 512);
    CHECK(growth < 64 * test::mebibyte);
}

} // namespace fuzz
