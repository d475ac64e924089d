// Every kind of element survives storage, kernels and capture.

#include "support/checks.hpp"
#include "support/structs.hpp"

#include <bit>
#include <clocale>
#include <complex>
#include <locale>

using namespace clcoll;
using namespace test;

namespace geometry {
struct Point {
    int x, y;
    friend bool operator==(const Point&, const Point&) = default;
};
} // namespace geometry
CLCOLL_STRUCT(geometry::Point, x, y);

namespace {

enum class Suit : std::uint8_t { clubs, hearts, spades = 200 };

struct Nested {
    Particle particle;
    std::pair<Suit, std::array<geometry::Point, 2>> card;
    std::complex<float> phase;
    friend bool operator==(const Nested&, const Nested&) = default;
};
CLCOLL_STRUCT(Nested, particle, card, phase);

struct WithDefaults {
    int count = 7;
    float scale = 1;
    friend bool operator==(const WithDefaults&, const WithDefaults&) = default;
};
CLCOLL_STRUCT(WithDefaults, count, scale);

template <class T>
void check_stored_and_captured(const T& first, const T& second) {
    const CLArray<T> stored{first, second};
    CHECK_RESULT(stored, {first, second});
    const auto pairs = stored.reverse().map([first](const auto& x) { return std::pair{x, first}; });
    CHECK_RESULT(pairs, {{second, first}, {first, first}});
}

template <class... T>
void check_limits_round_trip() {
    check_stored_and_captured(std::tuple{std::numeric_limits<T>::lowest()...},
                              std::tuple{std::numeric_limits<T>::max()...});
}

class DecimalCommaLocale {
public:
    DecimalCommaLocale() : previous_(std::locale::global(std::locale(std::locale::classic(), new Punctuation))) {}
    ~DecimalCommaLocale() { std::locale::global(previous_); }

private:
    struct Punctuation : std::numpunct<char> {
        char do_decimal_point() const override { return ','; }
        char do_thousands_sep() const override { return '.'; }
        std::string do_grouping() const override { return "\3"; }
    };

    std::locale previous_;
};

void check_constants_keep_their_bits() {
    const FreshContext context;
    constexpr float just_above_one = std::bit_cast<float>(0x3f800001);
    constexpr std::int64_t lowest = std::numeric_limits<std::int64_t>::min();
    const auto constants = iota(1).map([=](auto i) {
        return std::pair{std::array{just_above_one, -0.0f, infinity, not_a_number}, (i + lowest) / 1024};
    });
    const auto [floats, quotient] = constants.to_vector().at(0);
    const std::array<std::uint32_t, 4> bits{0x3f800001, 0x80000000, 0x7f800000, 0x7fc00000};
    CHECK(std::bit_cast<std::array<std::uint32_t, 4>>(floats) == bits);
    CHECK(quotient == lowest / 1024);
    CHECK_RESULT(iota(1).map([=](auto) { return lowest; }), {lowest});
    CHECK_RESULT(CLArray<float>{1.5f, 2.5f}.mean(), 2);
}

} // namespace

static_assert(Element<bool> && Element<Suit> && Element<Nested> && Element<std::complex<double>>);
static_assert(!Element<long double> && !Element<int*> && !Element<std::string> && !Element<std::pair<int, void*>>);

TEST_CASE("every arithmetic type is an element and a capture", "[elements]") {
    check_limits_round_trip<bool, char, signed char, unsigned char, char8_t, char16_t, char32_t, wchar_t>();
    check_limits_round_trip<short, unsigned short, int, unsigned, long, long long, std::size_t, float, double>();
}

TEST_CASE("bool arrays round-trip through std::vector<bool>", "[elements]") {
    const CLArray<bool> flags(std::vector<bool>{true, false, true});
    CHECK_RESULT(flags, {true, false, true});
    CHECK_RESULT(flags + flags, {2, 0, 2});
    CHECK_RESULT(cast<bool>(CLArray<int>{0, 256, -1}), {false, true, true});
}

