#pragma once
// The algorithms that count or find elements.

#include <clcoll/detail/drop_in/maps.hpp>

#include <atomic>
#include <functional>
#include <optional>

namespace clcoll::detail::drop_in {

template <class F, Input In>
using DeviceTest = DeviceFunction<F, bool, Argument<In>>;

template <class F>
struct Negated {
    template <class... X>
    bool operator()(X&&... x) {
        return !test(static_cast<X&&>(x)...);
    }

    PlainFunction<F> test;
};

struct CountIf : Algorithm {
    template <Input In, Lambda F>
    std::ranges::range_difference_t<In> operator()(In&& in, F test) const {
        if constexpr (FitsDevice<In>) {
            api::DropInSite& site = drop_in_site<CountIf, F, In>;
            if (is_worth_weighing(*this, site, in, DeviceScalar<Returned<F, Argument<In>>>)) {
                if (const std::optional<std::int64_t> passed = elsewhere(site, in, test)) return *passed;
            }
        } else {
            note_unfit_elements();
        }
        return loop(std::ranges::begin(in), std::ranges::end(in), PlainFunction<F>(test));
    }

    template <class First, class Last, class F>
    static std::int64_t loop(First first, Last last, F test) {
        std::int64_t passed = 0;
        for (; first != last; ++first) {
            if (test(*first)) ++passed;
        }
        return passed;
    }

    template <class In, class F>
    [[gnu::noinline]] std::optional<std::int64_t> elsewhere(api::DropInSite& site, In& in, F& test) const {
        constexpr bool splits = Splittable<std::ranges::iterator_t<In>>;
        const std::int64_t n = std::ranges::distance(in);
        const DeviceTest<F, In> function(test);
        const Callback callback = function.callback();
        std::atomic<std::int64_t> passed = 0;
        const auto on_device = [&] {
            passed = value_of<std::int64_t>(detail::count(api::filter(Borrowed<In>(in).node(), callback)));
        };
        const Place place = api::place_drop_in({site,
                                                Pattern::reduction,
                                                n,
                                                sizeof(ValueOf<In>),
                                                {&callback, 1},
                                                {},
                                                splits,
                                                has_parallel_policy,
                                                DeviceScalar<Returned<F, Argument<In>>>},
                                               std::cref(on_device));
        if constexpr (splits) {
            const auto count_part = [&](std::int64_t from, std::int64_t to) {
                passed += loop(std::ranges::begin(in) + from, std::ranges::begin(in) + to, PlainFunction<F>(test));
            };
            if (place == Place::threads) api::in_parts(n, count_part);
        }
        return place != Place::host ? std::optional(passed.load()) : std::nullopt;
    }
};

struct Count : Algorithm {
    template <Input In, class T>
    std::ranges::range_difference_t<In> operator()(In&& in, const T& value) const {
        return CountIf{*this}(in, [&value](const auto& element) -> bool { return element == value; });
    }
};

struct FindIf : Algorithm {
    template <Input In, Lambda F>
    std::ranges::borrowed_iterator_t<In> operator()(In&& in, F test) const {
        return find(in, test);
    }

    template <class In, class F>
    std::ranges::iterator_t<In> find(In& in, F& test) const {
        if constexpr (FitsDevice<In>) {
            api::DropInSite& site = drop_in_site<FindIf, F, In>;
            if (is_worth_weighing(*this, site, in, DeviceScalar<Returned<F, Argument<In>>>))
                return find_in_stretches(site, in, test);
        } else {
            note_unfit_elements();
        }
        return find_between(std::ranges::begin(in), std::ranges::end(in), test);
    }

    template <class First, class Last, class F>
    static First find_between(First first, Last last, F& test) {
        PlainFunction<F> passes(test);
        if constexpr (std::same_as<First, Last> && std::forward_iterator<First>) {
            return std::find_if(first, last, std::ref(passes));
        } else {
            while (first != last && !passes(*first)) ++first;
            return first;
        }
    }

    /// The device tests every element that it gets, so each stretch is short beside what has been searched already.
    template <class In, class F>
    [[gnu::noinline]] std::ranges::iterator_t<In> find_in_stretches(api::DropInSite& site, In& in, F& test) const {
        using I = std::ranges::iterator_t<In>;
        constexpr bool reads_device = DeviceScalar<Returned<F, Argument<In>>>;
        const std::int64_t n = std::ranges::distance(in);
        const std::int64_t shortest = reads_device || api::device_is_required() ? n : device_threshold;
        I first = std::ranges::begin(in);
        // The host's function may keep a state, so all its stretches share one copy.
        PlainFunction<F> passes(test);
        for (std::int64_t done = 0; done < n;) {
            const std::int64_t length = std::min(std::max(done / 2, shortest), n - done);
            std::ranges::subrange<I> stretch(first, std::ranges::next(first, length));
            const std::optional<std::int64_t> found =
                done > 0 || shortest == n ? on_device(site, stretch, test) : std::nullopt;
            first = found ? std::ranges::next(first, *found) : std::find_if(first, stretch.end(), std::ref(passes));
            if (first != stretch.end()) break;
            done += length;
        }
        return first;
    }

