#include "lift/terms/bytes.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace clcoll::detail::lifting {
namespace {

constexpr std::size_t widest_term = 8;

/// How many bytes at the front are neighbours in one term.
std::size_t run_length(ByteView bytes) {
    std::size_t length = 1;
    while (length < bytes.size() && bytes[0].index() + length < widest_term &&
           bytes[length] == Byte(bytes[0].term(), bytes[0].index() + length))
        ++length;
    return length;
}

/// Two states differ in few of their bytes, so whole blocks are skipped first.
std::size_t equal_length(ByteView a, ByteView b) {
    constexpr std::size_t block = 128;
    std::size_t at = 0;
    while (at + block <= a.size() && std::memcmp(&a[at], &b[at], block * sizeof(Byte)) == 0) at += block;
    return static_cast<std::size_t>(std::ranges::mismatch(a.subspan(at), b.subspan(at)).in1 - a.begin());
}

/// How much a term is harmed by being cut in pieces.
enum class Firmness : std::uint8_t { unset, literal, loaded, computed };

Firmness firmness_of(const Terms& terms, Byte byte) {
    if (!byte.is_set()) return Firmness::unset;
    const Term term = terms[byte.term()];
    if (term.is_literal()) return Firmness::literal;
    return term.is(Op::load) || term.is(Op::lookup) ? Firmness::loaded : Firmness::computed;
}

} // namespace

void Pack::append(Term term) {
    for (std::size_t k = 0; k < term.size(); ++k) push_back(Byte(term->id, k));
}

Pack zeros(Terms& terms, std::size_t count) {
    Pack pack;
    pack.resize(count, Byte(terms.literal(Type::u8, 0)->id, 0));
    return pack;
}

bool is_literal(const Terms& terms, Byte byte) { return firmness_of(terms, byte) <= Firmness::literal; }

std::uint64_t literal_value(const Terms& terms, Byte byte) {
    return byte.is_set() ? (terms[byte.term()]->bits >> (8 * byte.index())) & 0xffU : 0;
}

bool have_one_value(const Terms& terms, Byte a, Byte b) {
    return a == b || (a.is_set() && b.is_set() && is_literal(terms, a) && is_literal(terms, b) &&
                      literal_value(terms, a) == literal_value(terms, b));
}

Term joined(Terms& terms, ByteView bytes, Type type) {
    const std::size_t size = size_of(type);
    bytes = bytes.first(size);
    if (bytes[0].is_set() && run_length(bytes) == size) return extract(terms[bytes[0].term()], bytes[0].index(), type);
    const Type whole = integer_of(size);
    Term sum = terms.literal(whole, 0);
    std::uint64_t constant = 0;
    for (std::size_t at = 0; at < size;) {
        if (is_literal(terms, bytes[at])) {
            constant |= literal_value(terms, bytes[at]) << (8 * at);
            ++at;
            continue;
        }
        const std::size_t length = std::bit_floor(run_length(bytes.subspan(at)));
        sum = sum | convert(whole, joined(terms, bytes.subspan(at), integer_of(length))) << (8 * at);
        at += length;
    }
    return as(type, sum | sum.like(constant));
}

Type leading_type(const Terms& terms, ByteView a, ByteView b) {
    if (firmness_of(terms, a[0]) < firmness_of(terms, b[0])) std::swap(a, b);
    std::size_t size = a[0].is_set() ? run_length(a) : 1;
    const Firmness firmness = firmness_of(terms, a[0]);
    if (b[0].is_set() && firmness_of(terms, b[0]) == firmness)
        size = firmness == Firmness::loaded ? std::min(size, run_length(b)) : std::max(size, run_length(b));
    size = std::bit_floor(size);
    for (const ByteView side : {a, b}) {
        const Term term = terms[side[0].term()];
        if (side[0].is_set() && ir::is_float(term->type) && term.size() == size) return term->type;
    }
    return integer_of(size);
}

void keep_where(Term condition, std::span<Byte> bytes, ByteView otherwise, Op choice) {
    Terms& terms = *condition->terms;
    for (std::size_t at = 0;;) {
        at += equal_length(bytes.subspan(at), otherwise.subspan(at));
        if (at == bytes.size()) return;
        if (!bytes[at].is_set() || !otherwise[at].is_set()) {
            bytes[at] = bytes[at].is_set() ? bytes[at] : otherwise[at];
            ++at;
            continue;
        }
        const Type type = leading_type(terms, bytes.subspan(at), otherwise.subspan(at));
        const Pack chosen(choose(condition, joined(terms, bytes.subspan(at), type),
                                 joined(terms, otherwise.subspan(at), type), choice));
        std::ranges::copy(chosen, bytes.subspan(at).begin());
        at += chosen.size();
    }
}

} // namespace clcoll::detail::lifting
