#include "base/members.hpp"
#include "ir/kernel.hpp"

#include <cstring>

namespace clcoll::detail::ir {
namespace {

void append_bytes(KernelKey& key, const void* bytes, std::size_t size) {
    const std::size_t start = key.size();
    key.resize(start + size, boost::container::default_init);
    std::memcpy(key.data() + start, bytes, size);
}

template <class T>
void append_part(KernelKey& key, const T& part) {
    if constexpr (std::has_unique_object_representations_v<T>) {
        append_bytes(key, &part, sizeof part);
    } else if constexpr (std::is_aggregate_v<T>) {
        for_each_member(part, [&](const auto& member) { append_part(key, member); });
    } else if constexpr (std::same_as<T, Output>) {
        key.push_back(static_cast<char>(part.index()));
        std::visit([&](const auto& output) { append_part(key, output); }, part);
    } else {
        append_part(key, static_cast<Id>(part.size()));
        if constexpr (std::has_unique_object_representations_v<typename T::value_type>) {
            if (!part.empty()) append_bytes(key, part.data(), as_span(part).size_bytes());
        } else {
            for (const auto& item : part) append_part(key, item);
        }
    }
}

} // namespace

void write_key(const Kernel& kernel, KernelKey& key) {
    key.push_back(0);
    append_part(key, kernel);
}

} // namespace clcoll::detail::ir
