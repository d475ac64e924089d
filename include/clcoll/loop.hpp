#pragma once
// Loops inside a function.

#include <clcoll/detail/core/sequence.hpp>
#include <clcoll/operators.hpp>
#include <clcoll/view.hpp>

#include <array>
#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace clcoll {

/// A sequence inside a function. Its maps and filters become the body of one loop, written where it is consumed;
/// their lambdas are called then. Every result is made of `Expr`s.
template <Element T>
class CLLoop {
public:
    using value_type = T;

    CLLoop(detail::FromNode /*tag*/, detail::SequenceRecipe recipe) : recipe_(std::move(recipe)) {}

    template <detail::Lambda F>
    auto map(F f) const {
        using R = detail::ResultOf<F, T>;
        return then<R, R>(Kind::map, std::move(f));
    }

    template <detail::Lambda F>
    CLLoop filter(F keep) const {
        return then<T, bool>(Kind::filter, std::move(keep));
    }

    /// (value, index). After a filter, the index counts survivors.
    CLLoop<std::tuple<T, std::int64_t>> zip_with_index() const { return {detail::FromNode{}, with({Kind::index})}; }

    auto sum() const {
        if constexpr (detail::HasOwn<detail::Op::add, T, T>) {
            return fold(detail::Total<T>{}, detail::Own<detail::Op::add>{});
        } else {
            return builtin<detail::TotalOfFields<T>>(detail::Reduction::sum);
        }
    }

    auto product() const {
        static_assert(
            !detail::HasOwn<detail::Op::multiply, T, T>,
            "clcoll: a type with its own * does not say what its one is; write fold(one, std::multiplies<>{})");
        if constexpr (detail::is_complex<T>) {
            return fold(T{1}, [](const Expr<T>& a, const Expr<T>& b) { return a * b; });
        } else {
            return builtin<detail::TotalOfFields<T>>(detail::Reduction::product);
        }
    }

    detail::Traced<T> min() const
        requires detail::Ordered<T>
    {
        return extreme<T>(detail::Reduction::min);
    }

    detail::Traced<T> max() const
        requires detail::Ordered<T>
    {
        return extreme<T>(detail::Reduction::max);
    }

    Expr<std::int64_t> argmin() const
        requires detail::Ordered<T>
    {
        return extreme<std::int64_t>(detail::Reduction::argmin);
    }

    Expr<std::int64_t> argmax() const
        requires detail::Ordered<T>
    {
        return extreme<std::int64_t>(detail::Reduction::argmax);
    }

    Expr<std::int64_t> count() const {
        return then<bool, bool>(Kind::map,
                                [](const auto& /*element*/) { return Expr<bool>(detail::baked(detail::known(true))); })
            .sum();
    }

    template <detail::Lambda F>
    Expr<std::int64_t> count(F test) const {
        return then<bool, bool>(Kind::map, std::move(test)).sum();
    }

    /// Stops at the first element that passes.
    template <detail::Lambda F = std::identity>
    Expr<bool> any(F test = {}) const {
        return then<bool, bool>(Kind::map, std::move(test)).template builtin<bool>(detail::Reduction::any);
    }

    /// Stops at the first element that fails.
    template <detail::Lambda F = std::identity>
    Expr<bool> all(F test = {}) const {
        return then<bool, bool>(Kind::map, std::move(test)).template builtin<bool>(detail::Reduction::all);
    }

    /// `state = f(state, element)` for each element in order. The state has the type of `f(init, element)`.
    template <detail::ValueOperand Init, detail::Lambda F>
    auto fold(const Init& init, const F& f) const {
        using R = detail::ResultOf<F, detail::Plain<Init>, T>;
        auto state = detail::values_of_element<R>(init);
        detail::fold_sequence(recipe_, state, detail::Body(detail::body_of<R, R, T>(f)));
        return detail::element_of_values<R>(state.data());
    }

    /// Calls `f` on each element in order, for the stores that it makes in a `parallel_for`. The elements are const,
    /// since they are copies.
    template <detail::Lambda F>
    void for_each(const F& f) const {
        const auto step = [&f](const detail::Value* in, detail::Value* /*out*/) {
            const detail::Traced<T> element = detail::read_values<T>(in);
            detail::call_for_stores(f, element);
        };
        detail::fold_sequence(recipe_, {}, detail::Body(step));
    }

private:
    template <Element>
    friend class CLLoop;
    using Kind = detail::SequenceStage::Kind;

