#pragma once
// Finds a field that CLCOLL_STRUCT does not list, which every copy to or from a device would lose. Most leave a gap
// that shows at compile time. One that lies in a base class, or where padding could be, shows at the first use.

#include <clcoll/detail/element.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <memory>
#include <type_traits>

namespace clcoll::detail {

struct FieldBytes {
    std::size_t offset;
    std::size_t size;
};

enum class LayoutVerdict : std::uint8_t { plausible, is_out_of_order, has_gap };

/// Padding is always shorter than the alignment of what follows it.
template <class T>
consteval LayoutVerdict judge_layout(std::initializer_list<FieldBytes> fields) {
    if (!std::ranges::is_sorted(fields, {}, &FieldBytes::offset)) return LayoutVerdict::is_out_of_order;
    std::size_t end = 0;
    for (const auto [offset, size] : fields) {
        if (offset > end && offset - end >= std::min(alignof(T), offset & (0 - offset))) return LayoutVerdict::has_gap;
        end = offset + size;
    }
    return sizeof(T) - end >= alignof(T) ? LayoutVerdict::has_gap : LayoutVerdict::plausible;
}

template <class Whole, class Part>
std::size_t byte_offset(const Whole& whole, const Part& part) {
    return static_cast<std::size_t>(reinterpret_cast<const std::byte*>(std::addressof(part)) -
                                    reinterpret_cast<const std::byte*>(std::addressof(whole)));
}

/// Not zero at the first byte, at least, of each field that `T` really has. Only the compiler knows them.
template <Struct T>
std::array<unsigned char, sizeof(T)> bytes_of_fields() {
    std::array<unsigned char, sizeof(T)> marks{};
    T sample{};
#ifdef __clang__
    // A field that clang cannot print comes as its address, and so does text that is no field.
    const auto mark = [&](const auto&... printed) {
        const auto mark_one = [&]<class X>(const X& value) {
            auto address = reinterpret_cast<std::uintptr_t>(std::addressof(value));
            if constexpr (std::is_pointer_v<X>) address = reinterpret_cast<std::uintptr_t>(value);
            const std::uintptr_t offset = address - reinterpret_cast<std::uintptr_t>(std::addressof(sample));
            if (offset < sizeof(T)) marks[offset] = 1;
        };
        (mark_one(printed), ...);
    };
    __builtin_dump_struct(&sample, mark);
#else
    std::array<unsigned char, sizeof(T)> contents{};
    void* const bytes = std::addressof(sample);
    std::memcpy(contents.data(), bytes, sizeof(T));
    std::memset(bytes, 0xff, sizeof(T));
    __builtin_clear_padding(&sample);
    std::memcpy(marks.data(), bytes, sizeof(T));
    std::memcpy(bytes, contents.data(), sizeof(T));
    if constexpr (std::is_polymorphic_v<T>) std::fill_n(marks.begin(), sizeof(void*), 0);
#endif
    return marks;
}

template <Struct T>
bool lists_every_field() {
    std::array<unsigned char, sizeof(T)> marks = bytes_of_fields<T>();
    const T sample{};
    for_each_part([&](const auto& field) { std::fill_n(&marks[byte_offset(sample, field)], sizeof field, 0); }, sample);
    return std::ranges::count(marks, 0) == std::ssize(marks);
}

[[noreturn]] void throw_unlisted_field(const char* struct_name);

/// Throws `UsageError` if `T`, or a struct inside it, has a field that is not listed.
template <class T>
void require_listed_fields() {
    if constexpr (Struct<T>) {
        static const bool is_complete = lists_every_field<T>();
        if (!is_complete) throw_unlisted_field(FieldsOf<T>::clcoll_name());
    }
    if constexpr (is_array<T>) {
        require_listed_fields<PartType<0, T>>();
    } else {
        []<std::size_t... I>(std::index_sequence<I...>) {
            (require_listed_fields<PartType<I, T>>(), ...);
        }(std::make_index_sequence<part_count<T>>{});
    }
}

} // namespace clcoll::detail
