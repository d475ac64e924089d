#pragma once

#include <clcoll/detail/lambda.hpp>

#include <utility>

namespace clcoll {

namespace detail {

/// What `compiled` gives.
template <Lambda F>
class AsCompiled {
public:
    explicit AsCompiled(F f) : f_(std::move(f)) {}

    template <class... X>
        requires(!(OwnOperand<X> || ...) && Takes<F&, X...>)
    decltype(auto) operator()(X&&... arguments) const {
        return invoke_plain(f_, std::forward<X>(arguments)...);
    }

    /// Inside a traced function.
    template <ValueOperand... X>
        requires((OwnOperand<X> || ...) && Takes<F&, Plain<X>&...>)
    auto operator()(const X&... arguments) const {
        return call_compiled<CompiledResult<F&, Plain<X>&...>>(*this, lift(arguments)...);
    }

private:
    mutable F f_;
};

template <class F, class... T>
inline constexpr bool prefers_compiling<AsCompiled<F>, T...> = true;

} // namespace detail

/// `f` with the meaning that C++ gives it on plain values, even if it has `auto` parameters.
template <detail::Lambda F>
detail::AsCompiled<F> compiled(F f) {
    return detail::AsCompiled<F>(std::move(f));
}

} // namespace clcoll
