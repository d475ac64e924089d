#include "ir/analysis/associativity.hpp"

#include "ir/analysis/interpreter.hpp"
#include "ir/evaluate.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <random>
#include <vector>

namespace clcoll::detail::ir {
namespace {

constexpr int tame_trials = 64;
constexpr int wild_trials = 768;
/// The interpreter computes in `double`, so even a slight fault in a `float` operator stands out.
constexpr double rounding = 64 * std::numeric_limits<double>::epsilon();

using Bits = Interpreter::Bits;

/// Tame values are small, whole and positive. Wild ones are also negative, broken, extreme, or near the operator's own
/// constants.
class Samples {
public:
    explicit Samples(const Function& function) {
        for (const Node& node : function.nodes) {
            if (node.is_known()) constants_.push_back(node);
        }
    }

    /// Some faults show only if all values are of one kind, and others only in a mixture.
    void start_trial() { shared_kind_ = random_() % 2 == 0 ? std::optional(random_() % kinds) : std::nullopt; }

    Bits draw(std::span<const Type> types, bool is_wild) {
        Bits bits;
        for (const Type type : types) bits.push_back(draw_one(Interpreter::widened(type), is_wild));
        return bits;
    }

private:
    static constexpr std::uint64_t kinds = 7;

    std::uint64_t draw_one(Type type, bool is_wild) {
        const auto below = [this](std::size_t n) { return static_cast<int>(random_() % n); };
        if (type == Type::boolean) return random_() % 2;
        const int kind = is_wild ? static_cast<int>(shared_kind_ ? *shared_kind_ : random_() % kinds) : -1;
        if (kind == 0 && !constants_.empty())
            return near(constants_[random_() % constants_.size()], type, below(3) - 1);
        if (kind == 1)
            return is_float(type) ? bits_as(type, std::ldexp(below(2001) - 1000, below(24) - 12))
                                  : bits_as(type, random_());
        if (kind == 2 && is_float(type) && below(2) == 0)
            return bits_as(type, std::numeric_limits<double>::quiet_NaN());
        if (kind == 2) return worst_bits(below(2) == 0 ? Op::min : Op::max, type);
        if (kind == 3 && is_float(type)) return bits_as(type, std::ldexp(below(4001) - 1000, -10));
        if (kind == 3) return bits_as(type, below(512) - 128);
        return is_wild ? bits_as(type, below(7) - 3) : bits_as(type, 1 + below(24));
    }

    static std::uint64_t near(const Node& constant, Type type, int distance) {
        const double number =
            with_type(constant.type, [&]<class T>(T) { return static_cast<double>(from_bits<T>(constant.bits())); });
        if (is_float(type)) return bits_as(type, number + distance);
        const std::uint64_t whole = is_float(constant.type) ? to_bits(std::llrint(number))
                                                            : convert_bits(constant.type, Type::i64, constant.bits());
        return bits_as(type, whole + static_cast<std::uint64_t>(distance));
    }

    std::vector<Node> constants_;
    std::mt19937_64 random_;
    std::optional<std::uint64_t> shared_kind_;
};

bool agree(const Bits& a, const Bits& b, std::span<const Type> types, const Interpreter& interpreter) {
    for (std::size_t k = 0; k < types.size(); ++k) {
        if (a[k] == b[k]) continue;
        if (!is_float(types[k]) || is_short_float(types[k])) return false;
        const auto x = from_bits<double>(a[k]);
        const auto y = from_bits<double>(b[k]);
        const double scale = interpreter.largest_rounded();
        const bool are_both_lost = scale > 0 ? !std::isfinite(x) && !std::isfinite(y) : std::isnan(x) && std::isnan(y);
        if (!are_both_lost && !(std::fabs(x - y) <= rounding * scale)) return false;
    }
    return true;
}

/// False also for a sample that cannot be computed.
bool holds_on_samples(Interpreter& op, Samples& samples, std::span<const Type> types, bool is_wild) {
    for (int trial = 0; trial < (is_wild ? wild_trials : tame_trials); ++trial) {
        samples.start_trial();
        const auto [a, b, c] =
            std::array{samples.draw(types, is_wild), samples.draw(types, is_wild), samples.draw(types, is_wild)};
        op.start_trial();
        const Bits from_the_left = op(op(a, b), c);
        const Bits from_the_right = op(a, op(b, c));
        if (op.gave_up() || !agree(from_the_left, from_the_right, types, op)) return false;
    }
    return true;
}

} // namespace

bool takes_totals(const Function& function, std::span<const Type> types) {
    const auto is_other_type = [&](Id id) {
        const Node& node = function.nodes[id];
        return node.op == Op::param && node.slot() >= types.size() && node.type != types[node.slot() % types.size()];
    };
    return std::ranges::all_of(function.nodes, [&](const Node& node) {
        if (node.op == Op::param) return node.slot() < 2 * types.size();
        if (std::ranges::none_of(node.operands(), is_other_type)) return true;
        return node.op == Op::convert && node.type == types[function.nodes[node.words[0]].slot() - types.size()];
    });
}

Associativity test_associativity(const Function& function, std::span<const Type> types) {
    Interpreter op(function);
    Samples samples(function);
    if (!holds_on_samples(op, samples, types, false))
        return function.loop_depth > 0 ? Associativity::unsafe_to_try : Associativity::doubtful;
    const bool holds = holds_on_samples(op, samples, types, true) && op.has_decided_both_ways();
    return holds ? Associativity::found : Associativity::doubtful;
}

} // namespace clcoll::detail::ir
