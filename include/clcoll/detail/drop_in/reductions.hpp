#pragma once
// reduce, transform_reduce, accumulate and inner_product.

#include <clcoll/detail/drop_in/maps.hpp>

#include <array>
#include <functional>

namespace clcoll::detail::drop_in {

struct Unchanged {
    template <class X>
    X&& operator()(X&& x) const {
        return static_cast<X&&>(x);
    }
};

/// The terms of a fold or scan on the device: `f` of the elements, or the elements as they are.
template <Storable Term, class F, class... In>
class DeviceTerms {
public:
    explicit DeviceTerms(F& f) : function_(f) {}

    Callback callback() const { return function_.callback(); }

    NodePtr of(const Borrowed<In>&... inputs) const {
        if constexpr (std::same_as<F, Unchanged> && (std::same_as<Term, ValueOf<In>> && ...)) {
            return (inputs.node(), ...);
        } else {
            return mapped<Term>(callback(), inputs...);
        }
    }

private:
    DeviceFunction<F, Term, Argument<In>...> function_;
};

/// An operator sees the terms as they are, unless it cannot take them beside a total.
template <class Op, class R, class Term>
using Operand = std::conditional_t<Takes<Op&, R, Term>, Term, R>;

template <class R, class Op, class X>
R step(Op& op, R&& total, X&& term) {
    if constexpr (Takes<Op&, R, X>) {
        return plain_as<R>(op(std::move(total), static_cast<X&&>(term))); // NOLINT(bugprone-move-forwarding-reference)
    } else {
        return plain_as<R>(op(std::move(total), plain_as<R>(term))); // NOLINT(bugprone-move-forwarding-reference)
    }
}

template <class Op, class R>
concept AddsFloats =
    (std::floating_point<R> || is_complex<R>) && (std::same_as<Op, std::plus<>> || std::same_as<Op, std::plus<R>>);

/// Adds the next `n` terms by halves, so that no run of floats is long. The runs lie side by side, as in a vector.
template <class R, std::invocable Next>
R sum_by_halves(std::int64_t n, Next& next) {
    constexpr std::int64_t lanes = 8;
    if (n > 32 * lanes) {
        const std::int64_t half = n / (2 * lanes) * lanes;
        const R front = sum_by_halves<R>(half, next);
        return front + sum_by_halves<R>(n - half, next);
    }
    Next own = next;
    std::array<R, lanes> sums;
    sums.fill(-R{});
    for (; n >= lanes; n -= lanes) {
#pragma GCC unroll 8
        for (R& sum : sums) sum += own();
    }
    for (; n > 0; --n) sums[0] += own();
    std::construct_at(std::addressof(next), std::move(own));
    return ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
}

struct Fold : Algorithm {
    /// Whether the host may add floats in another order than a loop does.
    enum class Order : std::uint8_t { kept, free };

    template <Order order, class R, class Op, class F, class In, class... Second>
    R fold(R total, Op& op, F& f, In& in, Second&... second) const {
        using Term = Operand<Op, R, PlainResult<F, Argument<In>, Argument<Second>...>>;
        if constexpr (FitsDevice<In, Second...> && Storable<R> && Storable<Term>) {
            constexpr bool reads_device = DeviceScalar<Returned<F, Argument<In>, Argument<Second>...>>;
            api::DropInSite& site = drop_in_site<Fold, R, Op, F, In, Second...>;
            if (is_worth_weighing(*this, site, in, reads_device)) {
                if (const std::optional<R> result = on_device<R, Term>(site, total, op, f, in, second...))
                    return *result;
            }
        } else {
            note_unfit_elements();
        }
        if constexpr (order == Order::free && AddsFloats<Op, R> && std::ranges::forward_range<In>) {
            auto next = [f = PlainFunction<F>(f), first = std::ranges::begin(in),
                         ... others = std::ranges::begin(second)]() mutable {
                const R term = plain_as<R>(f(*first, *others...));
                ++first, (++others, ...);
                return term;
            };
            return total + sum_by_halves<R>(std::ranges::distance(in), next);
        } else {
            return loop(std::move(total), PlainFunction<Op>(op), PlainFunction<F>(f), std::ranges::begin(in),
                        std::ranges::end(in), std::ranges::begin(second)...);
        }
    }

