#pragma once
// Bodies that store: traces one, finds the arrays that it writes, and makes them ready to be written.

#include "graph/algorithm_sinks.hpp"
#include "trace/store_log.hpp"

#include <functional>
#include <span>

namespace clcoll::detail::exec {

class Statements {
public:
    enum class Purpose : std::uint8_t { running, watching };

    /// `site` is null for a body that holds nothing of the user's.
    Statements(LambdaSite* site, std::span<const Type> params, Body body, Purpose purpose = Purpose::running);

    ir::Function& function() const { return *function_; }
    /// Good for as long as what it borrows.
    Body body() const { return body_; }
    const tracing::StoreLog& log() const { return *log_; }
    bool stores_nothing() const { return log_->targets.empty(); }
    std::vector<NodePtr*> handles() const;
    /// Of the arrays that are written. Throws if they differ.
    std::shared_ptr<runtime::Engine> engine() const;
    /// `positions` is how often the body will run.
    graph::Closure close(std::int64_t positions);

    struct Targets {
        graph::NodeList arrays;
        array::FiberList fibers;
    };

    /// The arrays that are written, with fibers that nothing else can see.
    Targets own_targets();

private:
    /// Not on the stack, where a change during a trace would be taken for a side effect.
    std::unique_ptr<tracing::StoreLog> log_ = std::make_unique<tracing::StoreLog>();
    FunctionPtr function_;
    Body body_;
};

enum class ItemOrder : std::uint8_t { any, serial };

/// Runs `body` at every position of `extents`, but stops at the length of `like` unless that is null.
void run_body(const ir::Function& body, const graph::NodeList& captures, const Statements::Targets& targets,
              std::span<const std::int64_t> extents, const graph::Node* like = nullptr,
              ItemOrder order = ItemOrder::any);

/// Whether a CPU runs several positions at once, which does not pay where few of them have work.
enum class Lanes : std::uint8_t { many, one };

/// Runs `body` at each position of an unfiltered collection.
void each_position(LambdaSite* site, const NodePtr& like, const std::function<void(Value)>& body,
                   Lanes lanes = Lanes::many);

/// Runs `body` at all coordinates within up to three `extents`.
void each_cell(LambdaSite* site, std::span<const std::int64_t> extents,
               const std::function<void(std::span<const Value>)>& body);

} // namespace clcoll::detail::exec
