// Writes a source file of random functions, which have branches, loops, arrays and calls, and no undefined behaviour.
//
// usage: write_functions SEED COUNT FILE

#include <fstream>
#include <map>
#include <random>
#include <string>
#include <vector>

namespace {

using Forms = std::vector<std::string>;

/// A capital in a form stands for a draw from that letter's forms, and `K` for a small number. The first list of each
/// letter ends the recursion.
const std::map<char, std::pair<Forms, Forms>> grammar{
    {'U',
     {{"v.a", "v.b", "v.a", "v.b", "KU", "2654435761U", "c.number", "std::uint32_t{v.half}", "std::uint32_t{v.byte}",
       "i", "local[K % 6]"},
      {"(U + U)",
       "(U - U)",
       "(U * U)",
       "(U & U)",
       "(U | U)",
       "(U ^ U)",
       "~U",
       "(U << (U & 31))",
       "(U >> (U & 31))",
       "(U >> K)",
       "(U / (U | 1))",
       "(U % (U | 1))",
       "(U / (K + 1))",
       "(U % (K + 1))",
       "std::uint32_t(with_sign(U) / (K + 2))",
       "std::uint32_t(with_sign(U) % with_sign((U & 255) + 1))",
       "std::uint32_t(with_sign(U) >> K)",
       "std::uint32_t(std::int8_t(U))",
       "std::uint32_t(std::int16_t(U))",
       "std::uint32_t(W)",
       "std::uint32_t(W >> 32)",
       "std::uint32_t(B)",
       "(B ? U : U)",
       "std::min<std::uint32_t>(U, U)",
       "std::uint32_t(std::max(with_sign(U), with_sign(U)))",
       "std::rotl<std::uint32_t>(U, K)",
       "std::uint32_t(std::popcount(U))",
       "std::uint32_t(std::countl_zero(U))",
       "std::uint32_t(std::countr_zero(W))",
       "std::uint32_t(whole(F))",
       "std::uint32_t(whole(D))",
       "c.table[U % c.table.size()]",
       "local[U % 6]",
       "primes[U & 7]"}}},
    {'W',
     {{"v.wide", "std::uint64_t{K}", "std::uint64_t{0x9e3779b97f4a7c15}"},
      {"(W + W)", "(W - W)", "(W * W)", "(W ^ W)", "(W >> (U & 63))", "(W << K)", "(W / (K + 3))", "(W % (W | 1))",
       "std::uint64_t(U)", "std::uint64_t(with_sign(U))", "std::uint64_t(with_sign(W) / (K + 2))", "(B ? W : W)"}}},
    {'F',
     {{"v.x", "v.x", "K.5f", "c.weights[K % 5]"},
      {"(F + F)", "(F - F)", "(F * F)", "(F / F)", "(-F)", "std::abs(F)", "std::sqrt(F)", "std::floor(F)",
       "std::max<float>(F, F)", "std::clamp<float>(F, -K.f, K.f)", "float(D)", "float(U)", "float(with_sign(U))",
       "float(W)", "(B ? F : F)", "c.weights[U % 5]"}}},
    {'D',
     {{"v.y", "c.factor", "K.25"},
      {"(D + D)", "(D - D)", "(D * D)", "(D / D)", "std::trunc(D)", "std::round(D)", "std::min<double>(D, D)",
       "double(F)", "double(W)", "double(with_sign(W))", "(B ? D : D)"}}},
    {'B',
     {{"v.flag", "(v.a < v.b)", "(v.x > 0)", "(v.byte % 2 == 0)"},
      {"(U < U)", "(U % 3 == U % 3)", "(with_sign(U) <= with_sign(U))", "(W >= W)", "(with_sign(W) < K)", "(F < F)",
       "(F >= F)", "(F == F)", "(D != D)", "(D > D)", "std::isnan(F)", "std::isfinite(D)", "(B && B)", "(B || B)", "!B",
       "(B != B)"}}},
    {'S',
     {{"v.a = U;", "v.b += U;", "v.wide ^= W;", "v.x = F;", "v.y = D;", "v.half = std::uint16_t(U);",
       "v.byte += std::uint8_t(U);", "v.flag = B;", "local[U % 6] = U;", "std::swap(v.a, v.b);"},
      {"S S", "S S", "if (B) { S }", "if (B) { S } else { S }", "if (B && B) return v;", "(B ? v.a : v.b) += U;",
       "for (std::uint32_t i = 0; i < K % 5; ++i) { S }", "for (std::uint32_t i = 0; i < 20; ++i) { L }",
       "for (std::uint32_t n = U % 9, i = n; i > 0; --i) { L }",
       "for (std::uint32_t i = 0; i < c.number % 7; i += 2) { L }", "for (const std::uint32_t i : c.table) { L }",
       "{ std::uint32_t n = U & 255, i = n; do { S } while ((i >>= 1) != 0); }",
       "switch (U % 7) { case 0: S break; case 1: S case 2: S break; case 4: v.a = K; break; case 5: S default: S }",
       "v = helper(v, c);"}}},
    {'L', {{"S"}, {"S S", "S if (B) break; S", "if (B) continue; S", "S if (B && B) return v;"}}}};

class Writer {
public:
    explicit Writer(unsigned long seed) : random_(seed) {}

    std::string expand(const std::string& form, int statements, int operations) {
        std::string text;
        for (std::size_t k = 0; k < form.size(); ++k) {
            const auto rule = grammar.find(form[k]);
            const bool is_suffix = k > 0 && (form[k - 1] == 'K' || (form[k - 1] >= '0' && form[k - 1] <= '9'));
            if (form[k] == 'K') {
                text += std::to_string(random_() % 20);
            } else if (rule == grammar.end() || is_suffix) {
                text += form[k];
            } else {
                const bool is_statement = form[k] == 'S' || form[k] == 'L';
                const bool ends = (is_statement ? statements : operations) <= 0 || random_() % 4 == 0;
                const Forms& forms = ends ? rule->second.first : rule->second.second;
                text += expand(forms[random_() % forms.size()], statements - (form[k] == 'S' ? 1 : 0),
                               is_statement ? 2 : operations - 1);
            }
        }
        return text;
    }

    std::string function(const std::string& name, int statements) {
        return "Variables " + name +
               "(Variables v, const Captures& c) {\n    std::uint32_t i = 3, local[6] = {v.a, 1, 2, v.b};\n    " +
               expand("S\n    S\n    S", statements, 2) + "\n    return v;\n}\n";
    }

private:
    std::mt19937_64 random_;
};

} // namespace

int main(int argc, char** argv) {
    if (argc != 4) return 2;
    Writer writer(std::stoul(argv[1]));
    std::ofstream out(argv[3]);
    out << "#include \"drawn_functions.hpp\"\nnamespace drawn {\nconst std::uint32_t primes[] = {2, 3, 5, 7, 11, 13, "
           "17, 19};\n";
    std::string list;
    for (int k = 0; k < std::stoi(argv[2]); ++k) {
        const std::string space = "drawn" + std::to_string(k);
        out << "namespace " << space << " {\n"
            << (k % 2 == 0 ? "[[gnu::noinline]] " : "static ") << writer.function("helper", 0)
            << writer.function("function", 3) << "}\n";
        list += space + "::function, ";
    }
    out << "const Function drawn_functions[] = {" << list << "nullptr};\n}\n";
    return out ? 0 : 1;
}
