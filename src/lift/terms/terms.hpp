#pragma once
// A term is what a register or a piece of memory holds while a function's code is followed: an expression in the
// element and the captures. As in the processor, integers have no sign, and the operations that need one carry it.

#include "ir/node.hpp"
#include "ir/small_vector.hpp"

#include <array>
#include <cstdint>
#include <deque>
#include <string>
#include <utility>
#include <vector>

namespace clcoll::detail::lifting {

/// Ends the path that is being followed. An element that takes this path is left to the host.
struct Refusal {
    std::string reason;
};

/// Ends the reading of the whole function.
struct Abandonment {
    std::string reason;
};

enum class Sign : std::uint8_t { no, yes };

/// When a term's value is known. What is known for each call is computed by the host, and passed to the kernel.
enum class Known : std::uint8_t { always, per_call, per_element };

/// The leaves that have no namesake in `ir`.
namespace leaf {
/// The address of the user's function object.
inline constexpr Op closure = Op::uniform;
/// The address of the stack, an argument or the result, none of which the device has.
inline constexpr Op area = Op::variable;
/// Where a table's window starts, or how long it is; see tables.hpp.
inline constexpr Op window = Op::constant;
/// A flag whose value is not kept.
inline constexpr Op unknown = Op::nothing;
} // namespace leaf

/// Zero stands for no term.
using TermId = std::uint32_t;

struct TermKey {
    Op op = Op::literal;
    Type type = Type::u8;
    Sign sign = Sign::no;
    std::array<TermId, 3> operands{};
    /// A literal's value, or what tells a leaf or a `lookup` from others.
    std::uint64_t bits = 0;

    friend bool operator==(const TermKey&, const TermKey&) = default;
};

class Terms;

struct TermNode : TermKey {
    Terms* terms = nullptr;
    TermId id = 0;
    Known known = Known::per_element;
    /// For this call, unless it is known only for each element.
    std::uint64_t value = 0;
    /// The number of the innermost loop that it changes in, or 0.
    std::uint32_t scope = 0;
    bool mentions_area = false;
    /// If it is a literal or a tree of choices between literals, their number.
    std::uint32_t literal_count = 0;
};

class Term {
public:
    Term() = default;
    explicit Term(const TermNode& node) : node_(&node) {}

    explicit operator bool() const { return node_ != nullptr; }
    const TermNode* operator->() const { return node_; }
    /// An operand.
    Term operator[](std::size_t k) const;

    std::size_t size() const { return static_cast<std::size_t>(ir::byte_size(node_->type)); }
    std::uint64_t width() const { return 8 * size(); }
    bool is(Op op) const { return node_->op == op; }
    bool is_choice() const { return is(Op::select) || is(Op::branch); }
    bool is_literal() const { return is(Op::literal); }
    bool equals(std::uint64_t bits) const { return is_literal() && node_->bits == bits; }
    /// Whether it is the same for all elements.
    bool is_steady() const { return node_->known != Known::per_element; }
    /// A literal of the same type.
    Term like(std::uint64_t bits) const;

    friend bool operator==(Term, Term) = default;

private:
    const TermNode* node_ = nullptr;
};

constexpr Type integer_of(std::size_t bytes) { return ir::unsigned_of_size(static_cast<std::int64_t>(bytes)); }
constexpr std::size_t size_of(Type type) { return static_cast<std::size_t>(ir::byte_size(type)); }
constexpr std::uint64_t ones(std::uint64_t count) { return count >= 64 ? ~0ULL : (1ULL << count) - 1; }
constexpr std::uint64_t all_ones(Type type) { return type == Type::boolean ? 1 : ones(8 * size_of(type)); }
constexpr std::uint64_t sign_bit(Type type) { return 1ULL << (8 * size_of(type) - 1); }
constexpr Type with_sign(Type type, Sign sign) {
    return ir::is_integer(type) && sign == Sign::yes ? ir::signed_of_size(ir::byte_size(type)) : type;
}

/// Equal terms are one term.
class Terms {
public:
    Terms();
    Terms(const Terms&) = delete;
    Terms& operator=(const Terms&) = delete;

