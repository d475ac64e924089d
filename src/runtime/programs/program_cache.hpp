#pragma once
// Built kernels by opaque key, in memory and on disk. Thread-safe; each kernel is built once.

#include "runtime/counters.hpp"
#include "runtime/devices/device_info.hpp"
#include "runtime/engine.hpp"
#include "runtime/programs/disk_cache.hpp"
#include "runtime/scheduler.hpp"

#include <boost/compute/kernel.hpp>
#include <boost/compute/program.hpp>

#include <any>
#include <atomic>
#include <functional>
#include <future>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace clcoll::detail::runtime {

struct Program {
    boost::compute::program program;
    /// Its arguments are set under the engine's lock.
    boost::compute::kernel kernel;
    /// Set from the build until the first launch, if the binary is to be saved.
    std::string disk_key;
    /// Set where launches of this kernel must not overlap. Guarded by the engine's lock.
    std::optional<BufferLog> launches;
    std::any notes;
    std::shared_ptr<const timeline::Kernel> listing;
    std::mutex building;
    std::atomic<bool> is_built{false};
    /// Valid once a build has gone to the background. Guarded by the cache's lock.
    std::shared_future<void> background;
};

class ProgramCache {
public:
    ProgramCache(boost::compute::context context, const DeviceInfo& device, Counters& counters);

    Program* find(std::string_view key);
    Program& build(std::string_view key, const std::string& source, std::any notes,
                   const std::optional<NdRange>& idle_grid);
    void wait_for_background();
    /// Never from the disk cache: drivers describe a kernel's parameters only if they have seen its source.
    Program& build_handwritten(const std::string& source, const std::string& name);

    /// PoCL compiles to machine code at the first launch, so a binary is worth saving only after that.
    void save_after(Program& program, EventPtr first_launch);
    void save_launched();

private:
    struct KeyHash : std::hash<std::string_view> {
        using is_transparent = void;
    };

    struct Unsaved {
        boost::compute::program program;
        std::string disk_key;
        EventPtr first_launch;
    };

    /// Calls `make` for the first thread to ask, while the others wait.
    Program& build_once(std::string_view key, const std::function<void(Program&)>& make);
    /// Starts the build unless it has been, and says whether it still runs. One that failed is left to be repeated.
    bool builds_in_background(std::string_view key, std::function<void(Program&)> make);
    void launch_idle(Program& program, const NdRange& grid);
    void save(const boost::compute::program& program, const std::string& disk_key);
    bool load(Program& program, const std::string& disk_key);
    /// `subject` names what is built, in the error.
    void compile(Program& program, const std::string& source, const std::string& options, const std::string& subject);
    cl_int build_for_device(Program& program, const std::string& options);

    boost::compute::context context_;
    const DeviceInfo& device_;
    Counters& counters_;
    std::string options_;
    DiskCache disk_;
    std::mutex mutex_;
    std::unordered_map<std::string, Program, KeyHash, std::equal_to<>> programs_;
    std::vector<std::shared_future<void>> background_;
    std::vector<Unsaved> unsaved_;
    std::atomic<bool> has_unsaved_{false};
};

} // namespace clcoll::detail::runtime
