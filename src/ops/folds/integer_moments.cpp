#include "ops/folds/integer_moments.hpp"

#include "array/transfer.hpp"
#include "graph/build.hpp"
#include "ir/evaluate.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

namespace clcoll::detail::ops {
namespace {

__extension__ using ExactSum = __int128;

/// An integer is summed in pieces, none of which overflows before 2^41 elements.
constexpr int piece_bits = 22;
constexpr std::size_t pieces_per_integer = 3;

/// The fibers of a scalar on the host, each in the low bytes of a word.
class ScalarWords {
public:
    explicit ScalarWords(std::span<const Type> types) : words(types.size()), types_(types) {
        for (std::size_t k = 0; k < types.size(); ++k) offsets_.push_back(k * sizeof(std::uint64_t));
    }

    HostLayout layout() const { return {types_, offsets_, words.size() * sizeof(std::uint64_t)}; }

    std::vector<std::uint64_t> words;

private:
    std::span<const Type> types_;
    std::vector<std::size_t> offsets_;
};

struct FiberSum {
    ExactSum of_integers = 0;
    /// Only of a fiber of floats.
    float of_floats = 0;
};

struct FiberSums {
    std::int64_t count;
    std::vector<FiberSum> fibers;
};

FiberSums exact_sums(NodePtr input) {
    const graph::TypeList types = input->types;
    const NodePtr pieces = graph::map_with({&input, 1}, [](ir::Graph& graph, const ir::IdList& fibers) {
        ir::IdList terms{graph.literal(std::int64_t{1})};
        for (const ir::Id fiber : fibers) {
            const Type type = ir::widened(graph.type(fiber));
            ir::Id rest = graph.convert(type, fiber);
            for (std::size_t piece = 1; piece < pieces_per_integer && !ir::is_float(type); ++piece) {
                terms.push_back(graph.binary(Op::bit_and, rest, graph.literal(type, (1U << piece_bits) - 1)));
                rest = graph.binary(Op::shift_right, rest, graph.literal(type, piece_bits));
            }
            terms.push_back(rest);
        }
        return terms;
    });
    ScalarWords totals(as_span(pieces->types));
    download(reduce(pieces, Reduction::sum, as_span(pieces->types)), {totals.layout(), totals.words.data(), 1});

    const std::uint64_t* next = totals.words.data();
    FiberSums sums{from_bits<std::int64_t>(*next++), {}};
    if (sums.count == 0) ir::throw_failure(ir::Failure::empty_input);
    for (const Type type : types) {
        FiberSum& sum = sums.fibers.emplace_back();
        if (ir::is_float(type)) sum.of_floats = from_bits<float>(*next++);
        for (std::size_t piece = 0; piece < pieces_per_integer && !ir::is_float(type); ++piece)
            sum.of_integers += from_bits<std::int64_t>(*next++) * (ExactSum{1} << (piece * piece_bits));
    }
    return sums;
}

long double per_element(ExactSum sum, std::int64_t count) {
    return static_cast<long double>(sum) / static_cast<long double>(count);
}

NodePtr upload_scalar(const graph::EnginePtr& engine, std::span<const Type> types, std::span<const double> values) {
    ScalarWords scalar(types);
    for (std::size_t k = 0; k < types.size(); ++k)
        scalar.words[k] = ir::convert_bits(Type::f64, types[k], to_bits(values[k]));
    return graph::stored_scalar(engine, array::upload(*engine, scalar.layout(), scalar.words.data(), 1));
}

/// The square of each element's distance from `centre`, as the products of its halves: high, mixed and low.
NodePtr squared_distances(NodePtr input, ExactSum centre) {
    return graph::map_with({&input, 1}, [centre](ir::Graph& graph, const ir::IdList& fibers) {
        const Type type = ir::widened(graph.type(fibers[0]));
        const ir::Id x = graph.convert(type, fibers[0]);
        const ir::Id middle = graph.constant(type, static_cast<std::uint64_t>(centre));
        const ir::Id distance = graph.convert(
            Type::u64, graph.binary(Op::subtract, graph.binary(Op::max, x, middle), graph.binary(Op::min, x, middle)));
        const ir::Id high = graph.binary(Op::shift_right, distance, graph.literal(Type::u64, 32));
        const ir::Id low = graph.binary(Op::bit_and, distance, graph.literal(Type::u64, 0xffffffffU));
        return ir::IdList{graph.binary(Op::multiply, high, high), graph.binary(Op::multiply, high, low),
                          graph.binary(Op::multiply, low, low)};
    });
}

} // namespace

bool needs_host_for_moments(const graph::Node& input) {
    return input.engine && !input.engine->has_doubles() && !std::ranges::all_of(input.types, ir::is_float) &&
           std::ranges::count(input.types, Type::f64) == 0;
}

NodePtr mean_through_host(NodePtr input, std::span<const Type> result_types) {
    const graph::EnginePtr engine = input->engine;
    const graph::TypeList types = input->types;
    const FiberSums sums = exact_sums(std::move(input));
    std::vector<double> means(types.size());
    for (std::size_t k = 0; k < types.size(); ++k) {
        means[k] = ir::is_float(types[k]) ? sums.fibers[k].of_floats / static_cast<double>(sums.count)
                                          : static_cast<double>(per_element(sums.fibers[k].of_integers, sums.count));
    }
    return upload_scalar(engine, result_types, means);
}

// Distances are taken from the integer nearest the mean, so that the last subtraction cancels at most one bit.
NodePtr variance_through_host(NodePtr input) {
    const graph::EnginePtr engine = input->engine;
    const FiberSums sums = exact_sums(input);
    const std::int64_t n = sums.count;
    const ExactSum total = sums.fibers[0].of_integers;
    const ExactSum centre = (total + (total < 0 ? -n : n) / 2) / n;
    const std::vector<FiberSum> squares = exact_sums(squared_distances(std::move(input), centre)).fibers;
    const long double mean_square = std::ldexp(per_element(squares[0].of_integers, n), 64) +
                                    std::ldexp(per_element(squares[1].of_integers, n), 33) +
                                    per_element(squares[2].of_integers, n);
    const long double offset = per_element(total - centre * n, n);
    return upload_scalar(engine, std::array{Type::f64}, std::array{static_cast<double>(mean_square - offset * offset)});
}

} // namespace clcoll::detail::ops