TEST_CASE("a padded struct is unchanged by storing, capturing and compacting", "[elements]") {
    const Padded first{'a', 1e300, true, {1, -2, 3}};
    const Padded second{'z', -0.125, false, {-32768, 0, 32767}};
    check_stored_and_captured(first, second);
    CHECK_RESULT(CLArray<Padded>{first, second, second}.filter([](auto p) { return !p.flag; }), {second, second});
}

TEST_CASE("structs, pairs, arrays, enums and complex numbers nest", "[elements]") {
    const Nested first{{1, 2, 3}, {Suit::spades, {{{4, 5}, {6, 7}}}}, {8, 9}};
    const Nested second{{-1, -2, -3}, {Suit::hearts, {{{-4, -5}, {-6, -7}}}}, {-8, -9}};
    check_stored_and_captured(first, second);

    const auto picked = CLArray<Nested>{first, second}.map(
        [](auto n) { return n.card.first == Suit::spades ? n.card.second[1].y + n.phase.imag() : n.particle.mass; });
    CHECK_RESULT(picked, {16, -3});
}

TEST_CASE("an array of n structs has their default values", "[elements]") {
    CHECK_RESULT(CLArray<WithDefaults>(2), {{7, 1}, {7, 1}});
}

TEST_CASE("splitting an array into its parts does no work", "[elements]") {
    const CLArray<Particle> particles{{1, 2, 3}, {4, 5, 6}};
    const Meter meter;
    const CLArray<float> speeds = particles.field(&Particle::v);
    const auto [x, v, mass] = particles;
    CHECK(meter(&Stats::bytes_in_use) == 0);
    CHECK_RESULT(speeds, {2, 5});
    CHECK_RESULT(x, {1, 4});
    CHECK_RESULT(v, {2, 5});
    CHECK_RESULT(mass, {3, 6});
    CHECK_RESULT(get<2>(particles), {3, 6});
    CHECK(meter(&Stats::launches) == 0);
}

TEST_CASE("views and scalars split into their parts", "[elements]") {
    const CLArray<Padded> padded{{'a', 0.5, true, {1, 2, 3}}, {'b', 1.5, false, {4, 5, 6}}};
    CHECK_RESULT(padded.reverse().field(&Padded::levels).get<1>(), {5, 2});
    CHECK_RESULT(padded[1].field(&Padded::weight), 1.5);
    const auto [tag, weight, flag, levels] = padded[0];
    CHECK_RESULT(tag, 'a');
    CHECK_RESULT(levels, {1, 2, 3});
}

TEST_CASE("make builds a struct from traced or plain parts", "[elements]") {
    const auto launch = [](auto i) { return make<Particle>(i, i * 0.5f, 2); };
    CHECK_RESULT(iota(2).map(launch), {{0, 0, 2}, {1, 0.5f, 2}});
    CHECK(launch(4) == Particle{4, 2, 2});
}

TEST_CASE("complex numbers compute as std::complex does", "[elements]") {
    using Complex = std::complex<float>;
    const std::vector<Complex> values{{1, 2}, {-3, 0.5f}, {0.25f, -1}};
    const auto formulas = [](auto z) {
        const Complex w(2, -1);
        return std::array{z * w, z / w, z + 1.0f, conj(z) * abs(z), exp(z), log(z), sqrt(z), sin(z), cos(z), pow(z, w)};
    };
    const auto actual = CLArray<Complex>(values).map(formulas).to_vector();
    REQUIRE(actual.size() == values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
        const auto expected = formulas(values[i]);
        for (std::size_t formula = 0; formula < expected.size(); ++formula) {
            CAPTURE(i, formula);
            CHECK(std::abs(actual[i][formula] - expected[formula]) <= 1e-5f * std::abs(expected[formula]));
        }
    }
    const CLArray<Complex> factors{{1, 2}, {3, 4}};
    CHECK_RESULT(factors.sum(), {4, 6});
    CHECK_RESULT(factors.product(), {-5, 10});
}

TEST_CASE("constants keep their bits", "[elements]") { check_constants_keep_their_bits(); }

TEST_CASE("constants keep their bits under a decimal-comma locale", "[elements][needs_german_locale]") {
    const DecimalCommaLocale locale;
    SKIP_UNLESS(std::setlocale(LC_NUMERIC, "de_DE") != nullptr, "there is no de_DE locale");
    check_constants_keep_their_bits();
}
