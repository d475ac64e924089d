#pragma once
// Each algorithm over host memory, on the device where that may pay and else as a plain loop.

#include <clcoll/array.hpp>
#include <clcoll/detail/host_arguments.hpp>
#include <clcoll/detail/host_loops.hpp>
#include <clcoll/detail/std_functors.hpp>
#include <clcoll/sources.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <tuple>

namespace clcoll {

/// With fewer elements, the algorithms over host memory run as plain loops.
inline constexpr std::int64_t device_threshold = 1 << 16;

namespace detail {

/// A function that reads device arrays would wait for each element on the host, so it goes to the device at any length.
template <class F, Element... T>
bool ran_on_device(std::int64_t n, const auto& work) {
    constexpr bool reads_device = DeviceScalar<decltype(call(std::declval<const F&>(), std::declval<T&>()...))>;
    return n >= (reads_device ? 1 : device_threshold) && try_on_device(std::cref(work));
}

template <class F, Element... T>
auto map_borrowed(const F& f, const HostElements<T>&... inputs) {
    using R = ResultOf<F, T...>;
    std::array<NodePtr, sizeof...(T)> nodes{clcoll_node(borrow(inputs.span()))...};
    return CLView<R>(FromNode{}, make_map(nodes, trace<R, T...>(f)));
}

struct HostTransform {
    template <InputRange In, Output Out, Lambda F>
    auto operator()(In&& in, Out&& out, const F& f) const {
        return run(destination_of("transform", out), traceable(f), input_of(in));
    }

    template <InputRange In, SecondInput Second, Output Out, Lambda F>
    auto operator()(In&& in, Second&& second, Out&& out, const F& f) const {
        const auto first = input_of(in);
        return run(destination_of("transform", out), traceable(f), first,
                   second_input_of("transform", std::forward<Second>(second), first.size()));
    }

    template <class Iterator, class F, Element... T>
    static Iterator run(Destination<Iterator> out, const F& f, const HostElements<T>&... inputs) {
        const std::int64_t n = std::min({inputs.size()...});
        out.require_room(n);
        if (ran_on_device<F, T...>(n, [&] { out.first = out.receive(map_borrowed(f, inputs...)); })) return out.first;
        return [n, &f](Iterator to, const T*... from) {
            for (std::int64_t i = 0; i < n; ++i, ++to) *to = call_plain<ResultOf<F, T...>>(f, from[i]...);
            return to;
        }(out.first, inputs.safe_from(out.first).data()...);
    }
};

struct HostTransformReduce {
    template <InputRange In, Element Init, Lambda Op, Lambda F>
    Init operator()(In&& in, Init init, const Op& op, const F& f) const {
        return run(init, op, traceable(f), input_of(in));
    }

    template <InputRange In, SecondInput Second, Element Init>
    Init operator()(In&& in, Second&& second, Init init) const {
        return (*this)(in, std::forward<Second>(second), init, std::plus<>{}, std::multiplies<>{});
    }

    template <InputRange In, SecondInput Second, Element Init, Lambda Op, Lambda F>
    Init operator()(In&& in, Second&& second, Init init, const Op& op, const F& f) const {
        const auto first = input_of(in);
        return run(init, op, traceable(f), first,
                   second_input_of("transform_reduce", std::forward<Second>(second), first.size()));
    }

    template <Element Init, class GivenOp, class F, Element... T>
    static Init run(Init init, const GivenOp& given, const F& f, const HostElements<T>&... inputs) {
        using Term = ResultOf<F, T...>;
        const auto& op = traceable_on<Init, Term>(given);
        using R = ResultOf<std::remove_cvref_t<decltype(op)>, Init, Term>;
        const std::int64_t n = std::min({inputs.size()...});
        if (n == 0) return init;
        R total{};
        if (!ran_on_device<F, T...>(n, [&] { total = map_borrowed(f, inputs...).reduce(init, op).get(); })) {
            const auto term = [&](std::int64_t i) { return call_plain<Term>(f, inputs.data()[i]...); };
            total = fold_plain(lower<R>(init), n, term, op);
        }
        return lower<Init>(total);
    }
};

struct Unchanged {
    template <class X>
    X operator()(const X& x) const {
        return x;
    }
};

struct HostReduce {
    template <InputRange In, Element Init = InputValue<In>, Lambda Op = std::plus<>>
    Init operator()(In&& in, Init init = {}, const Op& op = {}) const {
        return HostTransformReduce{}(in, init, op, Unchanged{});
    }
};

struct HostCountIf {
    template <InputRange In, Lambda F>
    std::ranges::range_difference_t<In> operator()(In&& in, const F& test) const {
        return count(input_of(in), traceable(test));
    }

    template <Element T, class F>
    static std::int64_t count(const HostElements<T>& input, const F& test) {
        std::int64_t passed = 0;
        if (ran_on_device<F, T>(input.size(), [&] { passed = borrow(input.span()).count(test).get(); })) return passed;
        return std::ranges::count_if(input.span(), [&test](const T& x) { return call_plain<bool>(test, x); });
    }
};

struct HostCopyIf {
    template <InputRange In, Output Out, Lambda F>
    auto operator()(In&& in, Out&& out, const F& test) const {
        return run(input_of(in), destination_of("copy_if", out), traceable(test));
    }

