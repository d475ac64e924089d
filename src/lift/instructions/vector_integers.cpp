// Arithmetic on vectors of integers, which compilers also use for a few neighbouring fields.

#include "lift/instructions/machine.hpp"

#include <vector>

namespace clcoll::detail::lifting {
namespace {

using LaneFunction = std::function<Term(Term, Term)>;

constexpr std::array<std::pair<const char*, Type>, 4> lane_endings{
    {{"b", Type::u8}, {"w", Type::u16}, {"d", Type::u32}, {"q", Type::u64}}};

std::size_t count_lanes(const Machine& m, Type type) { return m.instruction().vector_length / size_of(type); }

Semantics of_two_lanes(Type type, const LaneFunction& compute) {
    return [=](Machine& m) {
        const Pack a = m.source(1);
        const Pack b = m.source(0);
        const auto lane = [&](std::size_t k) { return compute(m.lane(a, k, type), m.lane(b, k, type)); };
        m.write_lanes(lanes_of(count_lanes(m, type), lane), size_of(type));
    };
}

void of_one_lane(Machine& m, Type type, const Pack& a, const std::function<Term(Term)>& compute) {
    m.write_lanes(lanes_of(count_lanes(m, type), [&](std::size_t k) { return compute(m.lane(a, k, type)); }),
                  size_of(type));
}

void compare_lanes(Machine& m, Type type, const LaneFunction& holds) {
    const Pack a = m.source(1);
    const Pack b = m.source(0);
    std::vector<Term> truths(count_lanes(m, type));
    for (std::size_t k = 0; k < truths.size(); ++k) truths[k] = holds(m.lane(a, k, type), m.lane(b, k, type));
    m.write_truths(truths, size_of(type));
}

Term compared_by_code(Term a, Term b, Sign sign, std::uint64_t code) {
    const std::array tests{equal(a, b), less(a, b, sign), at_most(a, b, sign), a->terms->truth(false)};
    return (code & 4U) != 0 ? negation(tests[code & 3U]) : tests[code & 3U];
}

/// Unlike in an integer register, a count past the width shifts everything out.
Term shifted_out(Op op, Term a, Term count, Sign sign) {
    const Term fits = less(count, count.like(a.width()));
    const Term beyond = sign == Sign::yes ? binary(op, a, a.like(a.width() - 1), sign) : a.like(0);
    return choose(fits, binary(op, a, convert(a->type, count) & (a.width() - 1), sign), beyond);
}

void add_lane_shifts(InstructionTable& table, const std::string& ending, Type type) {
    for (const auto& [name, op, sign] : {std::tuple{"psll", Op::shift_left, Sign::no},
                                         {"psrl", Op::shift_right, Sign::no},
                                         {"psra", Op::shift_right, Sign::yes}}) {
        const auto shift = [op = op, sign = sign](Term a, Term count) { return shifted_out(op, a, count, sign); };
        table[name + ending] = [=](Machine& m) {
            const bool is_given = m.instruction().immediate.has_value();
            const Term count =
                is_given ? m.terms.literal(Type::u64, m.immediate() & 0xffU) : m.lane(m.source(0), 0, Type::u64);
            of_one_lane(m, type, m.source(is_given ? 0 : 1), [&](Term a) { return shift(a, count); });
        };
        table[name + ("v" + ending)] = of_two_lanes(type, shift);
    }
    if (size_of(type) < 4) return;
    for (const bool goes_left : {true, false}) {
        table[(goes_left ? "prol" : "pror") + ending] = [=](Machine& m) {
            const std::uint64_t count = goes_left ? m.immediate() : 0 - m.immediate();
            of_one_lane(m, type, m.source(0),
                        [count](Term a) { return a << count % a.width() | a >> (0 - count) % a.width(); });
        };
    }
}

/// `wide`, a signed number, held within the range of `to`.
Term saturated(Type to, Term wide, Sign sign) {
    const Term lowest = wide.like(sign == Sign::yes ? 0 - sign_bit(to) : 0);
    const Term highest = wide.like(sign == Sign::yes ? sign_bit(to) - 1 : all_ones(to));
    return convert(to, binary(Op::min, binary(Op::max, wide, lowest, Sign::yes), highest, Sign::yes));
}

void add_signed_rows(InstructionTable& table, const std::string& ending, Type type, Sign sign) {
    const std::string letter = sign == Sign::yes ? "s" : "u";
    const std::string unsigned_mark = sign == Sign::yes ? "" : "u";
    table["pmin" + letter + ending] =
        of_two_lanes(type, [sign](Term a, Term b) { return binary(Op::min, a, b, sign); });
    table["pmax" + letter + ending] =
        of_two_lanes(type, [sign](Term a, Term b) { return binary(Op::max, a, b, sign); });
    table["pcmp" + unsigned_mark + ending] = [=](Machine& m) {
        compare_lanes(m, type, [&](Term a, Term b) { return compared_by_code(a, b, sign, m.immediate()); });
    };
    if (size_of(type) > 2) return;
    for (const Op op : {Op::add, Op::subtract}) {
        table[(op == Op::add ? "padd" : "psub") + unsigned_mark + ("s" + ending)] =
            of_two_lanes(type, [=](Term a, Term b) {
                return saturated(type, binary(op, convert(Type::u32, a, sign), convert(Type::u32, b, sign)), sign);
            });
    }
}

void add_width_changes(InstructionTable& table) {
    for (const auto& [narrow_ending, narrow] : lane_endings) {
        for (const auto& [wide_ending, wide] : lane_endings) {
            if (narrow >= wide) continue;
            const auto change = [count_by = wide](Type from, Type to, Sign sign) -> Semantics {
                return [=](Machine& m) {
                    const Pack a = m.source(0);
                    const auto lane = [&](std::size_t k) { return convert(to, m.lane(a, k, from), sign); };
                    m.write_lanes(lanes_of(count_lanes(m, count_by), lane), size_of(to));
                };
            };
            table[std::string("pmovzx") + narrow_ending + wide_ending] = change(narrow, wide, Sign::no);
            table[std::string("pmovsx") + narrow_ending + wide_ending] = change(narrow, wide, Sign::yes);
            table[std::string("pmov") + wide_ending + narrow_ending] = change(wide, narrow, Sign::no);
        }
    }
    for (const auto& [name, from, sign] : {std::tuple{"packsswb", Type::u16, Sign::yes},
                                           {"packuswb", Type::u16, Sign::no},
                                           {"packssdw", Type::u32, Sign::yes},
                                           {"packusdw", Type::u32, Sign::no}}) {
        table[name] = [from = from, sign = sign](Machine& m) {
            const std::array sources{m.source(1), m.source(0)};
            const Type to = integer_of(size_of(from) / 2);
            const std::size_t half = 16 / size_of(from);
            const auto lane = [&](std::size_t k) {
                return saturated(to, m.lane(sources[k / half % 2], k / (2 * half) * half + k % half, from), sign);
            };
            m.write_lanes(lanes_of(count_lanes(m, to), lane), size_of(to));
        };
    }
}

void add_lane_products(InstructionTable& table) {
    const auto wide_part = [](Term a, std::size_t offset, Sign sign) {
        return convert(a->type, extract(a, offset, integer_of(a.size() / 2)), sign);
    };
    for (const Sign sign : {Sign::no, Sign::yes}) {
        table[sign == Sign::yes ? "pmuldq" : "pmuludq"] =
            of_two_lanes(Type::u64, [=](Term a, Term b) { return wide_part(a, 0, sign) * wide_part(b, 0, sign); });
        table[sign == Sign::yes ? "pmulhw" : "pmulhuw"] = of_two_lanes(Type::u16, [=](Term a, Term b) {
            return extract(convert(Type::u32, a, sign) * convert(Type::u32, b, sign), 2, Type::u16);
        });
    }
    table["pmaddwd"] = of_two_lanes(Type::u32, [=](Term a, Term b) {
        return wide_part(a, 0, Sign::yes) * wide_part(b, 0, Sign::yes) +
               wide_part(a, 2, Sign::yes) * wide_part(b, 2, Sign::yes);
    });
    table["psadbw"] = of_two_lanes(Type::u64, [](Term a, Term b) {
        Term sum = a.like(0);
        for (std::size_t k = 0; k < 8; ++k) {
            const Term x = extract(a, k, Type::u8);
            const Term y = extract(b, k, Type::u8);
            sum = sum + convert(Type::u64, binary(Op::max, x, y) - binary(Op::min, x, y));
        }
        return sum;
    });
}

} // namespace

void add_vector_integers(InstructionTable& table) {
    for (const auto& [letter, of_letter] : lane_endings) {
        const std::string ending = letter;
        const Type type = of_letter;
        table["padd" + ending] = of_two_lanes(type, [](Term a, Term b) { return a + b; });
        table["psub" + ending] = of_two_lanes(type, [](Term a, Term b) { return a - b; });
        table["pabs" + ending] = [type](Machine& m) {
            of_one_lane(m, type, m.source(0), [](Term a) { return choose(has_top_bit(a), -a, a); });
        };
        table["pcmpeq" + ending] = [type](Machine& m) { compare_lanes(m, type, equal); };
        table["pcmpgt" + ending] = [type](Machine& m) {
            compare_lanes(m, type, [](Term a, Term b) { return less(b, a, Sign::yes); });
        };
        table["ptestm" + ending] = [type](Machine& m) {
            compare_lanes(m, type, [](Term a, Term b) { return negation(is_zero(a & b)); });
        };
        table["ptestnm" + ending] = [type](Machine& m) {
            compare_lanes(m, type, [](Term a, Term b) { return is_zero(a & b); });
        };
        for (const Sign sign : {Sign::no, Sign::yes}) add_signed_rows(table, ending, type, sign);
        if (size_of(type) <= 2) {
            table["pavg" + ending] = of_two_lanes(type, [type](Term a, Term b) {
                return convert(type, (convert(Type::u32, a) + convert(Type::u32, b) + 1) >> 1);
            });
        }
        if (type == Type::u8) continue;
        table["pmull" + ending] = of_two_lanes(type, [](Term a, Term b) { return a * b; });
        add_lane_shifts(table, ending, type);
    }
    add_width_changes(table);
    add_lane_products(table);
}

} // namespace clcoll::detail::lifting
