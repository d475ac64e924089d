#pragma once
// A handwritten kernel between two pipelines. The arrays that it reads and writes order it, so the host need not wait.

#include <clcoll/clcoll.hpp>

#include <cstdint>
#include <iostream>

namespace handwritten_kernel {

using namespace clcoll;

constexpr const char* source = R"(
    kernel void reverse_groups(global const int* in, global int* out, local int* tile) {
        tile[get_local_id(0)] = in[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
    })";

inline bool run() {
    const int group = 64, n = 1000 * group;
    const Kernel reverse_groups(source, "reverse_groups");
    const auto host_waits = [] { return Context::current().stats().host_waits; };
    const auto at_start = host_waits();

    const CLArray<int> in = iota(n).map([](auto i) { return 3 * i + 1; });
    CLArray<int> out(n);
    reverse_groups.launch(n, group, reads(in), writes(out), local_memory<int>(group));
    const CLScalar<std::int64_t> weighted = out.zip_with_index().map([](auto x, auto i) { return x * i; }).sum();

    const auto before_read = host_waits() - at_start;
    const std::int64_t total = weighted.get();
    const auto after_read = host_waits() - at_start;
    std::cout << "weighted sum " << total << "; host waits: " << before_read << " before reading it, " << after_read
              << " after\n";

    std::int64_t expected = 0;
    for (std::int64_t i = 0; i < n; ++i) {
        const std::int64_t mirrored = i - i % group + (group - 1 - i % group);
        expected += (3 * mirrored + 1) * i;
    }
    return total == expected && before_read == 0 && after_read == 1;
}

} // namespace handwritten_kernel
