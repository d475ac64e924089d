#pragma once
// What the driver says about a kernel that a user wrote.

#include <array>
#include <cstdint>
#include <string>
#include <vector>

struct _cl_device_id;
struct _cl_kernel;

namespace clcoll::detail::runtime {

struct Parameter {
    enum class Space : std::uint8_t { value, global, local };

    std::string name;
    /// As in the source, such as `float4*`, without qualifiers.
    std::string type;
    Space space = Space::value;
    bool is_read_only = false;
};

struct KernelDescription {
    std::vector<Parameter> parameters;
    std::int64_t max_group_size = 0;
    std::array<std::int64_t, 3> max_group_extents{};
    /// Zeros unless the source has `reqd_work_group_size`.
    std::array<std::int64_t, 3> required_group{};
    std::int64_t own_local_bytes = 0;
};

/// Its program must have been built from `source`, with `-cl-kernel-arg-info`.
KernelDescription describe_kernel(_cl_kernel* kernel, _cl_device_id* device, const std::string& source);

} // namespace clcoll::detail::runtime
