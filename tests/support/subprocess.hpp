#pragma once
// Cases that need a process of their own. The test executable starts itself again, and runs one of them as its main.

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>

namespace test {

/// Define one at namespace scope.
class ChildProgram {
public:
    ChildProgram(const char* name, int (*main)());

    /// The program that this process was started to run, or null.
    static const ChildProgram* requested();
    /// Usable while statics are initialised.
    static bool is_requested(const std::string& name);

    const char* name() const { return name_; }
    int run() const;

private:
    const char* name_;
    int (*main_)();
};

/// Changes to the inherited environment. No value removes the variable.
using Environment = std::map<std::string, std::optional<std::string>>;

struct Outcome {
    int status = 0; ///< The exit status, or 128 plus the signal.
    std::string output;
};

class ChildProcess {
public:
    explicit ChildProcess(const ChildProgram& program, Environment changes = {},
                          const std::string& executable = "/proc/self/exe");
    ~ChildProcess();
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;

    /// Waits for it to end. The output is both standard streams.
    Outcome finish();

private:
    struct Running;

    std::unique_ptr<Running> running_;
};

class TemporaryFolder {
public:
    TemporaryFolder();
    ~TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;

    const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
};

} // namespace test
