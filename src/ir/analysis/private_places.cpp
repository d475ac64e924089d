#include "ir/analysis/private_places.hpp"

#include "ir/evaluate.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <optional>
#include <vector>

namespace clcoll::detail::ir {
namespace {

__extension__ using Wide = __int128;

constexpr std::size_t max_axes = 3;
constexpr int max_depth = 16;

constexpr Wide magnitude(Wide x) { return x < 0 ? -x : x; }

/// Something that adds `stride` times a number from 0 to `last` to an index.
struct Digit {
    Wide stride;
    Wide last;
    bool is_position = false;
};

/// `offset`, plus `factors` times the item's position, plus digits that vary within an item, such as loop counters.
struct Linear {
    Wide offset = 0;
    std::array<Wide, max_axes> factors{};
    SmallVector<Digit, 2> digits = {};

    bool is_number() const { return factors == std::array<Wide, max_axes>{} && digits.empty(); }

    Wide digit_span() const {
        return std::accumulate(digits.begin(), digits.end(), Wide{0},
                               [](Wide sum, const Digit& digit) { return sum + digit.stride * digit.last; });
    }
};

Linear scaled(Linear x, Wide factor) {
    if (factor == 0) return {};
    // A digit that counts down is one that counts up from its other end.
    x.offset = (x.offset + (factor < 0 ? x.digit_span() : 0)) * factor;
    for (Wide& own : x.factors) own *= factor;
    for (Digit& digit : x.digits) digit.stride *= magnitude(factor);
    return x;
}

Linear sum(Linear a, const Linear& b) {
    a.offset += b.offset;
    for (std::size_t axis = 0; axis < max_axes; ++axis) a.factors[axis] += b.factors[axis];
    a.digits.insert(a.digits.end(), b.digits.begin(), b.digits.end());
    return a;
}

class Prover {
public:
    Prover(const Function& body, std::span<const std::int64_t> extents)
        : nodes_(as_span(body.nodes)), extents_(extents) {}

    std::pair<Wide, Wide> range_of(const Linear& x) const {
        std::pair range(x.offset, x.offset + x.digit_span());
        for (std::size_t axis = 0; axis < extents_.size(); ++axis)
            (x.factors[axis] < 0 ? range.first : range.second) += x.factors[axis] * (extents_[axis] - 1);
        return range;
    }

    /// Nothing for a node that is not linear, or that may wrap. So all numbers here stay far within `Wide`.
    std::optional<Linear> linear(Id id, int depth = 0) const {
        const Node& node = nodes_[id];
        if (!is_integer(node.type) || depth > max_depth) return std::nullopt;
        std::optional<Linear> x = expand(node, depth + 1);
        if (!x) return x;
        const auto [low, high] = range_of(*x);
        const bool fits = with_type(node.type, [low = low, high = high]<class T>(T) {
            using Limits = std::numeric_limits<std::conditional_t<std::integral<T>, T, int>>;
            constexpr Wide limit = Wide{1} << 60;
            return low >= std::max<Wide>(Limits::lowest(), -limit) && high <= std::min<Wide>(Limits::max(), limit);
        });
        return fits ? x : std::nullopt;
    }

