#define CATCH_CONFIG_RUNNER
// Its handlers would hide what the driver does to signals.
#define CATCH_CONFIG_NO_POSIX_SIGNALS
#include "catch.hpp"

#include "profile.hpp"
#include "subprocess.hpp"

#include <exception>
#include <iostream>

int main(int argc, char** argv) try {
    if (const test::ChildProgram* child = test::ChildProgram::requested()) return child->run();

    Catch::Session session;
    if (const int status = session.applyCommandLine(argc, argv); status != 0) return status;

    const clcoll::Context context = test::new_context();
    std::cerr << "Profile " << test::profile_name() << " on " << context << '\n';
    const clcoll::ScopedContext use(context);
    return session.run() == 0 ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
