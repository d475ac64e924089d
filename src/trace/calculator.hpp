#pragma once
// `Graph`'s operations on `Value`s, for library functions that run both in a trace and on the host.

#include "ir/types.hpp"
#include "trace/vocabulary.hpp"

#include <clcoll/detail/trace.hpp>

namespace clcoll::detail::tracing {

struct Calculator {
    static Type type(Value a) { return a.type; }

    template <Primitive T>
    static Value literal(T value) {
        return baked(known(value));
    }
    static Value literal(Type type, std::uint64_t bits) { return baked({bits, 0, type}); }
    /// `value` as a `type`.
    template <Primitive T>
    static Value number(Type type, T value) {
        return literal(type, bits_as(type, value));
    }

    static Value convert(Type to, Value a) { return compute(Op::convert, to, a); }
    static Value unary(Op op, Value a) { return compute(op, a.type, a); }
    static Value binary(Op op, Value a, Value b) { return compute(op, a.type, a, b); }
    template <Primitive T>
    static Value binary(Op op, Value a, T b) {
        return binary(op, a, number(a.type, b));
    }
    static Value select(Value condition, Value a, Value b) { return compute(Op::select, a.type, condition, a, b); }
};

inline constexpr Calculator calc;

} // namespace clcoll::detail::tracing
