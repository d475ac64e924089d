#include "kernel.hpp"

#include <algorithm>
#include <array>
#include <sstream>

namespace clcoll::explore {
namespace {

/// Notes the files that `text` includes in quotes, and theirs, so that they are followed.
void note_includes(const std::string& text, const fs::path& folder, ScriptFiles& files, std::set<fs::path>& seen) {
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
        std::array<char, 256> name{};
        if (std::sscanf(line.c_str(), " # include \"%255[^\"]", name.data()) != 1) continue;
        const fs::path path = (folder / name.data()).lexically_normal();
        files.note_input(path);
        if (seen.insert(path).second && fs::is_regular_file(path))
            note_includes(read_file(path), path.parent_path(), files, seen);
    }
}

/// While it lives, a kernel's own folder is the current one. Drivers do not agree on how to quote one after `-I`.
class InFolder {
public:
    explicit InFolder(const fs::path& folder) {
        if (!folder.empty()) fs::current_path(folder);
    }
    InFolder(const InFolder&) = delete;
    InFolder& operator=(const InFolder&) = delete;
    ~InFolder() {
        std::error_code gone;
        fs::current_path(before_, gone);
    }

private:
    fs::path before_ = fs::current_path();
};

int next_kernel_id() {
    static int count = 0;
    return count++;
}

} // namespace

Kernel::Kernel(const Devices& devices, const Settings& settings, ScriptFiles& files, const fs::path& path,
               std::string name, const Defines& defines)
    : devices_(devices), settings_(settings), name_(std::move(name)), id_(next_kernel_id()) {
    const AnnotatedSource source(path.string(), files.read(path));
    std::set<fs::path> included;
    note_includes(source.text, path.parent_path(), files, included);

    std::string options = "-w -I .", variant;
    for (const auto& [macro, value] : defines) {
        const std::string definition = std::string(macro).append("=").append(value);
        if (definition.find_first_of(" \t\n\"") != std::string::npos)
            throw std::runtime_error("a definition cannot hold blanks or quotes: " + definition);
        options += " -D " + definition;
        variant += " " + definition;
    }

    const InFolder in_folder(path.parent_path());
    try {
        // Without carets, the compiler does not count its errors aloud.
        simulated_ = devices.simulator.build(source.for_simulator, options + " -fno-caret-diagnostics", name_);
    } catch (const BuildFailure& failure) {
        throw std::runtime_error("the kernel does not compile:\n" + source.explain(failure.what()));
    }
    try {
        real_ = devices.real.build(source.for_device, options, name_);
    } catch (const BuildFailure& failure) {
        throw std::runtime_error(source.file + " does not compile for " + devices.real.name() + ":\n" + failure.what());
    }
    parameters_ = parameters_of(simulated_.get());

    Json watches = Json::array();
    for (const Annotation& annotation : source.annotations)
        watches.push_back({{"name", annotation.expression}, {"mode", annotation.mode}, {"line", annotation.line}});
    write_record(
        settings, "kernel",
        {{"id", id_}, {"file", source.file}, {"variant", variant}, {"source", source.text}, {"watches", watches}});
}

double Kernel::launch(const Call& call, const std::string& origin) const {
    write_record(settings_, "call", {{"id", id_}, {"origin", origin}});
    devices_.simulator.run(simulated_.get(), call, false);

    // The first run may compile, and only the last may change the arrays.
    devices_.real.run(real_.get(), call, false);
    std::array<double, 3> times{};
    for (double& time : times) time = devices_.real.run(real_.get(), call, &time == &times.back());
    std::ranges::sort(times);
    write_record(settings_, "timing", {{"device", devices_.real.name()}, {"milliseconds", times[1]}});
    return times[1];
}

} // namespace clcoll::explore
