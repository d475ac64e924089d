#pragma once
// Where a drop-in writes. Outputs may overlap inputs, and the result is as if those had been read first.

#include <clcoll/detail/drop_in/inputs.hpp>

#include <algorithm>
#include <limits>
#include <memory>
#include <utility>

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

template <class I, class In>
concept PointsToSameType = PointsToObjects<I> && std::same_as<std::iter_value_t<I>, std::iter_value_t<In>>;

template <class I>
concept Counts =
    std::integral<std::iter_value_t<I>> &&
    (std::same_as<I, std::ranges::iterator_t<std::ranges::iota_view<std::iter_value_t<I>>>> ||
     std::same_as<I, std::ranges::iterator_t<std::ranges::iota_view<std::iter_value_t<I>, std::iter_value_t<I>>>>);

template <PointsToObjects I>
Bytes bytes_at(const I& place) {
    return std::as_bytes(std::span(std::addressof(*place), 1));
}

/// An insertion may move a contiguous container's elements, unless it appends within the capacity.
template <PointsToObjects In, Inserter I>
bool insertion_may_move(const In& first, std::int64_t n, const I& out) {
    using Container = typename I::container_type;
    if constexpr (std::ranges::contiguous_range<Container>) {
        const Container& container = drop_in::container_of(out);
        if constexpr (std::same_as<I, std::back_insert_iterator<Container>> && requires { container.capacity(); }) {
            if (std::cmp_less_equal(n, container.capacity() - container.size())) return false;
        }
        return intersect(drop_in::bytes_at(first), std::as_bytes(std::span(container)));
    } else {
        return false;
    }
}

// NOLINTBEGIN(bugprone-branch-clone): each kind of iterator has a reason of its own
/// Whether a loop that writes from `out` on could change an element of `in` before it reads that.
template <Input R, class I>
bool may_overtake(R& in, const I& out) {
    using In = std::ranges::iterator_t<R>;
    const In first = std::ranges::begin(in);
    if constexpr (std::is_rvalue_reference_v<std::iter_reference_t<In>> || Counts<In> ||
                  std::is_volatile_v<std::remove_reference_t<std::iter_reference_t<In>>>) {
        return false;
    } else if constexpr (!PointsToObjects<In>) {
        // Nothing says what a view that computes its elements reads.
        return true;
    } else if constexpr (std::contiguous_iterator<In> && std::contiguous_iterator<I> && PointsToSameType<I, In>) {
        // The usual case is one comparison, which counts in a short call.
        const auto address = [](const auto& place) { return reinterpret_cast<std::uintptr_t>(std::to_address(place)); };
        const std::uintptr_t lead = address(out) - address(first);
        return lead < static_cast<std::size_t>(std::ranges::distance(in)) * sizeof(ValueOf<R>) && lead != 0;
    } else if (first == std::ranges::end(in)) {
        return false;
    } else if constexpr (Dense<In> && Dense<I>) {
        const Bytes from = drop_in::bytes_from(first, std::ranges::distance(in));
        const Bytes to = drop_in::bytes_from(out, std::ranges::distance(in));
        const bool starts_later =
            is_reversed<I> ? to.data() + to.size() < from.data() + from.size() : to.data() > from.data();
        return intersect(from, to) && (is_reversed<In> != is_reversed<I> || starts_later || to.size() > from.size());
    } else if constexpr (Inserter<I>) {
        return drop_in::insertion_may_move(first, std::ranges::distance(in), out);
    } else if constexpr (!PointsToSameType<I, In>) {
        return false;
    } else if constexpr (is_reversed<I> != is_reversed<In>) {
        return true;
    } else if constexpr (Dense<In>) {
        return intersect(drop_in::bytes_from(first, std::ranges::distance(in)), drop_in::bytes_at(out));
    } else {
        for (In later = std::ranges::next(first); later != std::ranges::end(in); ++later) {
            if (std::addressof(*later) == std::addressof(*out)) return true;
        }
        return false;
    }
}
// NOLINTEND(bugprone-branch-clone)

/// A copy of a range, which gives its elements to a function as the range itself does.
template <Input R>
class Snapshot {
public:
    explicit Snapshot(R& range) {
        for (auto&& element : range) elements_.push_back(element);
    }

    auto begin() { return as_in_range(elements_.begin()); }
    auto end() { return as_in_range(elements_.end()); }

private:
    using Elements = std::vector<ValueOf<R>>;

    static auto as_in_range(typename Elements::iterator place) {
        if constexpr (std::is_rvalue_reference_v<Argument<R>>) {
            return std::make_move_iterator(place);
        } else if constexpr (std::is_const_v<std::remove_reference_t<Argument<R>>>) {
            return typename Elements::const_iterator(place);
        } else {
            return place;
        }
    }

    Elements elements_;
};

template <class R>
concept CanBeCopied =
    std::is_copy_constructible_v<ValueOf<R>> && !std::is_rvalue_reference_v<std::ranges::range_reference_t<R>>;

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

    template <Input R>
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
            return api::any_memory();
        }
    }

    /// `loop(out, inputs...)` writes from `out` on, and gives the end. It gets copies if it might overtake an input.
    template <class Loop, Input... In>
    I write(const Loop& loop, In&... inputs) const {
        if constexpr ((CanBeCopied<In> && ...)) {
            if ((drop_in::may_overtake(inputs, first) || ...)) return write_from_copies(loop, inputs...);
        }
        return loop(first, inputs...);
    }

    /// Kept apart, or its calls would cost the plain loop its registers.
    template <class Loop, Input... In>
    [[gnu::noinline]] I write_from_copies(const Loop& loop, In&... inputs) const {
        return [&](Snapshot<In>&&... copies) { return loop(first, copies...); }(Snapshot<In>(inputs)...);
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
