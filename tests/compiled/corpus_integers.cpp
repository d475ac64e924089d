#include "corpus.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <bitset>
#include <cassert>
#include <cctype>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <string_view>
#include <system_error>
#include <tuple>
#include <utility>
#include <vector>

namespace {

using ShortText = std::array<char, 12>;

struct ClockTime {
    int hours, minutes, seconds;
    auto fields() const { return std::tuple(hours, minutes, seconds); }
};

constexpr auto crc_table = [] {
    std::array<std::uint32_t, 256> table{};
    for (std::uint32_t byte = 0; byte < table.size(); ++byte) {
        std::uint32_t remainder = byte;
        for (int bit = 0; bit < 8; ++bit) {
            remainder = (remainder & 1U) != 0 ? (remainder >> 1) ^ 0xEDB88320U : remainder >> 1;
        }
        table[byte] = remainder;
    }
    return table;
}();

std::uint64_t splitmix(std::uint64_t state) {
    state += 0x9E3779B97F4A7C15ULL;
    state = (state ^ (state >> 30)) * 0xBF58476D1CE4E5B9ULL;
    state = (state ^ (state >> 27)) * 0x94D049BB133111EBULL;
    return state ^ (state >> 31);
}

std::uint32_t spread_bits(std::uint32_t bits) {
    bits = (bits | bits << 8) & 0x00FF00FFU;
    bits = (bits | bits << 4) & 0x0F0F0F0FU;
    bits = (bits | bits << 2) & 0x33333333U;
    return (bits | bits << 1) & 0x55555555U;
}

int hex_digit_value(char digit) {
    if (digit >= '0' && digit <= '9') {
        return digit - '0';
    }
    if (digit >= 'a' && digit <= 'f') {
        return digit - 'a' + 10;
    }
    if (digit >= 'A' && digit <= 'F') {
        return digit - 'A' + 10;
    }
    throw std::invalid_argument("not a hexadecimal digit");
}

constexpr bool is_leap_year(int year) { return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0); }

bool is_prime(std::uint32_t number) {
    if (number < 4) {
        return number >= 2;
    }
    if (number % 2 == 0) {
        return false;
    }
    for (std::uint32_t divisor = 3; divisor * divisor <= number; divisor += 2) {
        if (number % divisor == 0) {
            return false;
        }
    }
    return true;
}

std::uint64_t power_modulo(std::uint64_t base, std::uint64_t exponent, std::uint64_t modulus) {
    std::uint64_t result = 1;
    for (base %= modulus; exponent > 0; exponent >>= 1) {
        if ((exponent & 1U) != 0) {
            result = result * base % modulus;
        }
        base = base * base % modulus;
    }
    return result;
}

int greatest_common_divisor(int a, int b) { return b == 0 ? a : greatest_common_divisor(b, a % b); }

template <class T>
std::vector<T> any_values() {
    return corpus::between<T>(std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
}

std::vector<ShortText> random_texts(char first, char last) {
    return corpus::made_by([=](auto&& draw) {
        ShortText text{};
        std::generate_n(text.begin(), draw(1, 9), [&] { return static_cast<char>(draw(int{first}, int{last})); });
        return text;
    });
}

} // namespace

