#pragma once
// Kernels by opaque key. Thread-safe; each kernel is built once.

#include "runtime/counters.hpp"
#include "runtime/devices/device_info.hpp"
#include "runtime/programs/binaries.hpp"

#include <exception>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace clcoll::detail::runtime {

class ProgramCache {
public:
    using Errors = std::map<const Program*, std::exception_ptr>;

    ProgramCache(boost::compute::context context, const DeviceInfo& device, Counters& counters);

    Program* find(const ProgramKey& key);
    /// Loads it from the disk cache. Otherwise it is left for `build`, unless its text says that it cannot wait.
    Program& request(std::string_view key, KernelText text, std::any notes);
    /// Builds those that are not built yet, in as few programs as it can. Only one thread at a time may give several.
    Errors build(std::span<Program* const> programs);
    void wait_for_background();
    /// Never from the disk cache: drivers describe a kernel's parameters only if they have seen its source.
    Program& build_handwritten(const std::string& source, const std::string& name);

    Binaries& binaries() { return binaries_; }

private:
    struct KeyHash {
        using is_transparent = void;
        std::size_t operator()(const ProgramKey& key) const { return key.hash; }
    };

    Program& entry(std::string_view key);
    /// Starts the build unless it has been, and says whether it still runs. One that failed is left to be repeated.
    bool builds_in_background(Program& program);
    void prepare_for_exit(Program& program);
    void launch_idle(Program& program, const NdRange& grid);
    void build_as_one(std::span<Program* const> programs);
    /// `subject` names what is built, in the error.
    boost::compute::program compile(const std::string& source, const std::string& options, const std::string& subject);

    boost::compute::context context_;
    const DeviceInfo& device_;
    Counters& counters_;
    Binaries binaries_;
    std::mutex mutex_;
    std::unordered_map<std::string, Program, KeyHash, std::equal_to<>> programs_;
    std::vector<std::shared_future<void>> background_;
};

} // namespace clcoll::detail::runtime
