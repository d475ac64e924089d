#include "child.hpp"

#include "files.hpp"
#include "script.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <memory>
#include <system_error>

namespace clcoll::explore {
namespace {

fs::path plugin_path() {
    const fs::path path = (fs::read_symlink("/proc/self/exe").parent_path() / CLCOLL_PLUGIN).lexically_normal();
    if (!fs::exists(path)) throw std::runtime_error("its Oclgrind plugin is missing: " + path.string());
    return path;
}

void set_environment(const Options& options, const fs::path& plugin) {
    setenv(settings_variable, Json(options.settings).dump().c_str(), 1);
    setenv("OCLGRIND_PLUGINS", plugin.c_str(), 1);
    // Branches and line numbers do not survive the optimiser.
    setenv("OCLGRIND_BUILD_OPTIONS", "-cl-opt-disable", 1);
    // The plugin reports the same faults in the user's terms.
    setenv("OCLGRIND_LOG", "/dev/null", 1);
    setenv("OCLGRIND_GLOBAL_MEM_SIZE", "2147483647", 0);
    if (options.action == Options::Action::script) {
        // The real device's limit is the one that counts.
        setenv("OCLGRIND_LOCAL_MEM_SIZE", "1048576", 0);
        return;
    }
    // Each of the two common loaders reads one of these.
    setenv("OCL_ICD_VENDORS", CLCOLL_OCLGRIND_ICD, 1);
    setenv("OCL_ICD_FILENAMES", CLCOLL_OCLGRIND_ICD, 1);
    setenv("CLCOLL_DEVICE", "Oclgrind", 1);
    // A cached binary has no source.
    setenv("CLCOLL_CACHE_DIR", "", 1);
}

[[noreturn]] void become_child(Options& options, const fs::path& plugin) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    set_environment(options, plugin);
    if (options.action == Options::Action::script) std::exit(run_script(options));

    std::vector<char*> words(options.command.size() + 1);
    for (std::size_t k = 0; k < options.command.size(); ++k) words[k] = options.command[k].data();
    execvp(words.front(), words.data());
    const std::string cause = std::strerror(errno);
    write_record(options.settings, "failure", {{"message", "cannot run " + options.command.front() + ": " + cause}});
    std::_Exit(EXIT_FAILURE);
}

std::string failure_of(int status) {
    if (WIFSIGNALED(status)) return "was ended by a signal (" + std::string(strsignal(WTERMSIG(status))) + ")";
    return WEXITSTATUS(status) != 0 ? "exited with status " + std::to_string(WEXITSTATUS(status)) : "";
}

} // namespace

std::optional<Ending> run_child(Options options, const std::function<bool()>& is_stale) {
    const fs::path plugin = plugin_path();
    // It has no name, so nothing is left behind however the tool is ended.
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> journal(std::tmpfile(), std::fclose);
    if (!journal) throw std::system_error(errno, std::generic_category(), "cannot make a temporary file");
    options.settings.journal = "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(fileno(journal.get()));

    std::fflush(nullptr);
    const pid_t child = fork();
    if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
    if (child == 0) become_child(options, plugin);

    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        if (is_stale()) {
            kill(child, SIGKILL);
            waitpid(child, &status, 0);
            return std::nullopt;
        }
        usleep(20'000);
    }
    return Ending{failure_of(status), read_file(options.settings.journal)};
}

} // namespace clcoll::explore