    template <Element T, class Iterator, class F>
    static Iterator run(const HostElements<T>& input, Destination<Iterator> out, const F& test) {
        const auto passes = [&test](const T& x) { return call_plain<bool>(test, x); };
        if (ran_on_device<F, T>(input.size(), [&] { out.first = out.receive(borrow(input.span()).filter(test)); }))
            return out.first;
        if (out.room < input.size()) out.require_room(std::ranges::count_if(input.span(), passes));
        const HostElements<T> safe = input.safe_from(out.first);
        return std::copy_if(safe.span().begin(), safe.span().end(), out.first, passes);
    }
};

/// As in std, the sums have the type of `init`, or else of the input.
struct HostInclusiveScan {
    template <InputRange In, Output Out, Lambda Op = std::plus<>>
    auto operator()(In&& in, Out&& out, const Op& op = {}) const {
        using T = InputValue<In>;
        return run(input_of(in), destination_of("inclusive_scan", out), traceable_on<T>(op), std::optional<T>());
    }

    template <InputRange In, Output Out, Lambda Op, Element Init>
    auto operator()(In&& in, Out&& out, const Op& op, Init init) const {
        static_assert(!drops_fractions<InputValue<In>, Init>(),
                      "clcoll: the sums have the type of init, which would cut each float down to an integer; write "
                      "0.0f instead of 0");
        return run(input_of(in), destination_of("inclusive_scan", out), traceable_on<Init>(op), std::optional(init));
    }

    template <Element T, class Iterator, class F, Element R>
    static Iterator run(const HostElements<T>& input, Destination<Iterator> out, const F& op, std::optional<R> total) {
        const std::int64_t n = input.size();
        out.require_room(n);
        const auto scan_into = [&](const HostOutput& output) {
            const TraceableOperator<F, R, T, Start::element> traceable(op);
            scan_to_host(traceable.elements_of(borrow(input.span())), traceable.op(),
                         total ? constant_node(*total) : nullptr, output);
            return n;
        };
        const auto scan = [&] {
            if constexpr (requires {
                              requires std::contiguous_iterator<Iterator> &&
                                           std::same_as<std::iter_reference_t<Iterator>, R&>;
                          }) {
                out.first = out.fill_with(scan_into);
            } else {
                const std::unique_ptr<R[]> sums(new R[static_cast<std::size_t>(n)]);
                out.first = out.copy_from(
                    std::span(sums.get(), static_cast<std::size_t>(scan_into({host_layout<R>(), sums.get(), n}))));
            }
        };
        if (n == 0 || ran_on_device<F, R, FoldedElement<F, R, T, Start::element>>(n, scan)) return out.first;
        const HostElements<T> safe = input.safe_from(out.first);
        R sum = total ? step_plain(op, *total, *input.data()) : lower<R>(*input.data());
        *out.first = sum;
        for (const T& x : safe.span().subspan(1)) *++out.first = sum = step_plain(op, sum, x);
        return ++out.first;
    }
};

struct HostSort {
    template <InputRange In, Lambda F = std::less<>>
        requires(std::ranges::forward_range<In> && std::ranges::output_range<In, std::ranges::range_value_t<In>>) ||
                std::same_as<std::ranges::range_value_t<In>, bool>
    void operator()(In&& range, const F& less = {}) const {
        using T = std::ranges::range_value_t<In>;
        if constexpr (Struct<T> && (Ascends<F, T> || Descends<F, T>)) {
            static_assert(never<T>, "clcoll: a struct's own < cannot be traced; pass it as a lambda, such as [](auto "
                                    "a, auto b) { return a.key < b.key; }");
        } else if constexpr (!Ascends<F, T> && !Descends<F, T> && !std::same_as<decltype(traceable(less)), const F&>) {
            (*this)(range, traceable(less));
        } else if constexpr (ArrayOf<In, T>) {
            run(std::span<T>(range), less);
        } else {
            const HostElements<T> copy(range);
            const std::span<T> elements(const_cast<T*>(copy.data()), copy.span().size());
            run(elements, less);
            std::copy(elements.begin(), elements.end(), std::ranges::begin(range));
        }
    }

    /// What the device cannot hold is sorted in halves, which the host merges.
    template <Element T, class F>
    static void sort_on_device(std::span<T> elements, const F& less, std::int64_t longest) {
        if (std::ssize(elements) <= longest) return borrow(elements).eval().sort(less).copy_to(elements);
        const std::span<T> front = elements.first(elements.size() / 2);
        sort_on_device(front, less, longest);
        sort_on_device(elements.subspan(front.size()), less, longest);
        std::inplace_merge(elements.begin(), elements.begin() + std::ssize(front), elements.end(),
                           [&less](const T& a, const T& b) { return precedes_plain(less, a, b); });
    }

    template <Element T, class F>
    static void run(std::span<T> elements, const F& less) {
        if (!ran_on_device<F, T, T>(std::ssize(elements),
                                    [&] { sort_on_device(elements, less, longest_sort(fiber_types<T>)); }))
            sort_plain(elements, less);
    }
};

} // namespace detail
} // namespace clcoll
