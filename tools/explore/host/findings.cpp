#include "findings.hpp"

#include "annotations.hpp"
#include "skeletons.hpp"

#include <algorithm>
#include <sstream>

namespace clcoll::explore {
namespace {

std::string size_text(const Json& sizes) {
    std::string text;
    for (const Json& size : sizes) text += (text.empty() ? "" : " x ") + size.dump();
    return text;
}

class JournalReader {
public:
    explicit JournalReader(const Options& options) : options_(options) {}

    void read(Json record) {
        const std::string kind = record.at("record");
        if (kind == "plugin") has_plugin_ = true;
        if (kind == "input") findings_.inputs[record.at("path")] = record.at("stamp");
        if (kind == "failure") findings_.failure = record.at("message");
        if (kind == "fault") note_fault(record);
        if (kind == "section") findings_.sections.push_back(record.at("section"));
        if (kind == "kernel") kernels_[record.at("id")] = record;
        if (kind == "call") {
            kernel_ = &kernels_.at(record.at("id"));
            origin_ = record.at("origin");
            place_ = "the simulator";
        }
        if (kind == "timing" && !findings_.tallies.empty()) {
            findings_.device = record.at("device");
            findings_.tallies[tally_].milliseconds.push_back(record.at("milliseconds"));
            place_.clear();
        }
        if (kind == "launch") launch(std::move(record));
    }

    Findings finish(const Ending& ending) {
        if (findings_.failure.empty()) findings_.failure = other_failure(ending);
        return std::move(findings_);
    }

private:
    struct Program {
        std::size_t number = 0;
        std::string skeleton;
    };

    /// One skeleton makes many kernels, so a program's are numbered by their source.
    std::string name_of(const Json& record) {
        const std::string name = record.at("kernel");
        if (kernel_ != nullptr) return name + kernel_->at("variant").get<std::string>();
        const auto [found, is_new] = programs_.try_emplace(record.at("program"));
        Program& program = found->second;
        if (is_new) program = {programs_.size(), skeleton_in(record.value("source", ""))};
        return (program.skeleton.empty() ? name : program.skeleton) + " (source " + std::to_string(program.number) +
               ")";
    }

    void launch(Json record) {
        const Tally key{name_of(record), size_text(record.at("global")), size_text(record.at("local")), 0, 0, {}};
        const std::string file = kernel_ != nullptr ? kernel_->at("file").get<std::string>() : key.kernel;
        tally_ = tallies_.try_emplace(file + '\n' + key.kernel + '\n' + key.global + '\n' + key.local, tallies_.size())
                     .first->second;
        if (tally_ == findings_.tallies.size()) findings_.tallies.push_back(key);
        Tally& tally = findings_.tallies[tally_];
        ++tally.launches;
        place_ = record.at("simulatedGroups") == record.at("groupCount")
                     ? "the real device"
                     : "the real device; --simulate all checks every work-group first";
        if (!record.contains("groups")) return;

        ++tally.recorded;
        record["title"] = key.kernel + ", " + key.global + " work-items in groups of " + key.local +
                          (tally.launches > 1 ? ", launch " + std::to_string(tally.launches) : "");
        record["file"] = file;
        record["watches"] = kernel_ != nullptr ? kernel_->at("watches") : Json::array();
        if (kernel_ != nullptr) record["source"] = kernel_->at("source");
        findings_.launches.push_back(std::move(record));
    }

    void note_fault(const Json& fault) {
        findings_.failure = fault.at("message");
        if (!fault.contains("kernel")) return;
        const std::string name = name_of(fault);
        const std::size_t line = fault.value("line", std::size_t{0});
        const fs::path own_file = kernel_ != nullptr ? kernel_->at("file").get<std::string>() : name;
        const bool is_included = line > 0 && fault.at("file") != simulated_file;
        const fs::path file = is_included ? own_file.parent_path() / fault.at("file").get<std::string>() : own_file;
        const std::string source = (kernel_ != nullptr ? *kernel_ : fault).at("source");

        std::string text = file.lexically_normal().string() + (line > 0 ? ":" + std::to_string(line) : "") +
                           ": error: " + fault.at("message").get<std::string>();
        if (!is_included) text += quoted_line(source, line);
        text += "\n  in " + fault.value("who", "a work-group") + " of " + name;
        findings_.failure = origin_.empty() ? text : text + ", launched at " + origin_;

        findings_.fault = {{"kind", "source"}, {"title", "The fault in " + name}, {"text", source}};
        if (line == 0 || is_included) return;
        findings_.fault["chosen"] = line;
        findings_.fault["remarks"][std::to_string(line)] = fault.at("message");
    }

    std::string other_failure(const Ending& ending) const {
        const std::string& subject = options_.command.front();
        if (!ending.failure.empty()) {
            const bool in_launch = kernel_ != nullptr && !place_.empty();
            return subject + " " + ending.failure +
                   (in_launch ? " during the launch at " + origin_ + ", on " + place_ : "");
        }
        // Oclgrind only prints that a plugin failed to load.
        if (kernel_ != nullptr && !has_plugin_) return "Oclgrind did not load the plugin";
        if (findings_.tallies.empty() && findings_.sections.empty()) {
            if (options_.action == Options::Action::script) return subject + " launched no kernel and plotted nothing";
            return subject +
                   (has_plugin_ ? " launched no kernel" : " did not use OpenCL, or Oclgrind did not load the plugin");
        }
        for (const std::uint64_t group : options_.settings.chosen_groups) {
            if (std::ranges::none_of(findings_.launches, [&](const Json& l) { return group < l.at("groupCount"); }))
                return "--group " + std::to_string(group) + ": no recorded launch has that many work-groups";
        }
        return "";
    }

    const Options& options_;
    Findings findings_;
    bool has_plugin_ = false;
    std::map<int, Json> kernels_;
    std::map<std::uint64_t, Program> programs_;
    std::map<std::string, std::size_t> tallies_;
    /// Of the script's latest launch: its kernel, its line, where it is running, and its tally.
    const Json* kernel_ = nullptr;
    std::string origin_, place_;
    std::size_t tally_ = 0;
};

} // namespace

Findings read_findings(const Options& options, const Ending& ending) {
    JournalReader reader(options);
    std::istringstream lines(ending.journal);
    // A line without its end was cut short by a crash.
    for (std::string line; std::getline(lines, line) && !lines.eof();) reader.read(Json::parse(line));
    return reader.finish(ending);
}

} // namespace clcoll::explore
