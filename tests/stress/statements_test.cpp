// Random statements over a few arrays and scalars of one length, which gives the schedule much to fuse. Each result is
// held against a model on the host that also knows whether it has failed.

#include "machine.hpp"

#include <numeric>

namespace fuzz {
namespace {

using namespace test;

template <class Device, class Host>
struct Variable {
    Device device;
    Host host;
    bool has_failed = false;
};

using Array = Variable<CLArray<Word>, std::vector<Word>>;
using Scalar = Variable<CLScalar<Word>, Word>;

class Statements {
public:
    Statements(Index n, unsigned seed) : n_(n), random_(seed) {
        for (Index k = 0; Array & array : arrays_) {
            array.host = tabulate(n, [&, first = k++](Index i) { return scrambled(4 * i + first); });
            array.device = CLArray<Word>(array.host);
        }
        scalars_.fill({CLScalar<Word>(3U), 3U});
    }

    void run_one() {
        const Array a = any(arrays_);
        const Array b = any(arrays_);
        const Scalar s = any(scalars_);
        const auto k = static_cast<Word>(random_());
        const auto each = [&](const auto& f) { return tabulate(n_, [&](Index i) -> Word { return f(i); }); };
        const auto keep = [k](auto x) { return x > k; };
        const std::vector<Word> kept = filtered(a.host, keep);
        std::vector<Word> sums(a.host.size());
        std::inclusive_scan(a.host.begin(), a.host.end(), sums.begin());
        const bool either = a.has_failed || b.has_failed;
        switch (random_() % 16) {
        case 0: return set(a.device * k + b.device, each([&](Index i) { return a.host[i] * k + b.host[i]; }), either);
        case 1:
            return set(a.device + s.device, each([&](Index i) { return a.host[i] + s.host; }),
                       a.has_failed || s.has_failed);
        case 2: return set(a.device * 3U, each([&](Index i) { return a.host[i] * 3U; }), a.has_failed);
        case 3:
            return set(a.device ^ b.device.reverse(), each([&](Index i) { return a.host[i] ^ b.host[n_ - 1 - i]; }),
                       either);
        case 4: return set(a.device.inclusive_scan(), sums, a.has_failed);
        case 5:
            return set(a.device.stencil(1, Boundary::wrap, [](auto at) { return at(1) - at(0); }),
                       each([&](Index i) { return a.host[(i + 1) % n_] - a.host[i]; }), a.has_failed);
        case 6:
            if (k % 4 != 0) return set(iota(n_).map(bits) * k, each([&](Index i) { return bits(i) * k; }), false);
            return set(a.device.gather(iota(n_) + 1), a.host, true);
        case 7:
            return set_scalar(cast<Word>((a.device * b.device).sum()),
                              std::inner_product(a.host.begin(), a.host.end(), b.host.begin(), 0U), either);
        case 8: return set_scalar(a.device.max(), std::ranges::max(a.host), a.has_failed);
        case 9: return set_scalar(cast<Word>(a.device.count(keep)), static_cast<Word>(kept.size()), a.has_failed);
        case 10:
            return set_scalar(a.device.filter(keep).min(), kept.empty() ? 0 : std::ranges::min(kept),
                              a.has_failed || kept.empty());
        case 11: {
            const std::vector<Word> links = mapped(a.host, link);
            return set_scalar(a.device.map(link).reduce(0x10000U, chain),
                              std::accumulate(links.begin(), links.end(), 0x10000U, chain), a.has_failed);
        }
        case 12:
            return set_scalar(cast<Word>(a.device.argmin()),
                              static_cast<Word>(std::ranges::min_element(a.host) - a.host.begin()), a.has_failed);
        case 13: return write_element(any(arrays_), k);
        case 14: return k % 2 == 0 ? check(a) : check(s);
        default: any(arrays_) = a;
        }
    }

    void check_all() const {
        for (const Array& array : arrays_) check(array);
        for (const Scalar& scalar : scalars_) check(scalar);
    }

private:
    template <class T, std::size_t N>
    T& any(std::array<T, N>& variables) {
        return variables[random_() % N];
    }

    void set(const CLView<Word>& device, std::vector<Word> host, bool has_failed) {
        any(arrays_) = {device, std::move(host), has_failed};
    }

    void set_scalar(const CLScalar<Word>& device, Word host, bool has_failed) {
        any(scalars_) = {device, host, has_failed};
    }

    void write_element(Array& array, Word value) const {
        if (array.has_failed) return;
        array.device[value % n_] = value;
        array.host[value % n_] = value;
    }

    template <class Device, class Host>
    static void check(const Variable<Device, Host>& variable) {
        const auto read = [&] { FUZZ_EXPECT(variable.device, variable.host); };
        variable.has_failed ? expect_none("a failed result", difference_from_error<Error>("", read)) : read();
    }

    Index n_;
    std::mt19937 random_;
    std::array<Array, 3> arrays_;
    std::array<Scalar, 4> scalars_;
};

} // namespace

TEST_CASE("random statements give the same values and failures with and without fuse", "[statements]") {
    const Deadline deadline;
    for (unsigned seed = first_seed(); !deadline.has_passed(); ++seed) {
        const std::size_t devices = seed % 4 != 0 ? 1 : 2 + seed / 4 % 2;
        const ContextOptions options{.max_group_size = seed % 5 == 0 ? 12 : 0, .portable_kernels = seed % 3 == 0};
        const ScopedContext use(Context(std::vector(devices, profile_device()), options));
        for (const Index n : {Index{2}, Index{61}, affordable(4096), affordable(70'003)}) {
            for (const bool is_fused : {true, false}) {
                CAPTURE(seed, devices, n, is_fused);
                Statements statements(n, seed);
                const auto run = [&] {
                    for (int k = 0; k < 14; ++k) statements.run_one();
                };
                REQUIRE_NOTHROW(is_fused ? fuse(run) : run());
                REQUIRE_NOTHROW(statements.check_all());
            }
        }
        Context::current().finish();
        REQUIRE(Context::current().stats().bytes_in_use == 0);
    }
}

} // namespace fuzz
