#include "lift/code.hpp"

#include "lift/instructions/library.hpp"

#include <boost/core/demangle.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>

namespace clcoll::detail::lifting {
namespace {

constexpr std::size_t longest_function = 10'000;

/// The address of the pointer that a jump or call goes through, if the instruction holds it, and else 0.
Address slot_of(const Instruction& instruction) {
    if (instruction.operands.size() != 1) return 0;
    const ZydisDecodedOperand& operand = instruction.operands[0];
    const bool is_fixed = operand.type == ZYDIS_OPERAND_TYPE_MEMORY && operand.mem.base == ZYDIS_REGISTER_RIP;
    return is_fixed ? instruction.next() + static_cast<Address>(operand.mem.disp.value) : 0;
}

std::string reason_against(const std::string& function) {
    if (function == "__cxa_allocate_exception" || function.starts_with("std::__throw")) return "it throws an exception";
    if (function == "__cxa_guard_acquire") return "it initialises a static variable";
    return function == "__assert_fail" ? "it fails an assertion" : "it calls " + function;
}

} // namespace

Region::Region(const Code& code, const std::vector<char>& members, Point header)
    : code_(code), header_(header), ranks_(code.size()) {
    std::vector<std::pair<Point, Point>> edges;
    for (Point from = 0; from < code.size(); ++from) {
        for (const Point to : code[from].successors) {
            if (members[from] != 0 && members[to] != 0 && to != header) edges.emplace_back(from, to);
        }
    }
    const boost::compressed_sparse_row_graph<> graph(boost::edges_are_sorted, edges.begin(), edges.end(), code.size());
    sizes_.resize(static_cast<std::size_t>(boost::strong_components(
        graph, boost::make_iterator_property_map(ranks_.begin(), get(boost::vertex_index, graph)))));
    for (Point point = 0; point < code.size(); ++point) {
        ++sizes_[static_cast<std::size_t>(ranks_[point])];
        if (members[point] == 0) ranks_[point] = -1;
    }
}

Region* Region::loop_from(Point point) {
    if (sizes_[static_cast<std::size_t>(ranks_[point])] == 1) return nullptr;
    std::unique_ptr<Region>& loop = loops_[point];
    if (!loop) {
        std::vector<char> members(ranks_.size());
        std::ranges::transform(ranks_, members.begin(), [&](int rank) { return rank == ranks_[point]; });
        loop = std::make_unique<Region>(code_, members, point);
    }
    return loop.get();
}

Code::Code(const Modules& modules, Address entry) : modules_(modules) {
    points_[entry] = 0;
    statements_.push_back(read_statement(entry));
    statements_[0].predecessor_count = 1;
    explore();
}

Region& Code::whole() {
    if (!whole_) whole_ = std::make_unique<Region>(*this, std::vector<char>(size(), 1), no_point);
    return *whole_;
}

Statement Code::read_statement(Address address) const {
    Statement statement{decode(modules_.code_at(address), address), library_function(address)};
    if (statement.library_function != nullptr) return statement;
    if (modules_.is_in_system_library(address)) {
        statement.refusal = reason_against(name_of_function(address));
    } else if (statement.instruction.length == 0) {
        statement.refusal = "it reaches code that is not part of the program or its libraries";
    } else if (statement.instruction.flow == Instruction::Flow::trap) {
        statement.refusal = "it has the instruction " + std::string(statement.instruction.name());
    } else if (statement.instruction.flow == Instruction::Flow::jump) {
        const Modules::Import import = modules_.import_at(slot_of(statement.instruction));
        statement.library_function = library_function(import.name);
        if (statement.library_function == nullptr && modules_.is_in_system_library(import.address))
            statement.refusal = reason_against(boost::core::demangle(std::string(import.name).c_str()));
    }
    return statement;
}

/// 0 if it is computed.
Address Code::fixed_target(const Instruction& instruction) const {
    return instruction.immediate ? instruction.target() : modules_.import_at(slot_of(instruction)).address;
}

/// What follows a call that throws is often another function.
bool Code::is_refused_call(const Instruction& call) const {
    if (call.target() == 0) return false;
    const Statement first = read_statement(call.target());
    return !(first.instruction.mnemonic == ZYDIS_MNEMONIC_ENDBR64 && first.refusal.empty()
                 ? read_statement(first.instruction.next())
                 : first)
                .refusal.empty();
}

void Code::link(Point from, Address to) {
    const auto [found, is_new] = points_.try_emplace(to, size());
    if (is_new) statements_.push_back(read_statement(to));
    statements_[from].successors.push_back(found->second);
    ++statements_[found->second].predecessor_count;
}

void Code::explore() {
    using Flow = Instruction::Flow;
    for (; explored_ < size(); ++explored_) {
        if (size() > longest_function) throw Abandonment{"it has a function of over 10,000 instructions"};
        Statement& statement = statements_[explored_];
        if (statement.library_function != nullptr || !statement.refusal.empty()) continue;
        const Instruction& instruction = statement.instruction;
        const Flow flow = instruction.flow;
        const Address target = flow == Flow::jump || flow == Flow::conditional_jump ? fixed_target(instruction) : 0;
        statement.has_fixed_target = target != 0;
        if (target != 0) link(explored_, target);
        if (flow == Flow::next || flow == Flow::conditional_jump ||
            (flow == Flow::call && !is_refused_call(instruction)))
            link(explored_, instruction.next());
    }
}

Point Code::find_target(Point jump, Address target) const {
    const auto found = points_.find(target);
    const bool is_linked =
        found != points_.end() && std::ranges::count(statements_[jump].successors, found->second) > 0;
    return is_linked ? found->second : no_point;
}

void Code::add_target(Point jump, Address target) {
    if (find_target(jump, target) == no_point) link(jump, target);
    explore();
    whole_ = nullptr;
}

} // namespace clcoll::detail::lifting
