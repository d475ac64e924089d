#pragma once
// A drop-in's inputs and functions, as the host's loop and the device take them.

#include <clcoll/detail/core/drop_in.hpp>
#include <clcoll/detail/drop_in/arguments.hpp>
#include <clcoll/detail/element_function.hpp>
#include <clcoll/detail/host_elements.hpp>
#include <clcoll/errors.hpp>

#include <string>
#include <vector>

namespace clcoll::detail::drop_in {

using api::Pattern;
using api::Place;

/// Without the `const` of a map's keys.
template <Input R>
using ValueOf = typename std::conditional_t<std::is_array_v<std::ranges::range_value_t<R>>,
                                            std::type_identity<std::ranges::range_value_t<R>>,
                                            ValueIn<std::ranges::range_value_t<R>>>::type;

/// What a function is given for an element.
template <Input R>
using Argument =
    std::conditional_t<!std::is_lvalue_reference_v<std::ranges::range_reference_t<R>>, ValueOf<R>&&,
                       std::conditional_t<std::is_const_v<std::remove_reference_t<std::ranges::range_reference_t<R>>>,
                                          const ValueOf<R>&, ValueOf<R>&>>;

template <class R>
concept HasPlainElements = !std::is_array_v<std::ranges::range_value_t<R>> &&
                           !std::is_volatile_v<std::remove_reference_t<std::ranges::range_reference_t<R>>>;

template <class... R>
concept FitsDevice = ((std::ranges::forward_range<R> && HasPlainElements<R> && Storable<ValueOf<R>>) && ...);

/// A `std::move_iterator` does not say so in the terms of C++20.
template <class I>
concept Multipass = std::forward_iterator<I> ||
                    std::derived_from<typename std::iterator_traits<I>::iterator_category, std::forward_iterator_tag>;

/// The end as an iterator, which is what the algorithms of std take.
template <Input R>
auto end_of(R& range) {
    if constexpr (std::ranges::common_range<R>) {
        return std::ranges::end(range);
    } else {
        return std::ranges::next(std::ranges::begin(range), std::ranges::end(range));
    }
}

/// The range itself if it can be gone through twice, and else a copy.
template <Input R>
decltype(auto) rereadable(R& range) {
    if constexpr (Multipass<std::ranges::iterator_t<R>>) {
        return (range);
    } else {
        std::vector<ValueOf<R>> all;
        for (auto&& element : range) all.push_back(std::forward<decltype(element)>(element));
        return all;
    }
}

template <SecondInput X, Input First>
decltype(auto) second_input(const char* operation, X& input, First& first) {
    const std::int64_t n = std::ranges::distance(first);
    if constexpr (Input<X&>) {
        decltype(auto) range = drop_in::rereadable(input);
        if (const std::int64_t own = std::ranges::distance(range); own != n) {
            throw UsageError(std::string(operation) + ": the inputs need equal lengths, but have " + std::to_string(n) +
                             " and " + std::to_string(own));
        }
        return range;
    } else if constexpr (Multipass<std::remove_cv_t<X>>) {
        return std::ranges::subrange(input, std::next(input, n));
    } else {
        auto counted = std::views::counted(input, n);
        return drop_in::rereadable(counted);
    }
}

/// A user's function for the host's loop. It takes a pair's parts too, and gives plain values.
template <class F>
class PlainFunction {
public:
    explicit PlainFunction(F& f) : f_(f) {}

    template <class... X>
        requires Takes<F&, X...>
    decltype(auto) operator()(X&&... arguments) {
        if constexpr (OwnOperand<Returned<F, decltype(unproxied(static_cast<X&&>(arguments)))...>>) {
            const auto result = invoke_plain(f_, unproxied(static_cast<X&&>(arguments))...);
            return lower<Plain<decltype(result)>>(result);
        } else if constexpr ((is_bit<X> || ...)) {
            return Returned<F, decltype(unproxied(static_cast<X&&>(arguments)))...>(
                invoke_plain(f_, unproxied(static_cast<X&&>(arguments))...));
        } else {
            return invoke_plain(f_, static_cast<X&&>(arguments)...);
        }
    }

private:
    /// With a copy of its own, the loop keeps the captures in registers.
    using Held = std::conditional_t<std::is_trivially_copyable_v<F> && std::is_copy_constructible_v<F>, F, F&>;

    template <class X>
    static constexpr bool is_bit = std::same_as<std::remove_cvref_t<X>, std::vector<bool>::reference>;

    template <class X>
    static std::conditional_t<is_bit<X>, bool, X&&> unproxied(X&& x) {
        return static_cast<X&&>(x);
    }

    Held f_;
};

/// A function is traced only if it gives one of clcoll's own values, as `loop` or a captured array make it do.
template <class F, class... A>
concept IsTraced = (Element<std::remove_cvref_t<A>> && ...) && (TracedOrCompiled<F> || OwnOperand<Returned<F, A...>>);

template <class F, class R, class... A>
consteval auto find_device_function() {
    if constexpr (IsTraced<F, A...> && Element<R>) {
        return std::type_identity<ElementFunction<F, R, std::remove_cvref_t<A>...>>{};
    } else {
        return std::type_identity<CompiledCallback<F, R, A...>>{};
    }
}

template <class F, class R, class... A>
using DeviceFunction = typename decltype(find_device_function<F, R, A...>())::type;

/// A view of a range, which keeps a copy of one that is not contiguous.
template <Input R>
class Borrowed {
public:
    explicit Borrowed(R& range) : elements_(range) {}

    NodePtr node() const { return make_borrowed(layout_of<ValueOf<R>>(), elements_.data(), elements_.size()); }

private:
    HostElements<ValueOf<R>> elements_;
};

template <Storable T>
NodePtr constant_of(const T& value) {
    return api::constant_at(layout_of<T>(), std::addressof(value));
}

/// Waits.
template <Storable T>
T value_of(const NodePtr& scalar) {
    T value{};
    download(scalar, {layout_of<T>(), std::addressof(value), 1});
    return value;
}

template <class... Key>
inline api::DropInSite drop_in_site;

/// Whether a call is long enough to ask the core where it should run. It is all that a short one pays.
template <std::ranges::forward_range R>
[[gnu::always_inline]] inline bool is_worth_weighing(const Algorithm& algorithm, const api::DropInSite& site, R& range,
                                                     bool reads_device = false) {
    // Before the atomic loads, after which g++ would read these again from memory.
    const std::atomic<std::int64_t>& least = algorithm.has_parallel_policy ? site.least_with_policy : site.least_length;
    std::int64_t size = 0;
    if constexpr (std::ranges::sized_range<R>) size = static_cast<std::int64_t>(std::ranges::size(range));
    if (reads_device || (may_require_device.load(std::memory_order_relaxed) && api::device_is_required())) [[unlikely]]
        return !std::ranges::empty(range);
    if (size > least.load(std::memory_order_relaxed)) [[unlikely]]
        return true;
    return false;
}

inline void note_unfit_elements() {
    if (may_require_device.load(std::memory_order_relaxed)) [[unlikely]]
        api::note_host_only("its elements are not trivially copyable or default constructible, are over 256 bytes, or "
                            "can be read only once");
}

} // namespace clcoll::detail::drop_in