    template <class R, class Op, class F, class First, class Last, class... Second>
    static R loop(R total, Op op, F f, First first, Last last, Second... second) {
        for (; first != last; ++first, (++second, ...))
            total = drop_in::step<R>(op, std::move(total), f(*first, *second...));
        return total;
    }

    template <class R, class Term, class Op, class F, class In, class... Second>
    [[gnu::noinline]] std::optional<R> on_device(api::DropInSite& site, R init, Op& op, F& f, In& in,
                                                 Second&... second) const {
        const DeviceTerms<Term, F, In, Second...> terms(f);
        const DeviceFunction<Op, R, R&&, Term&&> combine(op);
        const std::array callbacks{combine.callback(), terms.callback()};
        std::optional<R> total;
        const auto work = [&] {
            total = value_of<R>(api::fold(terms.of(Borrowed<In>(in), Borrowed<Second>(second)...), constant_of(init),
                                          {callbacks[0], layout_of<R>().types}));
        };
        api::place_drop_in({.site = site,
                            .pattern = Pattern::reduction,
                            .n = std::ranges::distance(in),
                            .bytes = (sizeof(ValueOf<In>) + ... + sizeof(ValueOf<Second>)),
                            .functions = callbacks,
                            .reads_device = DeviceScalar<Returned<F, Argument<In>, Argument<Second>...>>},
                           std::cref(work));
        return total;
    }
};

struct Accumulate : Fold {
    template <Input In, class Init, Lambda Op = std::plus<>>
    Init operator()(In&& in, Init init, Op op = {}) const {
        Unchanged same;
        return fold<Order::kept>(std::move(init), op, same, in);
    }
};

struct InnerProduct : Fold {
    template <Input In, SecondInput Second, class Init, Lambda Op = std::plus<>, Lambda F = std::multiplies<>>
    Init operator()(In&& in, Second&& second, Init init, Op op = {}, F f = {}) const {
        auto&& range = drop_in::rereadable(in);
        auto&& other = drop_in::second_input("inner_product", second, range);
        return fold<Order::kept>(std::move(init), op, f, range, other);
    }
};

struct TransformReduce : Fold {
    template <Input In, class Init, Lambda Op, Lambda F>
    Init operator()(In&& in, Init init, Op op, F f) const {
        return reduce(std::move(init), op, f, in);
    }

    template <Input In, SecondInput Second, class Init>
    Init operator()(In&& in, Second&& second, Init init) const {
        return (*this)(in, second, std::move(init), std::plus<>{}, std::multiplies<>{});
    }

    template <Input In, SecondInput Second, class Init, Lambda Op, Lambda F>
    Init operator()(In&& in, Second&& second, Init init, Op op, F f) const {
        auto&& range = drop_in::rereadable(in);
        auto&& other = drop_in::second_input("transform_reduce", second, range);
        return reduce(std::move(init), op, f, range, other);
    }

    /// The total has the type of `op(init, term)` if both are clcoll's elements, and that of `init` only at the end.
    template <class Init, class Op, class F, class... In>
    Init reduce(Init init, Op& op, F& f, In&... in) const {
        using Combined = PlainResult<Op, Init, Operand<Op, Init, PlainResult<F, Argument<In>...>>>;
        using R = std::conditional_t<Element<Init> && Element<Combined>, Combined, Init>;
        return plain_as<Init>(fold<Order::free>(plain_as<R>(std::move(init)), op, f, in...));
    }
};

struct Reduce : Algorithm {
    template <Input In, class Init = ValueOf<In>, Lambda Op = std::plus<>>
    Init operator()(In&& in, Init init = {}, Op op = {}) const {
        return TransformReduce{{*this}}(in, std::move(init), std::move(op), Unchanged{});
    }
};

} // namespace clcoll::detail::drop_in
