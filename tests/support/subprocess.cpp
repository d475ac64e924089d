#include "subprocess.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <utility>
#include <vector>

namespace test {

namespace {

constexpr const char* child_variable = "CLCOLL_TEST_CHILD";
constexpr unsigned seconds_until_hung = 180;

std::map<std::string, const ChildProgram*>& programs() {
    static std::map<std::string, const ChildProgram*> by_name;
    return by_name;
}

std::vector<std::string> environment_with(const Environment& changes) {
    std::vector<std::string> entries;
    for (char** inherited = environ; *inherited != nullptr; ++inherited) {
        const std::string entry = *inherited;
        if (!changes.contains(entry.substr(0, entry.find('=')))) entries.push_back(entry);
    }
    for (const auto& [name, value] : changes) {
        if (value) entries.push_back(name + '=' + *value);
    }
    return entries;
}

[[noreturn]] void throw_system_error(int code, const char* call) {
    throw std::system_error(code, std::generic_category(), call);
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

ChildProcess::ChildProcess(const ChildProgram& program, Environment changes) {
    changes[child_variable] = program.name();
    std::vector<std::string> entries = environment_with(changes);
    std::vector<char*> environment(entries.size() + 1);
    for (std::size_t i = 0; i < entries.size(); ++i) environment[i] = entries[i].data();

    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_system_error(errno, "pipe2");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);

    std::string self = "/proc/self/exe";
    const std::array<char*, 2> arguments{self.data(), nullptr};
    const int error = posix_spawn(&pid_, self.c_str(), &actions, nullptr, arguments.data(), environment.data());
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error != 0) {
        close(ends[0]);
        throw_system_error(error, "posix_spawn");
    }
    output_ = ends[0];
}

ChildProcess::~ChildProcess() {
    if (output_ < 0) return;
    close(output_);
    waitpid(pid_, nullptr, 0);
}

Outcome ChildProcess::finish() {
    Outcome outcome;
    std::array<char, 4096> chunk{};
    for (ssize_t n = 0; (n = read(output_, chunk.data(), chunk.size())) > 0;) {
        outcome.output.append(chunk.data(), static_cast<std::size_t>(n));
    }
    close(std::exchange(output_, -1));
    int status = 0;
    if (waitpid(pid_, &status, 0) != pid_) throw_system_error(errno, "waitpid");
    outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    return outcome;
}

TemporaryFolder::TemporaryFolder() {
    std::string pattern = std::filesystem::temp_directory_path() / "clcoll-test-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) throw_system_error(errno, "mkdtemp");
    path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::permissions(path_, std::filesystem::perms::owner_all, ignored);
    std::filesystem::remove_all(path_, ignored);
}

} // namespace test
