#pragma once
// sort and stable_sort. Both are stable, and with the standard's comparators put NaN last.

#include <clcoll/detail/drop_in/host_sort.hpp>
#include <clcoll/detail/drop_in/outputs.hpp>
#include <clcoll/detail/members/algorithm_members.hpp>

#include <algorithm>
#include <bit>
#include <cmath>

namespace clcoll::detail::drop_in {

/// Whether `F` means the order of the fields, which needs no function on the device.
template <class F, class T>
concept IsFieldOrder =
    Element<T> && !Struct<T> && (Ascends<F, T> || Descends<F, T>) && !HasOwn < Descends<F, T> ? Op::greater : Op::less,
        T, T > ;

template <class F>
struct FieldOrder {
    template <Element T>
    bool operator()(const T& a, const T& b) const {
        int order = 0;
        const auto compare = [&order]<class Leaf>(const Leaf& x, const Leaf& y) {
            if (order == 0) order = (Descends<F, T> ? -1 : 1) * ((y < x) - (x < y));
            if constexpr (AnyFloat<Leaf>) {
                if (order == 0) order = std::isnan(x) - std::isnan(y);
            }
        };
        for_each_leaf(compare, a, b);
        return order < 0;
    }
};

/// Whether no two of them tie and yet can be told apart, and none is NaN.
template <Input In>
bool has_plain_order(In& in) {
    // A number, since g++ does not vectorise a loop that joins bools.
    unsigned odd_ones = 0;
    const auto look = [&]<class Leaf>(const Leaf& leaf) {
        if constexpr (AnyFloat<Leaf>) {
            odd_ones |= (leaf != leaf ? 1U : 0U) | (to_bits(leaf) == to_bits(static_cast<Leaf>(-0.0F)) ? 1U : 0U);
        }
    };
    for (const ValueOf<In>& element : in) for_each_leaf(look, element);
    return odd_ones == 0;
}

struct Sort : Algorithm {
    template <std::ranges::forward_range In, Lambda F = std::less<>>
    void operator()(In&& in, F less = {}) const {
        using T = ValueOf<In>;
        if constexpr (!std::ranges::random_access_range<In> || std::same_as<T, bool>) {
            std::vector<std::conditional_t<std::same_as<T, bool>, char, T>> copy(std::ranges::begin(in), end_of(in));
            if constexpr (std::same_as<T, bool>) {
                (*this)(copy, [&less](char a, char b) -> bool { return PlainFunction<F>(less)(a != 0, b != 0); });
            } else {
                (*this)(copy, std::move(less));
            }
            std::move(copy.begin(), copy.end(), std::ranges::begin(in));
        } else {
            if constexpr (FitsDevice<In>) {
                api::DropInSite& site = drop_in_site<Sort, F, In>;
                if (is_worth_weighing(*this, site, in, reads_device<F, T>()) && ran_on_device(site, in, less)) return;
            } else {
                note_unfit_elements();
            }
            if constexpr (IsFieldOrder<F, T>) {
                if (has_plain_order(in)) return std::sort(std::ranges::begin(in), end_of(in), less);
            }
            auto order = host_order<T>(less);
            if constexpr (std::ranges::contiguous_range<In> && std::is_trivially_copyable_v<T> && std::copyable<T>) {
                MergeSort<T, decltype(order)>{order}(std::ranges::data(in), std::ranges::distance(in));
            } else {
                std::stable_sort(std::ranges::begin(in), end_of(in), std::move(order));
            }
        }
    }

    template <class F, class T>
    static consteval bool reads_device() {
        if constexpr (IsFieldOrder<F, T>) {
            return false;
        } else {
            return DeviceScalar<Returned<F, T&, T&>>;
        }
    }

    template <class T, class F>
    static auto host_order(F& less) {
        if constexpr (IsFieldOrder<F, T>) {
            return FieldOrder<F>{};
        } else {
            // `std::sort` allows a comparator that takes `T&`, and `std::stable_sort` does not.
            return [less = PlainFunction<F>(less)](const T& a, const T& b) mutable -> bool {
                return static_cast<bool>(less(const_cast<T&>(a), const_cast<T&>(b)));
            };
        }
    }

    template <class In, class F>
    [[gnu::noinline]] static bool ran_on_device(api::DropInSite& site, In& in, F& less) {
        using T = ValueOf<In>;
        const std::int64_t n = std::ranges::distance(in);
        const auto place = [&](const Order& order) {
            const auto work = [&] {
                sort_on_device(std::ranges::begin(in), n, less, order, longest_sort(layout_of<T>().types));
            };
            const Destination<std::ranges::iterator_t<In>> out{"sort", std::ranges::begin(in)};
            return api::place_drop_in(
                       {.site = site,
                        .pattern = order.precedes ? Pattern::merge_sort : Pattern::radix_sort,
                        .n = n,
                        .bytes = 2 * sizeof(T),
                        .functions = order.precedes ? std::span(&*order.precedes, 1) : std::span<const Callback>(),
                        .written = out.written(n),
                        .reads_device = reads_device<F, T>()},
                       std::cref(work)) == Place::device;
        };
        if constexpr (IsFieldOrder<F, T>) {
            return place(Order{{.descends = Descends<F, T>}});
        } else {
            return place(Order{{}, DeviceFunction<F, bool, T&, T&>(less).callback()});
        }
    }

    /// What the device cannot hold is sorted in halves, which the host merges. A half that is sorted already does not
    /// change what a stable sort of the whole gives.
    template <std::random_access_iterator I, class F>
    static void sort_on_device(I first, std::int64_t n, F& less, const Order& order, std::int64_t longest) {
        if (n <= longest) {
            std::ranges::subrange<I> part(first, first + n);
            const NodePtr sorted = api::sort(store(Borrowed<decltype(part)>(part).node()), order);
            return Destination<I>{"sort", first}.template receive<std::iter_value_t<I>>(n, sorted);
        }
        sort_on_device(first, n / 2, less, order, longest);
        sort_on_device(first + n / 2, n - n / 2, less, order, longest);
        std::inplace_merge(first, first + n / 2, first + n, host_order<std::iter_value_t<I>>(less));
    }
};

} // namespace clcoll::detail::drop_in
