#pragma once
// The algorithms that go through two inputs: merge, the set operations, includes and mismatch.

#include <clcoll/detail/core/tables.hpp>
#include <clcoll/detail/drop_in/selections.hpp>

namespace clcoll::detail::drop_in {

struct NoOutput {
    static Bytes written(std::int64_t /*n*/) { return {}; }
};

struct OverSorted : Selection {
    /// Calls `use` with the result. An input that is out of order is left to the host, whose loop accepts it.
    template <class A, class B, class Out, class F, class Use>
    bool merged_on_device(Merging kind, A& a, B& b, const Out& out, F& less, const Use& use) const {
        if constexpr (FitsDevice<B> && std::same_as<ValueOf<A>, ValueOf<B>>) {
            bool is_done = false;
            const auto merge = [&](const auto& first, const Callback& precedes) {
                NodePtr result;
                try {
                    result = api::merge_inputs(kind, first, Borrowed<B>(b).node(), Order{{}, precedes});
                    wait_for(result);
                } catch (const EvaluationError&) {
                    return;
                }
                use(result);
                is_done = true;
            };
            return ran_on_device<const ValueOf<A>&, const ValueOf<A>&>(Pattern::merge, a, out, less, merge,
                                                                       std::ranges::distance(b)) &&
                   is_done;
        } else {
            note_unfit_elements();
            return false;
        }
    }
};

template <Merging kind>
struct Merge : OverSorted {
    template <Input A, Input B, Output Out, Lambda F = std::less<>>
    auto operator()(A&& given_a, B&& given_b, Out&& output, F less = {}) const {
        auto&& a = drop_in::rereadable(given_a);
        auto&& b = drop_in::rereadable(given_b);
        constexpr std::array names{"merge", "set_union", "set_intersection", "set_difference",
                                   "set_symmetric_difference"};
        auto out = drop_in::destination_of(names[static_cast<std::size_t>(kind)], output);
        if constexpr (Storable<ValueOf<A>> &&
                      std::is_invocable_v<PlainFunction<F>&, const ValueOf<A>&, const ValueOf<A>&>) {
            const auto receive = [&](const NodePtr& result) {
                out.template receive<ValueOf<A>>(size_of(result), result);
            };
            if (merged_on_device(kind, a, b, out, less, receive)) return out.first;
        }
        const std::int64_t most = std::ranges::distance(a) + std::ranges::distance(b);
        if (out.room >= most && !overlaps(a, out, most) && !overlaps(b, out, most)) return loop(a, b, out.first, less);
        // Nothing is written until both are read, and all is known to have room.
        std::vector<std::iter_value_t<std::conditional_t<std::forward_iterator<decltype(out.first)>,
                                                         decltype(out.first), std::ranges::iterator_t<A>>>>
            results;
        loop(a, b, std::back_inserter(results), less);
        out.require_room(std::ssize(results));
        return std::move(results.begin(), results.end(), out.first);
    }

    template <Input A, std::input_iterator First, std::sentinel_for<First> Last, Output Out, Lambda F = std::less<>>
    auto operator()(A&& a, First first, Last last, Out&& output, F less = {}) const {
        return (*this)(a, std::ranges::subrange(std::move(first), std::move(last)), std::forward<Out>(output),
                       std::move(less));
    }

    /// A merge's output runs ahead of each input, so it must not meet either anywhere.
    template <class In, class I>
    static bool overlaps(In& in, const Destination<I>& out, std::int64_t most) {
        if constexpr (Dense<std::ranges::iterator_t<In>> && Dense<I>) {
            return intersect(drop_in::bytes_from(std::ranges::begin(in), std::ranges::distance(in)), out.written(most));
        } else {
            return drop_in::may_overtake(in, out.first);
        }
    }

