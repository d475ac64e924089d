#pragma once

#include <clcoll/detail/lambda.hpp>
#include <clcoll/detail/printf_guard.hpp>
#include <clcoll/detail/printing.hpp>

#include <concepts>
#include <ostream>
#include <utility>

namespace clcoll {

/// One value on the device, possibly unfinished. Arithmetic on it stays there; reading it waits.
template <Element T>
class CLScalar : public detail::Handle<CLScalar<T>, T>, public detail::ScalarTag {
    using Base = detail::Handle<CLScalar<T>, T>;

public:
    CLScalar() = default;
    CLScalar(const CLScalar&) = default;
    CLScalar(CLScalar&&) noexcept = default;
    // Only a named one: `view[0] = s` would change nothing.
    CLScalar& operator=(const CLScalar&) & = default;
    CLScalar& operator=(CLScalar&&) & = default; // NOLINT(performance-noexcept-move-constructor)
    CLScalar(detail::FromNode /*tag*/, detail::NodePtr node) : Base(std::move(node)) {}

    // Explicit from plain values, or `c ? scalar : 0` could convert either way.
    explicit CLScalar(const T& value) : Base(detail::constant_node(value)) {}

    template <detail::ValueOf<T> X>
        requires(detail::DeviceScalar<X> && !std::same_as<detail::Plain<X>, T>)
    CLScalar(const X& other) : Base(detail::node_as<T>(other)) {}

    template <detail::ValueOf<T> X>
        requires(!std::same_as<std::remove_cvref_t<X>, CLScalar>)
    CLScalar& operator=(X&& value) & {
        this->node_to_change() = detail::scalar_node<T>(std::forward<X>(value));
        return *this;
    }

    using Base::get;

    /// Waits for the value.
    T get() const& {
        T value{};
        if (this->node_) detail::download(detail::to_be_read(this->node_), {detail::host_layout<T>(), &value, 1});
        return value;
    }

    /// Waits, except that a condition inside a lambda stays on the device.
    operator T() const {
        if constexpr (std::same_as<T, bool>) {
            return static_cast<bool>(detail::read_scalar<bool>(*this));
        } else {
            return get();
        }
    }

    /// Enqueues the work, so that later uses do not repeat it.
    CLScalar eval() const { return {detail::FromNode{}, detail::store(this->node())}; }

    CLScalar to(const Context& context) const {
        return {detail::FromNode{}, detail::copy_to_context(this->node(), context)};
    }

    friend detail::NodePtr& clcoll_storage(CLScalar& scalar) { return scalar.node_to_change(); }

    friend std::ostream& operator<<(std::ostream& out, const CLScalar& scalar) {
        detail::print_element(out, scalar.get());
        return out;
    }
};

} // namespace clcoll
