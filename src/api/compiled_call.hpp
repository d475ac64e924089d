#pragma once
// One call of a compiled function: what was read of it, the tables that it needs, and the choice of where it runs.

#include "graph/node.hpp"
#include "lift/tables.hpp"

#include <clcoll/detail/core/dispatch.hpp>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace clcoll::detail::api {

/// A drop-in has a plain loop of its own, so while one tries the device nothing here falls back to the host.
struct DropInAttempt {
    /// Thrown in place of falling back.
    struct StaysOnHost {};

    /// Null unless this thread is in one.
    static const DropInAttempt*& current();

    /// The memory that the drop-in changes. A function that reads it must see each change, as it does on the host.
    std::span<const std::byte> written;
};

class CompiledCall {
public:
    explicit CompiledCall(const CompiledFunction& function);

    const lifting::Binding& binding() const { return binding_; }
    /// Whether it is known neither to have a side effect nor to see one, and so may run on several threads.
    bool is_pure() const;
    /// Whether some element may turn out to need the host. The work is then waited for.
    bool is_guarded() const { return !recipe().exits.empty(); }
    /// Why the device of `context` cannot run it, or empty.
    std::string refusal(const Context& context) const;

    void add_to_trace(const Value* params, Value* results);
    /// What `work` gives, or null if the host must run the function.
    NodePtr try_on_device(const Context& context, const std::function<NodePtr()>& work);
    /// After `try_on_device` has failed: what `work` gives, unless the device is required.
    NodePtr run_on_host(const Context& context, const std::function<NodePtr()>& work) const;

private:
    const lifting::Recipe& recipe() const { return *binding_.recipe; }
    void open_windows();
    void upload_table(std::size_t number);

    lifting::Binding binding_;
    std::span<const std::byte> written_;
    std::vector<std::optional<lifting::Window>> windows_;
    std::vector<std::shared_ptr<const void>> tables_;
    std::string reason_;
};

/// `on_device()`, unless `f` is compiled and the device of `like` cannot run it.
template <std::invocable OnDevice, std::invocable OnHost>
NodePtr on_device_or_host(const Callback& f, const NodePtr& like, const OnDevice& on_device, const OnHost& on_host) {
    if (f.compiled == nullptr) return on_device();
    const Context context = like ? context_of(like) : Context::current();
    CompiledCall& call = f.compiled->call();
    if (NodePtr result = call.try_on_device(context, std::cref(on_device))) return result;
    return call.run_on_host(context, std::cref(on_host));
}

/// Whether `on_device_or_host` may need the inputs again after a try on the device.
inline bool may_run_twice(const Callback& f) { return f.compiled != nullptr && f.compiled->call().is_guarded(); }

[[noreturn]] void throw_device_is_required(const std::string& reason);

} // namespace clcoll::detail::api
