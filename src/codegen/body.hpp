#pragma once
// The statements of one generated function. In scalar form a branch is an `if`; in vector form it is a mask.

#include "codegen/expression.hpp"
#include "codegen/schedule.hpp"

#include <span>
#include <string>

namespace clcoll::detail::codegen {

class BodyWriter {
public:
    BodyWriter(std::span<const ir::Node> nodes, const Expressions& expressions);

    /// After this, `expressions.use(root)` is valid for each root.
    void compute(std::span<const ir::Id> roots);
    void line(const std::string& statement);
    const std::string& text() const { return text_; }

private:
    void write(const Block& block);
    void write_if(const Step& step);
    void write_masked(const Step& step);
    bool is_worth_skipping(const Block& block) const;
    std::string mask() const;

    const Expressions& expressions_;
    Scheduler scheduler_;
    std::string text_;
    std::size_t depth_ = 0;
};

} // namespace clcoll::detail::codegen
