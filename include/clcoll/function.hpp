#pragma once

#include <clcoll/block.hpp>
#include <clcoll/compiled.hpp>
#include <clcoll/errors.hpp>
#include <clcoll/view.hpp>

#include <array>
#include <concepts>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

namespace clcoll {

template <class Signature>
class CLFunction;

namespace detail {

/// What `CLFunction::compile` gives.
template <Element R, Element... A>
class Compiled {
public:
    explicit Compiled(CLFunction<R(A...)> function) : function_(std::move(function)) {}

    template <ValueOperand... X>
        requires(sizeof...(X) == sizeof...(A) && (ConvertsTo<Plain<X>, A> && ...))
    CLScalar<R> operator()(const X&... arguments) const {
        std::array<NodePtr, sizeof...(A)> inputs{scalar_node<A>(arguments)...};
        const ElementFunction<CLFunction<R(A...)>, R, A...> function(function_);
        return {FromNode{}, store(api::map(inputs, function.callback(), fiber_count<R>))};
    }

private:
    CLFunction<R(A...)> function_;
};

} // namespace detail

/// A function as a value: callable on the host, passed between modules, and inlined into any kernel that uses it.
/// It keeps the lambda, and so reads captures at each use.
template <Element R, Element... A>
class CLFunction<R(A...)> {
public:
    using result_type = R;

    CLFunction() = default;

    template <detail::Lambda F>
        requires(!std::same_as<F, CLFunction> && !detail::Operand<F>)
    CLFunction(F f) : lambda_(std::make_shared<F>(std::move(f))), site_(&detail::site_for<F>), run_(&run_lambda<F>) {
        if constexpr (detail::IsCompiled<F, A...>) run_plain_ = &run_compiled<F>;
        if constexpr (detail::TracedOrCompiled<F>) {
            if (clcoll_is_compiled(static_cast<const F*>(lambda_.get()))) run_plain_ = &run_compiled<F>;
        }
    }

    explicit operator bool() const { return lambda_ != nullptr; }

    /// Plain arguments give a plain `R`, traced ones a traced value, collections a view, and scalars a `CLScalar`.
    template <detail::Operand... X>
        requires(sizeof...(X) == sizeof...(A) && (detail::ConvertsTo<detail::Plain<X>, A> && ...))
    auto operator()(X&&... arguments) const {
        const Inlined inlined{this};
        if constexpr ((detail::OwnOperand<X> || ...)) {
            if constexpr (!(detail::TracedValue<X> || ...)) {
                if (run_plain_ != nullptr && detail::current_tracer() == nullptr)
                    return detail::map_compiled<R>(*this, std::forward<X>(arguments)...);
            }
            return detail::elementwise(inlined, std::forward<X>(arguments)...);
        } else {
            if (run_plain_ != nullptr) return run_plain_(lambda_.get(), detail::plain_as<A>(arguments)...);
            return detail::lower<R>(run(detail::lift_as<A>(arguments)...));
        }
    }

    /// This function, then `next` on its result.
    template <detail::Lambda F>
    auto and_then(F next) const {
        using Composed = CLFunction<detail::ResultOf<F, R>(A...)>;
        if constexpr (detail::IsCompiled<F, R> || detail::TracedOrCompiled<F>) {
            bool are_compiled = run_plain_ != nullptr;
            if constexpr (detail::TracedOrCompiled<F>) are_compiled = are_compiled && clcoll_is_compiled(&next);
            if (are_compiled) {
                return Composed([first = *this, next = std::move(next)](const A&... arguments) mutable {
                    return detail::invoke_plain(next, first(arguments...));
                });
            }
        }
        return Composed([first = *this, next = std::move(next)](const detail::Traced<A>&... arguments) {
            detail::Traced<R> middle = Inlined{&first}(arguments...);
            return detail::call(next, middle);
        });
    }

    /// A function whose body is OpenCL C, with parameters named `prm1`, `prm2` and so on. Called on plain values, it
    /// runs on the device and waits.
    static CLFunction from_source(std::string body)
        requires(detail::Primitive<R> && (detail::Primitive<A> && ...))
    {
        const auto* external = &detail::define_external(std::move(body), detail::type_of<detail::Widened<R>>,
                                                        detail::fiber_types<detail::Widened<A>...>);
        const auto call = [external](const Expr<A>&... arguments) {
            const std::array<detail::Value, sizeof...(A)> values{clcoll_value(arguments)...};
            return Expr<R>(Expr<detail::Widened<R>>(detail::call_external(*external, values.data())));
        };
        return [call](const Expr<A>&... arguments) -> Expr<R> {
            if (detail::current_tracer() != nullptr) return call(arguments...);
            return CLFunction(call).compile()(arguments.get()...).get();
        };
    }

    /// A callable that runs the function as a kernel of its own, on plain values or `CLScalar`s, and gives an
    /// unfinished `CLScalar<R>`.
    detail::Compiled<R, A...> compile() const {
        require_lambda();
        return detail::Compiled<R, A...>(*this);
    }

    /// The function in OpenCL C, with today's captured values.
    std::string source() const {
        return detail::source_of(detail::trace<R, A...>(Inlined{this}), detail::fiber_types<A...>);
    }

    friend detail::LambdaSite& clcoll_site(const CLFunction& f) { return *f.site_; }
    /// By pointer, since any lambda converts to a `CLFunction`.
    friend bool clcoll_is_compiled(const CLFunction* f) { return f->run_plain_ != nullptr; }

private:
    using Run = detail::Traced<R> (*)(const void*, detail::tracing::Tracer*, detail::Traced<A>...);

    struct Inlined {
        const CLFunction* function;

        template <class... X>
            requires(sizeof...(X) == sizeof...(A))
        detail::Traced<R> operator()(const X&... arguments) const {
            return detail::in_own_scope<R>([&] { return function->run(detail::lift_as<A>(arguments)...); });
        }
    };

    // Instantiated in the module that made the function, which is why the tracer is passed in.
    template <class F>
    static detail::Traced<R> run_lambda(const void* lambda, detail::tracing::Tracer* tracer,
                                        detail::Traced<A>... arguments) {
        const detail::TracerScope scope(tracer);
        return detail::call_as<R>(*static_cast<const F*>(lambda), arguments...);
    }

    template <class F>
    static R run_compiled(void* lambda, A... arguments) {
        return detail::plain_as<R>(detail::invoke_plain(*static_cast<F*>(lambda), arguments...));
    }

    void require_lambda() const {
        if (!lambda_) throw UsageError("CLFunction: called while empty; assign it a lambda first");
    }

    detail::Traced<R> run(const detail::Traced<A>&... arguments) const {
        require_lambda();
        return run_(lambda_.get(), detail::current_tracer(), arguments...);
    }

    std::shared_ptr<void> lambda_;
    detail::LambdaSite* site_ = &detail::site_for<CLFunction>;
    Run run_ = nullptr;
    /// Only for a compiled function.
    R (*run_plain_)(void*, A...) = nullptr;
};

/// Parameters may be spelled as they would be for `std::function`.
template <Element R, class... A>
    requires((std::is_reference_v<A> || ...) && (std::is_convertible_v<const std::remove_cvref_t<A>&, A> && ...))
class CLFunction<R(A...)> : public CLFunction<R(std::remove_cvref_t<A>...)> {
public:
    using CLFunction<R(std::remove_cvref_t<A>...)>::CLFunction;
};

} // namespace clcoll