void corpus::integers(Corpus& corpus) {
    corpus.check("SplitMix64", any_values<std::uint64_t>(), splitmix);

    corpus.check("FNV-1a of a word", random_texts('a', 'z'), [](const ShortText& word) {
        std::uint32_t hash = 2166136261U;
        for (const char letter : std::string_view(word.data())) {
            hash = (hash ^ static_cast<unsigned char>(letter)) * 16777619U;
        }
        return hash;
    });

    corpus.check("hash combine", any_values<std::size_t>(), any_values<int>(), [](std::size_t seed, int value) {
        return seed ^ (std::hash<int>{}(value) + 0x9E3779B9U + (seed << 6) + (seed >> 2));
    });

    corpus.check("CRC-32", any_values<std::uint64_t>(), [](std::uint64_t record) {
        unsigned char bytes[sizeof record];
        std::memcpy(bytes, &record, sizeof record);
        std::uint32_t crc = ~0U;
        for (const unsigned char byte : bytes) {
            crc = crc_table[(crc ^ byte) & 0xFFU] ^ (crc >> 8);
        }
        return ~crc;
    });

    const auto bucket_count = between<std::uint64_t>(1000, 2000).front();
    corpus.check("hash bucket", any_values<std::uint64_t>(), [bucket_count](std::uint64_t key) {
        return static_cast<std::uint32_t>(std::rotl(key * 0x9E3779B97F4A7C15ULL, 31) % bucket_count);
    });

    corpus.check("Hamming distance", any_values<std::uint64_t>(), any_values<std::uint64_t>(),
                 [](std::uint64_t a, std::uint64_t b) { return std::popcount(a ^ b); });

    corpus.check("byte swap", any_values<std::uint32_t>(), [](std::uint32_t word) {
        return word << 24 | (word & 0xFF00U) << 8 | (word >> 8 & 0xFF00U) | word >> 24;
    });

    corpus.check("allocation size class", between<std::size_t>(1, 1'000'000),
                 [](std::size_t bytes) { return std::bit_ceil(std::max<std::size_t>(bytes, 16)); });

    corpus.check("Morton code", any_values<std::uint16_t>(), any_values<std::uint16_t>(),
                 [](std::uint16_t x, std::uint16_t y) { return spread_bits(x) | spread_bits(y) << 1; });

    corpus.check("parity bit", between<std::uint8_t>(0, 127), [](std::uint8_t data) {
        std::bitset<8> bits(data);
        bits.set(7, bits.count() % 2 == 1);
        return static_cast<std::uint8_t>(bits.to_ulong());
    });

    corpus.check("radix sort key", between(-1e6f, 1e6f), [](float value) {
        const auto bits = std::bit_cast<std::uint32_t>(value);
        return (bits >> 31) != 0 ? ~bits : bits | 0x80000000U;
    });

    corpus.check("upper case", between<unsigned char>(32, 126),
                 [](unsigned char letter) { return static_cast<char>(std::toupper(letter)); });

    corpus.check("ROT13", between(' ', '~'), [](char letter) {
        if (letter >= 'a' && letter <= 'z') {
            return static_cast<char>('a' + (letter - 'a' + 13) % 26);
        }
        if (letter >= 'A' && letter <= 'Z') {
            return static_cast<char>('A' + (letter - 'A' + 13) % 26);
        }
        return letter;
    });

    const auto hex_pairs = made_by([](auto&& draw) {
        constexpr std::string_view digits = "0123456789abcdefABCDEF";
        return std::pair{digits[draw(0, 21)], digits[draw(0, 21)]};
    });
    corpus.check("hex decoding", hex_pairs, [](const std::pair<char, char>& digits) {
        return static_cast<std::uint8_t>(hex_digit_value(digits.first) * 16 + hex_digit_value(digits.second));
    });

    corpus.check("DNA complement", made_by([](auto&& draw) { return "ACGTN"[draw(0, 4)]; }), [](char base) {
        switch (base) {
        case 'A': return 'T';
        case 'C': return 'G';
        case 'G': return 'C';
        case 'T': return 'A';
        default: return 'N';
        }
    });

    corpus.check("parse a decimal field", random_texts('0', '9'), [](const ShortText& field) {
        int value = 0;
        const auto parsed = std::from_chars(field.data(), field.data() + field.size(), value);
        return parsed.ec == std::errc{} ? value : -1;
    });

    corpus.check("Luhn check", between<std::int64_t>(4'000'000'000'000'000, 5'999'999'999'999'999),
                 [](std::int64_t number) {
                     int sum = 0;
                     for (bool doubled = false; number > 0; number /= 10, doubled = !doubled) {
                         const int digit = static_cast<int>(number % 10) * (doubled ? 2 : 1);
                         sum += digit > 9 ? digit - 9 : digit;
                     }
                     return sum % 10 == 0;
                 });

    corpus.check("days in month", between(1900, 2100), between(1, 12), [](int year, int month) {
        static constexpr int lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
        assert(month >= 1 && month <= 12);
        return month == 2 && is_leap_year(year) ? 29 : lengths[month - 1];
    });

    const auto timestamps = between<std::int64_t>(86'400, 4'000'000'000);
    corpus.check("local time of day", timestamps, [utc_offset = -18'000](std::int64_t timestamp) {
        const auto seconds = static_cast<int>((timestamp + utc_offset) % 86'400);
        return ClockTime{seconds / 3600, seconds / 60 % 60, seconds % 60};
    });

    corpus.check("calendar date", timestamps, [](std::int64_t timestamp) {
        const std::chrono::sys_seconds moment{std::chrono::seconds{timestamp}};
        const std::chrono::year_month_day date{std::chrono::floor<std::chrono::days>(moment)};
        return std::tuple(static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                          static_cast<unsigned>(date.day()));
    });

    corpus.check("reduce a fraction", between(-10'000, 10'000), between(1, 10'000), [](int numerator, int denominator) {
        const int common = std::gcd(numerator, denominator);
        return std::pair(numerator / common, denominator / common);
    });

    corpus.check("least common multiple", between(1, 100'000), between(1, 100'000),
                 [](int a, int b) { return static_cast<std::int64_t>(a / greatest_common_divisor(a, b)) * b; });

    corpus.check("primality", between<std::uint32_t>(0, 1'000'000), is_prime);

    corpus.check("modular inverse", between<std::uint64_t>(1, 1'000'000'006), [](std::uint64_t value) {
        constexpr std::uint64_t prime = 1'000'000'007;
        return power_modulo(value, prime - 2, prime);
    });

    corpus.check("Collatz steps", between<std::uint64_t>(1, 100'000), [](std::uint64_t number) {
        int steps = 0;
        while (number != 1) {
            number = number % 2 == 0 ? number / 2 : 3 * number + 1;
            ++steps;
        }
        return steps;
    });

    corpus.check("zigzag delta", between(-1'000'000, 1'000'000), between(-1'000'000, 1'000'000),
                 [](int current, int previous) {
                     const int delta = current - previous;
                     return static_cast<std::uint32_t>(delta) << 1 ^ static_cast<std::uint32_t>(delta >> 31);
                 });

    const auto mixed_magnitudes = made_by([](auto&& draw) {
        const auto bits = draw(0U, 0xFFFFFFFFU);
        return bits >> draw(0, 31);
    });
    corpus.check("varint encoding", mixed_magnitudes, [](std::uint32_t value) {
        std::array<std::uint8_t, 5> bytes{};
        std::size_t length = 0;
        for (; value >= 0x80; value >>= 7) {
            bytes[length++] = static_cast<std::uint8_t>(value | 0x80U);
        }
        bytes[length] = static_cast<std::uint8_t>(value);
        return bytes;
    });

    corpus.check("Base64 group", between<std::uint32_t>(0, 0xFFFFFF), [](std::uint32_t group) {
        const char* const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        return std::array{alphabet[group >> 18], alphabet[group >> 12 & 63], alphabet[group >> 6 & 63],
                          alphabet[group & 63]};
    });

    const auto code_points = made_by([](auto&& draw) {
        return static_cast<char32_t>(draw(0, 3) == 0 ? draw(0x1F300, 0x1F64F) : draw(0x20, 0xFFF));
    });
    corpus.check("UTF-8 length", code_points, [](char32_t code_point) {
        if (code_point < 0x80) {
            return 1;
        }
        if (code_point < 0x800) {
            return 2;
        }
        return code_point < 0x10000 ? 3 : 4;
    });

    corpus.check("half to finite float", any_values<std::uint16_t>(), [](std::uint16_t half) {
        const int exponent = half >> 10 & 0x1F;
        const int fraction = half & 0x3FF;
        float magnitude = std::numeric_limits<float>::max();
        if (exponent == 0) {
            magnitude = std::ldexp(static_cast<float>(fraction), -24);
        } else if (exponent < 31) {
            magnitude = std::ldexp(static_cast<float>(fraction | 0x400), exponent - 25);
        }
        return (half & 0x8000) != 0 ? -magnitude : magnitude;
    });
}