    /// As in a number, each digit from the lowest position's upwards must step over all that the lower ones can add.
    bool is_private(const Linear& x) const {
        SmallVector<Digit> digits(x.digits.begin(), x.digits.end());
        for (std::size_t axis = 0; axis < extents_.size(); ++axis)
            digits.push_back({magnitude(x.factors[axis]), extents_[axis] - 1, true});
        std::ranges::sort(digits, {}, &Digit::stride);
        Wide below = 0;
        bool is_above_a_position = false;
        for (const Digit& digit : digits) {
            if (digit.last == 0) continue;
            is_above_a_position = is_above_a_position || digit.is_position;
            if (is_above_a_position && digit.stride <= below) return false;
            below += digit.stride * digit.last;
        }
        return true;
    }

private:
    std::optional<Linear> expand(const Node& node, int depth) const {
        const auto [a, b, c] = node.words;
        if (node.is_known()) return Linear{from_bits<std::int64_t>(convert_bits(node.type, Type::i64, node.bits()))};
        if (node.op == Op::param) {
            Linear position;
            position.factors[node.slot()] = extents_[node.slot()] > 1 ? 1 : 0;
            return position;
        }
        if (node.op == Op::outer || node.op == Op::convert) return linear(a, depth - (node.op == Op::outer ? 1 : 0));
        // A failed check spoils the array anyway.
        if (node.op == Op::branch && nodes_[c].op == Op::fail) return linear(b, depth);
        if (node.op == Op::within) return between(linear(b, depth), linear(c, depth));
        if (node.op != Op::add && node.op != Op::subtract && node.op != Op::multiply && node.op != Op::shift_left &&
            node.op != Op::place)
            return std::nullopt;
        const std::optional<Linear> x = linear(a, depth);
        const std::optional<Linear> y = x ? linear(b, depth) : std::nullopt;
        if (!y) return std::nullopt;
        if (node.op == Op::add || node.op == Op::subtract) return sum(*x, scaled(*y, node.op == Op::add ? 1 : -1));
        if (node.op == Op::shift_left)
            return y->is_number() && y->offset >= 0 && y->offset < 31 ? std::optional(scaled(*x, Wide{1} << y->offset))
                                                                      : std::nullopt;
        if (!x->is_number() && !y->is_number()) return std::nullopt;
        Linear product = y->is_number() ? scaled(*x, y->offset) : scaled(*y, x->offset);
        if (node.op == Op::multiply) return product;
        const std::optional<Linear> coordinate = linear(c, depth);
        return coordinate ? std::optional(sum(product, *coordinate)) : std::nullopt;
    }

    /// A loop's counter. Its bounds move together with the position, or else it is taken for any value that it has.
    std::optional<Linear> between(std::optional<Linear> from, const std::optional<Linear>& to) const {
        if (!from || !to) return std::nullopt;
        const bool move_together = from->factors == to->factors;
        const Wide low = move_together ? from->offset : range_of(*from).first;
        const Wide end = move_together ? to->offset + to->digit_span() : range_of(*to).second;
        return Linear{
            low, move_together ? from->factors : std::array<Wide, max_axes>{}, {{1, std::max<Wide>(end - 1 - low, 0)}}};
    }

    std::span<const Node> nodes_;
    std::span<const std::int64_t> extents_;
};

/// Indices with the same factors, as one that can take the values of any of them.
Linear covering(std::span<const Linear> indices) {
    Linear all{std::ranges::min(indices, {}, &Linear::offset).offset, indices[0].factors};
    std::int64_t stride = 0;
    Wide farthest = 0;
    for (const Linear& index : indices) {
        stride = std::gcd(stride, static_cast<std::int64_t>(index.offset - all.offset));
        farthest = std::max(farthest, index.offset - all.offset);
        SmallVector<Digit, 2> own;
        const auto add_to = [](SmallVector<Digit, 2>& digits, const Digit& digit, bool adds) {
            const auto same = std::ranges::find(digits, digit.stride, &Digit::stride);
            if (same == digits.end()) return digits.push_back(digit);
            same->last = adds ? same->last + digit.last : std::max(same->last, digit.last);
        };
        for (const Digit& digit : index.digits) add_to(own, digit, true);
        for (const Digit& digit : own) add_to(all.digits, digit, false);
    }
    if (stride > 0) all.digits.push_back({stride, farthest / stride});
    return all;
}

} // namespace

bool are_private_places(const Function& body, std::span<const Id> indices, std::span<const std::int64_t> extents) {
    if (std::ranges::all_of(extents, [](std::int64_t extent) { return extent == 1; })) return true;
    const Prover prover(body, extents);
    SmallVector<Linear, 2> all;
    for (const Id index : indices) {
        const std::optional<Linear> x = prover.linear(index);
        if (!x) return false;
        all.push_back(*x);
    }
    // Those with the same factors are looked at together, and must keep clear of all others.
    std::ranges::sort(all, {}, &Linear::factors);
    SmallVector<std::pair<Wide, Wide>, 2> ranges;
    for (std::size_t first = 0, end = 0; first < all.size(); first = end) {
        while (end < all.size() && all[end].factors == all[first].factors) ++end;
        const Linear group = covering(as_span(all).subspan(first, end - first));
        if (!prover.is_private(group)) return false;
        ranges.push_back(prover.range_of(group));
    }
    std::ranges::sort(ranges);
    return std::ranges::adjacent_find(ranges, [](const auto& a, const auto& b) { return a.second >= b.first; }) ==
           ranges.end();
}

} // namespace clcoll::detail::ir
