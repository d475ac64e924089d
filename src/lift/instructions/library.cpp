#include "lift/instructions/library.hpp"

#include "lift/instructions/floats.hpp"
#include "lift/instructions/machine.hpp"

#include <cmath>
#include <cstdlib>
#include <cstring>

namespace clcoll::detail::lifting {
namespace {

/// One call of a function on floats of one type.
struct MathCall {
    Term argument(std::size_t k) const { return joined(m.terms, m.vector_register(k), type); }
    void give(Term value, std::size_t k = 0) const { std::ranges::copy(Pack(value), m.vector_register(k).begin()); }
    void store(Register pointer, Term value) const { m.memory.store(m.get(pointer), Pack(value)); }

    // A complex float is passed in one register, and a complex double in two.
    Term real() const { return argument(0); }
    Term imaginary() const {
        return type == Type::f64 ? argument(1) : joined(m.terms, m.vector_register(0).subspan(4), type);
    }
    void give_complex(Term re, Term im) const {
        give(re);
        std::ranges::copy(Pack(im),
                          (type == Type::f64 ? m.vector_register(1) : m.vector_register(0).subspan(4)).begin());
    }

    Machine& m;
    Type type;
};

Term is_ordinary(Term x) { return unary(Op::isfinite, x) & negation(equal(x, x.like(0))); }

Term scaled(Term x, Term exponent) { return binary(Op::ldexp, x, exponent); }

void split_exponent(const MathCall& call) {
    const Term x = call.argument(0);
    const Term exponent = choose(is_ordinary(x), truncated(Type::u32, unary(Op::logb, x), Sign::yes) + 1,
                                 call.m.terms.literal(Type::u32, 0));
    call.store(rdi, exponent);
    call.give(scaled(x, -exponent));
}

void split_fraction(const MathCall& call) {
    const Term x = call.argument(0);
    const Term whole = unary(Op::trunc, x);
    call.store(rdi, whole);
    call.give(binary(Op::copysign, choose(unary(Op::isinf, x), x.like(0), x - whole), x));
}

/// The host takes the numbers for which the plain formulas overflow or lose the special values.
void require_moderate(const MathCall& call, Term size, double limit) {
    call.m.memory.require(less(size, number_like(size, limit)),
                          {{}, "it calls a complex function on an extreme number"});
}

void complex_exponential(const MathCall& call) {
    const Term angle = call.imaginary();
    require_moderate(call, call.real() + angle * angle.like(0), call.type == Type::f32 ? 88 : 709);
    const Term size = unary(Op::exp, call.real());
    call.give_complex(size * unary(Op::cos, angle), size * unary(Op::sin, angle));
}

void complex_root(const MathCall& call) {
    const Term re = call.real();
    const Term im = call.imaginary();
    const Term length = binary(Op::hypot, re, im);
    const Term is_nothing = equal(length, length.like(0));
    require_moderate(call, choose(is_nothing, length, length + binary(Op::divide, number_like(re, 1), length)), 1e30);
    const Term half = number_like(re, 0.5);
    const Term larger = unary(Op::sqrt, (length + unary(Op::fabs, re)) * half);
    const Term smaller = choose(is_nothing, length, binary(Op::divide, unary(Op::fabs, im) * half, larger));
    const Term is_left = less(re, re.like(0));
    call.give_complex(choose(is_left, smaller, larger), binary(Op::copysign, choose(is_left, larger, smaller), im));
}

class Library {
public:
    Library() {
#define UNARY(name)                                                                                                    \
    add_math<double(double)>(#name, ::name, ::name##f,                                                                 \
                             [](const MathCall& call) { call.give(unary(Op::name, call.argument(0))); });
#define BINARY(name)                                                                                                   \
    add_math<double(double, double)>(#name, ::name, ::name##f, [](const MathCall& call) {                              \
        call.give(binary(Op::name, call.argument(0), call.argument(1)));                                               \
    });
        CLCOLL_DETAIL_UNARY_MATH(UNARY)
        CLCOLL_DETAIL_BINARY_MATH(BINARY)
#undef UNARY
#undef BINARY
        add_other_math();
        add_complex_math();
        add_plain_functions();
    }

    std::map<std::string, Semantics, std::less<>> by_name;
    /// For a program that is linked statically, or calls through pointers.
    std::map<Address, const Semantics*> by_address;

private:
    using Math = std::function<void(const MathCall&)>;

    void add(const std::string& name, const Semantics& semantics, Address address = 0) {
        const Semantics& kept = by_name[name] = semantics;
        if (address != 0) by_address[address] = &kept;
    }

    void add_math(const std::string& name, const Math& math, std::array<Address, 2> addresses = {}) {
        add(name, [math](Machine& m) { math({m, Type::f64}); }, addresses[0]);
        add(name + "f", [math](Machine& m) { math({m, Type::f32}); }, addresses[1]);
    }

