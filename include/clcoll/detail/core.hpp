#pragma once
// The compiled core, as the templates see it. A node is an untyped collection or scalar: a list of fibers.

#include <clcoll/context.hpp>
#include <clcoll/detail/trace.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>

namespace clcoll::detail {

namespace graph {
struct Node;
}

using NodePtr = std::shared_ptr<const graph::Node>;

/// Traces a function whose parameters are the fibers of `inputs`.
FunctionPtr trace_over(LambdaSite& site, std::span<const NodePtr> inputs, std::size_t result_count, Body body);

// Reading inside a function.

/// The handle that a collection is read through. A `parallel_for` knows the arrays that it writes by it.
struct Through {
    const NodePtr* handle = nullptr;
    bool is_writable = false;
    /// For the library's own indices, which are valid by construction and need no check.
    bool is_trusted = false;
    /// For an `a[i]` that lives on, and so must see later stores.
    bool is_reference = false;
};

/// Reads a captured collection at `index`, or a captured scalar if `index` is null.
void read_in_trace(const NodePtr& source, Through through, const Value* index, Value* results);
/// The scalar at a plain index. Of an array that the running `parallel_for` writes, it holds traced values.
NodePtr read_element(const NodePtr& source, const NodePtr* handle, std::int64_t index);
bool holds_traced_values(const NodePtr& scalar);
/// The same elements with positions that count survivors, and their number in the running trace.
std::pair<NodePtr, Value> with_traced_length(NodePtr collection);

// The length of an `iota` of integers, and of floats.
std::int64_t count_steps(std::uint64_t distance, bool ascending, std::uint64_t stride, bool step_is_positive);
std::int64_t count_steps(double steps_to_end, double step);

// Views. Each takes its inputs' ownership, so that a temporary does not keep an array from being overwritten.

/// An array of no elements, in the current context.
NodePtr make_empty(std::span<const Type> types);
/// A scalar of given bits. It belongs to no context until it is combined with something that does.
NodePtr make_constant(std::span<const Value> values);
/// 0, 1, ..., n - 1 in the current context.
NodePtr make_indices(const char* operation, std::int64_t n);
/// Joins the inputs' fibers position by position, broadcasting scalars, and maps them if there is a function.
/// The result is a scalar if every input is one.
NodePtr make_map(std::span<NodePtr> inputs, FunctionPtr function);
NodePtr make_filter(NodePtr input, FunctionPtr predicate);
NodePtr make_pick(NodePtr input, std::size_t first_fiber, std::size_t fiber_count);
NodePtr make_indexed(NodePtr input);
NodePtr make_slice(NodePtr input, std::int64_t from, std::int64_t to, std::int64_t step);
NodePtr make_take(NodePtr input, std::int64_t n);
NodePtr make_drop(NodePtr input, std::int64_t n);
NodePtr make_reverse(NodePtr input);
NodePtr make_concat(NodePtr first, NodePtr second);
/// The scalar at `index`.
NodePtr make_element(NodePtr input, std::int64_t index);
/// `scalar`, once for each position of `like`.
NodePtr make_fill(const NodePtr& like, NodePtr scalar);
/// The presence mask of a stored collection, or its values without the mask.
NodePtr presence_of(const NodePtr& stored);
NodePtr values_of(const NodePtr& stored);

// Reductions.

enum class Reduction : std::uint8_t { sum, product, mean, min, max, minmax, argmin, argmax, any, all };

class CompiledFunction;

/// A user's function, to be traced inside the library's own.
struct Callback {
    LambdaSite& site;
    Body body;
    /// Set if the body stands for machine code. Only the entry points of core/dispatch.hpp can then use the host.
    const CompiledFunction* compiled = nullptr;
};

/// A user's operator, from a total and an element to the next total. Whatever it is, the result is that of a loop.
struct Operator {
    Callback apply;
    std::span<const Type> total_types;
};

NodePtr reduce(NodePtr input, Reduction kind, std::span<const Type> result_types);
NodePtr fold(const NodePtr& input, const NodePtr& init, const Operator& op);
NodePtr variance(const NodePtr& input);
NodePtr count(const NodePtr& input);
NodePtr equal(NodePtr a, NodePtr b, FunctionPtr same);

// Storing.

/// Enqueues the work. A filtered input is compacted.
NodePtr store(NodePtr input);
/// Enqueues the work. A filtered input keeps its positions and gains a mask.
NodePtr store_masked(NodePtr input);
[[noreturn]] void throw_part_is_a_copy();
/// `destination = store(source)`, reusing the destination's fibers where no one else can see them.
void assign(NodePtr& destination, NodePtr source);
/// Overwrites from `offset` on with a collection, or one element with a scalar.
void assign_part(NodePtr& destination, std::int64_t offset, NodePtr source);
/// Traces `body`, whose parameters are a position within `extents`, and enqueues it.
void run_parallel_for(LambdaSite& site, std::span<const std::int64_t> extents, Body body);

// The host.

/// Where each fiber lies in a C++ element.
struct HostLayout {
    std::span<const Type> types;
    std::span<const std::size_t> offsets;
    std::size_t stride;
};

/// Room for a result on the host.
struct HostOutput {
    HostLayout layout;
    void* elements = nullptr;
    std::int64_t capacity = 0;
    /// Gives room for more than `capacity` elements. Without it, more are an error of `operation`.
    std::function<void*(std::int64_t)> grow = nullptr;
    const char* operation = "copy_to";
};

NodePtr upload(const HostLayout& layout, const void* elements, std::int64_t n);
NodePtr make_borrowed(const HostLayout& layout, const void* elements, std::int64_t n);
/// For each use of a handle. The user may have changed borrowed memory since the last, so what earlier consumers have
/// stored of it is forgotten.
void note_use(const graph::Node& node);
/// Waits, and gives the number of elements.
std::int64_t download(NodePtr input, const HostOutput& output);
/// Makes memory that has just been allocated quick to fill. Its contents are lost.
void prepare_fresh_memory(void* memory, std::size_t bytes);
NodePtr copy_to_context(NodePtr input, const Context& context);
std::int64_t size_of(const NodePtr& input);
// The user's own reads pass through these two, which refuse them in a step of `iterate_on_device`.
NodePtr to_be_read(NodePtr input);
std::int64_t read_size(const NodePtr& input);
bool is_ready(const NodePtr& input);
void wait_for(NodePtr input);
Context context_of(const NodePtr& input);

// Other OpenCL code.

NodePtr adopt(cl_mem memory, Type type, std::int64_t n);
cl_mem share_for_reading(const NodePtr& array, std::int64_t fiber);
/// First gives the array memory of its own.
cl_mem share_for_writing(NodePtr& array, std::int64_t fiber);

// Text.

/// Lets the values that a map watches be shown in its shape. No one else may have the node yet.
void note_shape(const NodePtr& fresh_map, std::span<const std::int64_t> extents);
std::string explain(const NodePtr& input);
std::string source_of(const FunctionPtr& function, std::span<const Type> params);

} // namespace clcoll::detail
