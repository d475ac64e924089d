#pragma once
// Numbers as unsigned integers, inside the algorithms' lambdas. Those have 32 bits, or 64 for a number of eight bytes.

#include "ops/vocabulary.hpp"

namespace clcoll::detail::ops {

constexpr int bits_of(Type type) { return type == Type::boolean ? 1 : 8 * static_cast<int>(ir::byte_size(type)); }
constexpr std::uint64_t all_ones(int bits) { return bits == 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << bits) - 1; }

Value raw_bits(Value x);
Value from_raw_bits(Type type, Value bits);

/// They compare as the built-in order does: both zeros are one number, and so are all NaNs. Round numbers stay round.
Value ordered_bits(Value x, Direction direction = {});
/// Undoes the ascending order. It gives +0 for both zeros.
Value from_ordered_bits(Type type, Value bits);

/// Gives each group of equal keys one form: +0 for both zeros, and one NaN for all.
NodePtr with_canonical_keys(NodePtr input, std::size_t key_count);

/// Each bit of the words reaches every one of its 32.
Value hash_of(RowView words);
/// Below `count`, and evenly spread if the hashes are.
Value share_of_hash(Value hash, std::int64_t count);

} // namespace clcoll::detail::ops
