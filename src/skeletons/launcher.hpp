#pragma once
// Every skeleton is launched through this. It finds or builds the program, and passes the failures of what the kernels
// read on to what they write. `StageLauncher` adds the arguments of a stage.

#include "array/fiber.hpp"
#include "runtime/engine.hpp"
#include "skeletons/status.hpp"

#include <initializer_list>
#include <span>
#include <string>

namespace clcoll::detail::skeletons {

class Launcher {
public:
    explicit Launcher(runtime::Engine& engine) : engine_(engine) {}

    runtime::Engine& engine() const { return engine_; }

    /// For a skeleton that holds no stage. `macros` start with its name in a comment, and tell its variants apart.
    runtime::Program& program(const std::string& macros, std::initializer_list<std::string_view> texts,
                              const std::optional<runtime::NdRange>& idle_grid = std::nullopt) const;
    void launch(runtime::Program& program, std::span<const runtime::Argument> arguments, std::int64_t groups,
                std::int64_t group_size, const runtime::Describer* describer = nullptr) const {
        engine_.launch(program, arguments, groups, group_size, describer);
    }

    void inherit(const array::StatusList& statuses) { array::inherit(statuses_, statuses); }
    /// Call it once all are inherited.
    void merge_statuses(std::size_t most = max_statuses) { shorten(engine_, statuses_, most); }
    const array::StatusList& statuses() const { return statuses_; }
    void pass_statuses_to(std::span<const array::FiberPtr> outputs) const;

private:
    runtime::Engine& engine_;
    array::StatusList statuses_;
};

} // namespace clcoll::detail::skeletons
