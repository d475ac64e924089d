#include "api/compiled_call.hpp"

#include "exec/context.hpp"
#include "graph/build.hpp"
#include "runtime/engine.hpp"
#include "trace/tracer.hpp"

#include <algorithm>
#include <mutex>
#include <set>

namespace clcoll::detail {
namespace api {
namespace {

/// Each widens a window at least twofold.
constexpr int most_attempts = 48;

/// Nodes keep only a pointer to their reason.
const char* lasting(const std::string& text) {
    static std::mutex mutex;
    static std::set<std::string>& texts = *new std::set<std::string>;
    const std::lock_guard lock(mutex);
    return texts.insert(text).first->c_str();
}

} // namespace

const DropInAttempt*& DropInAttempt::current() {
    thread_local const DropInAttempt* attempt = nullptr;
    return attempt;
}

void throw_device_is_required(const std::string& reason) {
    throw_trace_error("require_device is set, but this function cannot run on the device, because " + reason);
}

CompiledCall::CompiledCall(const CompiledFunction& function)
    : binding_(lifting::bind(function.code, function.closure)) {
    if (const DropInAttempt* attempt = DropInAttempt::current()) written_ = attempt->written;
}

bool CompiledCall::is_pure() const {
    // Where a table ends is not known, so it might reach into what is written.
    const auto is_harmless = [this](const lifting::ExitRecipe& exit) { return exit.table && written_.empty(); };
    return recipe().refusal.empty() && std::ranges::all_of(recipe().exits, is_harmless) && !binding_.reads(written_);
}

std::string CompiledCall::refusal(const Context& context) const {
    const runtime::Engine& engine = *clcoll_engine(context);
    if (!recipe().refusal.empty()) return recipe().refusal;
    if (recipe().uses_doubles && !engine.has_doubles()) return "it computes with doubles, which this device lacks";
    if (binding_.reads(written_)) return "it reads memory that the call may write";
    // Each process has other addresses, and so might need another number of attempts.
    if (!recipe().tables.empty() && engine.team() != nullptr && engine.team()->transport)
        return "it indexes host memory, in a context of several processes";
    return {};
}

void CompiledCall::upload_table(std::size_t number) {
    const lifting::TableRecipe& table = recipe().tables[number];
    const lifting::Window& window = *windows_[number];
    binding_.values[table.first_row] = static_cast<std::uint64_t>(window.first_row());
    binding_.values[table.row_count] = static_cast<std::uint64_t>(window.row_count());
    graph::NodeList columns;
    for (const lifting::TableRecipe::Field& field : table.fields) {
        const std::vector<std::byte> column = window.column(field);
        const std::size_t size = lifting::size_of(field.type);
        const std::size_t offset = 0;
        columns.push_back(upload({{&field.type, 1}, {&offset, 1}, size}, column.data(),
                                 static_cast<std::int64_t>(column.size() / size)));
    }
    if (!columns.empty()) tables_[number] = store(make_map(as_span(columns), nullptr));
}

void CompiledCall::open_windows() {
    if (windows_.size() == recipe().tables.size()) return;
    windows_.resize(recipe().tables.size());
    tables_.resize(windows_.size());
    for (std::size_t number = 0; number < windows_.size(); ++number) {
        if (recipe().tables[number].base == 0) continue;
        windows_[number].emplace(binding_, recipe().tables[number], written_);
        upload_table(number);
    }
}

void CompiledCall::add_to_trace(const Value* params, Value* results) {
    if (!recipe().refusal.empty())
        throw_trace_error("a compiled function, or a type's own operator or constructor, cannot be part of a traced "
                          "function, because " +
                          recipe().refusal);
    open_windows();
    tracing::running_tracer().call(recipe().function, as_span(binding_.values), tables_, params, results);
}

NodePtr CompiledCall::try_on_device(const Context& context, const std::function<NodePtr()>& work) {
    reason_ = refusal(context);
    if (!reason_.empty()) return nullptr;
    if (!is_guarded()) return work();
    const ScopedContext use(context);
    for (int attempt = 0; attempt < most_attempts; ++attempt) {
        try {
            open_windows();
            NodePtr result = store(work());
            wait_for(result);
            return result;
        } catch (const ir::LeftToHost& left) {
            if (left.serial != recipe().serial) throw;
            const lifting::ExitRecipe& exit = recipe().exits.at(static_cast<std::size_t>(left.exit));
            reason_ = exit.reason;
            if (!exit.table || !windows_[*exit.table]->widen_to(left.row)) break;
            upload_table(*exit.table);
        } catch (const OutOfMemory&) {
            reason_ = "the device has no room for its result and the host memory that it reads";
            break;
        }
    }
    return nullptr;
}

NodePtr CompiledCall::run_on_host(const Context& context, const std::function<NodePtr()>& work) const {
    if (requires_device(&context)) throw_device_is_required(reason_);
    const graph::EnginePtr& engine = clcoll_engine(context);
    engine->count_host_function();
    if (DropInAttempt::current() != nullptr) throw DropInAttempt::StaysOnHost{};
    NodePtr result = work();
    const graph::Stored* stored = result->as<graph::Stored>();
    if (stored == nullptr || result->is_scalar || engine->team() != nullptr) return result;
    return graph::stored(
        engine, {stored->fibers, stored->presence, lasting("its function ran on the host, because " + reason_)},
        result->length);
}

} // namespace api

api::CompiledCall& CompiledFunction::call() const {
    if (!call_) call_ = std::make_shared<api::CompiledCall>(*this);
    return *call_;
}

void CompiledFunction::operator()(const Value* params, Value* results) const { call().add_to_trace(params, results); }

} // namespace clcoll::detail
