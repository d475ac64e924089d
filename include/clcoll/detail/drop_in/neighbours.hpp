#pragma once
// is_sorted, adjacent_difference, nth_element and rotate.

#include <clcoll/detail/drop_in/merges.hpp>
#include <clcoll/detail/drop_in/sorts.hpp>

#include <numeric>

namespace clcoll::detail::drop_in {

struct IsSorted : Selection {
    template <std::ranges::forward_range In, Lambda F = std::less<>>
    bool operator()(In&& in, F less = {}) const {
        bool is_sorted = true;
        const auto look = [&](const auto& input, const Callback& precedes) {
            is_sorted = value_of<bool>(api::is_sorted(input, Order{{}, precedes}));
        };
        // The host sees at once what is far from sorted.
        const auto first = std::ranges::begin(in);
        const auto front_end =
            std::ranges::next(first, may_require_device ? 0 : device_threshold, std::ranges::end(in));
        if (!std::is_sorted(first, front_end, PlainFunction<F>(less))) return false;
        if (front_end == std::ranges::end(in)) return true;
        if (ran_on_device<Argument<In>, Argument<In>>(Pattern::reduction, in, NoOutput{}, less, look)) return is_sorted;
        const auto seen = std::max<std::int64_t>(std::ranges::distance(first, front_end) - 1, 0);
        return std::is_sorted(std::ranges::next(first, seen), end_of(in), PlainFunction<F>(less));
    }
};

struct AdjacentDifference : Selection {
    template <Input In, Output Out, Lambda F = std::minus<>>
    auto operator()(In&& given, Out&& output, F op = {}) const {
        auto&& in = drop_in::rereadable(given);
        using T = ValueOf<In>;
        auto out = drop_in::destination_of("adjacent_difference", output);
        out.require_room_for(in);
        using R = StoredResult<PlainResult<F, T&, T&&>, decltype(out.first)>;
        if constexpr (Storable<R>) {
            const auto subtract = [&](const auto& input, const Callback& f) {
                std::array<NodePtr, 2> sides{make_drop(input, 1), make_slice(input, 0, -1, 1)};
                const NodePtr rest = store(api::map(sides, f, layout_of<R>().types.size()));
                wait_for(rest);
                drop_in::assign_through(out.first, T(*std::ranges::begin(in)));
                ++out.first;
                out.template receive<R>(size_of(rest), rest);
            };
            if (ran_on_device<T&, T&&>(Pattern::map, in, out, op, subtract, 0, std::type_identity<R>{}))
                return out.first;
        }
        const auto from_range = [&](auto to, auto& range) {
            return std::adjacent_difference(std::ranges::begin(range), end_of(range), to, PlainFunction<F>(op));
        };
        return out.write(from_range, in);
    }
};

struct NthElement : Selection {
    template <std::ranges::random_access_range In, Lambda F = std::less<>>
    void operator()(In&& in, std::ranges::iterator_t<In> nth, F less = {}) const {
        using T = ValueOf<In>;
        if (nth == std::ranges::end(in)) return;
        Destination<std::ranges::iterator_t<In>> out{"nth_element", std::ranges::begin(in)};
        bool is_done = false;
        const auto arrange = [&](const auto& input, const Callback& precedes) {
            if constexpr (Storable<T>) {
                if (size_of(input) > longest_sort(layout_of<T>().types)) return;
                const Order order = IsFieldOrder<F, T> ? Order{{.descends = Descends<F, T>}} : Order{{}, precedes};
                out.template receive<T>(size_of(input),
                                        store(api::around_nth(input, nth - std::ranges::begin(in), order)));
                is_done = true;
            }
        };
        const Pattern pattern = IsFieldOrder<F, T> ? Pattern::nth_by_radix : Pattern::nth_by_sort;
        if (ran_on_device<T&, T&>(pattern, in, out, less, arrange) && is_done) return;
        std::nth_element(std::ranges::begin(in), nth, end_of(in), Sort::host_order<T>(less));
    }
};

/// It only moves elements, which the host does sooner than it can send them anywhere.
struct Rotate : Algorithm {
    template <std::ranges::forward_range In>
    auto operator()(In&& in, std::ranges::iterator_t<In> middle) const {
        const auto first = std::ranges::begin(in);
        if constexpr (FitsDevice<In>) {
            if (may_require_device && api::device_is_required()) {
                const std::int64_t front = std::ranges::distance(first, middle);
                const NodePtr all = store(Borrowed<In>(in).node());
                Destination<std::ranges::iterator_t<In>>{"rotate", first}.template receive<ValueOf<In>>(
                    size_of(all), make_concat(make_drop(all, front), make_take(all, front)));
                return std::ranges::next(first, size_of(all) - front);
            }
        } else {
            note_unfit_elements();
        }
        return std::rotate(first, middle, end_of(in));
    }
};

} // namespace clcoll::detail::drop_in
