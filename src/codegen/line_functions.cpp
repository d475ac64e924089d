#include "codegen/line_functions.hpp"

#include "codegen/body.hpp"
#include "codegen/functions.hpp"
#include "codegen/spelling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

namespace clcoll::detail::codegen {
namespace {

constexpr std::size_t most_kept = 2;

/// Storing the results of each position is one more phase, after those that fold.
class Phases {
public:
    explicit Phases(const ir::Kernel& kernel) : kernel_(kernel), lines_(*kernel.find<ir::output::Lines>()) {}

    std::size_t fold_count() const { return std::ranges::max(lines_.phases) + std::size_t{1}; }

    ir::IdList roots(std::size_t phase) const {
        ir::IdList roots;
        for (std::size_t k = 0; k < lines_.phases.size(); ++k) {
            if (lines_.phases[k] == phase) roots.push_back(lines_.monoid.terms[k]);
        }
        for (std::size_t k = 0; phase == fold_count() && k < lines_.position_results; ++k)
            roots.push_back(lines_.results[k]);
        return roots;
    }

    struct Kept {
        ir::Id node;
        std::size_t phase;
    };

    SmallVector<Kept> kept() const {
        const std::vector<char> is_candidate = candidates();
        std::vector<std::optional<std::size_t>> first_phase(kernel_.nodes.size());
        SmallVector<Kept> kept;
        for (std::size_t phase = 0; phase <= fold_count(); ++phase) {
            std::vector<char> is_needed(kernel_.nodes.size());
            for (const ir::Id root : roots(phase)) is_needed[root] = 1;
            for (auto id = static_cast<ir::Id>(is_needed.size()); id-- > 0;) {
                if (is_needed[id] == 0 || std::ranges::count(kept, id, &Kept::node) > 0) continue;
                if (first_phase[id] && is_candidate[id] != 0 && kept.size() < most_kept) {
                    kept.push_back({id, *first_phase[id]});
                    continue;
                }
                if (!first_phase[id]) first_phase[id] = phase;
                for (const ir::Id operand : kernel_.nodes[id].operands()) is_needed[operand] = 1;
            }
        }
        return kept;
    }

private:
    /// Calls whose value differs from position to position, and which are safe outside any branch.
    std::vector<char> candidates() const {
        const bool has_branches = std::ranges::count(kernel_.nodes, Op::branch, &ir::Node::op) > 0;
        std::vector<char> varies;
        std::vector<char> is_risky;
        std::vector<char> is_candidate;
        for (const ir::Node& node : kernel_.nodes) {
            const auto inherits = [&](const std::vector<char>& marks) {
                return std::ranges::any_of(node.operands(), [&](ir::Id id) { return marks[id] != 0; });
            };
            const bool is_along = node.op == Op::axis && node.slot() == (lines_.is_of_rows ? 3 : 2);
            varies.push_back(node.op == Op::stream || node.op == Op::index || is_along || inherits(varies) ? 1 : 0);
            is_risky.push_back((has_branches && must_not_run_early(node)) || inherits(is_risky) ? 1 : 0);
            is_candidate.push_back(is_library_call(node.op) && varies.back() != 0 && is_risky.back() == 0 ? 1 : 0);
        }
        return is_candidate;
    }

    const ir::Kernel& kernel_;
    const ir::output::Lines& lines_;
};

class LineWriter {
public:
    LineWriter(const ir::Kernel& kernel, const Config& config, int lanes)
        : kernel_(kernel), lines_(*kernel.find<ir::output::Lines>()), config_(config), lanes_(lanes), phases_(kernel) {
        if (config.table_size > 0) kept_ = phases_.kept();
    }

    std::string finish_line() const {
        const Expressions expressions(as_span(kernel_.nodes), 1, config_, stage_leaf);
        BodyWriter body(as_span(kernel_.nodes), expressions);
        body.compute(as_span(lines_.results).subspan(lines_.position_results));
        for (std::size_t k = lines_.position_results; k < lines_.results.size(); ++k)
            body.line(fmt::format("env->out{}[line] = {};", k, expressions.to_storage(lines_.results[k])));
        return fmt::format("INLINE void finish_line(const Env* env, long line, Value c) {{\n{}}}\n", body.text());
    }

