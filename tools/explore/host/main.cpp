#include "child.hpp"
#include "document.hpp"
#include "findings.hpp"
#include "options.hpp"
#include "summary.hpp"

#include <unistd.h>

#include <algorithm>
#include <iostream>

namespace clcoll::explore {
namespace {

void say(const std::string& message) { std::cerr << "clcoll-explore: " << message << '\n'; }

bool has_changed(const Stamps& stamps) {
    return std::ranges::any_of(stamps, [](const auto& entry) { return stamp_of(entry.first) != entry.second; });
}

void require_writable(const fs::path& page, const Stamps& inputs) {
    for (const auto& [input, stamp] : inputs) {
        if (is_same_file(page, input))
            throw std::runtime_error("will not overwrite " + input + " with the page; choose another with --output");
    }
    if (page.has_parent_path() && !fs::is_directory(page.parent_path()))
        throw std::runtime_error("cannot write " + page.string() + ": its folder does not exist");
}

/// A failed run leaves the last good page alone, and puts what it got as far as beside it.
bool report(const Options& options, Findings findings) {
    std::cerr << summary_of(findings);
    const bool succeeded = findings.failure.empty();
    if (!succeeded) say(findings.failure);
    if (!succeeded && findings.launches.empty() && findings.sections.empty() && findings.fault.is_null()) return false;

    const fs::path page = succeeded ? options.page : fs::path(options.page).replace_extension(".failed.html");
    require_writable(page, findings.inputs);
    replace_file(page, page_of(options, std::move(findings)));
    say((succeeded ? "wrote " : "the failure and what ran before it are in ") + page.string());
    return succeeded;
}

/// Leaves in `inputs` the files that the run used, as they were then.
bool run_once(const Options& options, Stamps& inputs) {
    for (auto& [path, stamp] : inputs) stamp = stamp_of(path);
    const std::optional<Ending> ending = run_child(options, [&] { return options.follow && has_changed(inputs); });
    if (!ending) return false;
    Findings findings = read_findings(options, *ending);
    findings.inputs.insert(*inputs.find(options.command.front()));
    inputs = findings.inputs;
    return report(options, std::move(findings));
}

int explore(const Options& options) {
    Stamps inputs{{options.command.front(), 0}};
    require_writable(options.page, inputs);
    if (!options.follow) return run_once(options, inputs) ? EXIT_SUCCESS : EXIT_FAILURE;
    for (;;) {
        run_once(options, inputs);
        if (!has_changed(inputs)) say("waiting for a file to be saved; Ctrl-C ends this");
        while (!has_changed(inputs)) usleep(100'000);
        // An editor may save in several steps.
        usleep(100'000);
    }
}

} // namespace
} // namespace clcoll::explore

int main(int argc, char** argv) {
    using namespace clcoll::explore;
    try {
        const Options options = parse_options(argc, argv);
        if (options.action == Options::Action::help)
            std::cout << usage;
        else if (options.action == Options::Action::version)
            std::cout << "clcoll " CLCOLL_VERSION "\n";
        else
            return explore(options);
        return EXIT_SUCCESS;
    } catch (const BadOption& mistake) {
        std::cerr << "clcoll-explore: " << mistake.what() << "; see clcoll-explore --help\n";
        return 2;
    } catch (const std::exception& error) {
        std::cerr << "clcoll-explore: " << error.what() << '\n';
        return EXIT_FAILURE;
    }
}
