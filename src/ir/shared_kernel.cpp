#include "ir/shared_kernel.hpp"

#include "base/members.hpp"

#include <utility>

namespace clcoll::detail::ir {
namespace {

void append_bytes(std::string& key, const void* bytes, std::size_t size) {
    key.append(static_cast<const char*>(bytes), size);
}

template <class T>
void append_part(std::string& key, const T& part) {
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

SharedKernel::SharedKernel(Kernel kernel) {
    constexpr std::size_t bytes_beside_nodes = 192;
    auto keyed = std::make_shared<Keyed>(std::move(kernel));
    keyed->key.reserve(as_span(keyed->kernel.nodes).size_bytes() + bytes_beside_nodes);
    keyed->key.push_back(0);
    append_part(keyed->key, keyed->kernel);
    keyed->hash = std::hash<std::string>{}(keyed->key);
    keyed_ = std::move(keyed);
}

} // namespace clcoll::detail::ir
