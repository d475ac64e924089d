// clcoll's side of every row: ordinary user code, with default options.

#include "libraries/library.hpp"
#include "rows/workloads.hpp"

#include <clcoll/clcoll.hpp>

#include <span>

namespace bench {

CLCOLL_STRUCT(Record, x, y, z, mass, speed, charge, spin, age);

namespace {

using namespace clcoll;

template <class T>
CLArray<T> upload(Input<T> input) {
    return CLArray<T>(std::span<const T>(input.data, input.size));
}

/// A contender that times `update(array)` until the array is finished.
template <class T, class Update>
Contender<T> array_contender(CLArray<T> initial, const Update& update) {
    const auto array = std::make_shared<CLArray<T>>(std::move(initial));
    return {[array, update] {
                update(*array);
                array->wait();
            },
            [array](T* out, std::size_t capacity) {
                const auto size = static_cast<std::size_t>(array->size());
                if (size <= capacity) array->copy_to(std::span<T>(out, size));
                return size;
            }};
}

template <class T>
CLArray<T> zeros(std::size_t n) {
    return CLArray<T>(static_cast<std::int64_t>(n));
}

/// Drawn on the device, which spares gigabytes of transfer.
CLArray<Record> random_records(std::uint32_t n) {
    return iota(0U, n).map([](auto i) {
        const auto odd = [&](std::uint32_t column) { return cast<float>(biased_odd(i, column)) - odd_bias; };
        return make<Record>(odd(0), odd(1), odd(2), odd(3), odd(4), odd(5), odd(6), odd(7));
    });
}

class Clcoll final : public Library {
public:
    Clcoll() : Library("clcoll") {}

    Contender<float> cosine(Input<std::int32_t> input) override {
        return array_contender(zeros<float>(input.size), [numbers = upload(input)](CLArray<float>& out) {
            out = numbers.map([](auto i) { return cos(i / 100.0F); });
        });
    }

    Contender<float> map(Input<float> input) override {
        return array_contender(zeros<float>(input.size), [b = upload(input)](CLArray<float>& a) { a = b * 2 + 1; });
    }

    Contender<float> axpy(Input<float> initial, Input<float> b, Input<float> c, Input<float> d) override {
        return array_contender(upload(initial),
                               [b = upload(b), c = upload(c), d = upload(d)](CLArray<float>& a) { a += b + c * d; });
    }

    Contender<float> dot(Input<float> a, Input<float> b) override {
        return scalar_contender<float>([a = upload(a), b = upload(b)] { return clcoll::dot(a, b).get(); });
    }

    Contender<std::uint64_t> stream(std::uint32_t n) override {
        return scalar_contender<std::uint64_t>([n] {
            return iota(0U, n).map([](auto i) { return mix(i); }).filter([](auto x) { return x % 3 == 0; }).sum().get();
        });
    }

    Contender<std::uint32_t> compact(Input<std::uint32_t> input) override {
        return array_contender(zeros<std::uint32_t>(0), [values = upload(input)](CLArray<std::uint32_t>& odd) {
            odd = values.filter([](auto x) { return x % 2 == 1; });
        });
    }

    Contender<float> query(std::uint32_t n) override {
        return scalar_contender<float>([records = random_records(n)] {
            return records.filter([](const auto& record) { return in_region(record); })
                .map([](const auto& record) { return record.mass * record.speed; })
                .sum()
                .get();
        });
    }
};

} // namespace

std::unique_ptr<Library> make_clcoll() { return std::make_unique<Clcoll>(); }

} // namespace bench
