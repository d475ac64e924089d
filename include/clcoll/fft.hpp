#pragma once
// Discrete Fourier transforms, with NumPy's conventions. Link clcoll::fft.

#include <clcoll/complex.hpp>
#include <clcoll/shaped.hpp>

#include <complex>
#include <cstdint>
#include <optional>

namespace clcoll {
namespace detail {

enum class Transform : std::uint8_t { forward, inverse };

/// Of complex numbers. Throws `UsageError` for a bad axis, or one without elements.
NodePtr fourier_transform(const char* operation, Shaped input, std::int64_t axis, Transform direction);
/// The `n` terms that the first half of the transform of real numbers stands for.
Shaped whole_spectrum(Shaped first_half, std::int64_t axis, std::optional<std::int64_t> n);

template <class C>
concept Signal = Collection<C> && (Number<Plain<C>> || is_complex<Plain<C>>);

template <Signal C>
using SpectrumOf = std::complex<MathType<typename RealOf<Plain<C>>::type>>;

template <Signal C>
Shaped as_spectrum(const C& signal) {
    return {clcoll_node(cast<SpectrumOf<C>>(signal)), signal.shape()};
}

template <Signal C>
auto transformed(const char* operation, Shaped input, std::int64_t axis, Transform direction) {
    const auto shape = input.extents.as<rank_of<C>>();
    return view_with_shape<SpectrumOf<C>>(fourier_transform(operation, std::move(input), axis, direction), shape);
}

} // namespace detail

/// Enqueues the transform of each line along the axis, and gives a view of its result.
template <detail::Signal C>
[[nodiscard]] auto fft(const C& signal, std::int64_t axis = -1) {
    return detail::transformed<C>("fft", detail::as_spectrum(signal), axis, detail::Transform::forward);
}

/// Undoes `fft`, and so divides by the length.
template <detail::Signal C>
[[nodiscard]] auto ifft(const C& spectrum, std::int64_t axis = -1) {
    return detail::transformed<C>("ifft", detail::as_spectrum(spectrum), axis, detail::Transform::inverse);
}

/// The first `n / 2 + 1` terms of the transform of `n` real numbers.
template <detail::Signal C>
[[nodiscard]] auto rfft(const C& signal, std::int64_t axis = -1) {
    static_assert(!detail::is_complex<detail::Plain<C>>, "clcoll: rfft takes real numbers; write fft for complex ones");
    const auto whole = detail::transformed<C>("rfft", detail::as_spectrum(signal), axis, detail::Transform::forward);
    const std::int64_t n = whole.shape()[static_cast<std::size_t>(axis < 0 ? axis + detail::rank_of<C> : axis)];
    return whole.slice_axis(axis, 0, n / 2 + 1);
}

/// Undoes `rfft`, and gives `n` real numbers. Without `n`, their number is taken to be even.
template <detail::Signal C>
[[nodiscard]] auto irfft(const C& spectrum, std::int64_t axis = -1, std::optional<std::int64_t> n = std::nullopt) {
    detail::Shaped whole = detail::whole_spectrum(detail::as_spectrum(spectrum), axis, n);
    return real(detail::transformed<C>("irfft", std::move(whole), axis, detail::Transform::inverse));
}

} // namespace clcoll
