#include "graph/ownership.hpp"

#include "base/rounding.hpp"

#include <algorithm>
#include <utility>

namespace clcoll::detail::graph {
namespace {

class Release {
public:
    void drop(const NodePtr& node) {
        if (node && was_last_owner(node)) destroy(*node);
    }

    void destroy(const Node& node) {
        for (const NodePtr& input : node.inputs) drop(input);
        drop(node.length.count);
        if (node.as<Barrier>() != nullptr) {
            estimated_bytes += std::min(node.length.bound, node.engine->memory_limit()) * element_bytes(node);
        }
        if (node.as<Sharded>() != nullptr) estimated_bytes += bytes_per_part(node);
        if (const Stored* stored = node.as<Stored>()) {
            for (const array::FiberPtr& fiber : stored->fibers) {
                if (was_last_owner(fiber)) fibers.push_back(fiber.get());
            }
        }
    }

    FiberSet fibers;
    std::int64_t estimated_bytes = 0;

private:
    template <class T>
    bool was_last_owner(const std::shared_ptr<T>& object) {
        if (object.use_count() == 1) return true;
        auto found = std::ranges::find(drops_, object.get(), &std::pair<const void*, long>::first);
        if (found == drops_.end()) found = drops_.emplace(found, object.get(), 0);
        return ++found->second == object.use_count();
    }

    SmallVector<std::pair<const void*, long>, 16> drops_;
};

} // namespace

std::int64_t bytes_per_part(const Node& sharded) {
    const std::int64_t parts = std::ssize(team_of(sharded)->members);
    return ceil_div(sharded.length.bound, parts) * element_bytes(sharded);
}

FiberSet fibers_owned_only_by(std::initializer_list<const NodePtr*> handles) {
    Release release;
    for (const NodePtr* handle : handles) release.drop(*handle);
    return std::move(release.fibers);
}

std::int64_t bytes_held_only_by(const NodePtr& view) {
    Release release;
    release.destroy(*view);
    std::int64_t bytes = release.estimated_bytes;
    for (const array::Fiber* fiber : release.fibers) bytes += fiber->bytes();
    return bytes;
}

} // namespace clcoll::detail::graph
