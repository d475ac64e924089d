#include "exec/host_memory/borrowed.hpp"

#include "array/host_memory.hpp"
#include "array/transfer.hpp"
#include "graph/build.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

namespace clcoll::detail {
namespace exec {
namespace {

/// Changes between any two consumers of views that borrow.
std::atomic<std::uint64_t> uses_of_borrowed_memory{0};

/// Fills those of `fibers` that are wanted and still null.
void fetch_missing(std::span<const graph::Source> wanted, std::int64_t bound, const array::FiberPtr& output,
                   array::FiberList& fibers) {
    runtime::Engine& engine = *wanted[0].origin->engine;
    const HostLayout& layout = wanted[0].borrowed()->layout;
    const auto [start, n] = elements_read(wanted[0], bound);
    fibers.resize(layout.types.size());
    SmallVector<std::size_t> numbers;
    SmallVector<std::size_t> offsets;
    graph::TypeList types;
    for (const graph::Source& source : wanted) {
        if (fibers[source.origin_fiber] || std::ranges::count(numbers, source.origin_fiber) > 0) continue;
        numbers.push_back(source.origin_fiber);
        offsets.push_back(layout.offsets[source.origin_fiber]);
        types.push_back(layout.types[source.origin_fiber]);
    }
    if (numbers.empty()) return;
    if (is_read_in_place(wanted[0])) {
        const bool is_output = output && output->buffer().host_address() == start;
        std::ranges::fill(fibers, is_output ? output : array::wrap(engine, layout, start, n, false));
        return;
    }
    const array::FiberList uploaded =
        array::upload(engine, {as_span(types), as_span(offsets), layout.stride}, start, n);
    for (std::size_t k = 0; k < numbers.size(); ++k) fibers[numbers[k]] = uploaded[k];
}

} // namespace

bool is_read_in_place(const graph::Source& source) {
    const graph::Borrowed& borrowed = *source.borrowed();
    return borrowed.is_in_place && (source.walk == graph::Walk::in_order || array::is_one_run(borrowed.layout));
}

BorrowedElements elements_read(const graph::Source& source, std::int64_t bound) {
    const graph::Borrowed& borrowed = *source.borrowed();
    const std::int64_t size = source.origin->length.bound;
    if (source.walk == graph::Walk::scattered) return {borrowed.elements, size};
    const std::int64_t first = std::min(source.offset, size);
    return {borrowed.elements + array::bytes_of(borrowed.layout, first),
            std::min(source.walk == graph::Walk::fixed ? 1 : bound, size - first)};
}

array::FiberList fetch(std::span<const graph::Source> wanted, std::int64_t bound, const array::FiberPtr& output) {
    const graph::Source& any = wanted[0];
    array::FiberList fibers;
    if (any.walk == graph::Walk::scattered) {
        const std::shared_ptr<graph::FetchedTable> table = keep_fetched(*any.borrowed());
        const std::lock_guard lock(table->mutex);
        fetch_missing(wanted, bound, nullptr, table->fibers);
        fibers = table->fibers;
    } else {
        fetch_missing(wanted, bound, output, fibers);
    }
    array::FiberList in_order;
    for (const graph::Source& source : wanted) in_order.push_back(fibers[source.origin_fiber]);
    return in_order;
}

std::shared_ptr<graph::FetchedTable> keep_fetched(const graph::Borrowed& borrowed) {
    const std::lock_guard lock(borrowed.fetches->mutex);
    std::shared_ptr<graph::FetchedTable> table = borrowed.fetches->table.lock();
    if (!table) borrowed.fetches->table = table = std::make_shared<graph::FetchedTable>();
    return table;
}

void forget_earlier_use(graph::BarrierCache& cache) {
    const std::uint64_t use = uses_of_borrowed_memory;
    if (std::exchange(cache.use, use) == use) return;
    cache.fibers.clear();
    cache.count = nullptr;
    cache.sharded = nullptr;
}

} // namespace exec

void note_use(const graph::Node& node) {
    if (node.estimate.borrows) ++exec::uses_of_borrowed_memory;
}

} // namespace clcoll::detail
