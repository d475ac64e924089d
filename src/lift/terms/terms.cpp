#include "lift/terms/terms.hpp"

#include "ir/evaluate.hpp"
#include "lift/process.hpp"

#include <boost/container_hash/hash.hpp>

#include <algorithm>

namespace clcoll::detail::lifting {

Term Term::operator[](std::size_t k) const { return (*node_->terms)[node_->operands[k]]; }
Term Term::like(std::uint64_t bits) const { return node_->terms->literal(node_->type, bits); }

Terms::Terms() : nodes_(1), ids_(1024) {}

TermId& Terms::place_of(const TermKey& key) {
    const std::uint64_t words = key.operands[0] ^ std::uint64_t{key.operands[1]} << 20U ^
                                std::uint64_t{key.operands[2]} << 40U ^ static_cast<std::uint64_t>(key.op) << 56U;
    const std::size_t last = ids_.size() - 1;
    std::size_t at = boost::hash_value(std::tuple(words, key.bits + static_cast<std::uint64_t>(key.type))) & last;
    while (ids_[at] != 0 && key != static_cast<const TermKey&>(nodes_[ids_[at]])) at = (at + 1) & last;
    return ids_[at];
}

Term Terms::add(const TermNode& node) {
    constexpr std::size_t most_terms = 50'000;
    if (nodes_.size() > most_terms) throw Abandonment{"it is too long: reading it gives over 50,000 values"};
    TermNode& added = nodes_.emplace_back(node);
    added.terms = this;
    added.id = static_cast<TermId>(nodes_.size() - 1);
    place_of(added) = added.id;
    if (2 * nodes_.size() > ids_.size()) {
        ids_.assign(4 * ids_.size(), 0);
        for (const TermNode& each : nodes_) place_of(each) = each.id;
    }
    return Term(added);
}

Term Terms::closure(const void* address) {
    TermNode node{{leaf::closure, Type::u64}};
    node.known = Known::per_call;
    node.value = reinterpret_cast<std::uintptr_t>(address);
    return add(node);
}

Term Terms::leaf(Op op, Type type, std::uint64_t bits, std::uint32_t scope) {
    TermNode node{{op, type, Sign::no, {}, bits}};
    if (const TermId found = place_of(node)) return (*this)[found];
    node.scope = scope;
    node.mentions_area = op == leaf::area;
    return add(node);
}

Term Terms::load(Type type, Term address) {
    TermNode node{{Op::load, type, Sign::no, {address->id}}};
    if (const TermId found = place_of(node)) return (*this)[found];
    if (!read_memory(address->value, size_of(type), &node.value))
        throw Refusal{"it follows a pointer to memory that cannot be read"};
    node.known = Known::per_call;
    return add(node);
}

Term Terms::make(const TermKey& key) {
    if (const TermId found = place_of(key)) return (*this)[found];
    TermNode node{key};
    node.known = key.op == Op::lookup ? Known::per_element : Known::always;
    std::array<std::uint64_t, 3> values{};
    for (std::size_t k = 0; k < 3 && key.operands[k] != 0; ++k) {
        const TermNode& operand = nodes_[key.operands[k]];
        node.known = std::max(node.known, operand.known);
        node.scope = std::max(node.scope, operand.scope);
        node.mentions_area = node.mentions_area || operand.mentions_area;
        values[k] = operand.value;
    }
    // Only a kernel can report that.
    const bool divides_by_zero = ir::is_integer_division({key.op, key.type}) && values[1] == 0;
    if (divides_by_zero) node.known = Known::per_element;
    if (key.op == Op::literal) {
        node.value = key.bits;
        node.literal_count = 1;
    } else if (node.known != Known::per_element) {
        node.value = apply(key, nodes_[key.operands[0]].type, values);
        if (node.known == Known::always) return literal(key.type, node.value);
    }
    if (key.op == Op::select || key.op == Op::branch) {
        const auto [first, second] =
            std::pair(nodes_[key.operands[1]].literal_count, nodes_[key.operands[2]].literal_count);
        node.literal_count = first > 0 && second > 0 ? std::min(first + second, 1U << 16U) : 0;
    }
    return add(node);
}

std::uint64_t apply(const TermKey& key, Type operand_type, const std::array<std::uint64_t, 3>& operands) {
    const Type type = with_sign(operand_type, key.sign);
    if (key.op == Op::convert) return ir::convert_bits(type, with_sign(key.type, key.sign), operands[0]);
    // Only on a path that is not taken.
    if ((key.op == Op::divide || key.op == Op::modulo) && ir::is_integer(type) && operands[1] == 0) return 0;
    return ir::evaluate(key.op, type, operands);
}

} // namespace clcoll::detail::lifting
