#pragma once
// Any input range as contiguous elements.

#include <clcoll/detail/element.hpp>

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
template <Element T>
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

    /// The same elements, copied if a loop that writes as many results from `out` on could change one before reading
    /// it.
    template <class Iterator>
    HostElements safe_from(const Iterator& out) const {
        HostElements safe(elements_);
        if (!copy_ && may_be_overtaken_by(out)) safe.copy(elements_);
        return safe;
    }

private:
    /// Where another kind of iterator writes cannot be known.
    template <class Iterator>
    bool may_be_overtaken_by(const Iterator& out) const {
        if constexpr (std::contiguous_iterator<Iterator>) {
            constexpr std::size_t result_bytes = sizeof(std::iter_value_t<Iterator>);
            const auto from = reinterpret_cast<std::uintptr_t>(elements_.data());
            const auto to = reinterpret_cast<std::uintptr_t>(std::to_address(out));
            return to < from + elements_.size_bytes() && from < to + elements_.size() * result_bytes &&
                   (to > from || result_bytes > sizeof(T));
        } else {
            return true;
        }
    }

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
