#pragma once

#include <clcoll/detail/host_layout.hpp>

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <ranges>
#include <utility>

namespace clcoll {

/// A collection's elements on the host, as they were when `host()` was called. Copies share them.
template <Element T>
class HostRange : public std::ranges::view_interface<HostRange<T>> {
public:
    HostRange() = default;
    HostRange(std::shared_ptr<const T[]> elements, std::size_t size) : elements_(std::move(elements)), size_(size) {}

    const T* begin() const { return elements_.get(); }
    const T* end() const { return begin() + (elements_ ? size_ : 0); }

private:
    std::shared_ptr<const T[]> elements_;
    std::size_t size_ = 0;
};

namespace detail {

template <Element T>
HostRange<T> download_range(NodePtr node) {
    std::shared_ptr<T[]> elements;
    const auto grow = [&elements](std::int64_t n) {
        elements.reset(new T[static_cast<std::size_t>(n)]);
        if constexpr (std::is_trivial_v<T>)
            prepare_fresh_memory(elements.get(), static_cast<std::size_t>(n) * sizeof(T));
        return elements.get();
    };
    const std::int64_t n = download(std::move(node), {.layout = host_layout<T>(), .grow = grow});
    return {std::move(elements), static_cast<std::size_t>(n)};
}

/// Walks a snapshot, which it keeps alive. An end has none, so that asking for one downloads nothing.
template <Element T>
class SnapshotIterator {
public:
    using iterator_category = std::forward_iterator_tag;
    using value_type = T;
    using difference_type = std::ptrdiff_t;
    using reference = const T&;
    using pointer = const T*;

    SnapshotIterator() = default;
    SnapshotIterator(HostRange<T> snapshot, difference_type position)
        : snapshot_(std::move(snapshot)), position_(position) {}

    reference operator*() const { return snapshot_.begin()[position_]; }
    pointer operator->() const { return snapshot_.begin() + position_; }

    SnapshotIterator& operator++() {
        ++position_;
        return *this;
    }
    SnapshotIterator operator++(int) { return {snapshot_, position_++}; }

    friend bool operator==(const SnapshotIterator& a, const SnapshotIterator& b) { return a.position_ == b.position_; }

private:
    HostRange<T> snapshot_;
    difference_type position_ = 0;
};

} // namespace detail
} // namespace clcoll
