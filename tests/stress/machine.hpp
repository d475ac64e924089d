#pragma once
// The fuzzer's state: a few collections, each beside the elements that it should have. A step reads some and replaces
// one, so views, copies and arrays come to share their memory in every way.

#include "support/checks.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <list>
#include <random>
#include <stdexcept>
#include <variant>

/// Ends the run if a collection or scalar differs from its model.
#define FUZZ_EXPECT(...) fuzz::expect_none(#__VA_ARGS__, test::difference(__VA_ARGS__))

namespace fuzz {

using namespace clcoll;
using test::filtered;
using test::mapped;
using test::tabulate;

using Word = std::uint32_t;
using Index = std::int64_t;

struct Record {
    std::int16_t tag;
    double weight;
    bool flag;
    friend auto operator<=>(const Record&, const Record&) = default;
};
CLCOLL_STRUCT(Record, tag, weight, flag);

/// Floats are whole numbers within 127 of zero, so a sum of this many is exact in any order.
inline constexpr Index longest = 1 << 17;

/// A word that depends on all of an element, plain or traced.
inline constexpr auto bits = [](const auto& x) {
    if constexpr (requires { x.tag; }) {
        return cast<Word>(x.tag) ^ (cast<Word>(cast<int>(x.weight)) << 9U) ^ (cast<Word>(x.flag) << 30U);
    } else {
        const auto wide = cast<std::uint64_t>(cast<Index>(x));
        return cast<Word>(wide + (wide >> 32U) * 3U);
    }
};

template <class T>
inline constexpr auto element = [](auto word) {
    if constexpr (std::same_as<T, Record>) { // NOLINT(bugprone-branch-clone): they differ once instantiated
        return make<Record>(cast<std::int16_t>(word), cast<double>(word >> 20U) - 99.0, (word & 64U) != 0U);
    } else if constexpr (std::same_as<T, float>) {
        return cast<float>(cast<int>(word % 255U) - 127);
    } else {
        return cast<T>(cast<std::uint64_t>(word) * 0x40000001U);
    }
};

/// Associative on words, and does not commute: the upper half is a factor and the lower an offset, modulo 2^16.
inline constexpr auto chain = [](auto f, auto g) {
    return (((f >> 16U) * (g >> 16U)) << 16U) | ((f * (g >> 16U) + g) & 0xffffU);
};
/// An odd factor, so that a long chain forgets nothing.
inline constexpr auto link = [](const auto& x) { return bits(x) * 0x9e3779b9U | 0x10000U; };

template <class T, class Less = std::less<>>
std::vector<T> sorted(std::vector<T> host, const Less& less = {}) {
    std::stable_sort(host.begin(), host.end(), less);
    return host;
}

template <class T>
struct Value {
    CLView<T> device;
    std::vector<T> host;

    Index size() const { return std::ssize(host); }
    template <class F>
    auto map(const F& f) const {
        return Value<decltype(f(T{}))>{device.map(f), mapped(host, f)};
    }
    Value take(Index n) const { return n >= size() ? *this : Value{device.take(n), {host.begin(), host.begin() + n}}; }
};

template <class... Ts>
struct Types {};
inline constexpr Types<Word> words;
inline constexpr Types<Word, Record> words_and_records;
inline constexpr Types<std::int8_t, Word, std::uint64_t, float> numbers;
inline constexpr Types<std::int8_t, Word, std::uint64_t, float, Record> any_type;

using Slot = std::variant<Value<Word>, Value<std::int8_t>, Value<std::uint64_t>, Value<float>, Value<Record>>;

struct Mismatch : std::runtime_error {
    using std::runtime_error::runtime_error;
};

inline void expect_none(const std::string& what, const std::string& difference) {
    if (!difference.empty()) throw Mismatch(what + ": " + difference);
}

struct Step;

/// It has draws of its own, so leaving one out of a program changes no other.
struct Call {
    const Step* step;
    std::uint32_t seed;
};

class Machine {
public:
    /// Every slot starts as a stored array of words.
    explicit Machine(Index length);

    void run(const Call& call);
    /// Throws `Mismatch` unless every slot equals its model.
    void check_slots() const;

    Word word() { return static_cast<Word>(random_()); }
    /// 0 if there is no such number.
    Index below(Index n) { return word() % std::max<Index>(n, 1); }
    bool flip() { return below(2) == 0; }

    /// Calls `f` with the source, converted to one of the types unless it has one of them.
    template <class... Ts, class F>
    void with_source(Types<Ts...> /*types*/, const F& f) {
        const Index choice = below(sizeof...(Ts));
        const bool fits = (std::holds_alternative<Value<Ts>>(slots[source_]) || ...);
        Index k = 0;
        const auto call_if = [&]<class T>(std::type_identity<T> /*type*/) {
            const bool is_chosen = fits ? std::holds_alternative<Value<T>>(slots[source_]) : k++ == choice;
            if (is_chosen) f(read<T>(source_));
            return is_chosen;
        };
        static_cast<void>((call_if(std::type_identity<Ts>{}) || ...));
    }

    template <class T>
    Value<T> other() {
        return read<T>(below(slot_count));
    }

    /// Empties the source, whose memory may then have one owner, and makes its place the target.
    void release_source() {
        slots[source_] = Value<Word>{};
        target_ = source_;
    }

    /// Keeps rearranged elements as they are.
    template <class T>
    void put(const std::type_identity_t<CLView<T>>& device, std::vector<T> host) {
        slots[target_] = Value<T>{device, std::move(host)}.take(longest);
    }
    template <class T>
    void put(const Value<T>& value) {
        put(value.device, value.host);
    }
    /// Keeps computed numbers as words.
    template <class Collection, class T>
    void put_bits(const Collection& device, const std::vector<T>& host) {
        if constexpr (std::same_as<T, Word>) {
            put(device, host);
        } else {
            put(device.map(bits), mapped(host, bits));
        }
    }

    static constexpr Index slot_count = 4;
    /// Of new data.
    const Index length;
    /// Outlives the views that borrow it.
    std::list<std::shared_ptr<const void>> host_memory;
    std::array<Slot, slot_count> slots;

private:
    template <class T>
    Value<T> read(Index slot) const {
        if (const auto* same = std::get_if<Value<T>>(&slots[slot])) return *same;
        return std::visit([](const auto& value) { return value.map(bits); }, slots[slot]).map(element<T>);
    }

    std::mt19937 random_;
    Index source_ = 0;
    Index target_ = 0;
};

struct Step {
    /// `body(machine, source)`
    template <class... Ts, class Body>
    Step(const char* name, Types<Ts...> types, Body body)
        : name(name),
          run([=](Machine& m) { m.with_source(types, [&]<class T>(Value<T> a) { body(m, std::move(a)); }); }) {}

    const char* name;
    std::function<void(Machine&)> run;
};

std::vector<Step> lazy_steps();
std::vector<Step> algorithm_steps();
std::vector<Step> awkward_steps();
std::vector<Step> compiled_steps();
std::vector<Step> shape_steps();
std::vector<Step> table_steps();
std::vector<Step> writing_steps();
std::vector<Step> reading_steps();
const std::vector<Step>& all_steps();

/// Where the drop-ins must use the device. It keeps its kernels and buffers until it is dropped.
Context strict_context();
void drop_strict_context();

std::vector<Call> random_program(std::mt19937& random);
/// Prints it too.
unsigned first_seed();

} // namespace fuzz
