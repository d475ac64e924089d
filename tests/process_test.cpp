// What only a whole process can show: start-up, exit, the environment and the disk cache.

#include "support/checks.hpp"
#include "support/subprocess.hpp"

#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <iostream>
#include <list>
#include <numeric>
#include <optional>

using namespace clcoll;
using namespace test;

namespace fs = std::filesystem;

namespace {

CLArray<float> queue_work() { return cos(iota(1 << 20) * 0.25f); }

CLArray<float> assigned_in_main;
const CLArray<float> made_before_main = ChildProgram::is_requested("early_global") ? queue_work() : CLArray<float>();

const ChildProgram early_global("early_global", [] { return made_before_main.size() == 1 << 20 ? 0 : 1; });

const ChildProgram late_global("late_global", [] {
    assigned_in_main = queue_work();
    return 0;
});

const ChildProgram dropped_context("dropped_context", [] {
    const FreshContext context;
    return queue_work().size() == 1 << 20 ? 0 : 1;
});

/// Made before any driver is loaded, and so destroyed after the statics of all.
struct LastWords {
    ~LastWords() { // NOLINT(bugprone-exception-escape): that would fail the test, as it should
        try {
            if (speak != nullptr) speak(values);
        } catch (const UsageError& error) {
            std::cout << error.what();
        }
    }

