#pragma once
// Makes a CLArray a state for the explicit steppers of Boost.odeint. Each of their sums is one fused kernel.

#include <clcoll/math.hpp>
#include <clcoll/shaped.hpp>

#include <boost/numeric/odeint/algebra/algebra_dispatcher.hpp>
#include <boost/numeric/odeint/algebra/vector_space_algebra.hpp>
#include <boost/numeric/odeint/util/copy.hpp>
#include <boost/numeric/odeint/util/is_resizeable.hpp>
#include <boost/numeric/odeint/util/resize.hpp>
#include <boost/numeric/odeint/util/same_size.hpp>

#include <utility>

namespace boost::numeric::odeint {

template <clcoll::Element T, int Rank>
struct algebra_dispatcher<clcoll::CLArray<T, Rank>> {
    using algebra_type = vector_space_algebra;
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
