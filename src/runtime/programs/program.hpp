#pragma once

#include "runtime/engine.hpp"
#include "runtime/scheduler.hpp"

#include <boost/compute/kernel.hpp>

#include <any>
#include <atomic>
#include <future>
#include <memory>
#include <mutex>
#include <optional>

namespace clcoll::detail::runtime {

struct UnsavedBinary;

/// One kernel, from when it is first asked for.
struct Program {
    // These do not change once it `is_known`.
    KernelText text;
    std::any notes;
    std::shared_ptr<const timeline::Kernel> listing;

    /// Its arguments are set under the engine's lock.
    boost::compute::kernel kernel;
    /// Set from the build until the first launch, if the binary is to be saved.
    std::shared_ptr<UnsavedBinary> unsaved;
    /// Set where launches of this kernel must not overlap. Guarded by the engine's lock.
    std::optional<BufferLog> launches;

    std::mutex building;
    std::atomic<bool> is_known{false};
    std::atomic<bool> is_built{false};
    /// Valid once a build has gone to the background. Guarded by the cache's lock.
    std::shared_future<void> background;
};

} // namespace clcoll::detail::runtime
