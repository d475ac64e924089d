// clcoll's side of the rows of maps, filters and sums.

#include "libraries/clcoll_library.hpp"
#include "rows/workloads.hpp"

namespace bench {

CLCOLL_STRUCT(Record, x, y, z, mass, speed, charge, spin, age);

using namespace clcoll;

namespace {

/// Drawn on the device, which spares gigabytes of transfer.
CLArray<Record> random_records(std::uint32_t n) {
    return iota(0U, n).map([](auto i) {
        const auto odd = [&](std::uint32_t column) { return cast<float>(biased_odd(i, column)) - odd_bias; };
        return make<Record>(odd(0), odd(1), odd(2), odd(3), odd(4), odd(5), odd(6), odd(7));
    });
}

} // namespace

Contender<float> Clcoll::cosine(Input<std::int32_t> input) {
    return array_contender(zeros<float>(input.size), [numbers = upload(input)](CLArray<float>& out) {
        out = numbers.map([](auto i) { return cos(i / 100.0F); });
    });
}

Contender<float> Clcoll::map(Input<float> input) {
    return array_contender(zeros<float>(input.size), [b = upload(input)](CLArray<float>& a) { a = b * 2 + 1; });
}

Contender<float> Clcoll::axpy(Input<float> initial, Input<float> b, Input<float> c, Input<float> d) {
    return array_contender(upload(initial),
                           [b = upload(b), c = upload(c), d = upload(d)](CLArray<float>& a) { a += b + c * d; });
}

Contender<float> Clcoll::dot(Input<float> a, Input<float> b) {
    return scalar_contender<float>([a = upload(a), b = upload(b)] { return clcoll::dot(a, b).get(); });
}

Contender<std::uint64_t> Clcoll::stream(std::uint32_t n) {
    return scalar_contender<std::uint64_t>([n] {
        return iota(0U, n).map([](auto i) { return mix(i); }).filter([](auto x) { return x % 3 == 0; }).sum().get();
    });
}

Contender<std::uint32_t> Clcoll::compact(Input<std::uint32_t> input) {
    return array_contender(zeros<std::uint32_t>(0), [values = upload(input)](CLArray<std::uint32_t>& odd) {
        odd = values.filter([](auto x) { return x % 2 == 1; });
    });
}

Contender<float> Clcoll::query(std::uint32_t n) {
    return scalar_contender<float>([records = random_records(n)] {
        return records.filter([](const auto& record) { return in_region(record); })
            .map([](const auto& record) { return record.mass * record.speed; })
            .sum()
            .get();
    });
}

Contender<float> Clcoll::vector_cos(Input<float> input) {
    return array_contender(zeros<float>(input.size), [x = upload(input)](CLArray<float>& out) { out = cos(x); });
}

Contender<float> Clcoll::power(Input<float> input, float exponent) {
    return array_contender(zeros<float>(input.size),
                           [x = upload(input), exponent](CLArray<float>& out) { out = pow(x, exponent); });
}

Contender<double> Clcoll::exp_log(Input<double> input) {
    return array_contender(zeros<double>(input.size),
                           [x = upload(input)](CLArray<double>& out) { out = exp(x) * log(x); });
}

std::unique_ptr<Library> make_clcoll() { return std::make_unique<Clcoll>(); }

} // namespace bench
