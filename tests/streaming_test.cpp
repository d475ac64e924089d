// Host memory that is larger than the device's, read through borrow().

#include "support/host_inputs.hpp"
#include "support/structs.hpp"

#include "runtime/devices/device_info.hpp"

#include <sys/mman.h>

#include <future>
#include <memory>
#include <span>

using namespace clcoll;
using namespace test;

namespace {

using Long = std::int64_t;

/// A CPU reads host memory where it is, so only a limit on one buffer makes it go in chunks.
Device device_with_buffers_up_to(Long bytes) {
    const auto info = std::make_shared<detail::runtime::DeviceInfo>(clcoll_info(profile_device()));
    info->max_allocation_bytes = bytes;
    return Device(info);
}

/// A context with little memory, and an input several times as large. The simulator gets less of both.
struct Cramped {
    ~Cramped() { CHECK(context.stats().peak_bytes / local_device_count() <= limit); }

    Long limit = is_simulated() ? 16 << 10 : mebibyte;
    FreshContext context{{.memory_limit = limit, .require_device = true}, device_with_buffers_up_to(limit)};
    Long n = affordable(800'011);
    Words words = random_words(n);
    WordView view = borrow(words);
};

bool reads_in_place() {
    return clcoll_info(profile_device()).is_integrated || (!profile_device().is_gpu() && !is_simulated());
}

Particle particle_at(Long i) {
    return {static_cast<float>(i % 1000), static_cast<float>(i % 7), static_cast<float>(i)};
}

} // namespace

TEST_CASE("4 GiB of host memory is reduced in 256 MiB", "[streaming][kernels]") {
    SKIP_UNLESS_CODE_IS_READ();
    const auto n = static_cast<std::size_t>(std::max(affordable(Long{1} << 30), device_threshold));
    const std::size_t bytes = n * sizeof(Word);
    // Pages that are never written read as zeros, and take no memory.
    void* const memory =
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    REQUIRE(memory != MAP_FAILED);
    const std::shared_ptr<void> unmap(memory, [bytes](void* start) { munmap(start, bytes); });
    madvise(memory, bytes, MADV_HUGEPAGE);
    const std::span words(static_cast<Word*>(memory), n);
    std::uint64_t expected = 0;
    constexpr std::size_t marks = 37;
    for (std::size_t k = 0; k <= marks; ++k) expected += words[k * (n - 1) / marks] = scrambled(static_cast<Long>(k));

    const FreshContext context({.memory_limit = 256 * mebibyte, .require_device = true});
    CHECK(clcoll::reduce(words, std::uint64_t{0}) == expected);
    CHECK(context.stats().launches > 0);
    CHECK(context.stats().peak_bytes < 256 * mebibyte);
}

TEST_CASE("maps, filters and scans stream from host to host", "[streaming][kernels]") {
    SKIP_UNLESS_CODE_IS_READ();
    Cramped cramped;
    auto& [limit, context, n, words, view] = cramped;
    const Words stirred = mapped(words, stir);
    Words out(words.size());
    view.map(stir).copy_to(out);
    CHECK_RESULT(out, stirred);
    CHECK_RESULT(view.map(stir), stirred);
    CHECK(context.stats().bytes_uploaded == (reads_in_place() ? 0 : 2 * n * 4));

    std::fill_n(words.begin() + n / 4, n / 2, 2U); // Whole chunks with no survivor.
    CHECK_RESULT(view.filter(has_low_bit), filtered(words, has_low_bit));
    clcoll::inclusive_scan(words, out);
    CHECK_RESULT(out, running_totals(words));
    clcoll::inclusive_scan(words, words);
    CHECK_RESULT(words, out);
}

TEST_CASE("several threads stream at once", "[streaming][kernels]") {
    const FreshContext context({.memory_limit = 8 * mebibyte});
    const Words words = random_words(affordable(300'007));
    const Words stirred = mapped(words, stir);
    const Words kept = filtered(words, has_low_bit);
    const auto is_right = [&] {
        const ScopedContext use(context);
        return borrow(words).map(stir).to_vector() == stirred && WordArray(words).to_vector() == words &&
               borrow(words).filter(has_low_bit).to_vector() == kept;
    };
    const Long threads = is_simulated() ? 1 : 4; // The simulator takes no more.
    for (std::future<bool>& result : tabulate(threads, [&](Long) { return std::async(std::launch::async, is_right); }))
        CHECK(result.get());
}

TEST_CASE("reductions combine their chunks in order", "[streaming][kernels]") {
    Cramped cramped;
    auto& [limit, context, n, words, view] = cramped;
    CHECK_RESULT(view.sum(), total_of(words));
    const std::vector<Affine> maps = mapped(words, to_affine);
    const Affine all = std::accumulate(maps.begin(), maps.end(), Affine{3, 1}, compose);
    CHECK_RESULT(view.map(to_affine).reduce(Affine{3, 1}, compose), all);
    if (reads_in_place()) CHECK(context.stats().bytes_uploaded < 1024);
}

TEST_CASE("every reduction sees all chunks", "[streaming]") {
    const Cramped cramped;
    auto particles = tabulate(cramped.n, [](Long i) { return Particle{0.1f + static_cast<float>(i % 9973), 1, 0}; });
    const Long lowest = cramped.n / 2 + 5;
    const Long highest = cramped.n - 2;
    const auto x_at = [&particles](Long i) -> float& { return particles[static_cast<std::size_t>(i)].x; };
    x_at(lowest) = x_at(cramped.n - 1) = 0.01f;
    x_at(highest) = 20'000;
    double sum = 0;
    double squares = 0;
    for (const Particle& particle : particles) {
        sum += particle.x;
        squares += static_cast<double>(particle.x) * particle.x;
    }
    const auto n = static_cast<double>(cramped.n);

    const CLView<float> x = borrow(particles).map([](auto p) { return p.x; });
    const Meter meter;
    CHECK(is_close(x.sum().get(), sum, 1e-6));
    CHECK(meter(&Stats::launches) >= cramped.n * 4 / cramped.limit);
    CHECK(is_close(x.mean().get(), sum / n, 1e-6));
    CHECK(is_close(x.variance().get(), squares / n - sum * sum / n / n, 1e-5));
    CHECK_RESULT(cramped.view.count(has_low_bit), std::ranges::count_if(cramped.words, has_low_bit));
    CHECK_RESULT(cramped.view.map([](auto word) { return word | 1U; }).product(),
                 std::accumulate(cramped.words.begin(), cramped.words.end(), std::uint64_t{1},
                                 [](std::uint64_t all, Word word) { return all * (word | 1U); }));
    CHECK_RESULT(x.minmax(), {0.01f, 20'000.0f});
    CHECK_RESULT(x.argmin(), lowest);
    CHECK_RESULT(x.argmax(), highest);
    CHECK_RESULT(x.any([](auto value) { return value > 10'000.0f; }), true);
}

TEST_CASE("scans carry their totals from chunk to chunk", "[streaming]") {
    SKIP_UNLESS_CODE_IS_READ();
    // Their results stay on the device, so must fit. The input is several times as large.
    const Cramped cramped;
    auto items = tabulate(cramped.n, [](Long i) { return Affine{scrambled(i) | 1U, scrambled(-i)}; });
    const auto is_rare = [](auto item) { return (item.second & 63U) == 0U; };
    const std::vector<Affine> rare = filtered(items, is_rare);
    CHECK_RESULT(borrow(items).filter(is_rare).inclusive_scan(compose), running_totals(rare, compose));

    items.resize(60'001);
    std::vector<Affine> expected = items;
    std::exclusive_scan(items.begin(), items.end(), expected.begin(), Affine{3, 1}, compose);
    CHECK_RESULT(borrow(items).exclusive_scan(Affine{3, 1}, compose), expected);

    items = mapped(cramped.words, to_affine);
    expected = running_totals(items, compose);
    clcoll::inclusive_scan(items, items, compose);
    CHECK_RESULT(items, expected);
}

TEST_CASE("a chunk knows its place in the whole", "[streaming]") {
    const Cramped cramped;
    const auto& [limit, context, n, words, view] = cramped;
    const auto word_at = [&cramped](Long i) { return cramped.words[static_cast<std::size_t>(i)]; };
    CHECK_RESULT(view.zip_with_index().map([](auto x, auto i) { return x + cast<Word>(i); }),
                 tabulate(n, [&](Long i) { return word_at(i) + static_cast<Word>(i); }));
    CHECK_RESULT(view.slice(1001, -7).map(stir), tabulate(n - 1008, [&](Long i) { return stir(word_at(1001 + i)); }));

    const Long part = 150'001 / device_count(); // The first of several holds a whole copy beside its share.
    const Words start(words.begin(), words.begin() + part);
    const Words end(words.end() - part, words.end());
    CHECK_RESULT(zip(view.take(part), WordArray(end)).map(blend), blended(start, end));
}

TEST_CASE("borrowed memory may be read backwards or in steps", "[streaming]") {
    const FreshContext context({.memory_limit = mebibyte});
    Words words = random_words(300'007);
    if (!reads_in_place()) { // Only what is read in order is uploaded in chunks.
        CHECK_ERROR(OutOfMemory, "memory_limit", borrow(words).reverse().to_vector());
        CHECK_ERROR(OutOfMemory, "memory_limit", borrow(words).slice(5, -1, 3).to_vector());
        words.resize(150'001);
    }
    const Long n = std::ssize(words);
    CHECK_RESULT(borrow(words).reverse(), Words(words.rbegin(), words.rend()));
    CHECK_RESULT(borrow(words).slice(5, n, 3), tabulate((n - 3) / 3, [](Long i) { return scrambled(5 + 3 * i); }));
}

TEST_CASE("a view that borrows nothing streams too", "[streaming]") {
    const Cramped cramped;
    Words out(cramped.words.size());
    iota(static_cast<Word>(cramped.n)).copy_to(out);
    CHECK_RESULT(out, tabulate(cramped.n, [](Long i) { return static_cast<Word>(i); }));
}

TEST_CASE("sort takes more than the device holds", "[streaming]") {
    SKIP_UNLESS_CODE_IS_READ();
    Cramped cramped;
    cramped.words.resize(300'007);
    const Words expected = stably_sorted(cramped.words, by_low_bits);
    clcoll::sort(cramped.words, by_low_bits);
    CHECK_RESULT(cramped.words, expected);
    CHECK(cramped.context.stats().launches > 0);
}

TEST_CASE("a borrowed table is uploaded once for all chunks", "[streaming]") {
    const Cramped cramped;
    const std::vector<Particle> table = tabulate(4096, particle_at);
    const CLView<Particle> borrowed = borrow(table);
    CHECK_RESULT(cramped.view.map([&](auto x) { return borrowed[x & 4095U].mass; }),
                 mapped(cramped.words, [&](Word x) { return table[x & 4095U].mass; }));
    CHECK(cramped.context.stats().bytes_uploaded == 4 * (4096 + (reads_in_place() ? 0 : cramped.n)));
}

TEST_CASE("a failure in a late chunk is reported", "[streaming][kernels]") {
    Cramped cramped;
    auto& [limit, context, n, words, view] = cramped;
    words.end()[-5] = 0;
    CHECK_ERROR(EvaluationError, "zero", view.map(divide_into).to_vector());
    const Words before = words;
    CHECK_ERROR(EvaluationError, "zero", view.map(divide_into).copy_to(words));
    CHECK_RESULT(words, before);
    CHECK_ERROR(EvaluationError, "zero", view.map(divide_into).sum().get());
    words.end()[-5] = 1;
    CHECK_RESULT(view.map(divide_into), mapped(words, divide_into));
}

TEST_CASE("borrowed memory is free once its consumer returns", "[streaming]") {
    const Words original = random_words(1'000'003);
    Words words = original;
    const WordView view = borrow(words);
    const auto then_spoil = [&](const auto& consume) {
        std::ranges::copy(original, words.begin());
        auto result = consume();
        std::fill(words.rbegin(), words.rend(), junk);
        return result;
    };
    CHECK_RESULT(then_spoil([&] { return WordArray(view); }), original);
    CHECK_RESULT(then_spoil([&] { return view.map(stir).eval(); }), mapped(original, stir));
    CHECK_RESULT(then_spoil([&] { return view.sum(); }), total_of(original));
    CHECK_RESULT(then_spoil([&] { return view.inclusive_scan(); }), running_totals(original));

    WordArray copy = view;
    copy = copy.map(stir);
    CHECK_RESULT(copy, Words(words.size(), stir(junk)));
    CHECK_RESULT(words, Words(words.size(), junk));
}
