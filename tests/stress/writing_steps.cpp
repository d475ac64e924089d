// Writes to an array, which other slots may or may not share.

#include "machine.hpp"

#include <numeric>

namespace fuzz {
namespace {

/// `write(machine, array, host)` changes both alike, the array first. The array's only other owners are other slots.
template <class... Ts, class Write>
Step writing(const char* name, Types<Ts...> types, Write write) {
    return {name, types, [write]<class T>(Machine& m, Value<T> a) {
                CLArray<T> array = std::exchange(a.device, {});
                m.release_source();
                try {
                    write(m, array, a.host);
                } catch (const Error&) {
                    m.put(array, a.host); // The write that failed must have changed nothing.
                    throw;
                }
                m.put(array, a.host);
            }};
}

} // namespace

std::vector<Step> writing_steps() {
    return {
        {"copy", any_type, []<class T>(Machine& m, const Value<T>& a) { m.put(a); }},
        writing("write an element", any_type,
                []<class T>(Machine& m, CLArray<T>& a, std::vector<T>& host) {
                    if (host.empty()) return;
                    const Index i = m.below(std::ssize(host));
                    const Index j = m.below(std::ssize(host));
                    const T value = element<T>(m.word());
                    a[i] = value;
                    host[i] = value;
                    a[j] = a[0];
                    host[j] = host[0];
                }),
        writing("fill", Types<std::int8_t, Record>{},
                []<class T>(Machine& m, CLArray<T>& a, std::vector<T>& host) {
                    const T value = element<T>(m.word());
                    a = value;
                    std::ranges::fill(host, value);
                }),
        writing("assign a part", any_type,
                []<class T>(Machine& m, CLArray<T>& a, std::vector<T>& host) {
                    const Index offset = m.below(std::ssize(host) + 1);
                    const auto part = (m.flip() ? Value<T>{a, host} : m.other<T>()).take(std::ssize(host) - offset);
                    a.assign(offset, part.device);
                    std::ranges::copy(part.host, host.begin() + offset);
                }),
        writing("map in place", any_type,
                []<class T>(Machine& m, CLArray<T>& a, std::vector<T>& host) {
                    const auto f = [k = m.word()](auto x) { return element<T>(bits(x) * 5U + k); };
                    a = a.map(f);
                    host = mapped(host, f);
                }),
        writing("filter in place", words_and_records,
                []<class T>(Machine& m, CLArray<T>& a, std::vector<T>& host) {
                    const auto keep = [limit = m.word()](auto x) { return link(x) > limit / 2U; };
                    a = a.filter(keep);
                    host = filtered(host, keep);
                }),
        writing("add its own reverse", Types<std::int8_t, std::uint64_t>{},
                []<class T>(Machine&, CLArray<T>& a, std::vector<T>& host) {
                    a += a.reverse();
                    const Index n = std::ssize(host);
                    host = tabulate(n, [&](Index i) { return static_cast<T>(host[i] + host[n - 1 - i]); });
                }),
        writing("subtract its own first", words,
                [](Machine&, CLArray<Word>& a, std::vector<Word>& host) {
                    if (host.empty()) return;
                    a -= a[0] * 2U;
                    host = mapped(host, [&](Word x) { return x - host[0] * 2U; });
                }),
        writing("parallel_for", Types<std::int8_t, Record>{},
                []<class T>(Machine& m, CLArray<T>& a, std::vector<T>& host) {
                    const auto b = (m.flip() ? Value<T>{a, host} : m.other<T>()).take(std::ssize(host));
                    const auto update = [n = b.size()](auto& to, const auto& from, auto i) {
                        if (bits(from[n - 1 - i]) % 3U != 0U) to[i] = element<T>(bits(to[i]) + bits(from[n - 1 - i]));
                    };
                    parallel_for(b.size(), [&](auto i) { update(a, b.device, i); });
                    for (Index i = 0; i < b.size(); ++i) update(host, b.host, i);
                }),
        writing("atomics", Types<Word, std::uint64_t>{},
                []<class T>(Machine& m, CLArray<T>& a, std::vector<T>& host) {
                    if (host.empty()) return;
                    const bool adds = m.flip();
                    const auto b = m.other<T>();
                    const auto place = [n = static_cast<Word>(host.size())](auto x) { return link(x) / 5U % n; };
                    parallel_for(b.size(), [&](auto i) {
                        const auto x = b.device[i];
                        adds ? atomic_add(a, place(x), x) : atomic_max(a, place(x), x);
                    });
                    for (const T x : b.host) host[place(x)] = adds ? host[place(x)] + x : std::max(host[place(x)], x);
                }),
        writing("updates of shared elements", Types<std::int8_t, Word>{},
                []<class T>(Machine& m, CLArray<T>& a, std::vector<T>& host) {
                    if (host.empty()) return;
                    const auto b = m.other<Word>();
                    const auto update = [n = static_cast<Word>(host.size()), adds = m.flip()](auto& to, auto x) {
                        auto& place = to[link(x) / 5U % n];
                        place = cast<T>(adds ? place + x : place * 3U + x);
                    };
                    parallel_for(b.size(), [&](auto i) { update(a, b.device[i]); });
                    for (const Word x : b.host) update(host, x);
                }),
        writing("iterate", words,
                [](Machine& m, CLArray<Word>& a, std::vector<Word>& host) {
                    const Index steps = m.below(4);
                    a = iterate(a, steps,
                                [](const auto& x, auto step) { return x * 3U + cast<Word>(x.count() + step); });
                    for (Index step = 0; step < steps; ++step)
                        host = mapped(host, [&](Word x) { return x * 3U + static_cast<Word>(host.size() + step); });
                }),
        writing("iterate_on_device", words,
                [](Machine& m, CLArray<Word>& a, std::vector<Word>& host) {
                    const Index steps = m.below(6);
                    const auto body = [](const auto& x, auto step) { return x.reverse() + x.sum() + cast<Word>(step); };
                    const bool may_stop = m.below(2) == 0;
                    a = may_stop ? iterate_on_device(a, steps, body, [](const auto& x) { return x.sum() % 7U != 0U; })
                                 : iterate_on_device(a, steps, body);
                    for (Index step = 0; step < steps; ++step) {
                        const std::uint64_t total = std::accumulate(host.begin(), host.end(), std::uint64_t{0});
                        if (may_stop && total % 7U == 0U) break;
                        std::ranges::reverse(host);
                        host = mapped(host, [&](Word x) { return static_cast<Word>(x + total + step); });
                    }
                }),
        writing("fuse", words,
                [](Machine&, CLArray<Word>& a, std::vector<Word>& host) {
                    a = fuse([&] {
                        const CLArray<Word> tripled = a * 3U;
                        return CLArray<Word>(tripled + cast<Word>(tripled.sum()));
                    });
                    const Word total = 3U * std::accumulate(host.begin(), host.end(), 0U);
                    host = mapped(host, [&](Word x) { return x * 3U + total; });
                }),
        writing("Kernel", words,
                [](Machine&, CLArray<Word>& a, std::vector<Word>& host) {
                    const Kernel mark(R"(
                        kernel void mark(global uint* a, long n, long offset) {
                            const long i = get_global_id(0);
                            if (i < n) a[i] ^= (uint)(offset + i);
                        })",
                                      "mark");
                    mark.launch_per_part(a, 4, writes(a), part_size(a), part_offset(a));
                    for (std::size_t i = 0; i < host.size(); ++i) host[i] ^= static_cast<Word>(i);
                }),
    };
}

} // namespace fuzz
