#include "subprocess.hpp"

#include <boost/process/child.hpp>
#include <boost/process/env.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/io.hpp>
#include <boost/process/pipe.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <iterator>
#include <system_error>

namespace test {

namespace {

constexpr const char* child_variable = "CLCOLL_TEST_CHILD";
constexpr unsigned seconds_until_hung = 180;

std::map<std::string, const ChildProgram*>& programs() {
    static std::map<std::string, const ChildProgram*> by_name;
    return by_name;
}

} // namespace

ChildProgram::ChildProgram(const char* name, int (*main)()) : name_(name), main_(main) { programs()[name] = this; }

const ChildProgram* ChildProgram::requested() {
    const char* const name = std::getenv(child_variable);
    return name != nullptr ? programs().at(name) : nullptr;
}

bool ChildProgram::is_requested(const std::string& name) {
    const char* const requested_name = std::getenv(child_variable);
    return requested_name != nullptr && name == requested_name;
}

int ChildProgram::run() const {
    alarm(seconds_until_hung);
    return main_();
}

struct ChildProcess::Running {
    boost::process::ipstream output;
    boost::process::child child;
};

ChildProcess::ChildProcess(const ChildProgram& program, Environment changes, const std::string& executable)
    : running_(std::make_unique<Running>()) {
    namespace process = boost::process;
    changes[child_variable] = program.name();
    process::environment environment = boost::this_process::environment();
    for (const auto& [name, value] : changes) {
        environment.erase(name);
        if (value) environment[name] = *value;
    }
    running_->child = process::child(process::exe = executable, environment,
                                     (process::std_out & process::std_err) > running_->output);
}

ChildProcess::~ChildProcess() = default;

Outcome ChildProcess::finish() {
    Outcome outcome;
    outcome.output.assign(std::istreambuf_iterator<char>(running_->output), {});
    running_->child.wait();
    const int status = running_->child.native_exit_code();
    outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    return outcome;
}

TemporaryFolder::TemporaryFolder() {
    std::string pattern = std::filesystem::temp_directory_path() / "clcoll-test-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) throw std::system_error(errno, std::generic_category(), "mkdtemp");
    path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::permissions(path_, std::filesystem::perms::owner_all, ignored);
    std::filesystem::remove_all(path_, ignored);
}

} // namespace test
