#pragma once
// transform, for_each and replace_if.

#include <clcoll/detail/drop_in/outputs.hpp>

namespace clcoll::detail::drop_in {

/// `f` of the inputs' elements, as a view of values of type `R`.
template <Storable R, Input... In>
NodePtr mapped(const Callback& f, const Borrowed<In>&... inputs) {
    std::array<NodePtr, sizeof...(In)> nodes{inputs.node()...};
    return api::map(nodes, f, layout_of<R>().types.size());
}

template <class... I>
concept Splittable = ((std::random_access_iterator<I> && !std::same_as<std::iter_value_t<I>, bool>) && ...);

/// Threads may share an array only if each element stays where it is.
template <class In, class I>
bool is_apart_or_same(In& in, const Destination<I>& out, std::int64_t n) {
    if constexpr (Dense<std::ranges::iterator_t<In>> && Dense<I>) {
        const Bytes from = drop_in::bytes_from(std::ranges::begin(in), n);
        const Bytes to = out.written(n);
        return !intersect(from, to) ||
               (from.data() == to.data() && !drop_in::may_overtake(in, out.first) && from.size() == to.size());
    } else {
        return Counts<std::ranges::iterator_t<In>>;
    }
}

struct Transform : Algorithm {
    template <Input In, Output Out, Lambda F>
    auto operator()(In&& in, Out&& out, F f) const {
        auto&& range = drop_in::rereadable(in);
        return run(drop_in::destination_of("transform", out), f, range);
    }

    template <Input In, SecondInput Second, Output Out, Lambda F>
    auto operator()(In&& in, Second&& second, Out&& out, F f) const {
        auto&& range = drop_in::rereadable(in);
        auto&& other = drop_in::second_input("transform", second, range);
        return run(drop_in::destination_of("transform", out), f, range, other);
    }

    template <class F, class Out, class First, class Last, class... Second>
    static Out loop(F f, Out out, First first, Last last, Second... second) {
        for (; first != last; ++first, (++second, ...), ++out) drop_in::assign_through(out, f(*first, *second...));
        return out;
    }

    template <class I, class F, class In, class... Second>
    I run(Destination<I> out, F& f, In& in, Second&... second) const {
        using Result = PlainResult<F, Argument<In>, Argument<Second>...>;
        using R = StoredResult<Result, I>;
        out.require_room_for(in);
        if constexpr (FitsDevice<In, Second...> && Storable<R>) {
            constexpr bool reads_device = DeviceScalar<Returned<F, Argument<In>, Argument<Second>...>>;
            api::DropInSite& site = drop_in_site<Transform, F, R, In, Second...>;
            if (is_worth_weighing(*this, site, in, reads_device) && ran_elsewhere<R>(site, out, f, in, second...))
                return out.first;
        } else {
            note_unfit_elements();
        }
        const auto from_ranges = [&](I to, auto& range, auto&... others) {
            return loop(PlainFunction<F>(f), to, std::ranges::begin(range), std::ranges::end(range),
                        std::ranges::begin(others)...);
        };
        return out.write(from_ranges, in, second...);
    }

    template <Storable R, class I, class F, class In, class... Second>
    [[gnu::noinline]] bool ran_elsewhere(api::DropInSite& site, Destination<I>& out, F& f, In& in,
                                         Second&... second) const {
        constexpr bool splits = Splittable<std::ranges::iterator_t<In>, std::ranges::iterator_t<Second>...> &&
                                requires { requires Splittable<I>; };
        const std::int64_t n = std::ranges::distance(in);
        const DeviceFunction<F, R, Argument<In>, Argument<Second>...> function(f);
        const Callback callback = function.callback();
        const auto on_device = [&] {
            out.template receive<R>(n, [&](const HostOutput& output) {
                return download(mapped<R>(callback, Borrowed<In>(in), Borrowed<Second>(second)...), output);
            });
        };
        const bool stays_in_place =
            (drop_in::is_apart_or_same(in, out, n) && ... && drop_in::is_apart_or_same(second, out, n));
        const Place place = api::place_drop_in({site,
                                                Pattern::map,
                                                n,
                                                (sizeof(R) + sizeof(ValueOf<In>)) + (sizeof(ValueOf<Second>) + ... + 0),
                                                {&callback, 1},
                                                out.written(n),
                                                splits && stays_in_place,
                                                has_parallel_policy,
                                                DeviceScalar<Returned<F, Argument<In>, Argument<Second>...>>},
                                               std::cref(on_device));
        if constexpr (splits) {
            if (place != Place::threads) return place == Place::device;
            api::in_parts(n, [&](std::int64_t from, std::int64_t to) {
                loop(PlainFunction<F>(f), out.first + from, std::ranges::begin(in) + from, std::ranges::begin(in) + to,
                     (std::ranges::begin(second) + from)...);
            });
            out.first += n;
        }
        return place != Place::host;
    }
};

/// Changes each element by `change`, which takes it by reference.
struct InPlace : Algorithm {
    template <class F, class T>
    struct Changed {
        T operator()(const T& element) const {
            T copy = element;
            invoke_plain(static_cast<F&>(change), copy);
            return copy;
        }

