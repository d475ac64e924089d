#include "lift/terms/bitwise.hpp"

#include <algorithm>

namespace clcoll::detail::lifting {
namespace {

/// Empty unless each byte of the result is a byte of an operand.
Pack picked_bytes(const Terms& terms, Op op, ByteView a, ByteView b) {
    const auto is = [&](Byte byte, std::uint64_t value) {
        return is_literal(terms, byte) && literal_value(terms, byte) == value;
    };
    const std::uint64_t neutral = op == Op::bit_and ? 0xff : 0;
    Pack result;
    for (std::size_t k = 0; k < a.size(); ++k) {
        const auto wins = [&](Byte own, Byte other) {
            return is(other, neutral) || (op != Op::bit_xor && is(own, neutral ^ 0xffU));
        };
        if (!wins(a[k], b[k]) && !wins(b[k], a[k])) return {};
        result.push_back(wins(a[k], b[k]) ? a[k] : b[k]);
    }
    return result;
}

} // namespace

Pack bitwise(Terms& terms, Op op, const Pack& a, const Pack& b) {
    if (op == Op::bit_xor && a == b) return zeros(terms, a.size());
    if (a == b) return a;
    Pack result;
    while (result.size() < a.size()) {
        const ByteView x = ByteView(a).subspan(result.size());
        const ByteView y = ByteView(b).subspan(result.size());
        const Type type = integer_of(size_of(leading_type(terms, x, y)));
        const Term value = binary(op, joined(terms, x, type), joined(terms, y, type));
        const Pack picked = picked_bytes(terms, op, x.first(value.size()), y.first(value.size()));
        // In one word of up to four bytes, a mask is simpler than its bytes are, unless it clears a stale pointer.
        const bool cuts_word = value.size() <= 4 && op == Op::bit_and && !value->mentions_area;
        picked.empty() || cuts_word || value.is_literal() ? result.append(value) : result.append(picked);
    }
    return result;
}

Pack inverted(Terms& terms, const Pack& a) {
    Pack result;
    while (result.size() < a.size()) {
        const ByteView rest = ByteView(a).subspan(result.size());
        result.append(~joined(terms, rest, integer_of(size_of(leading_type(terms, rest, rest)))));
    }
    return result;
}

} // namespace clcoll::detail::lifting
