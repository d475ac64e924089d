#pragma once
// copy_if, remove_if, stable_partition and unique.

#include <clcoll/detail/drop_in/searches.hpp>

namespace clcoll::detail::drop_in {

struct Selection : Algorithm {
    /// `select(input, callback)` writes to `out`, for a function that takes references of the types `A`. There are
    /// `others` elements in a second input.
    template <class... A, class In, class Out, class F, class Select, class R = bool>
    bool ran_on_device(Pattern pattern, In& in, const Out& out, F& f, const Select& select, std::int64_t others = 0,
                       std::type_identity<R> /*result*/ = {}) const {
        if constexpr (FitsDevice<In>) {
            api::DropInSite& site = drop_in_site<Select>;
            constexpr bool reads_device = DeviceScalar<Returned<F, A...>>;
            const auto weigh = [&]() __attribute__((noinline)) {
                const std::int64_t n = std::ranges::distance(in) + others;
                const DeviceFunction<F, R, A...> function(f);
                const Callback callback = function.callback();
                const auto work = [&] { select(Borrowed<In>(in).node(), callback); };
                return api::place_drop_in({.site = site,
                                           .pattern = pattern,
                                           .n = n,
                                           .bytes = 2 * sizeof(ValueOf<In>),
                                           .functions = {&callback, 1},
                                           .written = out.written(n),
                                           .reads_device = reads_device},
                                          std::cref(work));
            };
            return is_worth_weighing(*this, site, in, reads_device) && weigh() == Place::device;
        } else {
            note_unfit_elements();
            return false;
        }
    }

    template <class In, class I, class F>
    bool kept_on_device(In& in, Destination<I>& out, F& test) const {
        return ran_on_device<Argument<In>>(
            Pattern::selection, in, out, test, [&](const auto& input, const Callback& keep) {
                out.template receive<ValueOf<In>>(size_of(input), api::filter(input, keep));
            });
    }
};

struct CopyIf : Selection {
    template <Input In, Output Out, Lambda F>
    auto operator()(In&& given, Out&& output, F test) const {
        auto&& in = drop_in::rereadable(given);
        auto out = drop_in::destination_of("copy_if", output);
        if (kept_on_device(in, out, test)) return out.first;
        const auto from_range = [&](auto to, auto& range) {
            return loop(std::ranges::begin(range), std::ranges::end(range), to, PlainFunction<F>(test));
        };
        if constexpr (std::ranges::range<Out>) {
            // Nothing is written unless all that passes has room.
            if (out.room < std::ranges::distance(in)) {
                std::vector<ValueOf<In>> kept;
                from_range(std::back_inserter(kept), in);
                out.require_room(std::ssize(kept));
                return std::move(kept.begin(), kept.end(), out.first);
            }
        }
        return out.write(from_range, in);
    }

    template <class First, class Last, class Out, class F>
    static Out loop(First first, Last last, Out out, F test) {
        for (; first != last; ++first) {
            if (!test(*first)) continue;
            drop_in::assign_through(out, *first);
            ++out;
        }
        return out;
    }
};

struct RemoveIf : Selection {
    template <std::ranges::forward_range In, Lambda F>
    auto operator()(In&& in, F test) const {
        Destination<std::ranges::iterator_t<In>> out{"remove_if", std::ranges::begin(in)};
        Negated<F> stays{PlainFunction<F>(test)};
        return kept_on_device(in, out, stays) ? out.first
                                              : std::remove_if(out.first, end_of(in), PlainFunction<F>(test));
    }
};

struct StablePartition : Selection {
    template <std::ranges::bidirectional_range In, Lambda F>
    auto operator()(In&& in, F test) const {
        Destination<std::ranges::iterator_t<In>> out{"stable_partition", std::ranges::begin(in)};
        std::int64_t passed = 0;
        const auto split = [&](const auto& input, const Callback& passes) {
            const auto [front, back] = api::partition(input, passes);
            passed = size_of(front);
            out.template receive<ValueOf<In>>(size_of(input), make_concat(front, back));
        };
        if (ran_on_device<Argument<In>>(Pattern::selection, in, out, test, split))
            return std::ranges::next(std::ranges::begin(in), passed);
        return std::stable_partition(out.first, end_of(in), PlainFunction<F>(test));
    }
};

struct Unique : Selection {
    template <std::ranges::forward_range In, Lambda F = std::equal_to<>>
    auto operator()(In&& in, F are_equal = {}) const {
        // Any other test may take `a` for `b` and `b` for `c`, but not `a` for `c`.
        constexpr bool is_exact = std::same_as<F, std::equal_to<>> && Number<ValueOf<In>>;
        Destination<std::ranges::iterator_t<In>> out{"unique", std::ranges::begin(in)};
        const auto drop_repeats = [&](const auto& input, const Callback& equal) {
            out.template receive<ValueOf<In>>(size_of(input), is_exact ? api::unique(input, equal)
                                                                       : api::unlike_last_kept(input, equal));
        };
        if (ran_on_device<Argument<In>, Argument<In>>(is_exact ? Pattern::selection : Pattern::guessed_scan, in, out,
                                                      are_equal, drop_repeats))
            return out.first;
        return std::unique(out.first, end_of(in), PlainFunction<F>(are_equal));
    }
};

} // namespace clcoll::detail::drop_in
