#pragma once
// Makes a CLArray a state for the explicit steppers of Boost.odeint. Each of their sums is one fused kernel.

#include <clcoll/errors.hpp>
#include <clcoll/math.hpp>
#include <clcoll/shaped.hpp>

#include <boost/numeric/odeint/algebra/algebra_dispatcher.hpp>
#include <boost/numeric/odeint/algebra/vector_space_algebra.hpp>
#include <boost/numeric/odeint/util/copy.hpp>
#include <boost/numeric/odeint/util/is_resizeable.hpp>
#include <boost/numeric/odeint/util/resize.hpp>
#include <boost/numeric/odeint/util/same_size.hpp>

#include <sstream>
#include <utility>

namespace clcoll::detail {

/// A stepper's sums would broadcast a slope of the wrong shape, and so change the state's.
struct OdeintAlgebra : boost::numeric::odeint::vector_space_algebra {
#define CLCOLL_DETAIL_FOR_EACH(count)                                                                                  \
    template <class First, class... Rest>                                                                              \
    static void for_each##count(First& first, Rest&&... rest) {                                                        \
        (require_shape_of(first, rest), ...);                                                                          \
        vector_space_algebra::for_each##count(first, rest...);                                                         \
    }
    // clang-format off
    CLCOLL_DETAIL_FOR_EACH(2) CLCOLL_DETAIL_FOR_EACH(3) CLCOLL_DETAIL_FOR_EACH(4) CLCOLL_DETAIL_FOR_EACH(5)
    CLCOLL_DETAIL_FOR_EACH(6) CLCOLL_DETAIL_FOR_EACH(7) CLCOLL_DETAIL_FOR_EACH(8) CLCOLL_DETAIL_FOR_EACH(9)
    CLCOLL_DETAIL_FOR_EACH(10) CLCOLL_DETAIL_FOR_EACH(11) CLCOLL_DETAIL_FOR_EACH(12) CLCOLL_DETAIL_FOR_EACH(13)
    CLCOLL_DETAIL_FOR_EACH(14) CLCOLL_DETAIL_FOR_EACH(15)
#undef CLCOLL_DETAIL_FOR_EACH

private:
    // clang-format on
    /// The last argument of each sum is its operation.
    template <Collection State, class Other>
    static void require_shape_of(const State& state, const Other& other) {
        if constexpr (rank_of<Other> > 1) {
            if (state.shape() == other.shape()) return;
            std::ostringstream text;
            text << "odeint: a slope needs the shape of its state, but got " << state.shape() << " and "
                 << other.shape();
            throw UsageError(text.str());
        }
    }
};

} // namespace clcoll::detail

namespace boost::numeric::odeint {

template <clcoll::Element T, int Rank>
struct algebra_dispatcher<clcoll::CLArray<T, Rank>> {
    using algebra_type = clcoll::detail::OdeintAlgebra;
};

/// An adaptive stepper reads this once for each step that it tries.
template <clcoll::Element T, int Rank>
struct vector_space_norm_inf<clcoll::CLArray<T, Rank>> {
    using result_type = decltype(std::abs(std::declval<T>()));

    result_type operator()(const clcoll::CLArray<T, Rank>& state) const {
        return state.empty() ? result_type{} : clcoll::abs(state).max().get();
    }
};

template <clcoll::Element T, int Rank>
struct is_resizeable<clcoll::CLArray<T, Rank>> : boost::true_type {};

template <clcoll::Element T, int Rank>
struct same_size_impl<clcoll::CLArray<T, Rank>, clcoll::CLArray<T, Rank>> {
    static bool same_size(const clcoll::CLArray<T, Rank>& a, const clcoll::CLArray<T, Rank>& b) {
        return a.shape() == b.shape();
    }
};

template <clcoll::Element T, int Rank>
struct resize_impl<clcoll::CLArray<T, Rank>, clcoll::CLArray<T, Rank>> {
    static void resize(clcoll::CLArray<T, Rank>& state, const clcoll::CLArray<T, Rank>& like) {
        const clcoll::ScopedContext use(like.context());
        state = clcoll::CLArray<T, Rank>(like.shape());
    }
};

/// Without this, odeint would copy through the host's iterators.
template <clcoll::Element T, int Rank>
struct copy_impl<clcoll::CLArray<T, Rank>, clcoll::CLArray<T, Rank>> {
    static void copy(const clcoll::CLArray<T, Rank>& from, clcoll::CLArray<T, Rank>& to) { to = from; }
};

} // namespace boost::numeric::odeint
