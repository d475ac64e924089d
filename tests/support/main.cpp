#define CATCH_CONFIG_RUNNER
// Its handlers would hide what the driver does to signals.
#define CATCH_CONFIG_NO_POSIX_SIGNALS
#include "catch.hpp"

#include "profile.hpp"
#include "subprocess.hpp"

#include <cstdlib>
#include <exception>
#include <iostream>

namespace {

/// What ctest's SKIP_RETURN_CODE is set to.
constexpr int skipped_status = 77;

bool has_skipped = false;

} // namespace

void test::note_skipped_case(std::string_view reason) {
    has_skipped = true;
    std::cerr << "Skipped \"" << Catch::getResultCapture().getCurrentTestName() << "\": " << reason << '\n';
}

int main(int argc, char** argv) try {
    if (const test::ChildProgram* child = test::ChildProgram::requested()) return child->run();

    Catch::Session session;
    session.configData().warnings = CLCOLL_TEST_UNMATCHED_TAGS; // A mistyped tag would otherwise pass.
    if (const int status = session.applyCommandLine(argc, argv); status != 0) return status;

    if (std::getenv("CLCOLL_TEST_NEEDS_GPU") != nullptr && !test::has_real_gpu()) {
        std::cerr << "Skipped the profile " << test::profile_name() << ": the default device is not a GPU\n";
        return skipped_status;
    }

    if (test::profile_name() == "no_device") return session.run() != 0 ? 1 : 0;

    const clcoll::Context context = test::new_context();
    std::cerr << "Profile " << test::profile_name() << " on " << context << '\n';
    const clcoll::ScopedContext use(context);
    if (session.run() != 0) return 1;
    return has_skipped ? skipped_status : 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