    std::string phases() const {
        std::string text = "typedef struct {\n";
        for (const auto [node, phase] : kept_) {
            text += fmt::format("    {}{} of{};\n", storage_name(kernel_.nodes[node].type),
                                lanes_ > 1 ? std::to_string(lanes_) : "", node);
        }
        text += kept_.empty() ? "    char never_empty;\n} Kept;\n" : "} Kept;\n";
        std::string each;
        for (std::size_t phase = 0; phase < phases_.fold_count(); ++phase) {
            text += function(phase);
            each += fmt::format(" X({})", phase);
        }
        for (std::size_t k = 0; k < lines_.phases.size(); ++k)
            text += definition(fmt::format("out{}_phase", k), int{lines_.phases[k]});
        return text + function(phases_.fold_count()) + definition("PHASES(X)", each);
    }

private:
    std::string function(std::size_t phase) const {
        // What an earlier phase has kept is read as if it were a stream, whose slot no buffer has.
        const auto first_slot = static_cast<ir::Id>(kernel_.nodes.size());
        ir::NodeList nodes = kernel_.nodes;
        for (const auto [node, own_phase] : kept_) {
            if (own_phase < phase) nodes[node] = {Op::stream, nodes[node].type, 0, {0, first_slot + node, 0}};
        }
        const Expressions expressions(as_span(nodes), lanes_, config_, [first_slot](const ir::Node& node) {
            const bool is_kept = node.op == Op::stream && node.slot() >= first_slot;
            return is_kept ? fmt::format("kept->of{}", node.slot() - first_slot) : stage_leaf(node);
        });
        const std::string suffix = lanes_ > 1 ? "Lanes" : "";
        const bool stores = phase == phases_.fold_count();
        BodyWriter body(as_span(nodes), expressions);
        if (lanes_ > 1) body.line("const Mask running0 = ALL_LANES;");
        body.line(stores ? fmt::format("Output{} value;", suffix)
                         : fmt::format("Value{} value = identity{}();", suffix, lanes_ > 1 ? "_lanes" : ""));
        for (const auto [node, own_phase] : kept_) {
            if (own_phase != phase) continue;
            body.compute({&node, 1});
            body.line(fmt::format("kept->of{} = {};", node, expressions.use(node)));
        }
        const ir::IdList roots = phases_.roots(phase);
        body.compute(as_span(roots));
        for (std::size_t field = 0; const ir::Id root : roots) {
            while (!stores && lines_.phases[field] != phase) ++field;
            body.line(fmt::format("value.out{} = {};", field++, expressions.to_storage(root)));
        }
        body.line("return value;");
        return fmt::format(
            "INLINE {0}{1} {2}(const Env* env, long i, const Item{1}* item, Value{1} c, Kept* kept) {{\n{3}}}\n",
            stores ? "Output" : "Value", suffix, stores ? "results_at" : fmt::format("terms{}", phase), body.text());
    }

    const ir::Kernel& kernel_;
    const ir::output::Lines& lines_;
    Config config_;
    int lanes_;
    Phases phases_;
    SmallVector<Phases::Kept> kept_;
};

} // namespace

ir::IdList kept_between_phases(const ir::Kernel& kernel) {
    ir::IdList nodes;
    for (const auto [node, phase] : Phases(kernel).kept()) nodes.push_back(node);
    return nodes;
}

std::string line_functions_text(const ir::Kernel& kernel, const Config& config, int lanes) {
    const LineWriter writer(kernel, config, lanes);
    return (lanes == 1 ? writer.finish_line() : "") +
           (lanes == (config.is_cpu() ? config.width : 1) ? writer.phases() : "");
}

} // namespace clcoll::detail::codegen
