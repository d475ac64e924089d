#pragma once

#include <clcoll/detail/compiled.hpp>
#include <clcoll/detail/listed_fields.hpp>
#include <clcoll/expr.hpp>

#include <boost/preprocessor/punctuation/comma_if.hpp>
#include <boost/preprocessor/seq/for_each.hpp>
#include <boost/preprocessor/seq/for_each_i.hpp>
#include <boost/preprocessor/stringize.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>

#include <array>
#include <cstddef>
#include <tuple>
#include <type_traits>

#define CLCOLL_DETAIL_TRACED_FIELD(r, Type, field) ::clcoll::detail::Traced<decltype(Type::field)> field;
#define CLCOLL_DETAIL_MEMBER_POINTER(r, Type, i, field) BOOST_PP_COMMA_IF(i) & Type::field
#define CLCOLL_DETAIL_FIELD_NAME(r, Type, field) BOOST_PP_STRINGIZE(field),
#define CLCOLL_DETAIL_BYTES(r, Type, field) {offsetof(Type, field), sizeof(Type::field)},
#define CLCOLL_DETAIL_EMPTY_BRACES(r, Type, field) {},

/// Makes a struct an element type. Write it after the struct, in its namespace or the global one, and list every field,
/// in order.
#define CLCOLL_STRUCT(Type, ...)                                                                                       \
    [[maybe_unused]] inline auto clcoll_describe(::clcoll::detail::StructTag<Type>) {                                  \
        constexpr auto has_more_fields = []<class ClcollStruct>(ClcollStruct*) {                                       \
            return std::is_aggregate_v<ClcollStruct> && requires {                                                     \
                ClcollStruct{                                                                                          \
                    BOOST_PP_SEQ_FOR_EACH(CLCOLL_DETAIL_EMPTY_BRACES, Type, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__)){}}; \
            };                                                                                                         \
        };                                                                                                             \
        constexpr auto judge_layout = []<class ClcollStruct>(ClcollStruct*) {                                          \
            if constexpr (std::is_standard_layout_v<ClcollStruct>) {                                                   \
                return ::clcoll::detail::judge_layout<ClcollStruct>({BOOST_PP_SEQ_FOR_EACH(                            \
                    CLCOLL_DETAIL_BYTES, ClcollStruct, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__))});                       \
            }                                                                                                          \
            return ::clcoll::detail::LayoutVerdict::plausible;                                                         \
        };                                                                                                             \
        constexpr auto verdict = judge_layout(static_cast<Type*>(nullptr));                                            \
        static_assert(!has_more_fields(static_cast<Type*>(nullptr)) &&                                                 \
                          verdict != ::clcoll::detail::LayoutVerdict::has_gap,                                         \
                      "clcoll: CLCOLL_STRUCT must list every field of " #Type "; one left out would be lost");         \
        static_assert(verdict != ::clcoll::detail::LayoutVerdict::is_out_of_order,                                     \
                      "clcoll: CLCOLL_STRUCT must list the fields of " #Type " in the order of their declaration");    \
        struct ClcollFields {                                                                                          \
            BOOST_PP_SEQ_FOR_EACH(CLCOLL_DETAIL_TRACED_FIELD, Type, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__))             \
            auto clcoll_tie() { return std::tie(__VA_ARGS__); }                                                        \
            auto clcoll_tie() const { return std::tie(__VA_ARGS__); }                                                  \
            static constexpr const char* clcoll_name() { return #Type; }                                               \
            static constexpr auto clcoll_field_names() {                                                               \
                return std::array{                                                                                     \
                    BOOST_PP_SEQ_FOR_EACH(CLCOLL_DETAIL_FIELD_NAME, Type, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__))};     \
            }                                                                                                          \
            static constexpr auto clcoll_members() {                                                                   \
                return std::make_tuple(BOOST_PP_SEQ_FOR_EACH_I(CLCOLL_DETAIL_MEMBER_POINTER, Type,                     \
                                                               BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__)));                \
            }                                                                                                          \
        };                                                                                                             \
        return std::type_identity<ClcollFields>{};                                                                     \
    }                                                                                                                  \
    static_assert(::clcoll::Element<Type>)

namespace clcoll {

/// A struct while it is traced: the same fields, each an `Expr`.
template <detail::Struct T>
class Expr<T> : public detail::FieldsOf<T> {
public:
    using value_type = T;

    /// With the struct's default values.
    Expr() {
        detail::require_listed_fields<T>();
        if constexpr (!std::is_trivially_default_constructible_v<T>) detail::convert_into(*this, T{});
    }
    Expr(const T& value) : Expr() { detail::convert_into(*this, value); }
    CLCOLL_DETAIL_ASSIGN_OR_STORE(T, T)

    /// The plain value. Throws `TraceError` if it is not known until the kernel runs.
    T get() const { return detail::lower<T>(*this); }
};

namespace detail {

template <class T, class... Parts>
concept BuiltByConstructor = Struct<T> && !std::is_aggregate_v<T> && std::is_constructible_v<T, const Plain<Parts>&...>;

} // namespace detail

/// Builds a struct, tuple or complex number from its parts, plain or traced. A struct's constructor is used if it takes
/// them.
template <Element T, detail::ValueOperand... Parts>
    requires(sizeof...(Parts) == detail::part_count<T> || detail::BuiltByConstructor<T, Parts...>)
auto make(const Parts&... parts) {
    if constexpr (detail::BuiltByConstructor<T, Parts...> && (Element<Parts> && ...)) {
        return T(parts...);
    } else if constexpr (detail::BuiltByConstructor<T, Parts...>) {
        const auto construct = [](const detail::Plain<Parts>&... plain) { return T(plain...); };
        return detail::call_compiled<T>(construct, detail::lift(parts)...);
    } else {
        std::conditional_t<(Element<Parts> && ...), T, detail::Traced<T>> result{};
        const std::tuple<const Parts&...> source(parts...);
        detail::convert_into(result, source);
        return result;
    }
}

} // namespace clcoll
