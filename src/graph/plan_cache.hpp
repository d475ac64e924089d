#pragma once
// A warm call fuses nothing. It writes down the outline of its graph, which is all of it but the buffers and the values
// of constants, finds the stage that an equal outline gave, and puts its own buffers and values into that.

#include "base/members.hpp"
#include "graph/stage.hpp"
#include "ir/memo.hpp"
#include "ir/scratch.hpp"

#include <optional>
#include <ranges>
#include <vector>

namespace clcoll::detail::graph {

class PlanCache {
public:
    /// `purpose` tells apart the functions that plan.
    void start(const void* purpose);

    void outline(const Node& node);
    void outline(const ir::Function& function);

    template <class T>
    void outline(const T& part) {
        if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
            memo_.write(static_cast<std::uint64_t>(part));
        } else if constexpr (std::is_floating_point_v<T>) {
            memo_.write(to_bits(part));
        } else if constexpr (std::ranges::sized_range<T>) {
            outline(part.size());
            for (const auto& item : part) outline(item);
        } else if constexpr (std::is_aggregate_v<T>) {
            for_each_member(part, [this](const auto& member) { this->outline(member); });
        } else {
            outline(static_cast<bool>(part));
            if (part) outline(*part);
        }
    }

    /// False if there is none for this outline.
    bool find(Stage& stage) const;
    void keep(const Stage& stage);

private:
    struct Plan {
        Stage stage;
        /// For each source, its number among the fibers or, if it has no fiber, the objects.
        SmallVector<std::size_t> sources;
        /// A constant of the stage, and the one of the outline that it copies.
        SmallVector<std::pair<std::size_t, std::size_t>> copies;
        /// Those of the outline's constants that must have the same values again.
        std::vector<std::pair<std::size_t, std::uint64_t>> fixed;
    };

    struct Number {
        const void* address;
        std::uint64_t bits;
        Type type;
    };

    /// Writes which of the nodes and functions it is, and says whether that is a new one.
    bool is_first_sight(const void* object);
    void outline_fiber(const array::FiberPtr& fiber);
    void outline_kind(const Node& node);

    ir::Memo<Plan> memo_;
    std::vector<const void*> objects_;
    std::vector<const array::FiberPtr*> fibers_;
    std::vector<Number> constants_;
    bool is_usable_ = false;
};

/// `Fuse(arguments...)`. It must depend on nothing else.
template <auto Fuse, class... Arguments>
Stage planned(const Arguments&... arguments) {
    static constinit char purpose = 0;
    const ir::Scratch<PlanCache> cache;
    cache->start(&purpose);
    (cache->outline(arguments), ...);
    Stage stage;
    if (cache->find(stage)) return stage;
    stage = Fuse(arguments...);
    cache->keep(stage);
    return stage;
}

} // namespace clcoll::detail::graph
