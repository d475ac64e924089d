#include "api/kernel_arguments.hpp"

#include "codegen/spelling.hpp"
#include "graph/node.hpp"
#include "ir/evaluate.hpp"
#include "runtime/devices/quirks.hpp"

#include <clcoll/errors.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <optional>

namespace clcoll::detail::api {
namespace {

using Space = runtime::Parameter::Space;

/// The number that a type such as `float`, `float*` or `float4*` is made of. None for a struct or a typedef.
std::optional<Type> number_in(std::string_view type) {
    type = type.substr(0, type.find_last_not_of("* 0123456789") + 1);
    for (auto k = static_cast<int>(Type::i8); k <= static_cast<int>(Type::f64); ++k) {
        if (codegen::storage_name(static_cast<Type>(k)) == type) return static_cast<Type>(k);
    }
    return std::nullopt;
}

std::string way_to_pass(const runtime::Parameter& parameter) {
    if (parameter.space == Space::local) return "local_memory<T>(n)";
    if (parameter.space == Space::value) return "a plain value";
    return parameter.is_read_only ? "reads(array)" : "writes(array)";
}

std::string extents_text(std::span<const std::int64_t> extents) { return fmt::to_string(fmt::join(extents, " x ")); }

} // namespace

const NodePtr& collection_of(const KernelArgument& argument) {
    return argument.written != nullptr ? *argument.written : argument.read;
}

void LaunchChecker::refuse(const std::string& problem) const {
    throw UsageError(fmt::format("Kernel {}: {}", name_, problem));
}

void LaunchChecker::refuse(const runtime::Parameter& parameter, const std::string& problem) const {
    refuse(fmt::format("parameter {} ({} {}) {}", &parameter - kernel_.parameters.data() + 1, parameter.type,
                       parameter.name, problem));
}

runtime::NdRange LaunchChecker::grid(const WorkSize& global, const WorkSize& local) const {
    const auto text = [](const WorkSize& size) { return extents_text(std::span(size.extents).first(size.rank)); };
    const auto refuse_sizes = [&](const std::string& problem) {
        refuse(fmt::format("global size {} and local size {}: {}", text(global), text(local), problem));
    };
    if (global.rank != local.rank) refuse_sizes("they must have the same number of dimensions");
    runtime::NdRange grid{global.rank, {}, {}};
    std::int64_t group = 1;
    for (std::size_t axis = 0; axis < global.rank; ++axis) {
        const std::int64_t all = global.extents[axis];
        const std::int64_t each = local.extents[axis];
        if (all < 0 || each <= 0)
            refuse_sizes("the global size must not be negative, and the local size must be positive");
        if (all % each != 0) refuse_sizes("the global size must be a multiple of the local size");
        if (all >> 32 != 0 && runtime::counts_work_items_in_32_bits(device_))
            refuse_sizes(fmt::format("on {} each global size must be below 2^32; use another dimension", device_.name));
        group *= std::min(each, kernel_.max_group_extents[axis]);
        if (each > kernel_.max_group_extents[axis] || group > kernel_.max_group_size) {
            refuse_sizes(fmt::format("on {} a group has at most {} work-items, within {}", device_.name,
                                     kernel_.max_group_size, extents_text(kernel_.max_group_extents)));
        }
        grid.global[axis] = static_cast<std::size_t>(all);
        grid.local[axis] = static_cast<std::size_t>(each);
    }
    if (kernel_.required_group[0] != 0 && kernel_.required_group != local.extents)
        refuse_sizes(fmt::format("the source requires a local size of {}", extents_text(kernel_.required_group)));
    return grid;
}

void LaunchChecker::check_buffer(const runtime::Parameter& parameter, Type fiber, bool is_written) const {
    if (parameter.space == Space::global && !parameter.type.ends_with('*'))
        refuse(parameter, "is not a buffer; images cannot be passed");
    if (parameter.space != Space::global || (is_written && parameter.is_read_only))
        refuse(parameter,
               fmt::format("takes {}, but got {}(array)", way_to_pass(parameter), is_written ? "writes" : "reads"));
    const std::optional<Type> element = number_in(parameter.type);
    if (element && (ir::byte_size(*element) != ir::byte_size(fiber) ||
                    ir::is_float(*element) != (ir::is_float(fiber) && !is_short_float(fiber))))
        refuse(parameter, fmt::format("got an array of {}", codegen::scalar_name(fiber)));
}

/// An integer may become any integer type that holds it, and a float a double.
runtime::Argument LaunchChecker::number(const runtime::Parameter& parameter, Value value) const {
    const Type type = number_in(parameter.type).value_or(value.type);
    const bool is_vector = number_in(parameter.type) && parameter.type != codegen::storage_name(type);
    if (is_vector || ir::is_float(type) != ir::is_float(value.type) || (type == Type::f32 && value.type == Type::f64))
        refuse(parameter, fmt::format("got a value of type {}", codegen::scalar_name(value.type)));
    const std::uint64_t bits = ir::convert_bits(value.type, type, value.bits);
    const auto text = [](Type of, std::uint64_t number) {
        return ir::with_type(of, [&]<class T>(T) { return std::to_string(+from_bits<T>(number)); });
    };
    if (!ir::is_float(type) && text(type, bits) != text(value.type, value.bits))
        refuse(parameter, fmt::format("cannot hold {}", text(value.type, value.bits)));
    return {.size = static_cast<std::size_t>(ir::byte_size(type)), .bits = bits};
}

runtime::Argument LaunchChecker::other(const runtime::Parameter& parameter, const KernelArgument& argument) const {
    using Kind = KernelArgument::Kind;
    const bool is_local = argument.kind == Kind::local;
    if (parameter.space != (is_local ? Space::local : Space::value))
        refuse(parameter, fmt::format("takes {}, but got {}", way_to_pass(parameter),
                                      is_local ? "local memory" : "a plain value"));
    if (argument.kind == Kind::number) return number(parameter, argument.number);
    if (argument.count <= 0 || argument.count > device_.local_memory_bytes) {
        refuse(parameter, fmt::format("got {} elements of local memory, but needs at least one and at most {} bytes",
                                      argument.count, device_.local_memory_bytes));
    }
    const std::optional<Type> type = number_in(parameter.type);
    if (!is_local && type && parameter.type == codegen::storage_name(*type))
        refuse(parameter, "takes a number, but got a struct");
    return {.is_indirect = true,
            .size = static_cast<std::size_t>(argument.count) * argument.element_bytes,
            .address = argument.bytes};
}

SmallVector<runtime::Argument, 24> LaunchChecker::arguments(std::span<const KernelArgument> given) const {
    std::size_t count = 0;
    for (const KernelArgument& argument : given)
        count += collection_of(argument) ? collection_of(argument)->types.size() : 1;
    if (count != kernel_.parameters.size()) {
        std::vector<std::string_view> names(kernel_.parameters.size());
        std::ranges::transform(kernel_.parameters, names.begin(), &runtime::Parameter::name);
        refuse(fmt::format("takes {} arguments ({}), but got {}{}", kernel_.parameters.size(), fmt::join(names, ", "),
                           count, count != given.size() ? ", counting one for each field of an array" : ""));
    }
    SmallVector<runtime::Argument, 24> arguments;
    std::int64_t local_bytes = kernel_.own_local_bytes;
    for (const KernelArgument& argument : given) {
        if (const NodePtr& collection = collection_of(argument)) {
            for (const Type fiber : collection->types) {
                check_buffer(kernel_.parameters[arguments.size()], fiber, argument.written != nullptr);
                arguments.emplace_back();
            }
            continue;
        }
        arguments.push_back(other(kernel_.parameters[arguments.size()], argument));
        if (argument.kind == KernelArgument::Kind::local)
            local_bytes += static_cast<std::int64_t>(arguments.back().size);
    }
    if (local_bytes > device_.local_memory_bytes)
        refuse(fmt::format("needs {} bytes of local memory, but {} has {}", local_bytes, device_.name,
                           device_.local_memory_bytes));
    return arguments;
}

} // namespace clcoll::detail::api
