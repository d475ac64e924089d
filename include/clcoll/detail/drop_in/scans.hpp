#pragma once
// The scans. As in std, their totals have the type of `init`, or else of the terms.

#include <clcoll/detail/drop_in/reductions.hpp>

#include <optional>

namespace clcoll::detail::drop_in {

struct Scan : Algorithm {
    enum class Kind : std::uint8_t { inclusive, exclusive };

    template <Kind kind, class In, class I, class Op, class F, class R>
    I scan(In& given, Destination<I> out, Op& op, F& f, std::optional<R> init) const {
        auto&& in = drop_in::rereadable(given);
        using Range = std::remove_reference_t<decltype(in)>;
        using Term = Operand<Op, R, PlainResult<F, Argument<Range>>>;
        out.require_room_for(in);
        if constexpr (FitsDevice<Range> && Storable<R> && Storable<Term>) {
            api::DropInSite& site = drop_in_site<Scan, R, Op, F, Range>;
            if (is_worth_weighing(*this, site, in, DeviceScalar<Returned<F, Argument<Range>>>) &&
                ran_on_device<Term>(site, kind, in, out, op, f, init))
                return out.first;
        } else {
            note_unfit_elements();
        }
        const auto from_range = [&](I to, auto& range) {
            return loop<kind>(std::ranges::begin(range), std::ranges::end(range), to, PlainFunction<Op>(op),
                              PlainFunction<F>(f), init);
        };
        return out.write(from_range, in);
    }

    template <Kind kind, class First, class Last, class Out, class Op, class F, class R>
    static Out loop(First first, Last last, Out out, Op op, F f, const std::optional<R>& init) {
        if (first == last) return out;
        if constexpr (kind == Kind::exclusive) {
            for (R total = *init; first != last; ++first, ++out) {
                R before = total;
                total = drop_in::step<R>(op, std::move(total), f(*first));
                drop_in::assign_through(out, std::move(before));
            }
        } else {
            R total = first_total<R>(op, f(*first), init);
            drop_in::assign_through(out, total);
            for (++first, ++out; first != last; ++first, ++out) {
                total = drop_in::step<R>(op, std::move(total), f(*first));
                drop_in::assign_through(out, total);
            }
        }
        return out;
    }

    template <class R, class Op, class X>
    static R first_total(Op& op, X&& term, const std::optional<R>& init) {
        if constexpr (std::same_as<typename ValueIn<std::remove_cvref_t<X>>::type, R>) {
            if (!init) return plain_as<R>(static_cast<X&&>(term));
        }
        return drop_in::step<R>(op, R(*init), static_cast<X&&>(term));
    }

    template <class Term, class In, class I, class Op, class F, class R>
    [[gnu::noinline]] bool ran_on_device(api::DropInSite& site, Kind kind, In& in, Destination<I>& out, Op& op, F& f,
                                         const std::optional<R>& init) const {
        const std::int64_t n = std::ranges::distance(in);
        const DeviceTerms<Term, F, In> terms(f);
        const DeviceFunction<Op, R, R&&, Term&&> combine(op);
        const std::array callbacks{combine.callback(), terms.callback()};
        const auto scan_into = [&](const HostOutput& output) {
            const Borrowed<In> input(in);
            const Operator folding{callbacks[0], output.layout.types};
            const NodePtr start = init ? constant_of(*init) : nullptr;
            if (kind == Kind::exclusive) return download(api::scan(terms.of(input), folding, start), output);
            api::scan_to_host(terms.of(input), folding, start, output);
            return n;
        };
        const auto work = [&] { out.template receive<R>(n, scan_into); };
        return api::place_drop_in({.site = site,
                                   .pattern = Pattern::scan,
                                   .n = n,
                                   .bytes = sizeof(ValueOf<In>) + sizeof(R),
                                   .functions = callbacks,
                                   .written = out.written(n),
                                   .reads_device = DeviceScalar<Returned<F, Argument<In>>>},
                                  std::cref(work)) == Place::device;
    }
};

struct TransformInclusiveScan : Scan {
    template <Input In, Output Out, Lambda Op, Lambda F>
    auto operator()(In&& in, Out&& out, Op op, F f) const {
        return scan<Kind::inclusive>(in, drop_in::destination_of("transform_inclusive_scan", out), op, f,
                                     std::optional<PlainResult<F, Argument<In>>>());
    }

    template <Input In, Output Out, Lambda Op, Lambda F, class Init>
    auto operator()(In&& in, Out&& out, Op op, F f, Init init) const {
        return scan<Kind::inclusive>(in, drop_in::destination_of("transform_inclusive_scan", out), op, f,
                                     std::optional<Init>(std::move(init)));
    }
};

struct TransformExclusiveScan : Scan {
    template <Input In, Output Out, class Init, Lambda Op, Lambda F>
    auto operator()(In&& in, Out&& out, Init init, Op op, F f) const {
        return scan<Kind::exclusive>(in, drop_in::destination_of("transform_exclusive_scan", out), op, f,
                                     std::optional<Init>(std::move(init)));
    }
};

struct PartialSum : Scan {
    template <Input In, Output Out, Lambda Op = std::plus<>>
    auto operator()(In&& in, Out&& out, Op op = {}) const {
        Unchanged same;
        return scan<Kind::inclusive>(in, drop_in::destination_of("partial_sum", out), op, same,
                                     std::optional<ValueOf<In>>());
    }
};

struct InclusiveScan : Scan {
    template <Input In, Output Out, Lambda Op = std::plus<>>
    auto operator()(In&& in, Out&& out, Op op = {}) const {
        Unchanged same;
        return scan<Kind::inclusive>(in, drop_in::destination_of("inclusive_scan", out), op, same,
                                     std::optional<ValueOf<In>>());
    }

    template <Input In, Output Out, Lambda Op, class Init>
    auto operator()(In&& in, Out&& out, Op op, Init init) const {
        Unchanged same;
        return scan<Kind::inclusive>(in, drop_in::destination_of("inclusive_scan", out), op, same,
                                     std::optional<Init>(std::move(init)));
    }
};

struct ExclusiveScan : Scan {
    template <Input In, Output Out, class Init, Lambda Op = std::plus<>>
    auto operator()(In&& in, Out&& out, Init init, Op op = {}) const {
        Unchanged same;
        return scan<Kind::exclusive>(in, drop_in::destination_of("exclusive_scan", out), op, same,
                                     std::optional<Init>(std::move(init)));
    }
};

} // namespace clcoll::detail::drop_in
