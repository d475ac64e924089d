#include "codegen/environment.hpp"

#include "base/text.hpp"
#include "codegen/spelling.hpp"

#include <fmt/core.h>

#include <vector>

namespace clcoll::detail::codegen {
namespace {

class EnvironmentWriter {
public:
    explicit EnvironmentWriter(const Config& config) : config_(config) {}

    /// Each declares the next argument, or takes the next entry of the table, and returns its text.
    std::string buffer(const std::string& pointer_type, const std::string& name, bool is_unaliased) {
        if (buffers_++ >= config_.direct_buffers)
            return fmt::format("(({})(pack + pack_table[{}]))", pointer_type, table_size_++);
        param(concatenated({pointer_type, is_unaliased ? " restrict " : " ", name}));
        return name;
    }

    std::string number(Type type, const std::string& name) {
        if (config_.is_packed())
            return fmt::format("*(global const {}*)(pack_table + {})", storage_name(type), table_size_++);
        param(fmt::format("{} {}", storage_name(type), name));
        return name;
    }

    void param(const std::string& declaration) {
        params_ += fmt::format("{} \\\n    {}", params_.empty() ? "" : ",", declaration);
        names_ += concatenated({names_.empty() ? "" : ",", declaration.substr(declaration.rfind(' '))});
    }

    void field(const std::string& type, const std::string& name, const std::string& value) {
        fields_ += fmt::format("    {} {};\n", type, name);
        assignments_ += fmt::format(" \\\n    env.{} = {};", name, value);
    }

    std::string text() const {
        return fmt::format("typedef struct {{\n{}}} Env;\n#define KERNEL_PARAMS{}\n#define KERNEL_ARGUMENTS{}\n#define "
                           "KERNEL_ENV \\\n    "
                           "{}START_TALLY Env env;{}\n",
                           fields_, params_, names_,
                           config_.is_guarded ? "if (has_ended != 0 && *has_ended) return; " : "", assignments_);
    }

private:
    const Config& config_;
    std::string fields_;
    std::string params_;
    std::string names_;
    std::string assignments_;
    int buffers_ = 0;
    int table_size_ = 0;
};

std::string after_first(const std::string& buffer, ir::Spacing spacing) {
    return spacing.first == 0 ? buffer : fmt::format("{} + {}", buffer, spacing.first);
}

} // namespace

std::string environment_text(const ir::Kernel& kernel, const Signature& signature, const Config& config) {
    EnvironmentWriter env(config);
    const auto input_type = [&](std::size_t k) {
        return fmt::format("global const {}*", storage_name(signature.inputs[k].type));
    };
    const auto output_type = [&](std::size_t k) {
        return fmt::format("global {}*", storage_name(kernel.output_type(k)));
    };
    std::vector<std::string> buffers;
    buffers.reserve(signature.buffer_count());
    for (std::size_t k = 0; k < signature.inputs.size(); ++k) {
        // Only a stream can be overwritten in place.
        buffers.push_back(env.buffer(input_type(k), fmt::format("in{}", k), signature.inputs[k].op != Op::stream));
    }
    for (std::size_t k = 0; k < signature.output_count; ++k)
        buffers.push_back(env.buffer(output_type(k), fmt::format("out{}", k), !kernel.targets().empty()));
    for (std::size_t k = 0; k < signature.status_count; ++k) {
        env.param(fmt::format("global StatusRecord* status{}", k));
        env.param(fmt::format("long status_tag{}", k));
        env.field("Status", fmt::format("status{}", k), fmt::format("(Status){{status{0}, status_tag{0}}}", k));
    }
    if (signature.needs_input_status) {
        env.param("global const StatusRecord* input_status");
        env.param("long input_tag");
        env.field("bool", "inputs_failed", "input_status != 0 && input_status->tag == input_tag");
    }
    if (config.is_guarded) env.param("global const long* has_ended");
    for (const Accumulator& accumulator : signature.accumulators) {
        const std::size_t k = accumulator.output;
        env.field(fmt::format("{}{}*", config.is_cpu() ? "" : "local ", storage_name(kernel.targets()[k])),
                  fmt::format("own_out{}", k), "0");
        if (!config.is_cpu()) env.field("int", fmt::format("copies_of_out{}", k), "0");
    }
    for (std::size_t k = 0; k < signature.inputs.size(); ++k) {
        const ir::Node& input = signature.inputs[k];
        const std::string offset = input.tag != 0 ? env.number(Type::i64, fmt::format("offset{}", k)) : "0";
        if (input.op == Op::uniform) {
            env.field(std::string(storage_name(input.type)), fmt::format("in{}", k),
                      fmt::format("{}[{}]", buffers[k], offset));
            continue;
        }
        const std::string start = input.op == Op::stream ? after_first(buffers[k], input.spacing()) : buffers[k];
        env.field(input_type(k), fmt::format("in{}", k),
                  input.tag != 0 ? fmt::format("{} + {}", start, offset) : start);
        if (input.tag != 0)
            env.field("bool", fmt::format("in{}_is_aligned", k), fmt::format("{} % WIDTH == 0", offset));
    }
    const std::string offset = kernel.shifts_output() ? env.number(Type::i64, "out_offset") : "0";
    env.field("bool", "out_is_aligned", fmt::format("{} % WIDTH == 0", offset));
    for (std::size_t k = 0; k < signature.output_count; ++k) {
        const ir::Spacing spacing = kernel.spacing(k);
        env.field(output_type(k), fmt::format("out{}", k),
                  fmt::format("{} + {}", after_first(buffers[signature.inputs.size() + k], spacing), offset));
    }
    for (std::size_t k = 0; k < signature.constants.size(); ++k) {
        env.field(std::string(storage_name(signature.constants[k])), fmt::format("c{}", k),
                  env.number(signature.constants[k], fmt::format("c{}", k)));
    }
    if (kernel.has_coordinates()) {
        for (ir::Id axis = 0; axis < ir::grid_axes; ++axis) env.field("long", fmt::format("axis{}", axis), "0");
        env.field("bool", "is_inside", "false");
        env.field("int", "lane", "-1");
    }
    for (std::size_t k = 0; k < kernel.traversal.cached.size(); ++k)
        env.field(fmt::format("local {}*", storage_name(kernel.nodes[kernel.traversal.cached[k]].type)),
                  fmt::format("cached{}", k), "0");
    if (config.is_packed()) {
        env.param("global uchar* pack");
        env.param("global const long* pack_table");
    }
    for (std::size_t k = 0; k < signature.tally_count; ++k)
        env.param(
            fmt::format("global {}* pieces_of_out{}", storage_name(kernel.nodes[kernel.tally().terms[k]].type), k));
    if (kernel.has<ir::output::Tally>()) env.field("Tallies*", "tallies", "&tallies");
    return env.text();
}

} // namespace clcoll::detail::codegen
