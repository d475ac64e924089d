#include "runtime/programs/handwritten.hpp"

#include "runtime/check.hpp"

#include <boost/compute/kernel.hpp>

#include <algorithm>
#include <iterator>
#include <sstream>

namespace clcoll::detail::runtime {
namespace {

/// Drivers report a typedef's own name. Follows those that the source defines once, as another plain name.
std::string without_typedefs(const std::string& source, std::string type) {
    const std::size_t stars = std::min(type.find('*'), type.size());
    std::vector<std::string> meanings;
    std::size_t defined_at = 0;
    for (std::size_t at = 0; (at = source.find("typedef", at)) != std::string::npos; ++at) {
        std::istringstream statement(source.substr(at, source.find(';', at) - at));
        const std::vector words(std::istream_iterator<std::string>(statement), {});
        if (words.back() != type.substr(0, stars)) continue;
        defined_at = at;
        const bool is_unsigned = words.size() == 4 && words[1] == "unsigned";
        meanings.push_back(is_unsigned ? "u" + words[2] : words.size() == 3 ? words[1] : "");
    }
    if (meanings.size() != 1 || meanings[0].empty()) return type;
    return without_typedefs(source.substr(0, defined_at), type.replace(0, stars, meanings[0]));
}

Parameter describe_parameter(const boost::compute::kernel& kernel, std::size_t k, const std::string& source) {
    const auto address = kernel.get_arg_info<cl_kernel_arg_address_qualifier>(k, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    const auto qualifiers = kernel.get_arg_info<cl_kernel_arg_type_qualifier>(k, CL_KERNEL_ARG_TYPE_QUALIFIER);
    return {kernel.get_arg_info<std::string>(k, CL_KERNEL_ARG_NAME),
            without_typedefs(source, kernel.get_arg_info<std::string>(k, CL_KERNEL_ARG_TYPE_NAME)),
            address == CL_KERNEL_ARG_ADDRESS_PRIVATE ? Parameter::Space::value
            : address == CL_KERNEL_ARG_ADDRESS_LOCAL ? Parameter::Space::local
                                                     : Parameter::Space::global,
            address == CL_KERNEL_ARG_ADDRESS_CONSTANT || (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0};
}

} // namespace

KernelDescription describe_kernel(_cl_kernel* handle, _cl_device_id* id, const std::string& source) {
    const boost::compute::kernel kernel(handle);
    const boost::compute::device device(id);
    const auto to_signed = [](std::size_t value) { return static_cast<std::int64_t>(value); };
    KernelDescription description;
    try {
        for (std::size_t k = 0; k < kernel.arity(); ++k)
            description.parameters.push_back(describe_parameter(kernel, k, source));
        description.max_group_size =
            to_signed(kernel.get_work_group_info<std::size_t>(device, CL_KERNEL_WORK_GROUP_SIZE));
        description.own_local_bytes = to_signed(kernel.get_work_group_info<cl_ulong>(device, CL_KERNEL_LOCAL_MEM_SIZE));
        using GroupSizes = std::array<std::size_t, 3>;
        std::ranges::transform(kernel.get_work_group_info<GroupSizes>(device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE),
                               description.required_group.begin(), to_signed);
        const auto limits = device.get_info<std::vector<std::size_t>>(CL_DEVICE_MAX_WORK_ITEM_SIZES);
        std::transform(limits.begin(), limits.begin() + 3, description.max_group_extents.begin(), to_signed);
    } catch (const boost::compute::opencl_error& error) {
        throw_driver_error(error.error_code(), "describing a kernel");
    }
    return description;
}

} // namespace clcoll::detail::runtime
