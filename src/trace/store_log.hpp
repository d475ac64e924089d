#pragma once
// The arrays that the body of a `parallel_for` stores into, found as it is traced.

#include "ir/function.hpp"
#include "trace/vocabulary.hpp"

#include <memory>
#include <vector>

namespace clcoll::detail::tracing {

/// An array is known by the address of its handle, since a copy of it has the same contents but is another array.
struct Target {
    const void* array;
    /// Its first fiber's place among the kernel's outputs.
    std::size_t first_output;
    std::size_t fiber_count;
    /// Whether reading it gives what the item has stored. Only a target that is known from the start can be.
    bool is_watched = false;

    bool owns(std::size_t output) const { return output >= first_output && output < first_output + fiber_count; }
};

/// One fiber of an element that the body has named, and so may read and assign to.
struct Place {
    std::shared_ptr<const void> source;
    const void* array;
    Id index;
    std::size_t fiber;
    std::size_t fiber_count;
    /// `trusted_bit`, or zero.
    std::uint16_t trust;
    bool is_writable;
    /// Serves while nothing is stored into the array, so that a loop need not read the element again.
    Id first_read = no_id;
};

struct StoreLog {
    /// Null if nothing has been stored into the array.
    const Target* find(const void* array) const;
    /// Makes the place's array a target if it is not one yet.
    std::uint16_t output_of(const Place& place);

    std::vector<Target> targets;
    std::size_t output_count = 0;
    bool has_lost_a_target = false;
    /// Whether each `watch` is a statement too.
    bool records_watches = false;
};

/// A copy of `a[i]` reads all its fields. Drops the reads that nothing uses, and the captures that only they needed.
void drop_unused_reads(Function& function);

} // namespace clcoll::detail::tracing
