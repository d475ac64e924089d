#pragma once
// Makes nodes: checks their operands, and works out length, mask and footprint.

#include "graph/node.hpp"

#include <functional>
#include <span>

namespace clcoll::detail::graph {

using EnginePtr = std::shared_ptr<runtime::Engine>;

NodePtr stored(EnginePtr engine, Stored&& data, Length length);
NodePtr stored_scalar(EnginePtr engine, array::FiberList&& fibers);
NodePtr sharded(EnginePtr engine, std::span<const Type> types, std::vector<std::int64_t> bounds, Locals parts);
/// A map, filter, window or concatenation like `node`, of other inputs in another context.
NodePtr rebuilt(const Node& node, EnginePtr engine, NodeList inputs, Length length, Part part = {});
NodePtr borrowed(EnginePtr engine, const HostLayout& layout, const void* elements, std::int64_t n);
NodePtr constant(std::span<const Value> values);
NodePtr indices(EnginePtr engine, Length length);
NodePtr coordinates(EnginePtr engine, std::span<const std::int64_t> extents, const Reach& reach);
/// Takes the inputs. Filtered ones are compacted, unless all share one mask.
NodePtr map(std::span<NodePtr> inputs, FunctionPtr function);
/// A map whose function is written by the library: `build` gets the inputs' fibers and gives the result's.
using BuildFunction = std::function<ir::IdList(ir::Graph&, const ir::IdList&)>;
NodePtr map_with(std::span<NodePtr> inputs, const BuildFunction& build, NodePtr capture = nullptr);
NodePtr pick(std::span<NodePtr> inputs, std::size_t first_fiber, std::size_t fiber_count);
NodePtr filter(NodePtr input, FunctionPtr predicate);
/// Of a filtered input, the window counts positions, present or not. `start` may be null.
NodePtr window(NodePtr input, Window window, NodePtr start, Length length);
/// `input` is unfiltered.
NodePtr strided(NodePtr input, Strided view);
NodePtr element(NodePtr input, std::int64_t index);
NodePtr concat(NodePtr first, NodePtr second);
/// The same elements, stored when they are first needed.
NodePtr barrier(NodePtr input, const char* reason, std::optional<std::int64_t> most = std::nullopt);
/// The same elements with positions that count survivors.
/// With `most`, the result is good only for taking that many elements from its start.
NodePtr dense(NodePtr input, std::optional<std::int64_t> most = std::nullopt);

/// Takes a function's captures, ready to be read by index from `positions` places.
NodeList take_captures(ir::Function& function, std::int64_t positions);
/// Throws if the node's context differs from `engine`, and else makes `engine` the one they share.
void join_context(EnginePtr& engine, const Node& node);

} // namespace clcoll::detail::graph
