// Arithmetic, comparisons and conversions of floats, for one lane and for all.

#include "lift/instructions/floats.hpp"
#include "lift/instructions/machine.hpp"

#include <fmt/core.h>

#include <vector>

namespace clcoll::detail::lifting {
namespace {

/// What the last two letters of a mnemonic say.
struct Format {
    const char* ending;
    Type type;
    bool is_scalar;

    std::size_t lane_count(const Machine& m) const {
        return is_scalar ? 1 : m.instruction().vector_length / size_of(type);
    }
};

constexpr std::array<Format, 4> formats{
    {{"ss", Type::f32, true}, {"sd", Type::f64, true}, {"ps", Type::f32, false}, {"pd", Type::f64, false}}};

/// A scalar instruction takes its other lanes from the operand `rest`.
template <std::invocable<std::size_t> Lane>
void write_floats(Machine& m, const Format& format, std::size_t rest, const Lane& lane) {
    const Pack lanes = lanes_of(format.lane_count(m), lane);
    format.is_scalar ? m.write_low_lane(lanes, m.read(rest)) : m.write_lanes(lanes, size_of(format.type));
}

Semantics of_two_floats(const Format& format, Term (*compute)(Term, Term)) {
    return [=](Machine& m) {
        const Pack a = m.source(1);
        const Pack b = m.source(0);
        write_floats(m, format, m.last() - 1,
                     [&](std::size_t k) { return compute(m.lane(a, k, format.type), m.lane(b, k, format.type)); });
    };
}

void of_one_float(Machine& m, const Format& format, Op op) {
    const Pack a = m.source(0);
    write_floats(m, format, m.last() - 1, [&](std::size_t k) { return unary(op, m.lane(a, k, format.type)); });
}

/// The rounding mode is known to be to nearest.
void round_floats(Machine& m, const Format& format) {
    constexpr std::array modes{Op::rint, Op::floor, Op::ceil, Op::trunc};
    if (m.instruction().name().starts_with("vrndscale") && (m.immediate() & 0xf0U) != 0)
        throw Refusal{"it rounds to a fraction"};
    of_one_float(m, format, (m.immediate() & 4U) != 0 ? Op::rint : modes[m.immediate() & 3U]);
}

Term compared(Term a, Term b, std::uint64_t predicate) {
    const auto unordered = [&] { return unary(Op::isnan, a) | unary(Op::isnan, b); };
    const bool is_negated = (predicate & 4U) != 0;
    Term holds;
    switch (predicate & 0b1011U) {
    case 0: holds = equal(a, b); break;
    case 1: holds = less(a, b); break;
    case 2: holds = at_most(a, b); break;
    case 3: holds = unordered(); break;
    case 8: holds = negation(less(a, b) | less(b, a)); break;
    case 9: holds = negation(at_most(b, a)); break;
    case 10: holds = negation(less(b, a)); break;
    default: holds = a->terms->truth(false);
    }
    return is_negated ? negation(holds) : holds;
}

void compare_floats(Machine& m, const Format& format) {
    const Pack a = m.source(1);
    const Pack b = m.source(0);
    const std::uint64_t predicate = m.immediate() & (m.instruction().is_avx ? 15U : 7U);
    std::vector<Term> truths(format.lane_count(m));
    for (std::size_t k = 0; k < truths.size(); ++k)
        truths[k] = compared(m.lane(a, k, format.type), m.lane(b, k, format.type), predicate);
    if (!format.is_scalar || m.is_mask(0)) return m.write_truths(truths, size_of(format.type));
    m.write_low_lane(Pack(flag(truths[0], integer_of(size_of(format.type)), ~0ULL)), a);
}

/// Each bit of `classes` stands for one kind of float.
Term is_in_classes(Term x, std::uint64_t classes) {
    const Term bits = as(integer_of(x.size()), x);
    const Term is_negative = has_top_bit(x);
    const Term is_nan = unary(Op::isnan, x);
    const Term is_quiet = has_bit(bits, x->type == Type::f32 ? 22 : 51);
    const Term is_nothing = equal(x, x.like(0));
    const Term is_finite = unary(Op::isfinite, x);
    const Term is_infinite = unary(Op::isinf, x);
    const std::array kinds{is_nan & is_quiet,
                           is_nothing & negation(is_negative),
                           is_nothing & is_negative,
                           is_infinite & negation(is_negative),
                           is_infinite & is_negative,
                           is_finite & negation(is_nothing | unary(Op::isnormal, x)),
                           is_finite & less(x, x.like(0)),
                           is_nan & negation(is_quiet)};
    Term is_any = x->terms->truth(false);
    for (std::size_t k = 0; k < kinds.size(); ++k) is_any = (classes >> k & 1U) != 0 ? is_any | kinds[k] : is_any;
    return is_any;
}

void classify(Machine& m, const Format& format) {
    const Pack a = m.source(0);
    std::vector<Term> truths(format.lane_count(m));
    for (std::size_t k = 0; k < truths.size(); ++k) truths[k] = is_in_classes(m.lane(a, k, format.type), m.immediate());
    m.write_truths(truths, size_of(format.type));
}

/// The digits of a mnemonic say which operands are multiplied, and which is added.
void add_fused(InstructionTable& table, const Format& format) {
    struct Signs {
        const char* name;
        bool negates_product;
        std::array<bool, 2> subtracts_in_even_and_odd;
    };
    for (const Signs signs : {Signs{"fmadd", false, {false, false}},
                              {"fmsub", false, {true, true}},
                              {"fnmadd", true, {false, false}},
                              {"fnmsub", true, {true, true}},
                              {"fmaddsub", false, {true, false}},
                              {"fmsubadd", false, {false, true}}}) {
        if (format.is_scalar && signs.subtracts_in_even_and_odd[0] != signs.subtracts_in_even_and_odd[1]) continue;
        for (const std::string order : {"132", "213", "231"}) {
            table[signs.name + order + format.ending] = [=](Machine& m) {
                const std::array operands{m.read(0), m.read(1), m.read(2)};
                write_floats(m, format, 0, [&](std::size_t k) {
                    const auto term = [&](std::size_t place) {
                        return m.lane(operands[static_cast<std::size_t>(order[place] - '1')], k, format.type);
                    };
                    return fused_multiply_add(signs.negates_product ? -term(0) : term(0), term(1),
                                              signs.subtracts_in_even_and_odd[k % 2] ? -term(2) : term(2));
                });
            };
        }
    }
}

void add_across_lanes(InstructionTable& table, const Format& format) {
    const Type type = format.type;
    table[std::string("addsub") + format.ending] = [=](Machine& m) {
        const Pack a = m.source(1);
        const Pack b = m.source(0);
        write_floats(m, format, 0, [&](std::size_t k) {
            return binary(k % 2 == 0 ? Op::subtract : Op::add, m.lane(a, k, type), m.lane(b, k, type));
        });
    };
    table[std::string("hadd") + format.ending] = [=](Machine& m) {
        const std::array sources{m.source(1), m.source(0)};
        const std::size_t per_block = 16 / size_of(type);
        write_floats(m, format, 0, [&](std::size_t k) {
            const Pack& from = sources[k % per_block / (per_block / 2)];
            const std::size_t first = k - k % per_block + 2 * (k % (per_block / 2));
            return m.lane(from, first, type) + m.lane(from, first + 1, type);
        });
    };
}

enum class Rounding : std::uint8_t { to_nearest, towards_zero };

Term converted(Type to, Term x, Sign sign, Rounding rounding) {
    if (ir::is_float(to)) return convert(to, x, sign);
    return truncated(to, rounding == Rounding::to_nearest ? unary(Op::rint, x) : x, sign);
}

Semantics convert_lanes(Type from, Type to, Sign sign, Rounding rounding = Rounding::to_nearest) {
    return [=](Machine& m) {
        const Pack a = m.source(0);
        const std::size_t count = m.instruction().vector_length / std::max(size_of(from), size_of(to));
        m.write_lanes(lanes_of(count, [&](std::size_t k) { return converted(to, m.lane(a, k, from), sign, rounding); }),
                      size_of(to));
    };
}

void add_conversions(InstructionTable& table, const Format& format) {
    const Type type = format.type;
    const Type other = type == Type::f32 ? Type::f64 : Type::f32;
    const std::string own = format.ending;
    const std::string to_other = "cvt" + own + "2" + own[0] + (type == Type::f32 ? "d" : "s");
    table[to_other] = !format.is_scalar ? convert_lanes(type, other, Sign::no) : [=](Machine& m) {
        m.write_low_lane(Pack(convert(other, m.lane(m.source(0), 0, type))), m.source(1));
    };
    for (const Sign sign : {Sign::yes, Sign::no}) {
        const std::string prefix = sign == Sign::yes ? "" : "u";
        for (const Rounding rounding : {Rounding::to_nearest, Rounding::towards_zero}) {
            const std::string from_float =
                fmt::format("{}{}2{}", rounding == Rounding::to_nearest ? "cvt" : "cvtt", own, prefix);
            if (format.is_scalar) {
                table[from_float + "si"] = [=](Machine& m) {
                    m.write(0, converted(integer_of(m.size(0)), m.lane(m.source(0), 0, type), sign, rounding));
                };
            } else {
                table[from_float + "dq"] = convert_lanes(type, Type::u32, sign, rounding);
                table[from_float + "qq"] = convert_lanes(type, Type::u64, sign, rounding);
            }
        }
        if (format.is_scalar) {
            table[fmt::format("cvt{}si2{}", prefix, own)] = [=](Machine& m) {
                m.write_low_lane(Pack(convert(type, m.integer(m.last()), sign)), m.source(1));
            };
        } else {
            table[fmt::format("cvt{}dq2{}", prefix, own)] = convert_lanes(Type::u32, type, sign);
            table[fmt::format("cvt{}qq2{}", prefix, own)] = convert_lanes(Type::u64, type, sign);
        }
    }
}

} // namespace

void add_float_arithmetic(InstructionTable& table) {
    for (const Format& format : formats) {
        const auto row = [&](const char* name) -> Semantics& { return table[name + std::string(format.ending)]; };
        row("add") = of_two_floats(format, [](Term a, Term b) { return a + b; });
        row("sub") = of_two_floats(format, [](Term a, Term b) { return a - b; });
        row("mul") = of_two_floats(format, [](Term a, Term b) { return a * b; });
        row("div") = of_two_floats(format, [](Term a, Term b) { return binary(Op::divide, a, b); });
        // In a tie or with a NaN the processor takes its second operand, and `std::min` its first.
        row("min") = of_two_floats(format, [](Term a, Term b) { return binary(Op::min, b, a); });
        row("max") = of_two_floats(format, [](Term a, Term b) { return binary(Op::max, b, a); });
        row("sqrt") = [format](Machine& m) { of_one_float(m, format, Op::sqrt); };
        row("round") = row("rndscale") = [format](Machine& m) { round_floats(m, format); };
        row("cmp") = [format](Machine& m) { compare_floats(m, format); };
        row("fpclass") = [format](Machine& m) { classify(m, format); };
        if (format.is_scalar) {
            row("comi") = row("ucomi") = [type = format.type](Machine& m) {
                m.flags = Flags::of_floats(m.lane(m.read(0), 0, type), m.lane(m.read(1), 0, type));
            };
        } else {
            add_across_lanes(table, format);
        }
        add_fused(table, format);
        add_conversions(table, format);
    }
}

} // namespace clcoll::detail::lifting
