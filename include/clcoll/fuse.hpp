#pragma once

#include <clcoll/detail/core/fuse.hpp>

#include <concepts>
#include <type_traits>
#include <utility>

namespace clcoll {

/// Calls `f` and gives its result. The work that `f` asks for is scheduled as a whole, so that several results can
/// share one pass, and is enqueued when `f` ends or reads something.
template <std::invocable F>
std::invoke_result_t<F> fuse(F&& f) {
    using Result = std::invoke_result_t<F>;
    detail::FuseScope scope;
    if constexpr (std::is_void_v<Result>) {
        std::forward<F>(f)();
        scope.enqueue();
    } else {
        std::remove_const_t<Result> result = std::forward<F>(f)();
        scope.enqueue();
        return std::forward<std::remove_const_t<Result>>(result);
    }
}

} // namespace clcoll
