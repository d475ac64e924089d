#pragma once
// Where a drop-in writes. Outputs may overlap inputs, and the result is as if all had been read first.

#include <clcoll/detail/drop_in/inputs.hpp>

#include <algorithm>
#include <limits>
#include <memory>

namespace clcoll::detail::drop_in {

using Bytes = std::span<const std::byte>;

template <class I>
inline constexpr bool is_reversed = false;
template <class I>
inline constexpr bool is_reversed<std::reverse_iterator<I>> = true;

/// Whether `n` elements from it lie side by side.
template <class I>
concept Dense = std::contiguous_iterator<I> || (is_reversed<I> && std::contiguous_iterator<typename I::iterator_type>);

template <Dense I>
Bytes bytes_from(const I& first, std::int64_t n) {
    if constexpr (is_reversed<I>) {
        return drop_in::bytes_from(first.base() - n, n);
    } else {
        return std::as_bytes(std::span(std::to_address(first), static_cast<std::size_t>(n)));
    }
}

inline bool intersect(Bytes a, Bytes b) {
    const std::less<> before;
    return before(a.data(), b.data() + b.size()) && before(b.data(), a.data() + a.size());
}

template <class I>
concept Inserter = requires { typename I::container_type; };

template <Inserter I>
const typename I::container_type& container_of(const I& inserter) {
    struct Access : I {
        static auto* get(const I& of) { return of.*&Access::container; }
    };
    return *Access::get(inserter);
}

template <class I>
concept PointsToObjects = std::forward_iterator<I> && std::is_lvalue_reference_v<std::iter_reference_t<I>>;

/// Whether a loop that writes from `out` on could change an element of `in` before it reads that.
template <std::ranges::forward_range R, class I>
bool may_overtake(R& in, const I& out) {
    using In = std::ranges::iterator_t<R>;
    const auto bytes_at = [](const auto& place) { return std::as_bytes(std::span(std::addressof(*place), 1)); };
    if constexpr (!PointsToObjects<In>) {
        // Such as a view that computes its elements, or the bits of a `std::vector<bool>`.
        return !std::ranges::sized_range<R> || !std::is_arithmetic_v<std::iter_reference_t<In>> || Dense<I>;
    } else if (std::ranges::empty(in)) {
        return false;
    } else if constexpr (Dense<In> && Dense<I>) {
        const std::int64_t n = std::ranges::distance(in);
        const Bytes from = drop_in::bytes_from(std::ranges::begin(in), n);
        if constexpr (is_reversed<In> || is_reversed<I>) return intersect(from, drop_in::bytes_from(out, n));
        const Bytes to = drop_in::bytes_from(out, n);
        return intersect(from, to) && (to.data() > from.data() || to.size() > from.size());
    } else if constexpr (Inserter<I>) {
        if constexpr (std::ranges::contiguous_range<typename I::container_type>) {
            return intersect(bytes_at(std::ranges::begin(in)), std::as_bytes(std::span(drop_in::container_of(out))));
        } else {
            return false;
        }
    } else if constexpr (PointsToObjects<I> && std::same_as<std::iter_value_t<I>, std::iter_value_t<In>>) {
        if constexpr (Dense<In> && !is_reversed<I>) {
            return intersect(drop_in::bytes_from(std::ranges::begin(in), std::ranges::distance(in)), bytes_at(out));
        } else {
            for (auto later = std::ranges::next(std::ranges::begin(in));
                 !is_reversed<I> && later != std::ranges::end(in); ++later) {
                if (std::addressof(*later) == std::addressof(*out)) return true;
            }
            return is_reversed<I>;
        }
    } else {
        return false;
    }
}

template <class I>
struct Destination {
    static constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();

    /// Whether results of type `R` can be downloaded straight into it.
    template <class R>
    static constexpr bool holds =
        std::contiguous_iterator<I> && requires { requires std::same_as<std::iter_reference_t<I>, R&>; };

    void require_room(std::int64_t n) const {
        if (n > room) throw_output_too_short(operation, n, room);
    }

    template <std::ranges::forward_range R>
    void require_room_for(R& in) const {
        if (room != unlimited) require_room(std::ranges::distance(in));
    }

    /// What a function has to read to see the first `n` results.
    Bytes written(std::int64_t n) const {
        if constexpr (Dense<I>) {
            return drop_in::bytes_from(first, std::min(n, room));
        } else if constexpr (Inserter<I>) {
            return std::as_bytes(std::span(std::addressof(drop_in::container_of(first)), 1));
        } else {
            return dispatch::any_memory();
        }
    }

    /// `loop(out)` writes values of type `R` from `out` on, and gives their end. It goes through a copy if `is_unsafe`.
    template <class R, class Loop>
    I write(bool is_unsafe, const Loop& loop) const {
        return is_unsafe ? write_through_copy<R>(loop) : loop(first);
    }

    /// Kept apart, or its calls would cost the plain loop its registers.
    template <class R, class Loop>
    [[gnu::noinline]] I write_through_copy(const Loop& loop) const {
        std::vector<R> results;
        loop(std::back_inserter(results));
        require_room(std::ssize(results));
        return std::move(results.begin(), results.end(), first);
    }

    /// `fill(output)` downloads at most `n` values of type `R`, and gives their number.
    template <Storable R, class Fill>
    void receive(std::int64_t n, const Fill& fill) {
        if constexpr (holds<R>) {
            first += fill(HostOutput{layout_of<R>(), std::to_address(first), room, nullptr, operation});
        } else {
            const auto results = std::make_unique_for_overwrite<R[]>(static_cast<std::size_t>(n));
            const std::int64_t count = fill(HostOutput{layout_of<R>(), results.get(), n});
            require_room(count);
            first = std::copy_n(results.get(), count, first);
        }
    }

    template <Storable R>
    void receive(std::int64_t n, const NodePtr& results) {
        receive<R>(n, [&](const HostOutput& output) { return download(results, output); });
    }

    const char* operation;
    I first;
    std::int64_t room = unlimited;
};

template <Output X>
auto destination_of(const char* operation, X&& output) {
    if constexpr (std::ranges::range<X>) {
        return Destination<std::ranges::iterator_t<X>>{operation, std::ranges::begin(output),
                                                       std::ranges::distance(output)};
    } else {
        return Destination<std::remove_cvref_t<X>>{operation, std::forward<X>(output)};
    }
}

/// The type in which the device gives a function's results `R`: the output's own if they convert to that.
template <class R, class I>
consteval auto find_stored_result() {
    if constexpr (std::contiguous_iterator<I>) {
        using Held = std::iter_value_t<I>;
        static_assert(std::output_iterator<I, Held>, "clcoll: the output must not be const");
        return std::type_identity<std::conditional_t<std::is_arithmetic_v<R> && std::is_arithmetic_v<Held>, Held, R>>{};
    } else {
        return std::type_identity<R>{};
    }
}

template <class R, class I>
using StoredResult = typename decltype(find_stored_result<R, I>())::type;

/// `*out = value`, and for clcoll's element types also part by part.
template <class I, class X>
void assign_through(I& out, X&& value) {
    if constexpr (requires { *out = static_cast<X&&>(value); }) {
        *out = static_cast<X&&>(value); // NOLINT(bugprone-narrowing-conversions,bugprone-signed-char-misuse): as in std
    } else {
        *out = lower<std::iter_value_t<I>>(value);
    }
}

} // namespace clcoll::detail::drop_in
