#include "exec/borrowed.hpp"

#include "array/host_memory.hpp"
#include "array/transfer.hpp"
#include "plan/build.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

namespace clcoll::detail {
namespace exec {
namespace {

/// Changes between any two consumers of views that borrow.
std::atomic<std::uint64_t> uses_of_borrowed_memory{0};

/// Fills those of `fibers` that are wanted and still null.
void fetch_missing(std::span<const plan::Source> wanted, std::int64_t bound, const array::FiberPtr& output,
                   array::FiberList& fibers) {
    runtime::Engine& engine = *wanted[0].origin->engine;
    const HostLayout& layout = wanted[0].borrowed()->layout;
    const auto [start, n] = elements_read(wanted[0], bound);
    fibers.resize(layout.types.size());
    SmallVector<std::size_t> numbers;
    SmallVector<std::size_t> offsets;
    plan::TypeList types;
    for (const plan::Source& source : wanted) {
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

bool is_read_in_place(const plan::Source& source) {
    const plan::Borrowed& borrowed = *source.borrowed();
    return borrowed.is_in_place && (source.walk == plan::Walk::in_order || array::is_one_run(borrowed.layout));
}

BorrowedElements elements_read(const plan::Source& source, std::int64_t bound) {
    const plan::Borrowed& borrowed = *source.borrowed();
    const std::int64_t size = source.origin->length.bound;
    if (source.walk == plan::Walk::scattered) return {borrowed.elements, size};
    const std::int64_t first = std::min(source.offset, size);
    return {borrowed.elements + array::bytes_of(borrowed.layout, first),
            std::min(source.walk == plan::Walk::fixed ? 1 : bound, size - first)};
}

array::FiberList fetch(std::span<const plan::Source> wanted, std::int64_t bound, const array::FiberPtr& output) {
    const plan::Source& any = wanted[0];
    array::FiberList fibers;
    if (any.walk == plan::Walk::scattered) {
        const std::shared_ptr<plan::FetchedTable> table = keep_fetched(*any.borrowed());
        const std::lock_guard lock(table->mutex);
        fetch_missing(wanted, bound, nullptr, table->fibers);
        fibers = table->fibers;
    } else {
        fetch_missing(wanted, bound, output, fibers);
    }
    array::FiberList in_order;
    for (const plan::Source& source : wanted) in_order.push_back(fibers[source.origin_fiber]);
    return in_order;
}

std::shared_ptr<plan::FetchedTable> keep_fetched(const plan::Borrowed& borrowed) {
    const std::lock_guard lock(borrowed.fetches->mutex);
    std::shared_ptr<plan::FetchedTable> table = borrowed.fetches->table.lock();
    if (!table) borrowed.fetches->table = table = std::make_shared<plan::FetchedTable>();
    return table;
}

void forget_earlier_use(plan::BarrierCache& cache) {
    const std::uint64_t use = uses_of_borrowed_memory;
    if (std::exchange(cache.use, use) == use) return;
    cache.fibers.clear();
    cache.count = nullptr;
    cache.parted = nullptr;
}

} // namespace exec

void note_use(const plan::Node& node) {
    if (node.footprint.borrows) ++exec::uses_of_borrowed_memory;
}

NodePtr make_borrowed(const HostLayout& layout, const void* elements, std::int64_t n) {
    return plan::borrowed(clcoll_engine(Context::current()), layout, elements, n);
}

} // namespace clcoll::detail