    std::size_t size() const { return nodes_.size(); }
    Term operator[](TermId id) const { return Term(nodes_[id]); }

    Term literal(Type type, std::uint64_t bits) {
        return make({Op::literal, type, Sign::no, {}, bits & all_ones(type)});
    }
    Term truth(bool value) { return literal(Type::boolean, value ? 1 : 0); }
    Term closure(const void* address);
    Term leaf(Op op, Type type, std::uint64_t bits = 0, std::uint32_t scope = 0);
    /// Reads the host's memory at a steady address, now and again for each call.
    Term load(Type type, Term address);
    /// As it is, unless its operands are literals. The functions below simplify.
    Term make(const TermKey& key);

private:
    /// Where the term with `key` is in `ids_`, or the empty place for it.
    TermId& place_of(const TermKey& key);
    Term add(const TermNode& node);

    std::deque<TermNode> nodes_;
    /// A hash table that is at most half full. Most of the time of reading goes into finding terms.
    std::vector<TermId> ids_;
};

/// `key`'s operation on known operands, of which the first has the type `operand_type`.
std::uint64_t apply(const TermKey& key, Type operand_type, const std::array<std::uint64_t, 3>& operands);

Term unary(Op op, Term a);
Term binary(Op op, Term a, Term b, Sign sign = Sign::no);
Term fused_multiply_add(Term a, Term b, Term c);
/// `op` is `select`, or `branch` for arms that are better not both computed.
Term choose(Term condition, Term a, Term b, Op op = Op::select);
/// The same number. `sign` is that of the integer which is widened, or which a float comes from or goes to.
Term convert(Type to, Term a, Sign sign = Sign::no);
/// The same bits.
Term as(Type to, Term a);
/// The bytes from `offset` on, as a `type`.
Term extract(Term a, std::size_t offset, Type type);

inline Term operator+(Term a, Term b) { return binary(Op::add, a, b); }
inline Term operator-(Term a, Term b) { return binary(Op::subtract, a, b); }
inline Term operator*(Term a, Term b) { return binary(Op::multiply, a, b); }
inline Term operator&(Term a, Term b) { return binary(Op::bit_and, a, b); }
inline Term operator|(Term a, Term b) { return binary(Op::bit_or, a, b); }
inline Term operator^(Term a, Term b) { return binary(Op::bit_xor, a, b); }
inline Term operator-(Term a) { return unary(Op::negate, a); }
inline Term operator~(Term a) { return unary(Op::bit_not, a); }
inline Term operator+(Term a, std::uint64_t b) { return a + a.like(b); }
inline Term operator&(Term a, std::uint64_t b) { return a & a.like(b); }
inline Term operator<<(Term a, std::uint64_t count) { return binary(Op::shift_left, a, a.like(count)); }
inline Term operator>>(Term a, std::uint64_t count) { return binary(Op::shift_right, a, a.like(count)); }

inline Term negation(Term a) { return unary(Op::logical_not, a); }
inline Term equal(Term a, Term b) { return binary(Op::equal, a, b); }
inline Term less(Term a, Term b, Sign sign = Sign::no) { return binary(Op::less, a, b, sign); }
inline Term at_most(Term a, Term b, Sign sign = Sign::no) { return binary(Op::less_equal, a, b, sign); }
inline Term is_zero(Term a) { return equal(a, a.like(0)); }
/// Of the bits, so also for a float.
Term has_top_bit(Term a);
inline Term has_bit(Term a, std::uint64_t position) { return negation(is_zero(a & (1ULL << position))); }
/// `bits` where `condition` holds, and zero elsewhere.
Term flag(Term condition, Type type, std::uint64_t bits = 1);

} // namespace clcoll::detail::lifting