    template <class In, class F>
    static std::optional<std::int64_t> on_device(api::DropInSite& site, In& in, F& test) {
        const std::int64_t n = std::ranges::distance(in);
        const DeviceTest<F, In> function(test);
        const Callback callback = function.callback();
        std::optional<std::int64_t> found;
        const auto work = [&] { found = api::first_passing(Borrowed<In>(in).node(), callback); };
        api::place_drop_in({.site = site,
                            .pattern = Pattern::reduction,
                            .n = n,
                            .bytes = sizeof(ValueOf<In>),
                            .functions = {&callback, 1},
                            .reads_device = DeviceScalar<Returned<F, Argument<In>>>},
                           std::cref(work));
        return found;
    }
};

struct AnyOf : Algorithm {
    template <Input In, Lambda F>
    bool operator()(In&& in, F test) const {
        return FindIf{*this}.find(in, test) != std::ranges::end(in);
    }
};

struct NoneOf : Algorithm {
    template <Input In, Lambda F>
    bool operator()(In&& in, F test) const {
        return FindIf{*this}.find(in, test) == std::ranges::end(in);
    }
};

struct AllOf : Algorithm {
    template <Input In, Lambda F>
    bool operator()(In&& in, F test) const {
        return NoneOf{*this}(in, Negated<F>{PlainFunction<F>(test)});
    }
};

template <api::Extreme... wanted>
struct ExtremeElements : Algorithm {
    template <std::ranges::forward_range In, Lambda F = std::less<>>
    auto operator()(In&& in, F less = {}) const {
        using I = std::ranges::iterator_t<In>;
        using Found = std::conditional_t<sizeof...(wanted) == 1, I, std::pair<I, I>>;
        if constexpr (FitsDevice<In>) {
            api::DropInSite& site = drop_in_site<ExtremeElements, F, In>;
            if (is_worth_weighing(*this, site, in, DeviceScalar<Returned<F, Argument<In>, Argument<In>>>)) {
                if (const std::optional<Found> found = on_device<Found>(site, in, less)) return *found;
            }
        } else {
            note_unfit_elements();
        }
        if constexpr (sizeof...(wanted) == 2) {
            return std::minmax_element(std::ranges::begin(in), end_of(in), PlainFunction<F>(less));
        } else {
            return loop(std::ranges::begin(in), std::ranges::end(in), PlainFunction<F>(less));
        }
    }

    template <class First, class Last, class F>
    static First loop(First next, Last last, F less) {
        constexpr bool wants_least = ((wanted == api::Extreme::first_least) && ...);
        First best = next;
        if (next == last) return best;
        while (++next != last) {
            // With a conditional move in place of the branch, each step would wait for a load.
            if (__builtin_expect_with_probability(
                    static_cast<bool>(wants_least ? less(*next, *best) : less(*best, *next)), 0, 0.9999))
                best = next;
        }
        return best;
    }

    template <class Found, class In, class F>
    [[gnu::noinline]] static std::optional<Found> on_device(api::DropInSite& site, In& in, F& less) {
        const DeviceFunction<F, bool, Argument<In>, Argument<In>> function(less);
        const Callback callback = function.callback();
        std::optional<Found> found;
        const auto work = [&] {
            const Borrowed<In> input(in);
            found = Found(std::ranges::next(std::ranges::begin(in), value_of<std::int64_t>(api::extreme_position(
                                                                        input.node(), wanted, callback)))...);
        };
        api::place_drop_in({.site = site,
                            .pattern = Pattern::guessed_scan,
                            .n = std::ranges::distance(in),
                            .bytes = sizeof...(wanted) * sizeof(ValueOf<In>),
                            .functions = {&callback, 1},
                            .reads_device = DeviceScalar<Returned<F, Argument<In>, Argument<In>>>},
                           std::cref(work));
        return found;
    }
};

using MinElement = ExtremeElements<api::Extreme::first_least>;
using MaxElement = ExtremeElements<api::Extreme::first_largest>;
using MinmaxElement = ExtremeElements<api::Extreme::first_least, api::Extreme::last_largest>;

} // namespace clcoll::detail::drop_in
