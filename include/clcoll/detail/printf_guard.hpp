#pragma once
// g++ passes any object to printf, which then prints a meaningless number. These overloads are found through their
// arguments, and refuse the call.

#include <clcoll/detail/operand.hpp>

namespace clcoll {

#define CLCOLL_DETAIL_REFUSE(name)                                                                                     \
    template <class... X>                                                                                              \
        requires(detail::OwnOperand<X> || ...)                                                                         \
    int name(const X&... /*arguments*/) {                                                                              \
        static_assert(                                                                                                 \
            detail::never<X...>,                                                                                       \
            "clcoll: printf needs plain numbers; write a.sum().get(), and watch(name, x) inside a function");          \
        return 0;                                                                                                      \
    }

CLCOLL_DETAIL_REFUSE(printf)
CLCOLL_DETAIL_REFUSE(fprintf)
CLCOLL_DETAIL_REFUSE(sprintf)
CLCOLL_DETAIL_REFUSE(snprintf)

#undef CLCOLL_DETAIL_REFUSE

} // namespace clcoll
