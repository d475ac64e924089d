#pragma once
// A compiled function, as the core sees it: machine code that it can read, or else call.

#include <clcoll/detail/core.hpp>

#include <atomic>
#include <memory>
#include <span>

namespace clcoll::detail {

namespace lifting {
struct Recipes;
}

namespace api {
class CompiledCall;
}

/// Calls a user's function on elements that lie in memory, so that no rule for passing structs has to be known.
using Thunk = void (*)(void* closure, void* const* arguments, void* result);

/// There is one for each type of function and of its elements.
struct CompiledCode {
    Thunk thunk;
    std::span<const HostLayout> arguments;
    HostLayout result;
    LambdaSite site = {};
    std::atomic<lifting::Recipes*> recipes = nullptr;
};

/// The code with the function object of one call.
class CompiledFunction {
public:
    CompiledFunction(CompiledCode& code, void* closure) : code(code), closure(closure) {}

    /// Adds the function to the running trace. Throws `TraceError` if it cannot be read.
    void operator()(const Value* params, Value* results) const;
    /// Reads the captures when it is first called.
    api::CompiledCall& call() const;

    CompiledCode& code;
    void* const closure;

private:
    mutable std::shared_ptr<api::CompiledCall> call_;
};

} // namespace clcoll::detail