    CLArray<int> values;
    void (*speak)(const CLArray<int>&) = nullptr;
} last_words;

const ChildProgram builds_after_main("builds_after_main", [] {
    last_words.values = CLArray<int>{3, 9, 4} + 1;
    last_words.speak = [](const CLArray<int>& values) { std::cout << values.max() << '\n'; };
    return 0;
});

const ChildProgram starts_work_after_main("starts_work_after_main", [] {
    last_words.speak = [](const CLArray<int>& /*values*/) {
        std::cout << CLArray<int>{3, 9, 4}.sort() << '\n';
        queue_work();
    };
    return iota(4).sum().get() == 6 ? 0 : 1;
});

const ChildProgram makes_context_after_main("makes_context_after_main", [] {
    last_words.speak = [](const CLArray<int>& /*values*/) {
        const ScopedContext use{Context(std::vector(2, profile_device()))};
        std::cout << CLArray<int>{3, 9, 4}.sort();
    };
    return iota(4).sum().get() == 6 ? 0 : 1;
});

/// Runs `child` in a fork, which then exits as programs do, and gives its status.
int status_of_fork(const std::function<int()>& child) {
    const pid_t pid = fork();
    if (pid == 0) {
        alarm(60);
        std::exit(child());
    }
    int status = 0;
    waitpid(pid, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

const ChildProgram forks_with_work_queued("forks_with_work_queued", [] {
    static const Report report;
    std::optional<FreshContext> context(std::in_place);
    assigned_in_main = queue_work();
    const int only_exits = status_of_fork([] { return 0; });
    const int drops_all = status_of_fork([&] {
        const CLArray<float> last_owner = std::move(assigned_in_main);
        context.reset();
        return 0;
    });
    std::cout << only_exits << ' ' << drops_all << ' ' << assigned_in_main[0] << '\n';
    return 0;
});

const ChildProgram calls_in_fork("calls_in_fork", [] {
    const CLArray<int> a = iota(0, 4);
    const int status = status_of_fork([&] {
        std::vector<int> values(2 * device_threshold, 1);
        clcoll::transform(values, values, [](auto x) { return x * 3; });
        clcoll::sort(values);
        std::cout << clcoll::reduce(values) / device_threshold;
        const std::vector<std::function<void()>> calls{[&] { a.sum().get(); },
                                                       [&] { a.to_vector(); },
                                                       [&] { a.wait(); },
                                                       [&] { a.context().finish(); },
                                                       [&] { borrow(values).copy_to(values); },
                                                       [] { static_cast<void>(CLArray<int>(3)); },
                                                       [] { Context::best(device::any); },
                                                       [] { Kernel("kernel void idle(int n) {}", "idle"); }};
        for (const std::function<void()>& call : calls) std::cout << difference_from_error<UsageError>("fork()", call);
        return 0;
    });
    std::cout << ' ' << status << ' ' << a.sum() << '\n';
    return 0;
});

const ChildProgram forks_before_use("forks_before_use",
                                    [] { return status_of_fork([] { return iota(4).sum().get() == 6 ? 0 : 1; }); });

/// Whether `handler` is still in place after a context has run a division.
bool keeps_sigfpe_handler(void (*handler)(int)) {
    std::signal(SIGFPE, handler);
    const bool computed = (6 / CLArray<int>{2, 3}).sum().get() == 5;
    return std::signal(SIGFPE, SIG_DFL) == handler && computed;
}

const ChildProgram default_sigfpe("default_sigfpe", [] { return keeps_sigfpe_handler(SIG_DFL) ? 0 : 1; });
const ChildProgram own_sigfpe("own_sigfpe", [] { return keeps_sigfpe_handler([](int) { std::_Exit(2); }) ? 0 : 1; });

const ChildProgram print_device("print_device", [] {
    try {
        std::cout << "using " << Context::best().devices().front().name() << '\n';
    } catch (const UsageError& error) {
        std::cout << "UsageError among " << device_list().size() << " devices: " << error.what() << '\n';
    } catch (const DeviceError& error) {
        std::cout << "DeviceError among " << device_list().size() << " devices: " << error.what() << '\n';
    }
    return 0;
});

const ChildProgram sum_squares("sum_squares", [] {
    const std::int64_t total = iota(100).map([](auto x) { return x * x; }).sum();
    const Stats stats = Context::current().stats();
    std::cout << (stats.builds > 0 ? "built " : "") << (stats.cache_loads > 0 ? "loaded " : "") << total << '\n';
    return 0;
});

const ChildProgram several_kernels("several_kernels", [] {
    const CLArray<int> squares = iota(100).map([](auto x) { return x * x; });
    const int total = squares.inclusive_scan().max();
    const Stats stats = Context::current().stats();
    std::cout << stats.builds << " built, " << stats.cache_loads << " loaded: " << total;
    return 0;
});

const ChildProgram compact_and_scan("compact_and_scan", [] {
    constexpr auto is_odd = [](auto x) { return (x & 1U) == 1U; };
    const auto host = tabulate(3'000'003, [](std::int64_t i) { return static_cast<unsigned>(i * i >> 7); });
    const std::vector<unsigned> odd = filtered(host, is_odd);
    std::vector<unsigned> sums(host.size());
    std::inclusive_scan(host.begin(), host.end(), sums.begin());
    const CLArray<unsigned> values(host);
    for (int run = 0; run < 100; ++run) {
        if (values.filter(is_odd).to_vector() != odd) return 1;
        if (values.inclusive_scan().to_vector() != sums) return 2;
    }
    return 0;
});

std::string output_of(const ChildProgram& program, const Environment& changes = {}) {
    const Outcome outcome = ChildProcess(program, changes).finish();
    CAPTURE(program.name(), outcome.output);
    CHECK(outcome.status == 0);
    return outcome.output;
}

Environment cache_in(const fs::path& folder) { return {{"CLCOLL_CACHE_DIR", folder}, {"CLCOLL_SHOW_KERNELS", {}}}; }

/// A child of fork frees nothing of the driver's.
Environment allowing_leaks() { return {{"ASAN_OPTIONS", "detect_leaks=0"}}; }

std::vector<fs::path> files_in(const fs::path& folder) { return {fs::directory_iterator(folder), {}}; }

void flip_byte(const fs::path& path, std::uintmax_t position) {
    std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
    const int byte = file.seekg(static_cast<std::streamoff>(position)).get();
    file.seekp(static_cast<std::streamoff>(position)).put(static_cast<char>(~byte));
}

} // namespace

TEST_CASE("a program may end while its first kernel is queued", "[process]") {
    for (const ChildProgram* program : {&early_global, &late_global, &dropped_context}) {
        for (int run = 0; run < 4; ++run) {
            // With both caches cold, PoCL is still compiling when main returns.
            const TemporaryFolder cold;
            const Environment caches{{"CLCOLL_CACHE_DIR", cold.path() / "clcoll"}, {"POCL_CACHE_DIR", cold.path()}};
            const Outcome outcome = ChildProcess(*program, caches).finish();
            CAPTURE(program->name(), outcome.output);
            CHECK(outcome.status == 0);
        }
    }
}

TEST_CASE("a global's destructor may build and run kernels", "[process]") {
    const TemporaryFolder cold;
    const Environment caches{
        {"CLCOLL_CACHE_DIR", cold.path() / "clcoll"}, {"POCL_CACHE_DIR", cold.path()}, {"CUDA_CACHE_DISABLE", "1"}};
    CHECK(output_of(builds_after_main, caches) == "10\n");
    CHECK(output_of(starts_work_after_main, caches) == "[3, 4, 9]\n");
    CHECK(output_of(makes_context_after_main, caches) == "[3, 4, 9]");
}

TEST_CASE("where the driver has shut down, a global's destructor is refused", "[process][needs_pocl_or_nvidia]") {
    const std::string platform = profile_device().platform();
    SKIP_UNLESS(contains(platform, "Portable") || contains(platform, "NVIDIA"), "it needs PoCL or NVIDIA's driver");
    const Environment environment{
        {"LD_PRELOAD", fs::read_symlink("/proc/self/exe").replace_filename("libclcoll_llvm_stand_in.so")},
        {"ASAN_OPTIONS", "detect_leaks=0:verify_asan_link_order=0"}};
    for (const ChildProgram* program : {&builds_after_main, &starts_work_after_main, &makes_context_after_main})
        CHECK(contains(output_of(*program, environment), "the driver has shut down"));
}

TEST_CASE("a child of fork exits while its parent's work is queued", "[process]") {
    const TemporaryFolder cold;
    Environment environment = allowing_leaks();
    environment.insert({{"CLCOLL_CACHE_DIR", ""}, {"POCL_CACHE_DIR", cold.path()}});
    CHECK(output_of(forks_with_work_queued, environment) == "0 0 1\n");
}

TEST_CASE("in a child of fork the algorithms of std run on the host, and all else is refused", "[process]") {
    CHECK(output_of(calls_in_fork, allowing_leaks()) == "6 0 6\n");
}

TEST_CASE("a child that is forked before any use has the device", "[process]") {
    CHECK(ChildProcess(forks_before_use).finish().status == 0);
}

TEST_CASE("starting clcoll leaves the SIGFPE handler alone", "[process]") {
    CHECK(ChildProcess(default_sigfpe).finish().status == 0);
    CHECK(ChildProcess(own_sigfpe).finish().status == 0);
}

TEST_CASE("one-pass skeletons go on when threads lose their cores", "[process]") {
    CHECK(ChildProcess(compact_and_scan, {{"POCL_MAX_PTHREAD_COUNT", "64"}}).finish().status == 0);
}

TEST_CASE("CLCOLL_DEVICE chooses the default device", "[process]") {
    const Device last = device_list().back();
    CHECK(contains(output_of(print_device, {{"CLCOLL_DEVICE", last.name().substr(1)}}), "using " + last.name()));
    for (const auto& [kind, filter] : {std::pair{"gpu", device::gpu}, std::pair{"cpu", device::cpu}}) {
        const std::string expected = device_list(filter).empty() ? "UsageError" : "using";
        CHECK(contains(output_of(print_device, {{"CLCOLL_DEVICE", kind}}), expected));
    }
    const std::string no_match = output_of(print_device, {{"CLCOLL_DEVICE", "abacus"}});
    CHECK(missing_words(no_match, "UsageError CLCOLL_DEVICE abacus").empty());
}

TEST_CASE("with no OpenCL platform the list is empty and the error says what to install", "[process]") {
    const TemporaryFolder no_drivers;
    const std::string output = output_of(
        print_device, {{"OCL_ICD_VENDORS", no_drivers.path()}, {"OCL_ICD_FILENAMES", {}}, {"CLCOLL_DEVICE", {}}});
    CAPTURE(output);
    CHECK(contains(output, "among 0 devices"));
    CHECK(contains(output, "pocl"));
}

TEST_CASE("CLCOLL_SHOW_KERNELS prints the source", "[process]") {
    CHECK(contains(output_of(sum_squares, {{"CLCOLL_SHOW_KERNELS", "1"}}), "kernel"));
}

TEST_CASE("a second process loads its kernels from the disk cache", "[process]") {
    const TemporaryFolder folder;
    const Environment cache = cache_in(folder.path() / "made" / "on demand");
    CHECK(output_of(sum_squares, cache) == "built 328350\n");
    CHECK(output_of(sum_squares, cache) == "loaded 328350\n");
}

TEST_CASE("kernels that were built together are all loaded, or built again if an entry is gone", "[process]") {
    const TemporaryFolder folder;
    const Environment cache = cache_in(folder.path());
    CHECK(output_of(several_kernels, cache) == "3 built, 0 loaded: 328350");
    CHECK(output_of(several_kernels, cache) == "0 built, 3 loaded: 328350");
    for (const fs::path& entry : files_in(folder.path())) {
        fs::remove(entry);
        const std::string output = output_of(several_kernels, cache);
        CHECK((output.ends_with("328350") && !output.starts_with("0 built")));
    }
}

TEST_CASE("a program reads the cache that is shipped beside it, and writes nothing there", "[process]") {
    const TemporaryFolder folder;
    const fs::path program = folder.path() / "app";
    const fs::path shipped = folder.path() / "app.clcoll-cache";
    fs::copy_file("/proc/self/exe", program);
    const auto run = [&] { return ChildProcess(sum_squares, cache_in(""), program).finish().output; };
    fs::create_directory(shipped);
    CHECK(run() == "built 328350\n");
    CHECK(files_in(shipped).empty());
    REQUIRE(output_of(sum_squares, cache_in(shipped)) == "built 328350\n");
    // Another user has warmed it.
    for (const fs::path& entry : files_in(shipped)) fs::rename(entry, shipped / (entry.stem().string() + "7.clcoll"));
    CHECK(run() == "loaded 328350\n");
    for (const fs::path& entry : files_in(shipped))
        fs::permissions(entry, fs::perms::others_write, fs::perm_options::add);
    CHECK(run() == "built 328350\n");
}

TEST_CASE("eight processes share a cold disk cache", "[process]") {
    const TemporaryFolder folder;
    std::list<ChildProcess> processes;
    for (int i = 0; i < 8; ++i) processes.emplace_back(sum_squares, cache_in(folder.path()));
    for (ChildProcess& process : processes) {
        const Outcome outcome = process.finish();
        CAPTURE(outcome.output);
        CHECK(outcome.status == 0);
        CHECK(outcome.output.ends_with(" 328350\n"));
    }
    CHECK(output_of(sum_squares, cache_in(folder.path())) == "loaded 328350\n");
}

TEST_CASE("builds share a folder of PoCL's cache only if no binary is fetched from it", "[process][needs_pocl]") {
    SKIP_UNLESS(contains(profile_device().platform(), "Portable"), "it needs PoCL");
    const TemporaryFolder pocl;
    const auto folders_added_with = [&](const fs::path& cache) {
        const auto count = [&] {
            return std::ranges::count(fs::recursive_directory_iterator(pocl.path()), "program.bc",
                                      [](const fs::path& file) { return file.filename(); });
        };
        const auto before = count();
        Environment environment = cache_in(cache);
        environment["POCL_CACHE_DIR"] = pocl.path();
        CHECK(output_of(sum_squares, environment) == "built 328350\n");
        return count() - before;
    };
    CHECK(folders_added_with("") > 0);
    CHECK(folders_added_with("") == 0);
    CHECK(folders_added_with("/dev/null/unwritable") == 0);
    CHECK(folders_added_with(TemporaryFolder().path()) > 0);
    CHECK(folders_added_with(TemporaryFolder().path()) > 0);
}

TEST_CASE("a damaged cache entry is rebuilt and replaced", "[process]") {
    const TemporaryFolder folder;
    const Environment cache = cache_in(folder.path());
    REQUIRE(output_of(sum_squares, cache) == "built 328350\n");

    using Damage = void (*)(const fs::path&);
    const std::map<std::string, Damage> damages{
        {"cut", [](const fs::path& entry) { fs::resize_file(entry, fs::file_size(entry) / 2); }},
        {"emptied", [](const fs::path& entry) { fs::resize_file(entry, 0); }},
        {"first byte flipped", [](const fs::path& entry) { flip_byte(entry, 0); }},
        {"middle byte flipped", [](const fs::path& entry) { flip_byte(entry, fs::file_size(entry) / 2); }},
        {"last byte flipped", [](const fs::path& entry) { flip_byte(entry, fs::file_size(entry) - 1); }},
    };
    for (const auto& damage : damages) {
        CAPTURE(damage.first);
        REQUIRE_FALSE(files_in(folder.path()).empty());
        for (const fs::path& entry : files_in(folder.path())) damage.second(entry);
        CHECK(output_of(sum_squares, cache) == "built 328350\n");
    }
    CHECK(output_of(sum_squares, cache) == "loaded 328350\n");
}

TEST_CASE("a cache entry that someone else could have written is not used", "[process]") {
    const TemporaryFolder folder;
    const TemporaryFolder elsewhere;
    const Environment cache = cache_in(folder.path());
    REQUIRE(output_of(sum_squares, cache) == "built 328350\n");
    for (const fs::path& entry : files_in(folder.path()))
        fs::permissions(entry, fs::perms::others_write, fs::perm_options::add);
    CHECK(output_of(sum_squares, cache) == "built 328350\n");

    for (const fs::path& entry : files_in(folder.path())) {
        fs::rename(entry, elsewhere.path() / entry.filename());
        fs::create_symlink(elsewhere.path() / entry.filename(), entry);
    }
    CHECK(output_of(sum_squares, cache) == "built 328350\n");

    for (const fs::path& entry : files_in(folder.path())) {
        fs::remove(entry);
        REQUIRE(mkfifo(entry.c_str(), S_IRUSR | S_IWUSR) == 0);
    }
    CHECK(output_of(sum_squares, cache) == "built 328350\n");
    CHECK(output_of(sum_squares, cache) == "loaded 328350\n");
}

TEST_CASE("another user's cache entry is not used", "[process][needs_root]") {
    SKIP_UNLESS(geteuid() == 0, "only root can give a file away");
    const TemporaryFolder folder;
    const Environment cache = cache_in(folder.path());
    REQUIRE(output_of(sum_squares, cache) == "built 328350\n");
    for (const fs::path& entry : files_in(folder.path())) REQUIRE(chown(entry.c_str(), 1, 1) == 0);
    CHECK(output_of(sum_squares, cache) == "built 328350\n");
    CHECK(output_of(sum_squares, cache) == "loaded 328350\n");
}

TEST_CASE("a full cache drops its oldest entry, and no other file", "[process]") {
    const TemporaryFolder folder;
    for (const char* name : {"1.clcoll", "notes.txt"}) {
        const fs::path file = folder.path() / name;
        std::ofstream(file).close();
        fs::resize_file(file, 256 * mebibyte);
        fs::last_write_time(file, fs::file_time_type::clock::now() - std::chrono::hours(1));
    }
    CHECK(output_of(sum_squares, cache_in(folder.path())) == "built 328350\n");
    CHECK_FALSE(fs::exists(folder.path() / "1.clcoll"));
    CHECK(fs::exists(folder.path() / "notes.txt"));
    CHECK(output_of(sum_squares, cache_in(folder.path())) == "loaded 328350\n");
}

TEST_CASE("an unusable cache folder is no reason to fail", "[process]") {
    const TemporaryFolder folder;
    Environment environment = cache_in(folder.path());
    SECTION("read-only") { fs::permissions(folder.path(), fs::perms::owner_read | fs::perms::owner_exec); }
    SECTION("below a file, which stops root too") {
        std::ofstream(folder.path() / "file") << "not a folder";
        environment = cache_in(folder.path() / "file" / "cache");
    }
    SECTION("no HOME") {
        environment["CLCOLL_CACHE_DIR"] = environment["XDG_CACHE_HOME"] = environment["HOME"] = std::nullopt;
        environment["POCL_CACHE_DIR"] = folder.path();
    }
    CHECK(output_of(sum_squares, environment).ends_with(" 328350\n"));
}
