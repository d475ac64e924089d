// Handwritten kernels, on whole arrays or on each part.

#include "split/operations.hpp"

#include <clcoll/errors.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace clcoll::detail::split {
namespace {

using Arguments = std::vector<KernelArgument>;

std::vector<NodePtr*> written_arrays(std::span<const KernelArgument> given) {
    std::vector<NodePtr*> arrays;
    for (const KernelArgument& argument : given) {
        if (argument.written != nullptr && std::ranges::count(arrays, argument.written) == 0)
            arrays.push_back(argument.written);
    }
    return arrays;
}

} // namespace

void launch_at_home(const graph::EnginePtr& leader, std::span<const KernelArgument> given, const Launch& launch) {
    with_arrays_at_home("a Kernel", leader, written_arrays(given), [&](Distributor& distributor) {
        Arguments arguments(given.begin(), given.end());
        for (KernelArgument& argument : arguments)
            argument.read = distributor.whole(argument.read)[leader->team()->home];
        launch(arguments, 0);
    });
}

// What is as long as `array` is cut as that is, and the rest is replicated.
void launch_per_part(const NodePtr& array, std::span<const KernelArgument> given, const Launch& launch) {
    Split split(array);
    const Ranges ranges = ranges_of(split.bounds);
    const auto is_cut = [&](const NodePtr& node) { return !node->is_scalar && size_of(node) == split.bounds.back(); };
    const std::vector<NodePtr*> written = written_arrays(given);
    std::vector<Locals> written_parts;
    for (const NodePtr* target : written) {
        if (!is_cut(*target)) {
            throw UsageError(fmt::format("launch_per_part: an array that is written must be as long as the one that is "
                                         "cut, {}, but has {} elements",
                                         split.bounds.back(), size_of(*target)));
        }
        written_parts.push_back(split.distributor.in_order(*target, ranges));
    }
    std::vector<Arguments> arguments(ranges.size(), Arguments(given.begin(), given.end()));
    for (std::size_t i = 0; i < given.size(); ++i) {
        const NodePtr read = given[i].read ? detail::store(given[i].read) : nullptr;
        const Locals parts =
            read && is_cut(read) ? split.distributor.in_order(read, ranges) : split.distributor.whole(read);
        const bool tells_of_parts =
            given[i].fact != KernelArgument::Fact::none && given[i].count == split.bounds.back();
        for (std::size_t k = 0; k < ranges.size(); ++k) {
            KernelArgument& argument = arguments[k][i];
            argument.read = parts[k];
            if (argument.written != nullptr)
                argument.written = &written_parts[static_cast<std::size_t>(
                    std::ranges::find(written, argument.written) - written.begin())][k];
            if (tells_of_parts)
                argument.number =
                    known(argument.fact == KernelArgument::Fact::part_size ? ranges[k].n : ranges[k].first);
        }
    }
    split.each([&](std::size_t k) {
        launch(arguments[k], ranges[k].n);
        return nullptr;
    });
    for (std::size_t i = 0; i < written.size(); ++i) {
        const graph::TypeList types = (*written[i])->types;
        *written[i] = graph::sharded(split.leader, as_span(types), split.bounds, std::move(written_parts[i]));
    }
}

} // namespace clcoll::detail::split