    template <class OnDoubles, class OnFloats>
    void add_math(const std::string& name, OnDoubles* on_doubles, OnFloats* on_floats, const Math& math) {
        add_math(name, math, {reinterpret_cast<Address>(on_doubles), reinterpret_cast<Address>(on_floats)});
    }

    void add_other_math() {
        using Unary = double(double);
        const auto to_long = [](Op rounding) -> Math {
            return [rounding](const MathCall& call) {
                call.m.set(rax, truncated(Type::u64, unary(rounding, call.argument(0)), Sign::yes));
            };
        };
        add_math<long(double)>("lround", ::lround, ::lroundf, to_long(Op::round));
        add_math<long long(double)>("llround", ::llround, ::llroundf, to_long(Op::round));
        add_math<long(double)>("lrint", ::lrint, ::lrintf, to_long(Op::rint));
        add_math<long long(double)>("llrint", ::llrint, ::llrintf, to_long(Op::rint));
        add_math<Unary>("nearbyint", ::nearbyint, ::nearbyintf,
                        [](const MathCall& call) { call.give(unary(Op::rint, call.argument(0))); });
        add_math("exp10", ::exp10, ::exp10f, [](const MathCall& call) {
            call.give(binary(Op::pow, number_like(call.argument(0), 10), call.argument(0)));
        });
        add_math<double(double, double, double)>("fma", ::fma, ::fmaf, [](const MathCall& call) {
            call.give(fused_multiply_add(call.argument(0), call.argument(1), call.argument(2)));
        });
        add_math("sincos", ::sincos, ::sincosf, [](const MathCall& call) {
            call.store(rdi, unary(Op::sin, call.argument(0)));
            call.store(rsi, unary(Op::cos, call.argument(0)));
        });
        const Math scale = [](const MathCall& call) {
            call.give(scaled(call.argument(0), call.m.get(rdi, Type::u32)));
        };
        add_math<double(double, int)>("ldexp", ::ldexp, ::ldexpf, scale);
        add_math<double(double, int)>("scalbn", ::scalbn, ::scalbnf, scale);
        add_math<double(double, long)>("scalbln", ::scalbln, ::scalblnf, [](const MathCall& call) {
            const Term exponent = call.m.get(rdi);
            const Term most = exponent.like(1 << 16);
            call.give(scaled(
                call.argument(0),
                convert(Type::u32, binary(Op::min, binary(Op::max, exponent, -most, Sign::yes), most, Sign::yes))));
        });
        add_math<double(double, int*)>("frexp", ::frexp, ::frexpf, split_exponent);
        add_math<double(double, double*)>("modf", ::modf, ::modff, split_fraction);
        add_math<int(double)>("ilogb", ::ilogb, ::ilogbf, [](const MathCall& call) {
            const Term exponent = truncated(Type::u32, unary(Op::logb, call.argument(0)), Sign::yes);
            call.m.set(rax, choose(unary(Op::isinf, call.argument(0)), exponent.like(INT32_MAX), exponent));
        });
    }

    void add_complex_math() {
        add_math("cabs", [](const MathCall& call) { call.give(binary(Op::hypot, call.real(), call.imaginary())); });
        add_math("carg", [](const MathCall& call) { call.give(binary(Op::atan2, call.imaginary(), call.real())); });
        add_math("cexp", complex_exponential);
        add_math("csqrt", complex_root);
    }

    void add_plain_functions() {
        const Semantics copy = [](Machine& m) {
            m.copy(m.get(rdi), m.get(rsi), m.get(rdx));
            m.set(rax, m.get(rdi));
        };
        const Semantics fill = [](Machine& m) {
            m.fill(m.get(rdi), m.get(rsi, Type::u8), m.get(rdx));
            m.set(rax, m.get(rdi));
        };
        add("memcpy", copy, reinterpret_cast<Address>(::memcpy));
        add("memmove", copy, reinterpret_cast<Address>(::memmove));
        add("memset", fill, reinterpret_cast<Address>(::memset));
        for (const auto& [name, of_name] : {std::pair{"abs", Type::u32}, {"labs", Type::u64}, {"llabs", Type::u64}}) {
            add(name, [type = of_name](Machine& m) {
                const Term x = m.get(rdi, type);
                m.set(rax, choose(has_top_bit(x), -x, x));
            });
        }
    }
};

const Library& library() {
    static const Library& known = *new Library; // A global's destructor may need it.
    return known;
}

} // namespace

const Semantics* library_function(std::string_view name) {
    const auto found = library().by_name.find(name);
    return found != library().by_name.end() ? &found->second : nullptr;
}

const Semantics* library_function(Address address) {
    const auto found = library().by_address.find(address);
    return found != library().by_address.end() ? found->second : nullptr;
}

} // namespace clcoll::detail::lifting