    template <class A, class B, class I, class F>
    static I loop(A& a, B& b, I out, F& less) {
        const auto run = [&](const auto& algorithm) {
            return algorithm(std::ranges::begin(a), end_of(a), std::ranges::begin(b), end_of(b), out,
                             PlainFunction<F>(less));
        };
        if constexpr (kind == Merging::merge) {
            return run([](auto... all) { return std::merge(all...); });
        } else if constexpr (kind == Merging::set_union) {
            return run([](auto... all) { return std::set_union(all...); });
        } else if constexpr (kind == Merging::set_intersection) {
            return run([](auto... all) { return std::set_intersection(all...); });
        } else if constexpr (kind == Merging::set_difference) {
            return run([](auto... all) { return std::set_difference(all...); });
        } else {
            return run([](auto... all) { return std::set_symmetric_difference(all...); });
        }
    }
};

struct Includes : OverSorted {
    template <Input A, Input B, Lambda F = std::less<>>
    bool operator()(A&& given_a, B&& given_b, F less = {}) const {
        auto&& a = drop_in::rereadable(given_a);
        auto&& b = drop_in::rereadable(given_b);
        std::int64_t shared = 0;
        if constexpr (std::is_invocable_v<PlainFunction<F>&, const ValueOf<A>&, const ValueOf<A>&>) {
            if (merged_on_device(Merging::set_intersection, a, b, NoOutput{}, less,
                                 [&](const NodePtr& result) { shared = size_of(result); }))
                return shared == std::ranges::distance(b);
        }
        return std::includes(std::ranges::begin(a), end_of(a), std::ranges::begin(b), end_of(b),
                             PlainFunction<F>(less));
    }

    template <Input A, std::input_iterator First, std::sentinel_for<First> Last, Lambda F = std::less<>>
    bool operator()(A&& a, First first, Last last, F less = {}) const {
        return (*this)(a, std::ranges::subrange(std::move(first), std::move(last)), std::move(less));
    }
};

struct Mismatch : Selection {
    template <Input A, Input B, Lambda F = std::equal_to<>>
        requires std::ranges::borrowed_range<B> && (!std::input_or_output_iterator<F>)
    auto operator()(A&& a, B&& b, F are_equal = {}) const {
        return (*this)(a, std::ranges::begin(b), std::ranges::end(b), std::move(are_equal));
    }

    template <Input A, std::input_iterator First, Lambda F = std::equal_to<>>
        requires(!std::input_or_output_iterator<F>)
    auto operator()(A&& a, First first, F are_equal = {}) const {
        return (*this)(a, std::move(first), std::unreachable_sentinel, std::move(are_equal));
    }

    template <Input A, std::input_iterator First, std::sentinel_for<First> Last, Lambda F = std::equal_to<>>
    auto operator()(A&& a, First theirs, Last last, F are_equal = {}) const {
        auto own = std::ranges::begin(a);
        PlainFunction<F> equal(are_equal);
        const auto goes_on = [&] { return own != std::ranges::end(a) && theirs != last; };
        // The device tests every pair that it gets, so each stretch is short beside what has been searched already.
        for (std::int64_t done = 0, length = device_threshold; goes_on();
             done += length, length = std::max(length, done / 2)) {
            if ((done > 0 || may_require_device) &&
                skipped_on_device<A>(own, std::ranges::end(a), theirs, last, length, are_equal)) {
                if (goes_on() && !equal(*own, *theirs)) break;
                continue;
            }
            for (std::int64_t k = 0; k < length && goes_on(); ++k, ++own, ++theirs) {
                if (!equal(*own, *theirs)) return std::pair(own, theirs);
            }
        }
        return std::pair(own, theirs);
    }

    /// Moves both iterators past the pairs that are equal, by at most `length`.
    template <class A, class Own, class End, class Theirs, class Last, class F>
    bool skipped_on_device(Own& own, const End& end, Theirs& theirs, const Last& last, std::int64_t length,
                           F& are_equal) const {
        using B = std::ranges::subrange<Theirs>;
        if constexpr (std::forward_iterator<Own> && std::forward_iterator<Theirs>) {
            if constexpr (FitsDevice<B>) {
                const auto stretch_of = [&length]<class I>(const I& first, const auto& limit) {
                    I past = first;
                    length -= std::ranges::advance(past, length, limit);
                    return std::ranges::subrange<I>(first, past);
                };
                stretch_of(own, end);
                B b = stretch_of(theirs, last);
                auto a = stretch_of(own, end);
                Negated<F> differ{PlainFunction<F>(are_equal)};
                return ran_on_device<Argument<A>, Argument<B>>(
                    Pattern::reduction, a, NoOutput{}, differ, [&](const auto& first, const Callback& test) {
                        const Borrowed<B> second(b);
                        std::array<NodePtr, 2> both{first, second.node()};
                        const std::int64_t same = api::first_passing(make_map(both, nullptr), test);
                        std::ranges::advance(own, same);
                        std::ranges::advance(theirs, same);
                    });
            }
        }
        note_unfit_elements();
        return false;
    }
};

} // namespace clcoll::detail::drop_in
