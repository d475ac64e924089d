#include "ir/analysis/equality.hpp"

#include <algorithm>
#include <set>
#include <vector>

namespace clcoll::detail::ir {
namespace {

/// Follows what a true result says of the nodes below it.
class Implications {
public:
    Implications(const Function& function, std::size_t width) : nodes_(as_span(function.nodes)), is_equal_(width) {
        follow(function.results[0], true);
    }

    bool cover_all_fields() const { return std::ranges::count(is_equal_, 0) == 0; }

private:
    bool is_zero(Id id) const { return nodes_[id].op == Op::literal && nodes_[id].bits() == 0; }

    /// Looks through the conversions that keep different values apart.
    Id source_of(Id id) const {
        const Node& node = nodes_[id];
        if (node.op != Op::convert || is_float(node.type) || node.type == Type::boolean) return id;
        const Type from = nodes_[node.words[0]].type;
        return !is_float(from) && byte_size(from) <= byte_size(node.type) ? source_of(node.words[0]) : id;
    }

    /// The integer that was moved to the upper half of a word whose lower half holds another, or `no_id`.
    Id upper_half(const Node& word) const {
        if (word.op != Op::bit_or) return no_id;
        const Node& shifted = nodes_[source_of(word.words[1])];
        if (shifted.op != Op::shift_left || nodes_[shifted.words[1]].op != Op::literal) return no_id;
        const auto bits_of = [&](Id id) {
            const Node& node = nodes_[id];
            const bool is_padded = node.op == Op::convert && !is_signed_integer(nodes_[node.words[0]].type);
            return static_cast<std::uint64_t>(8 * byte_size(is_padded ? nodes_[node.words[0]].type : node.type));
        };
        const std::uint64_t count = nodes_[shifted.words[1]].bits();
        const bool are_apart =
            bits_of(word.words[0]) <= count &&
            count + bits_of(shifted.words[0]) <= static_cast<std::uint64_t>(8 * byte_size(word.type));
        return are_apart ? shifted.words[0] : no_id;
    }

    void note_equal(Id a, Id b) {
        const Node& x = nodes_[source_of(a)];
        const Node& y = nodes_[source_of(b)];
        if (x.op == Op::param && y.op == Op::param &&
            std::max(x.slot(), y.slot()) - std::min(x.slot(), y.slot()) == is_equal_.size())
            is_equal_[std::min(x.slot(), y.slot())] = 1;
        if (upper_half(x) == no_id || upper_half(y) == no_id ||
            nodes_[source_of(x.words[1])].words[1] != nodes_[source_of(y.words[1])].words[1])
            return;
        note_equal(x.words[0], y.words[0]);
        note_equal(upper_half(x), upper_half(y));
    }

    /// Neither of two floats is less than the other.
    void note_not_less(Id a, Id b) {
        not_less_.emplace(a, b);
        if (not_less_.contains({b, a})) note_equal(a, b);
    }

    /// `id` is true or not zero if `holds`, and else false or zero.
    void follow(Id id, bool holds) {
        if (!seen_.emplace(id, holds).second) return;
        const Node& node = nodes_[id];
        const auto [a, b, c] = node.words;
        if (source_of(id) != id) return follow(source_of(id), holds);
        if (node.op == Op::logical_not) return follow(a, !holds);
        if (node.op == Op::equal && is_zero(b)) return follow(a, !holds);
        if (node.op == (holds ? Op::equal : Op::bit_xor)) return note_equal(a, b);
        if (node.op == Op::less && !holds) return note_not_less(a, b);
        if (node.op == (holds ? Op::bit_and : Op::bit_or)) {
            follow(a, holds);
            follow(b, holds);
        } else if ((node.op == Op::select || node.op == Op::branch) && holds && (is_zero(b) || is_zero(c))) {
            follow(a, is_zero(c));
            follow(is_zero(c) ? b : c, true);
        }
    }

    std::span<const Node> nodes_;
    std::vector<char> is_equal_;
    std::set<std::pair<Id, bool>> seen_;
    std::set<std::pair<Id, Id>> not_less_;
};

} // namespace

bool implies_equal_fields(const Function& function, std::size_t width) {
    return Implications(function, width).cover_all_fields();
}

} // namespace clcoll::detail::ir
