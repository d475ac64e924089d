#include "ops/tables/key_bits.hpp"

#include <algorithm>
#include <limits>

namespace clcoll::detail::ops {
namespace {

Type bits_type(Type type) { return ir::byte_size(type) == 8 ? Type::u64 : Type::u32; }
std::uint64_t sign_of(Type type) { return std::uint64_t{1} << (bits_of(type) - 1); }

} // namespace

Value raw_bits(Value x) {
    const Type own = ir::unsigned_of_size(ir::byte_size(x.type));
    return calc.convert(bits_type(x.type), ir::is_float(x.type) ? compute(Op::bit_cast, own, x) : calc.convert(own, x));
}

Value from_raw_bits(Type type, Value bits) {
    const Value own = calc.convert(ir::unsigned_of_size(ir::byte_size(type)), bits);
    if (type == Type::boolean) return calc.convert(type, calc.binary(Op::bit_and, bits, 1));
    return ir::is_float(type) ? compute(Op::bit_cast, type, own) : calc.convert(type, own);
}

Value ordered_bits(Value x, Direction direction) {
    const Value bits = raw_bits(x);
    const std::uint64_t sign = sign_of(x.type);
    const std::uint64_t all = all_ones(bits_of(x.type));
    if (!ir::is_float(x.type))
        return calc.binary(Op::bit_xor, bits,
                           (ir::is_signed_integer(x.type) ? sign : 0) ^ (direction.descends ? all : 0));
    const Value size = calc.binary(Op::bit_and, bits, sign - 1);
    const Value middle = calc.number(bits.type, sign);
    const Value is_low = calc.binary(direction.descends ? Op::less : Op::greater_equal, bits, middle);
    return calc.select(
        calc.binary(Op::greater, size, ir::worst_bits(Op::min, x.type)),
        calc.number(bits.type, direction.puts_nan_first ? 0 : all),
        calc.select(is_low, calc.binary(Op::subtract, middle, size), calc.binary(Op::add, middle, size)));
}

Value from_ordered_bits(Type type, Value bits) {
    const std::uint64_t sign = sign_of(type);
    if (!ir::is_float(type))
        return from_raw_bits(type, calc.binary(Op::bit_xor, bits, ir::is_signed_integer(type) ? sign : 0));
    const Value own = calc.binary(Op::bit_and, calc.convert(bits_type(type), bits), all_ones(bits_of(type)));
    const Value middle = calc.number(own.type, sign);
    const Value negative = calc.binary(Op::bit_or, calc.binary(Op::subtract, middle, own), middle);
    const Value x = from_raw_bits(
        type, calc.select(calc.binary(Op::less, own, middle), negative, calc.binary(Op::subtract, own, middle)));
    return calc.select(calc.unary(Op::isnan, x), calc.number(type, std::numeric_limits<float>::quiet_NaN()), x);
}

NodePtr with_canonical_keys(NodePtr input, std::size_t key_count) {
    if (std::ranges::none_of(as_span(input->types).first(key_count), ir::is_float)) return input;
    return map_rows(nullptr, {input}, input->types.size(), [&](RowView element) {
        Row row = joined({element});
        for (Value& key : as_span(row).first(key_count)) {
            if (!ir::is_float(key.type)) continue;
            key =
                calc.select(calc.unary(Op::isnan, key), calc.number(key.type, std::numeric_limits<float>::quiet_NaN()),
                            calc.binary(Op::add, key, 0));
        }
        return row;
    });
}

Value hash_of(RowView words) {
    const auto mixed = [](Value x, std::uint64_t odd) {
        return calc.binary(Op::multiply, calc.binary(Op::bit_xor, x, calc.binary(Op::shift_right, x, 32)), odd);
    };
    Value hash = calc.literal(std::uint64_t{0});
    for (const Value word : words) hash = mixed(calc.binary(Op::add, hash, word), 0x9e3779b97f4a7c15);
    return calc.convert(Type::u32, calc.binary(Op::shift_right, mixed(hash, 0xd1342543de82ef95), 32));
}

Value share_of_hash(Value hash, std::int64_t count) {
    const Value product = calc.binary(Op::multiply, calc.convert(Type::u64, hash),
                                      calc.convert(Type::u64, known(static_cast<std::uint32_t>(count))));
    return calc.convert(Type::u32, calc.binary(Op::shift_right, product, 32));
}

} // namespace clcoll::detail::ops
