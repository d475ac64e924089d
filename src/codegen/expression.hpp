#pragma once
// One node as an OpenCL C expression, over scalars or over vectors of several lanes.

#include "codegen/config.hpp"
#include "codegen/lane_shapes.hpp"
#include "ir/node.hpp"

#include <functional>
#include <memory>
#include <span>
#include <string>

namespace clcoll::detail::codegen {

/// How the surrounding function spells a node that has no operands, or the buffer of a `load`, in storage form.
using LeafText = std::function<std::string(const ir::Node&)>;

/// In vector form a boolean is a mask: an `int` of 0 or -1 in each lane.
class Expressions {
public:
    Expressions(std::span<const ir::Node> nodes, int lanes, const Config& config, LeafText leaf_text);

    bool is_vector() const { return lanes_ > 1; }
    /// Whether the lanes may hold different values of this node.
    bool varies(ir::Id id) const { return is_vector() && shapes_[id] != LaneShape::same; }
    /// The form that a node is computed in: this one, or the scalar one if all lanes would agree.
    const Expressions& form_of(ir::Id id) const { return is_vector() && !varies(id) ? *scalar_ : *this; }

    std::string type(Type type) const;
    /// A leaf's text, or the variable that holds any other node.
    std::string use(ir::Id id) const;
    /// Computes a node from its operands. `mask` names the lanes that are running.
    std::string define(ir::Id id, const std::string& mask) const;
    std::string select(Type type, const std::string& condition, const std::string& a, const std::string& b) const;
    /// Compares a scalar with a node of its type.
    std::string is_below(const std::string& scalar, ir::Id limit) const;
    std::string read(const std::string& buffer, Type type, ir::Id index, const std::string& mask) const;
    std::string write(const std::string& buffer, ir::Id index, ir::Id value, const std::string& mask) const;
    /// A node in the form that buffers and structs hold.
    std::string to_storage(ir::Id id) const;
    /// The definitions that calls need, where the config outlines math functions.
    std::string outlined_functions() const;
    /// Defines those functions of access_lanes.cl that the vector form calls.
    std::string lane_functions(std::span<const Type> targets) const;

private:
    std::string tap(const ir::Node& load, const std::string& mask) const;
    std::string splat(Type type, const std::string& scalar) const;
    std::string cast(Type to, const std::string& value) const;
    std::string from_storage(Type type, const std::string& value) const;
    std::string as_boolean(Type compared, const std::string& comparison) const;
    std::string convert(Type to, ir::Id id) const;
    /// The same value, or for a short float its `float`.
    std::string widened(Type type, const std::string& value) const;
    std::string narrowed(Type to, ir::Id id) const;
    std::string wrapping(Type type, const std::string& a, Op op, const std::string& b) const;
    std::string negate(Type type, const std::string& value) const;
    std::string function_name(const ir::Node& node) const;
    std::string outlined_name(const ir::Node& node) const;
    std::string call(const ir::Node& node) const;
    std::string lanes_at(ir::Id index, const std::string& mask) const;

    std::span<const ir::Node> nodes_;
    int lanes_;
    Config config_;
    LeafText leaf_text_;
    // Only in vector form.
    std::vector<LaneShape> shapes_;
    std::unique_ptr<const Expressions> scalar_;
};

} // namespace clcoll::detail::codegen
