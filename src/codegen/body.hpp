#pragma once
// The statements of one generated function. A branch is an `if`, or a mask where the lanes of a vector may disagree.
// body.cpp writes values and branches, and body_structure.cpp loops and the statements of a `parallel_for`.

#include "codegen/expression.hpp"
#include "codegen/schedule.hpp"

#include <functional>
#include <set>
#include <span>
#include <string>

namespace clcoll::detail::codegen {

class BodyWriter {
public:
    /// `inputs_failed` is the expression that says whether an earlier kernel has spoilt this one's input.
    BodyWriter(std::span<const ir::Node> nodes, const Expressions& expressions, std::string inputs_failed = "false");

    /// After this, `expressions.use(root)` is valid for each root.
    void compute(std::span<const ir::Id> roots);
    void perform(ir::Id statements);
    void line(const std::string& statement);
    std::string text() const;

private:
    using Writing = std::function<void()>;

    void write(const Block& block);
    void write_value(ir::Id id);
    void write_branches(const Step& step);
    /// Runs one arm or the other. An arm that `must_skip` is not entered while no lane takes it.
    void write_choice(ir::Id condition, const std::array<Writing, 2>& arms, const std::array<bool, 2>& must_skip);
    void nest(const std::string& head, const Writing& inside, const std::string& tail = "}");
    bool is_worth_skipping(const Block& block) const;

    void write_loop(ir::Id id, const Step& step);
    void write_run(const Step& step);
    void write_access(const ir::Node& node);
    std::string set_variable(ir::Id id);
    std::string mask() const;

    std::span<const ir::Node> nodes_;
    const Expressions& expressions_;
    Scheduler scheduler_;
    std::string inputs_failed_;
    /// A failure gives zeros, on which a loop might never end; so it ends the loops, through a flag.
    bool loops_end_on_failure_;
    bool uses_failure_flag_ = false;
    std::set<ir::Id> variables_;
    std::string text_;
    std::size_t depth_ = 0;
    std::size_t mask_depth_ = 0;
};

} // namespace clcoll::detail::codegen
