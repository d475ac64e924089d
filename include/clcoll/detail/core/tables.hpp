#pragma once
// The core's side of joins, groups, selections and merges. A key is the first `key_count` fibers of an element.

#include <clcoll/detail/core/algorithms.hpp>

#include <cstdint>
#include <optional>
#include <span>

namespace clcoll::detail {

struct Join {
    NodePtr a;
    NodePtr b;
    std::size_t key_count;
    /// For a left join, the scalar that stands for a value of `b`.
    NodePtr missing = nullptr;
};

/// The key and the value of `a`, and the value of `b`, for each match.
NodePtr join_rows(const Join& join);
/// Throws unless a `type` holds the known `missing` exactly.
void require_missing_fits(Type type, Value missing);
NodePtr is_in(NodePtr a, NodePtr b);
NodePtr distinct(NodePtr input);

struct Aggregate {
    enum class Kind : std::uint8_t { count, sum, mean, min, max, variance, quantile, count_distinct };

    Kind kind;
    /// The fibers of its input.
    std::size_t width;
    Type result;
    double quantile = 0.5;
};

/// The input has the fibers of each aggregate in turn after its key. Gives the key and the results of each group.
NodePtr aggregate(NodePtr input, std::size_t key_count, std::span<const Aggregate> aggregates);

/// The scalar `sort()[k]`.
NodePtr nth_of(NodePtr input, std::int64_t k, Direction direction = {});
NodePtr quantiles(const char* operation, NodePtr input, std::span<const double> fractions, Type result);

NodePtr histogram_between(NodePtr input, NodePtr edges);

enum class Merging : std::uint8_t { merge, set_union, set_intersection, set_difference, set_symmetric_difference };

namespace api {

/// How keys compare where their type has its own `<`, or else its own `==`.
struct Keys {
    std::size_t count;
    Order order = {};
    std::optional<Callback> are_equal = std::nullopt;
};

/// The keys themselves if they compare by their fields, and else a number for each that only equal ones share.
NodePtr plain_keys(NodePtr all, const Keys& keys);

// These do what their namesakes do, also for such keys.
NodePtr join_rows(NodePtr a, NodePtr b, const Keys& keys, NodePtr missing);
NodePtr is_in(NodePtr a, NodePtr b, const Keys& keys);
NodePtr distinct(NodePtr input, const Keys& keys);
NodePtr aggregate(NodePtr input, const Keys& keys, std::span<const Aggregate> aggregates);
NodePtr nth_of(NodePtr input, std::int64_t k, const Order& order);
/// The elements in an order that `std::nth_element` may give. The input's length is known.
NodePtr around_nth(NodePtr input, std::int64_t k, const Order& order);

/// A boolean scalar.
NodePtr is_sorted(NodePtr input, const Order& order);
/// An input that is out of order fails the result.
NodePtr merge_inputs(Merging kind, NodePtr a, NodePtr b, const Order& order);

// Over neighbours whose keys are equal.
NodePtr reduce_runs(NodePtr input, const Keys& keys, const Operator& op);
NodePtr scan_runs(NodePtr input, const Keys& keys, const Operator& op);
NodePtr run_lengths(NodePtr input, const Keys& keys);

NodePtr rolling(NodePtr input, std::int64_t window, const Operator& op);

} // namespace api
} // namespace clcoll::detail
