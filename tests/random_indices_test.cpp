// Random index expressions: a check may be left out only where no index is bad.

#include "support/checks.hpp"

#include <algorithm>
#include <array>
#include <random>

using namespace clcoll;
using namespace test;

namespace {

using Long = std::int64_t;
__extension__ using Wide = __int128;

enum class Kind {
    position,
    counter,
    constant,
    add,
    subtract,
    multiply,
    divide,
    remainder,
    left,
    right,
    mask,
    min,
    max,
    choose
};

struct Tree {
    Kind kind;
    /// The type in which the operation is done.
    unsigned type;
    Long constant;
    std::vector<Tree> operands;
};

template <class F>
auto with_type(unsigned type, const F& f) {
    switch (type) {
    case 0: return f(std::int8_t{});
    case 1: return f(std::uint8_t{});
    case 2: return f(std::int32_t{});
    case 3: return f(std::uint32_t{});
    case 4: return f(std::uint64_t{});
    default: return f(Long{});
    }
}

Long random_constant(std::mt19937& random) {
    constexpr std::array<std::uint64_t, 6> edges{1U << 7, 1U << 8, 1U << 31, 1ULL << 32, 1ULL << 63, 0};
    if (random() % 4 != 0) return static_cast<Long>(random() % 40);
    const std::uint64_t edge = edges[random() % edges.size()];
    return static_cast<Long>(edge + random() % 24 - 16);
}

Tree random_tree(std::mt19937& random, unsigned depth) {
    if (depth == 0) return {static_cast<Kind>(random() % 3), 0, random_constant(random), {}};
    Tree tree{static_cast<Kind>(3 + random() % 11), static_cast<unsigned>(random() % 7), 0, {}};
    tree.operands.push_back(random_tree(random, depth - 1));
    tree.operands.push_back(random_tree(random, random() % depth));
    if (random() % 2 == 0) tree.operands[1].kind = Kind::constant;
    return tree;
}

struct DivisionByZero {};

Long plain(const Tree& tree, Long i, Long k) {
    if (tree.kind <= Kind::constant)
        return tree.kind == Kind::position ? i : tree.kind == Kind::counter ? k : tree.constant;
    return with_type(tree.type, [&]<class T>(T) {
        const Wide a = +static_cast<T>(plain(tree.operands[0], i, k));
        const Wide b = +static_cast<T>(plain(tree.operands[1], i, k));
        const auto count = static_cast<unsigned>(b & (sizeof(T) == 8 ? 63 : 31));
        if (b == 0 && (tree.kind == Kind::divide || tree.kind == Kind::remainder)) throw DivisionByZero{};
        const auto wrap = [](auto value) { return static_cast<Long>(+static_cast<T>(value)); };
        switch (tree.kind) {
        case Kind::add: return wrap(a + b);
        case Kind::subtract: return wrap(a - b);
        case Kind::multiply: return wrap(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
        case Kind::divide: return wrap(a / b);
        case Kind::remainder: return wrap(a % b);
        case Kind::left: return wrap(a << count);
        case Kind::right: return wrap(a >> count);
        case Kind::mask: return wrap(a & b);
        case Kind::min: return wrap(std::min(a, b));
        case Kind::max: return wrap(std::max(a, b));
        default: return wrap(a < b ? a : a != 9 ? b : 0);
        }
    });
}

Expr<Long> traced(const Tree& tree, Expr<Long> i, Expr<Long> k) {
    if (tree.kind <= Kind::constant)
        return tree.kind == Kind::position ? i : tree.kind == Kind::counter ? k : tree.constant;
    return with_type(tree.type, [&]<class T>(T) {
        const Expr<T> a = cast<T>(traced(tree.operands[0], i, k));
        const Expr<T> b = cast<T>(traced(tree.operands[1], i, k));
        const auto wrap = [](auto value) -> Expr<Long> { return cast<Long>(cast<T>(value)); };
        switch (tree.kind) {
        case Kind::add: return wrap(a + b);
        case Kind::subtract: return wrap(a - b);
        case Kind::multiply: return wrap(a * b);
        case Kind::divide: return wrap(a / b);
        case Kind::remainder: return wrap(a % b);
        case Kind::left: return wrap(a << b);
        case Kind::right: return wrap(a >> b);
        case Kind::mask: return wrap(a & b);
        case Kind::min: return wrap(min(a, b));
        case Kind::max: return wrap(max(a, b));
        default: return wrap(select(a < b, a, select(a != 9, b, T{0})));
        }
    });
}

/// Item `i` sums a table at the tree's value, for `k` from `from` up to `to + i % 3`.
struct Case {
    Tree tree;
    Long n, from, to;
    Long lowest = 0;
    Long highest = 0;
    bool divides_by_zero = false;
    std::vector<std::uint64_t> sums;

    explicit Case(unsigned seed) {
        std::mt19937 random(seed);
        tree = random_tree(random, 1 + random() % 3);
        n = 1 + static_cast<Long>(random() % 40);
        from = static_cast<Long>(random() % 8) - 2;
        to = from + static_cast<Long>(random() % 5);
        try {
            sums = tabulate(n, [this](Long i) { return visit(i); });
        } catch (const DivisionByZero&) {
            divides_by_zero = true;
        }
    }

    std::uint64_t visit(Long i) {
        std::uint64_t sum = 0;
        for (Long k = from; k < to + i % 3; ++k) {
            const Long index = plain(tree, i, k);
            lowest = std::min(lowest, index);
            highest = std::max(highest, index);
            sum += static_cast<std::uint64_t>(index);
        }
        return sum;
    }

    bool can_succeed() const { return !divides_by_zero && lowest >= 0 && highest < std::numeric_limits<Long>::max(); }
    /// The largest table that some index misses.
    Long failing_size() const { return can_succeed() ? highest : std::numeric_limits<Long>::max(); }

    CLView<std::uint64_t> view(Long table_size) const {
        const CLView<Long> table = iota(table_size);
        return iota(n).map([&](Expr<Long> i) {
            const auto entry = [&](Expr<Long> k) { return cast<std::uint64_t>(table[traced(tree, i, k)]); };
            return loop(from, to + i % 3).map(entry).sum();
        });
    }
};

bool has_checks(const std::string& source) {
    return contains(source, "fail(env") || contains(source, "fail_lanes(running");
}

} // namespace

TEST_CASE("a random index that can be bad keeps its check", "[random_indices]") {
    unsigned proved = 0;
    const unsigned seeds = 100 * seed_count(10);
    for (unsigned seed = 0; seed < seeds; ++seed) {
        CAPTURE(seed);
        const Case tried(seed);
        if (tried.failing_size() == 0) continue;
        CHECK(has_checks(tried.view(tried.failing_size()).explain()));
        if (seed % 4 == 0 && tried.can_succeed() && !has_checks(tried.view(tried.highest + 1).explain())) ++proved;
    }
    CHECK(proved > seeds / 40); // Or the test would pass with no proof at work.
}

TEST_CASE("a random index gives the host's values, or fails as it would", "[random_indices]") {
    for (unsigned seed = 0; seed < seed_count(5); ++seed) {
        CAPTURE(seed);
        const Case tried(seed);
        if (tried.can_succeed()) CHECK_RESULT(tried.view(tried.highest + 1), tried.sums);
        if (tried.failing_size() > 0) CHECK_ERROR(EvaluationError, "", tried.view(tried.failing_size()).to_vector());
    }
}