        /// A copy where that is cheap, so that its captures lie in this function object.
        mutable std::conditional_t<std::is_trivially_copyable_v<F>, F, std::reference_wrapper<F>> change;
    };

    template <Input In, class F>
    void change_each(In& in, F& change) const {
        if constexpr (FitsDevice<In> && std::same_as<std::ranges::range_reference_t<In>, ValueOf<In>&>) {
            api::DropInSite& site = drop_in_site<InPlace, F, In>;
            if (is_worth_weighing(*this, site, in) && ran_elsewhere(site, in, change)) return;
        } else if (may_require_device.load(std::memory_order_relaxed)) {
            api::note_host_only("it cannot change its elements in place, or they are not trivially copyable");
        }
        loop(change, std::ranges::begin(in), std::ranges::end(in));
    }

    template <class F, class First, class Last>
    static void loop(F& change, First first, Last last) {
        if constexpr (std::is_trivially_copyable_v<F> && std::is_copy_constructible_v<F>) {
            // With a copy of its own, the loop keeps the captures in registers. The caller gets its state back.
            F own = change;
            if constexpr (std::contiguous_iterator<First> && std::sized_sentinel_for<Last, First>) {
                // A loop of a fixed length is unrolled, and vectorised even at -O2.
                constexpr int block = 16;
                for (auto blocks = (last - first) / block; blocks > 0; --blocks) {
                    for (int k = 0; k < block; ++k, ++first) invoke_plain(own, *first);
                }
            }
            for (; first != last; ++first) invoke_plain(own, *first);
            std::construct_at(std::addressof(change), own);
        } else {
            for (; first != last; ++first) invoke_plain(change, *first);
        }
    }

    template <class In, class F>
    [[gnu::noinline]] bool ran_elsewhere(api::DropInSite& site, In& in, F& change) const {
        using T = ValueOf<In>;
        using I = std::ranges::iterator_t<In>;
        const std::int64_t n = std::ranges::distance(in);
        Destination<I> out{"for_each", std::ranges::begin(in)};
        const Changed<F, T> changed{change};
        const CompiledCallback<const Changed<F, T>, T, const T&> function(changed);
        const Callback callback = function.callback();
        const auto on_device = [&] {
            const Borrowed<In> input(in);
            out.template receive<T>(n, mapped<T>(callback, input));
        };
        const Place place = api::place_drop_in(
            {site, Pattern::map, n, 2 * sizeof(T), {&callback, 1}, out.written(n), Splittable<I>, has_parallel_policy},
            std::cref(on_device));
        if constexpr (Splittable<I>) {
            if (place != Place::threads) return place == Place::device;
            api::in_parts(n, [&](std::int64_t from, std::int64_t to) {
                for (I element = out.first + from, last = out.first + to; element != last; ++element)
                    invoke_plain(change, *element);
            });
        }
        return place != Place::host;
    }
};

struct ForEach : InPlace {
    template <Input In, Lambda F>
    F operator()(In&& in, F f) const {
        change_each(in, f);
        return f;
    }
};

struct ReplaceIf : InPlace {
    template <std::ranges::forward_range In, Lambda F, class T>
    void operator()(In&& in, F test, const T& value) const {
        auto replace = [test = PlainFunction<F>(test), &value]<class X>(X&& element) mutable {
            if (test(element)) element = value;
        };
        change_each(in, replace);
    }
};

} // namespace clcoll::detail::drop_in
