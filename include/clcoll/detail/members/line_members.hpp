#pragma once
// The members of every collection that take each line along an axis by itself. A reduction drops that axis, unless its
// last argument is `keep_axis`. A negative axis counts from the last.

#include <clcoll/detail/core/shapes.hpp>
#include <clcoll/detail/members/table_members.hpp>

#include <concepts>
#include <cstdint>
#include <functional>
#include <utility>

namespace clcoll::detail {

template <class Self, Element T, int Rank>
class LineMembers : public TableMembers<Self, T> {
    /// `std::int64_t`, in a form that leaves its arrays incomplete until they are used.
    using Position = std::conditional_t<Element<T>, std::int64_t, T>;

public:
    template <std::same_as<KeepAxis>... Keep>
    [[nodiscard]] auto sum_axis(std::int64_t axis, Keep... keep) const {
        if constexpr (HasOwn<Op::add, T, T>) {
            return view_with_shape<Total<T>>(node_as<Total<T>>(self()), self().shape())
                .reduce_axis(axis, Total<T>{}, Own<Op::add>{}, keep...);
        } else {
            return builtin<TotalOfFields<T>>("sum_axis", Reduction::sum, axis, keep...);
        }
    }

    template <ValueOperand Init, Lambda F = std::plus<>, std::same_as<KeepAxis>... Keep>
    [[nodiscard]] auto reduce_axis(std::int64_t axis, const Init& init, const F& op = {}, Keep... keep) const {
        if constexpr (std::same_as<F, KeepAxis>) {
            return reduce_axis(axis, init, std::plus<>{}, op);
        } else {
            using R = ResultOf<F, Plain<Init>, T>;
            const ElementOperator<F, R, T, Start::init> function(op);
            return reduced<R>(api::fold_along({function.elements_of(self()), self().shape()}, axis,
                                              scalar_node<R>(init), function.op()),
                              axis, keep...);
        }
    }

    template <std::same_as<KeepAxis>... Keep>
    [[nodiscard]] auto mean_axis(std::int64_t axis, Keep... keep) const {
        if constexpr (!std::is_void_v<Divisor<T>>) {
            const auto zeros = self().map([](const auto& /*element*/) { return std::int64_t{0}; });
            // The largest of no zeros fails with the error for an empty line.
            const auto counts = zeros.max_axis(axis, keep...) + (zeros + 1).sum_axis(axis, keep...);
            const auto means = sum_axis(axis, keep...) / cast<Divisor<T>>(counts);
            if constexpr (Collection<decltype(means)>) {
                return means.eval();
            } else {
                return means;
            }
        } else {
            static_assert(!has_own_mean<T>(), "clcoll: a part of this element has its own + and /; take the mean_axis "
                                              "of each part by itself, with get<I>() or field(...)");
            if constexpr (HasOwn<Op::add, T, T>) this->require_sums_of_fields();
            return builtin<Mean<T>>("mean_axis", Reduction::mean, axis, keep...);
        }
    }

    /// The population variance.
    template <std::same_as<KeepAxis>... Keep>
        requires Number<T>
    [[nodiscard]] auto variance_axis(std::int64_t axis, Keep... keep) const {
        return reduced<Mean<T>>(variance_along(shaped(), axis), axis, keep...);
    }

    template <std::same_as<KeepAxis>... Keep>
        requires Ordered<T>
    [[nodiscard]] auto min_axis(std::int64_t axis, Keep... keep) const {
        return extreme<T>("min_axis", Reduction::min, axis, keep...);
    }

    template <std::same_as<KeepAxis>... Keep>
        requires Ordered<T>
    [[nodiscard]] auto max_axis(std::int64_t axis, Keep... keep) const {
        return extreme<T>("max_axis", Reduction::max, axis, keep...);
    }

    template <std::same_as<KeepAxis>... Keep>
        requires Ordered<T>
    [[nodiscard]] auto argmin_axis(std::int64_t axis, Keep... keep) const {
        return extreme<Position>("argmin_axis", Reduction::argmin, axis, keep...);
    }

    template <std::same_as<KeepAxis>... Keep>
        requires Ordered<T>
    [[nodiscard]] auto argmax_axis(std::int64_t axis, Keep... keep) const {
        return extreme<Position>("argmax_axis", Reduction::argmax, axis, keep...);
    }

    /// `inclusive_scan(op)` of each line.
    template <Lambda F = std::plus<>>
    [[nodiscard]] auto scan_axis(std::int64_t axis, const F& op = {}) const {
        using R = ResultOf<F, T, T>;
        const ElementOperator<F, R, T, Start::element> function(op);
        const Shape<Rank> shape = self().shape();
        return array_with_shape<R>(api::scan_along({function.elements_of(self()), shape}, axis, function.op()), shape);
    }

    template <Lambda F = DefaultOrder>
    [[nodiscard]] auto sort_axis(std::int64_t axis, const F& less = {}) const {
        return array<T, Rank>(ordered({"sort_axis", axis}, less));
    }

    /// The positions along the axis that `sort_axis` takes its elements from.
    template <Lambda F = DefaultOrder>
    [[nodiscard]] auto argsort_axis(std::int64_t axis, const F& less = {}) const {
        return array<Position, Rank>(ordered({"argsort_axis", axis, LineOrder::Gives::positions}, less));
    }

    /// `top_k(k, less)` of each line.
    template <Lambda F = DefaultOrder>
    [[nodiscard]] auto top_k_axis(std::int64_t axis, std::int64_t k, const F& less = {}) const {
        return array<T, Rank>(ordered({"top_k_axis", axis, LineOrder::Gives::elements, k}, less));
    }

protected:
    using TableMembers<Self, T>::TableMembers;

    Shaped shaped() const { return {this->node(), self().shape()}; }

private:
    const Self& self() const { return static_cast<const Self&>(*this); }

    template <Element R, int NewRank>
    static auto array(Shaped result) {
        return array_with_shape<R>(std::move(result.node), result.extents.as<NewRank>());
    }

    template <Element R>
    static auto reduced(Shaped result, std::int64_t /*axis*/) {
        return array<R, Rank - 1>(std::move(result));
    }

    template <Element R>
    static auto reduced(Shaped result, std::int64_t axis, KeepAxis /*keep*/) {
        return array<R, Rank>(with_new_axis("keep_axis", std::move(result), axis));
    }

    template <Element R, class... Keep>
    auto builtin(const char* operation, Reduction kind, std::int64_t axis, Keep... keep) const {
        return reduced<R>(reduce_along(operation, shaped(), axis, kind, fiber_types<R>), axis, keep...);
    }

    template <Element R, class... Keep>
    auto extreme(const char* operation, Reduction kind, std::int64_t axis, Keep... keep) const {
        if constexpr (HasOwn<Op::less, T, T>) {
            const bool is_position = kind == Reduction::argmin || kind == Reduction::argmax;
            LineOrder wanted{operation, axis, is_position ? LineOrder::Gives::positions : LineOrder::Gives::elements};
            if (kind == Reduction::max || kind == Reduction::argmax) wanted.top = 1;
            return reduced<R>(first_along(operation, ordered(wanted, DefaultOrder{}), axis), axis, keep...);
        } else {
            return builtin<R>(operation, kind, axis, keep...);
        }
    }

    template <class F>
    Shaped ordered(const LineOrder& wanted, const F& less) const {
        Shaped result;
        with_order<T>(less,
                      [&](const Order& order) { return (result = api::sort_along(shaped(), wanted, order)).node; });
        return result;
    }
};

} // namespace clcoll::detail
