#pragma once
// Elements on the host, laid out as a compiled function takes and gives them.

#include "graph/node.hpp"

#include <clcoll/detail/core/compiled.hpp>

#include <boost/align/aligned_allocator.hpp>

#include <cstddef>
#include <vector>

namespace clcoll::detail::api {

/// The host works on this many elements at a time, where it does not need them all.
inline constexpr std::int64_t host_chunk = 1 << 18;

class HostRows {
public:
    HostRows(const HostLayout& layout, std::int64_t n);
    /// Waits for the elements of `source`, converted fiber by fiber to the layout's types.
    HostRows(const HostLayout& layout, NodePtr source);

    std::int64_t size() const { return size_; }
    void* operator[](std::int64_t i) { return bytes_.data() + static_cast<std::size_t>(i) * layout_.stride; }
    void set(std::int64_t i, const void* element);

    /// In the current context.
    NodePtr to_array() const { return upload(layout_, bytes_.data(), size_); }
    /// The first element.
    NodePtr to_scalar() const { return store(make_element(to_array(), 0)); }

private:
    HostLayout layout_;
    std::int64_t size_;
    std::vector<std::byte, boost::alignment::aligned_allocator<std::byte, 64>> bytes_;
};

inline void call_on_host(const CompiledFunction& f, std::initializer_list<void*> arguments, void* result) {
    f.code.thunk(f.closure, arguments.begin(), result);
}

inline bool holds_on_host(const CompiledFunction& test, void* a, void* b) {
    bool holds = false;
    call_on_host(test, {a, b}, &holds);
    return holds;
}

/// The same elements, of which a slice costs only its own part.
NodePtr sliceable(NodePtr input);

std::vector<std::int64_t> numbers_of(const NodePtr& input);
NodePtr array_of_numbers(const std::vector<std::int64_t>& numbers);

} // namespace clcoll::detail::api
