#pragma once
// Arrow's format strings, and the ownership of its structs.

#include <clcoll/detail/core/arrow.hpp>

#include <optional>
#include <string_view>

namespace clcoll::detail::api {

/// Dates, times and durations are their integers.
std::optional<Type> type_of_format(std::string_view format);
/// Empty for `bfloat16`, which Arrow lacks.
std::string_view format_of(Type type);
std::string_view name_of(Type type);
/// For a message.
std::string describe_format(std::string_view format);

inline bool bit_at(const void* bits, std::int64_t index) {
    return (static_cast<const std::uint8_t*>(bits)[index / 8] >> index % 8 & 1) != 0;
}

/// Releases it at the end, unless it has been handed on.
template <class Struct>
struct Owned : Struct {
    Owned() : Struct{} {}
    Owned(Owned&& other) noexcept : Struct(other.hand_on()) {}
    Owned& operator=(Owned&&) = delete;
    ~Owned() {
        if (this->release != nullptr) this->release(this);
    }

    Struct hand_on() {
        const Struct moved = *this;
        this->release = nullptr;
        return moved;
    }
};

} // namespace clcoll::detail::api
