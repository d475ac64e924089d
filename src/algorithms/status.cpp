#include "algorithms/status.hpp"

#include "kernels/kernels.hpp"

#include <array>
#include <string>

namespace clcoll::detail::algorithms {

void shorten(runtime::Engine& engine, array::StatusList& statuses) {
    constexpr std::size_t max_statuses = 8;
    constexpr std::string_view key = "merge_status";
    while (statuses.size() > max_statuses) {
        runtime::Program* program = engine.find_program(key);
        if (program == nullptr) program = &engine.build(key, std::string(kernels::merge_status));
        const auto merged = std::make_shared<array::Status>(engine.allocate(1, sizeof(array::StatusRecord)));
        using runtime::reads;
        engine.launch(*program,
                      std::array{reads(statuses[0]->buffer), reads(statuses[1]->buffer), reads(statuses[2]->buffer),
                                 reads(statuses[3]->buffer), runtime::writes(merged->buffer)},
                      1, 1);
        statuses.erase(statuses.begin(), statuses.begin() + 3);
        statuses.front() = merged;
    }
}

} // namespace clcoll::detail::algorithms
