#include "libraries/peers.hpp"

#include <algorithm>
#include <ostream>

namespace bench {
namespace {

struct Peer {
    const char* name;
    std::optional<DeviceClass> only_for;
    /// Null if the peer was not built.
    std::unique_ptr<Library> (*make)(const DeviceDescription&);
};

bool is_gpu(const DeviceDescription& device) { return device.device_class == DeviceClass::gpu; }

constexpr Peer peers[] = {
#ifdef BENCH_HAS_CUDA
    {"cub", DeviceClass::gpu, [](const DeviceDescription& device) { return make_cub(device.name); }},
    {"thrust", DeviceClass::gpu, [](const DeviceDescription& device) { return make_thrust(device.name); }},
    {"plain-cuda", DeviceClass::gpu, [](const DeviceDescription& device) { return make_plain_cuda(device.name); }},
    {"cuda-copy", DeviceClass::gpu, [](const DeviceDescription& device) { return make_cuda_copy(device.name); }},
#else
    {"cub", DeviceClass::gpu, nullptr},
    {"thrust", DeviceClass::gpu, nullptr},
    {"plain-cuda", DeviceClass::gpu, nullptr},
    {"cuda-copy", DeviceClass::gpu, nullptr},
#endif
#ifdef BENCH_HAS_CUDA_MATH
    {"cublas", DeviceClass::gpu, [](const DeviceDescription& device) { return make_cublas(device.name); }},
    {"cusparse-alg1", DeviceClass::gpu,
     [](const DeviceDescription& device) { return make_cusparse_alg1(device.name); }},
    {"cusparse-alg2", DeviceClass::gpu,
     [](const DeviceDescription& device) { return make_cusparse_alg2(device.name); }},
#else
    {"cublas", DeviceClass::gpu, nullptr},
    {"cusparse-alg1", DeviceClass::gpu, nullptr},
    {"cusparse-alg2", DeviceClass::gpu, nullptr},
#endif
    {"jax", DeviceClass::gpu, [](const DeviceDescription& device) { return make_python_peer("jax", device.name); }},
    {"torch", DeviceClass::gpu, [](const DeviceDescription& device) { return make_python_peer("torch", device.name); }},
    {"memcpy", DeviceClass::cpu, [](const DeviceDescription&) { return make_memcpy(); }},
    {"serial", std::nullopt,
     [](const DeviceDescription& device) { return is_gpu(device) ? make_serial_beside_gpu() : make_serial(); }},
    {"branch-free", DeviceClass::cpu, [](const DeviceDescription&) { return make_branch_free(); }},
#ifdef BENCH_HAS_TBB
    {"tbb", std::nullopt,
     [](const DeviceDescription& device) { return is_gpu(device) ? make_tbb_beside_gpu() : make_tbb(); }},
    {"libmvec", DeviceClass::cpu, [](const DeviceDescription&) { return make_vector_math(); }},
#else
    {"tbb", std::nullopt, nullptr},
    {"libmvec", DeviceClass::cpu, nullptr},
#endif
#ifdef BENCH_HAS_VQSORT
    {"vqsort", DeviceClass::cpu, [](const DeviceDescription&) { return make_vqsort(); }},
#else
    {"vqsort", DeviceClass::cpu, nullptr},
#endif
#ifdef BENCH_HAS_OPENBLAS
    {"openblas", DeviceClass::cpu, [](const DeviceDescription&) { return make_openblas(); }},
#else
    {"openblas", DeviceClass::cpu, nullptr},
#endif
#ifdef BENCH_HAS_RANGE_V3
    {"range-v3", DeviceClass::cpu, [](const DeviceDescription&) { return make_range_v3(); }},
#else
    {"range-v3", DeviceClass::cpu, nullptr},
#endif
#ifdef BENCH_HAS_BOOST_COMPUTE
    {"boost-compute", std::nullopt,
     [](const DeviceDescription& device) { return make_boost_compute(device.platform, device.name); }},
#else
    {"boost-compute", std::nullopt, nullptr},
#endif
#ifdef BENCH_HAS_CLBLAST
    {"clblast", DeviceClass::cpu, [](const DeviceDescription&) { return make_clblast(); }},
#else
    {"clblast", DeviceClass::cpu, nullptr},
#endif
};

} // namespace

std::vector<std::string> peer_names() {
    std::vector<std::string> names;
    for (const Peer& peer : peers) names.emplace_back(peer.name);
    return names;
}

Libraries make_peers(const std::vector<std::string>& wanted, const DeviceDescription& device, std::ostream& notes) {
    Libraries libraries;
    for (const Peer& peer : peers) {
        if (std::ranges::count(wanted, peer.name) == 0) continue;
        if (peer.only_for && peer.only_for != device.device_class) continue;
        if (peer.make == nullptr) {
            notes << "Without " << peer.name << ": not in this build\n";
        } else if (std::unique_ptr<Library> library = peer.make(device)) {
            libraries.push_back(std::move(library));
        } else {
            notes << "Without " << peer.name << ": it cannot reach this device\n";
        }
    }
    return libraries;
}

} // namespace bench
