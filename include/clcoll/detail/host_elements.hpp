#pragma once
// Any input range as contiguous elements.

#include <clcoll/detail/compiled.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <ranges>
#include <span>
#include <vector>

namespace clcoll::detail {

template <class R, class T>
concept ArrayOf =
    std::ranges::contiguous_range<R> && std::ranges::sized_range<R> && std::same_as<std::ranges::range_value_t<R>, T>;

/// The range's own elements where they are an array of `T`, and else a copy.
template <Storable T>
class HostElements {
public:
    template <std::ranges::input_range R>
    explicit HostElements(R&& range) { // NOLINT(bugprone-forwarding-reference-overload): this is no range
        if constexpr (ArrayOf<R, T>) {
            elements_ = {std::ranges::data(range), std::ranges::size(range)};
        } else if constexpr (std::ranges::sized_range<R>) {
            copy(range);
        } else {
            std::vector<T> all;
            for (auto&& element : range) all.push_back(static_cast<T>(element));
            copy(all); // `std::vector<bool>` holds no array of `bool`.
        }
    }

    std::int64_t size() const { return std::ssize(elements_); }
    const T* data() const { return elements_.data(); }
    std::span<const T> span() const { return elements_; }

private:
    template <class R>
    void copy(R& range) {
        const auto n = static_cast<std::size_t>(std::ranges::size(range));
        copy_.reset(new T[n]);
        T* out = copy_.get();
        // NOLINTNEXTLINE(bugprone-signed-char-misuse): an int8_t is a number
        for (auto&& element : range) *out++ = static_cast<T>(element);
        elements_ = {copy_.get(), n};
    }

    std::unique_ptr<T[]> copy_;
    std::span<const T> elements_;
};

} // namespace clcoll::detail
