#define CATCH_CONFIG_RUNNER
// Its handlers would hide what the driver does to signals.
#define CATCH_CONFIG_NO_POSIX_SIGNALS
#include "catch.hpp"

#include "profile.hpp"
#include "subprocess.hpp"

#include <cstdlib>
#include <exception>
#include <iostream>

int main(int argc, char** argv) try {
    if (const test::ChildProgram* child = test::ChildProgram::requested()) return child->run();

    Catch::Session session;
    if (const int status = session.applyCommandLine(argc, argv); status != 0) return status;

    if (std::getenv("CLCOLL_TEST_NEEDS_GPU") != nullptr && !test::has_real_gpu()) {
        std::cerr << "Skipped, as the default device is not a GPU\n";
        return 77;
    }

    const clcoll::Context context = test::new_context();
    std::cerr << "Profile " << test::profile_name() << " on " << context << '\n';
    const clcoll::ScopedContext use(context);
    return session.run() == 0 ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
