#include "array/fiber.hpp"

#include "base/rounding.hpp"

#include <algorithm>

namespace clcoll::detail::array {

StatusPtr make_status(runtime::Engine& engine) {
    return std::make_shared<Status>(engine.allocate_signals(sizeof(StatusRecord) / 8, runtime::FirstUse::status));
}

void inherit(StatusList& into, const StatusList& from) {
    for (const StatusPtr& status : from) {
        if (!status->is_clean && std::ranges::find(into, status) == into.end()) into.push_back(status);
    }
}

std::shared_ptr<Producer> Fiber::producer() const {
    const std::lock_guard lock(producer_mutex_);
    return producer_;
}

void Fiber::hand_to(std::shared_ptr<Producer> producer) {
    const std::lock_guard lock(producer_mutex_);
    producer_.swap(producer);
}

void Fiber::fill_from(Fiber& result, StatusList statuses) {
    buffer_.emplace(std::move(*result.buffer_));
    statuses_ = std::move(statuses);
    ticket_ = result.ticket_;
    is_held_.store(false, std::memory_order_release);
    hand_to(nullptr);
}

FiberPtr make_fiber(runtime::Engine& engine, Type type, std::int64_t capacity, runtime::FirstUse use) {
    return std::make_shared<Fiber>(engine.allocate(capacity, ir::byte_size(type), use), type, capacity);
}

FiberPtr make_zeros(runtime::Engine& engine, Type type, std::int64_t capacity) {
    FiberPtr fiber = make_fiber(engine, type, capacity);
    // In whole words, which the pool always leaves room for.
    if (capacity > 0) engine.fill_with_zeros(fiber->buffer(), round_up(fiber->bytes(), 4));
    return fiber;
}

FiberPtr copy_of(runtime::Engine& engine, const Fiber& fiber) {
    FiberPtr copy = make_fiber(engine, fiber.type, fiber.capacity);
    copy_into(engine, *copy, 0, fiber, fiber.capacity);
    return copy;
}

void copy_into(runtime::Engine& engine, Fiber& to, std::int64_t offset, const Fiber& from, std::int64_t n,
               std::int64_t first) {
    const std::int64_t size = ir::byte_size(from.type);
    engine.copy(from.buffer(), first * size, to.buffer(), offset * size, n * size);
    inherit(to.statuses(), from.statuses());
}

} // namespace clcoll::detail::array
