#include "programs.hpp"
#include "runtime/programs/build_notice.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cstdlib>
#include <thread>

using namespace unit;
using namespace std::chrono_literals;

namespace {

/// What arrives within `milliseconds`.
std::string text_from(int descriptor, int milliseconds) {
    pollfd request{descriptor, POLLIN, 0};
    std::string text(256, ' ');
    text.resize(
        poll(&request, 1, milliseconds) > 0 ? static_cast<std::size_t>(read(descriptor, text.data(), text.size())) : 0);
    return text;
}

} // namespace

TEST_CASE("a long build is announced on a terminal while it runs, and only once", "[build_notice]") {
    const int screen = posix_openpt(O_RDWR | O_NOCTTY);
    REQUIRE((screen >= 0 && grantpt(screen) == 0 && unlockpt(screen) == 0));
    const int terminal = open(ptsname(screen), O_WRONLY | O_NOCTTY);
    runtime::BuildNotice(terminal, 1h).during([] {});
    CHECK(text_from(screen, 20).empty());

    runtime::BuildNotice notice(terminal, 1ms);
    notice.during([&] { CHECK(text_from(screen, 60'000).starts_with("clcoll: building kernels")); });
    text_from(screen, 20); // The line's end may come apart.
    notice.during([] { std::this_thread::sleep_for(5ms); });
    CHECK(text_from(screen, 20).empty());
    close(terminal);
    close(screen);
}

TEST_CASE("nothing is announced in a pipe", "[build_notice]") {
    std::array<int, 2> ends{};
    REQUIRE(pipe(ends.data()) == 0);
    runtime::BuildNotice(ends[1], 1ms).during([] { std::this_thread::sleep_for(5ms); });
    CHECK(text_from(ends[0], 20).empty());
    for (const int end : ends) close(end);
}
