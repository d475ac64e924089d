#pragma once

#include <clcoll/expr.hpp>

#include <boost/preprocessor/punctuation/comma_if.hpp>
#include <boost/preprocessor/seq/for_each.hpp>
#include <boost/preprocessor/seq/for_each_i.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <tuple>
#include <type_traits>

#define CLCOLL_DETAIL_TRACED_FIELD(r, Type, field) ::clcoll::detail::Traced<decltype(Type::field)> field;
#define CLCOLL_DETAIL_MEMBER_POINTER(r, Type, i, field) BOOST_PP_COMMA_IF(i) & Type::field
#define CLCOLL_DETAIL_OFFSET(r, Type, field) offsetof(Type, field),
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
        static_assert(!has_more_fields(static_cast<Type*>(nullptr)),                                                   \
                      "clcoll: CLCOLL_STRUCT must list every field of " #Type "; one left out would be lost");         \
        constexpr auto is_in_order = []<class ClcollStruct>(ClcollStruct*) {                                           \
            if constexpr (std::is_standard_layout_v<ClcollStruct>) {                                                   \
                return ::clcoll::detail::is_ascending({BOOST_PP_SEQ_FOR_EACH(CLCOLL_DETAIL_OFFSET, ClcollStruct,       \
                                                                             BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__))}); \
            }                                                                                                          \
            return true;                                                                                               \
        };                                                                                                             \
        static_assert(is_in_order(static_cast<Type*>(nullptr)),                                                        \
                      "clcoll: CLCOLL_STRUCT must list the fields of " #Type " in the order of their declaration");    \
        struct ClcollFields {                                                                                          \
            BOOST_PP_SEQ_FOR_EACH(CLCOLL_DETAIL_TRACED_FIELD, Type, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__))             \
            auto clcoll_tie() { return std::tie(__VA_ARGS__); }                                                        \
            auto clcoll_tie() const { return std::tie(__VA_ARGS__); }                                                  \
            static constexpr auto clcoll_members() {                                                                   \
                return std::make_tuple(BOOST_PP_SEQ_FOR_EACH_I(CLCOLL_DETAIL_MEMBER_POINTER, Type,                     \
                                                               BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__)));                \
            }                                                                                                          \
        };                                                                                                             \
        return std::type_identity<ClcollFields>{};                                                                     \
    }                                                                                                                  \
    static_assert(::clcoll::Element<Type>)

namespace clcoll {

namespace detail {

consteval bool is_ascending(std::initializer_list<std::size_t> offsets) {
    return std::is_sorted(offsets.begin(), offsets.end());
}

} // namespace detail

/// A struct while it is traced: the same fields, each an `Expr`.
template <detail::Struct T>
class Expr<T> : public detail::FieldsOf<T> {
public:
    using value_type = T;

    Expr() = default;
    Expr(const T& value) { detail::convert_into(*this, value); }
    CLCOLL_DETAIL_ASSIGN_OR_STORE(T, T)

    /// The plain value. Throws `TraceError` if it is not known until the kernel runs.
    T get() const { return detail::lower<T>(*this); }
};

/// Builds a struct, tuple or complex number from its parts, plain or traced.
template <Element T, detail::ValueOperand... Parts>
    requires(sizeof...(Parts) == detail::part_count<T>)
auto make(const Parts&... parts) {
    std::conditional_t<(Element<Parts> && ...), T, detail::Traced<T>> result{};
    const std::tuple<const Parts&...> source(parts...);
    detail::convert_into(result, source);
    return result;
}

} // namespace clcoll