    detail::SequenceRecipe with(detail::SequenceStage stage) const {
        detail::SequenceRecipe longer = recipe_;
        longer.stages.push_back(std::move(stage));
        return longer;
    }

    /// A sequence of `U`, after a stage that gives an `R`. The lambda is shared, as it may not be copyable.
    template <Element U, Element R, class F>
    CLLoop<U> then(Kind kind, F f) const {
        const auto apply = [kept = std::make_shared<const F>(std::move(f))](
                               const detail::Value* in, detail::Value* out) { detail::body_of<R, T> (*kept)(in, out); };
        return {detail::FromNode{}, with({kind, detail::fiber_count<R>, apply})};
    }

    template <Element R>
    detail::Traced<R> builtin(detail::Reduction kind) const {
        std::array<detail::Value, detail::fiber_count<R>> results;
        detail::reduce_sequence(recipe_, kind, detail::fiber_types<T>, detail::fiber_types<R>, results.data());
        return detail::element_of_values<R>(results.data());
    }

    template <Element R>
    detail::Traced<R> extreme(detail::Reduction kind) const {
        if constexpr (detail::HasOwn<detail::Op::less, T, T>) {
            const bool wants_least = kind == detail::Reduction::min || kind == detail::Reduction::argmin;
            const auto indexed = zip_with_index();
            const auto best = indexed.fold(std::tuple<T, std::int64_t>(), [=](const auto& so_far, const auto& next) {
                const detail::Compute<detail::Op::less> less;
                const auto& [x, position] = next;
                return position == 0 || (wants_least ? less(x, std::get<0>(so_far)) : less(std::get<0>(so_far), x))
                           ? next
                           : so_far;
            });
            // As the built-in ones do, this fails if there is no element.
            const auto first = indexed.map([](const auto& /*x*/, const auto& position) { return position; }).min();
            return select(first == 0, std::get<std::same_as<R, T> ? 0 : 1>(best), R{});
        } else {
            return builtin<R>(kind);
        }
    }

    detail::SequenceRecipe recipe_;
};

namespace detail {

template <class... X>
consteval auto find_counter_type() {
    if constexpr (((std::integral<Plain<X>> && !std::same_as<Plain<X>, bool>) && ...)) {
        return std::common_type_t<Plain<X>...>{};
    } else {
        static_assert(never<X...>, "clcoll: the bounds of loop must be integers; write cast<int>(n)");
        return 0;
    }
}

template <class X>
concept Bound = ValueOperand<X> && Primitive<Plain<X>>;

template <Primitive T, Bound X>
Value bound_value(const X& bound) {
    return clcoll_value(lift_as<T>(bound));
}

} // namespace detail

/// 0, 1, ..., up to but not including `n`, of `n`'s type.
template <detail::Bound N>
auto loop(const N& n) {
    using T = decltype(detail::find_counter_type<N>());
    return CLLoop<T>(detail::FromNode{}, {std::nullopt, detail::bound_value<T>(n), {}});
}

template <detail::Bound From, detail::Bound To>
auto loop(const From& from, const To& to) {
    using T = decltype(detail::find_counter_type<From, To>());
    return CLLoop<T>(detail::FromNode{}, {detail::bound_value<T>(from), detail::bound_value<T>(to), {}});
}

/// The elements of an array or view.
template <detail::Collection C>
CLLoop<detail::Plain<C>> loop(const C& collection) {
    using T = detail::Plain<C>;
    if (detail::current_tracer() == nullptr) {
        std::vector<T> elements = collection.to_vector();
        const auto n = static_cast<std::int64_t>(elements.size());
        return loop(n).map([all = std::move(elements)](const Expr<std::int64_t>& k) -> T {
            return all[static_cast<std::size_t>(k.get())];
        });
    }
    auto [node, length] = detail::with_traced_length(clcoll_node(collection));
    const auto read = [table = std::move(node), through = clcoll_through(collection)](const detail::Value* index,
                                                                                      detail::Value* element) {
        detail::read_in_trace(table, through, index, element);
    };
    return {detail::FromNode{},
            {std::nullopt, length, {{detail::SequenceStage::Kind::map, detail::fiber_count<T>, read}}}};
}

} // namespace clcoll
