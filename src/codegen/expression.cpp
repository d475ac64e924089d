#include "codegen/expression.hpp"

#include "base/text.hpp"
#include "codegen/handwritten.hpp"
#include "codegen/own_math.hpp"
#include "codegen/spelling.hpp"
#include "ir/structure.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/join.hpp>

#include <set>
#include <utility>

namespace clcoll::detail::codegen {

using ir::Id;

namespace {

/// Whether the index is a loop's counter from some start, as along a row of a sparse matrix.
bool walks_on(std::span<const ir::Node> nodes, Id index) {
    if (nodes[index].op != Op::add) return false;
    Id step = nodes[index].words[1];
    while (nodes[step].op == Op::convert || nodes[step].op == Op::shift_left) step = nodes[step].words[0];
    return nodes[step].op == Op::counter;
}

} // namespace

Expressions::Expressions(std::span<const ir::Node> nodes, int lanes, const Config& config, LeafText leaf_text)
    : nodes_(nodes), lanes_(lanes), config_(config), leaf_text_(std::move(leaf_text)) {
    if (!is_vector()) return;
    shapes_ = find_lane_shapes(nodes);
    scalar_ = std::make_unique<const Expressions>(nodes, 1, config, leaf_text_);
}

std::string Expressions::type(Type type) const {
    if (!is_vector()) return std::string(scalar_name(type));
    return type == Type::boolean ? "Mask" : fmt::format("{}{}", storage_name(type), lanes_);
}

std::string Expressions::splat(Type to, const std::string& scalar) const {
    if (to == Type::boolean)
        return is_vector() ? fmt::format("(Mask)(-(int)({}))", scalar) : fmt::format("(bool)({})", scalar);
    return is_vector() ? fmt::format("({})({})", type(to), scalar) : scalar;
}

std::string Expressions::cast(Type to, const std::string& value) const {
    return is_vector() ? fmt::format("CONVERT({}, {})", type(to), value) : fmt::format("({})({})", type(to), value);
}

std::string Expressions::from_storage(Type of, const std::string& value) const {
    if (of != Type::boolean) return value;
    return as_boolean(Type::u8, fmt::format("{} != {}", value, splat(Type::u8, "0")));
}

std::string Expressions::to_storage(Id id) const {
    return nodes_[id].type == Type::boolean ? convert(Type::u8, id) : use(id);
}

/// A vector comparison gives lanes as wide as its operands.
std::string Expressions::as_boolean(Type compared, const std::string& comparison) const {
    const bool has_mask_width = compared == Type::boolean || ir::byte_size(compared) == 4;
    return is_vector() && !has_mask_width ? cast(Type::i32, comparison) : fmt::format("({})", comparison);
}

std::string Expressions::use(Id id) const {
    const ir::Node& node = nodes_[id];
    if (is_vector() && !varies(id)) return splat(node.type, scalar_->use(id));
    switch (node.op) {
    case Op::coordinate: return node.slot() == 0 ? "row" : "plane";
    case Op::axis: return is_vector() ? "POSITIONS(long, env->axis3)" : fmt::format("env->axis{}", node.slot());
    case Op::inside: return "env->is_inside";
    case Op::counter: return counter_name(node.tag);
    case Op::state: return state_name(node.tag, node.slot());
    case Op::literal: return splat(node.type, literal_text(node.type, node.bits()));
    case Op::constant:
    case Op::uniform: return splat(node.type, leaf_text_(node));
    case Op::stream:
    case Op::param: return from_storage(node.type, leaf_text_(node));
    case Op::index: return is_vector() ? "POSITIONS(long, i)" : "i";
    default: return fmt::format("v{}", id);
    }
}

std::string Expressions::select(Type of, const std::string& condition, const std::string& a,
                                const std::string& b) const {
    if (!is_vector()) return fmt::format("{} ? {} : {}", condition, a, b);
    // Clang turns `?:` on vectors into bit operations, which LLVM 16 keeps wherever two choices share a condition.
    const bool needs_resize = of != Type::boolean && ir::byte_size(of) != 4;
    return fmt::format("select({}, {}, {})", b, a,
                       needs_resize ? cast(ir::signed_of_size(ir::byte_size(of)), condition) : condition);
}

std::string Expressions::widened(Type of, const std::string& value) const {
    if (!is_short_float(of)) return value;
    return fmt::format("from_{}{}({})", of == Type::f16 ? "half" : "bfloat", is_vector() ? "_lanes" : "", value);
}

std::string Expressions::narrowed(Type to, Id id) const {
    const char* const form = is_vector() ? "_lanes" : "";
    const std::string wide =
        nodes_[id].type == Type::f64 ? fmt::format("to_odd{}({})", form, use(id)) : convert(Type::f32, id);
    return fmt::format("to_{}{}({})", to == Type::f16 ? "half" : "bfloat", form, wide);
}

std::string Expressions::convert(Type to, Id id) const {
    const Type from = nodes_[id].type;
    if (is_short_float(to)) return narrowed(to, id);
    if (is_short_float(from)) {
        const std::string wide = widened(from, use(id));
        return to == Type::boolean ? fmt::format("({} != 0.0F)", wide) : cast(to, wide);
    }
    if (to == Type::boolean)
        return as_boolean(from, fmt::format("{} != {}", use(id), splat(from, literal_text(from, 0))));
    if (from == Type::boolean && is_vector()) return cast(to, fmt::format("-{}", use(id)));
    // Spares the CPU a vector of 64-bit positions that would only be cut down again.
    if (nodes_[id].op == Op::index && is_vector() && ir::is_integer(to) && ir::byte_size(to) == 4) {
        return fmt::format("as_{}(POSITIONS(uint, i))", type(to));
    }
    return cast(to, use(id));
}

/// Signed overflow is undefined in OpenCL C, so signed arithmetic is done unsigned.
std::string Expressions::wrapping(Type of, const std::string& a, Op op, const std::string& b) const {
    if (!ir::is_signed_integer(of)) return fmt::format("{} {} {}", a, op_text(op), b);
    const std::string as_unsigned = fmt::format("as_{}", type(ir::unsigned_of_size(ir::byte_size(of))));
    return fmt::format("as_{}({}({}) {} {}({}))", type(of), as_unsigned, a, op_text(op), as_unsigned, b);
}

std::string Expressions::negate(Type of, const std::string& value) const {
    return ir::is_float(of) ? fmt::format("-{}", value)
                            : wrapping(of, splat(of, literal_text(of, 0)), Op::subtract, value);
}

std::string Expressions::function_name(const ir::Node& node) const {
    return calls_own_math(config_, node.op) ? fmt::format("{}_{}", type(node.type), op_text(node.op))
                                            : std::string(op_text(node.op));
}

std::string Expressions::lane_functions(std::span<const Type> targets) const {
    std::set<std::string> reads;
    std::set<std::string> writes;
    const auto add_read = [&](Type of) {
        reads.insert(fmt::format("DEFINE_READ_RUN(read_run_{0}, {0})\nDEFINE_READ(read_{0}, {0})\n", storage_name(of)));
    };
    for (const ir::Node& node : nodes_) {
        if (node.op == Op::load) add_read(node.type);
        if (node.op == Op::fetch) add_read(targets[node.tag]);
        if (node.op == Op::store)
            writes.insert(fmt::format("DEFINE_WRITE(write_{0}, {0})\n", storage_name(nodes_[node.words[1]].type)));
    }
    return boost::algorithm::join(reads, "") + boost::algorithm::join(writes, "");
}

std::string Expressions::outlined_name(const ir::Node& node) const {
    return fmt::format("{}_of_{}", op_text(node.op), type(node.type));
}

std::string Expressions::outlined_functions() const {
    std::set<std::string> definitions;
    for (const ir::Node& node : nodes_) {
        if (!config_.outlines_math || !is_library_call(node.op)) continue;
        const std::string of = type(node.type);
        const bool is_binary = ir::arity(node.op) == 2;
        definitions.insert(fmt::format("OUTLINED {} {}({} a{}) {{ return {}{}; }}\n", of, outlined_name(node), of,
                                       is_binary ? fmt::format(", {} b", of) : "", function_name(node),
                                       is_binary ? "(a, b)" : "(a)"));
    }
    return boost::algorithm::join(definitions, "");
}

std::string Expressions::call(const ir::Node& node) const {
    const bool is_handwritten = node.op == Op::external;
    const ir::IdList operands = is_handwritten ? ir::items_of(nodes_, node.words[0])
                                               : ir::IdList(node.operands().begin(), node.operands().end());
    std::string arguments;
    for (const Id operand : operands) arguments += concatenated({arguments.empty() ? "" : ", ", use(operand)});
    const bool is_outlined = config_.outlines_math && is_library_call(node.op);
    return fmt::format("{}({})",
                       is_handwritten ? handwritten_name(nodes_, node)
                       : is_outlined  ? outlined_name(node)
                                      : function_name(node),
                       arguments);
}

std::string Expressions::is_below(const std::string& scalar, Id limit) const {
    return as_boolean(nodes_[limit].type, fmt::format("{} < {}", splat(nodes_[limit].type, scalar), use(limit)));
}

std::string Expressions::lanes_at(Id index, const std::string& mask) const {
    return fmt::format("{}, {}{}", use(index), mask, shapes_[index] == LaneShape::consecutive ? ", true" : ", false");
}

std::string Expressions::read(const std::string& buffer, Type of, Id index, const std::string& mask) const {
    if (config_.is_cpu() && config_.width == 1 && walks_on(nodes_, index))
        return from_storage(of, fmt::format("READ_ON({}, {})", buffer, use(index)));
    if (!is_vector()) return from_storage(of, fmt::format("{}[{}]", buffer, use(index)));
    if (!varies(index)) return splat(of, scalar_->read(buffer, of, index, mask));
    return from_storage(of, fmt::format("read_{}({}, {})", storage_name(of), buffer, lanes_at(index, mask)));
}

std::string Expressions::tap(const ir::Node& load, const std::string& mask) const {
    const std::string is_sure = load.tap().only_inside ? "env->is_inside" : "true";
    const std::string common =
        fmt::format("{}, {}, {}, {}", storage_name(load.type), leaf_text_(load), use(load.words[0]), is_sure);
    if (is_vector()) {
        const int distance = load.tap().only_inside ? load.tap().distance : 0;
        return from_storage(load.type, fmt::format("TAP_LANES({}, {}, {})", common, mask, distance));
    }
    return from_storage(load.type, fmt::format("TAP({}, {}, {})", common, carrier_name(load.type, config_.width),
                                               int{load.tap().distance}));
}

std::string Expressions::write(const std::string& buffer, Id index, Id value, const std::string& mask) const {
    if (!is_vector()) return fmt::format("{}[{}] = {}", buffer, use(index), to_storage(value));
    return fmt::format("write_{}({}, {}, {})", storage_name(nodes_[value].type), buffer, lanes_at(index, mask),
                       to_storage(value));
}

std::string Expressions::define(Id id, const std::string& mask) const {
    const ir::Node& node = nodes_[id];
    if (node.op == Op::result) return result_name(node.words[0], node.slot());
    if (node.op == Op::external) return call(node);
    if (node.op == Op::outer || node.op == Op::within) return use(node.words[0]);
    const Type of = nodes_[node.words[0]].type;
    const std::string a = use(node.words[0]);
    const std::string b = ir::arity(node.op) > 1 ? use(node.words[1]) : "";
    if (is_math_function(node.op) || node.op == Op::ldexp) return call(node);
    if (is_math_test(node.op)) return as_boolean(of, call(node));
    // Masks are 0 or -1, so they compare the other way round from `false` and `true`.
    const auto compare = [&](const std::string& x, Op op, const std::string& y) {
        const bool is_mask = is_vector() && of == Type::boolean;
        return as_boolean(is_short_float(of) ? Type::f32 : of, fmt::format("{} {} {}", widened(of, is_mask ? y : x),
                                                                           op_text(op), widened(of, is_mask ? x : y)));
    };
    if (is_comparison(node.op)) return compare(a, node.op, b);
    switch (node.op) {
    case Op::load: return node.tap().is_tap ? tap(node, mask) : read(leaf_text_(node), node.type, node.words[0], mask);
    case Op::cell: return from_storage(node.type, fmt::format("env->cached{}[{}]", node.slot(), a));
    case Op::convert: return convert(node.type, node.words[0]);
    case Op::bit_cast: return fmt::format("as_{}({})", type(node.type), a);
    case Op::popcount:
    case Op::leading_zeros:
    case Op::multiply_high: return call(node);
    case Op::negate: return negate(of, a);
    case Op::bit_not: return fmt::format("~{}", a);
    case Op::logical_not: return concatenated({is_vector() ? "~" : "!", a});
    case Op::abs:
        if (ir::is_float(of)) return fmt::format("fabs({})", a);
        return select(of, compare(a, Op::less, splat(of, literal_text(of, 0))), negate(of, a), a);
    case Op::fail: {
        const std::string report = is_vector() ? fmt::format("fail_lanes({}, ", mask) : "fail(";
        return splat(node.type, fmt::format("({}){}env->status{}, {}, {}, {}, {})", storage_name(node.type), report,
                                            node.status(), node.failure(), a, b, use(node.words[2])));
    }
    case Op::add:
    case Op::subtract:
    case Op::multiply:
    case Op::shift_left: return wrapping(of, a, node.op, b);
    case Op::min: return select(of, compare(b, Op::less, a), b, a);
    case Op::max: return select(of, compare(a, Op::less, b), b, a);
    case Op::select:
    case Op::branch: return select(node.type, a, b, use(node.words[2]));
    default: return fmt::format("{} {} {}", a, op_text(node.op), b);
    }
}

} // namespace clcoll::detail::codegen
