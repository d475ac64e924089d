// Holds each row of the instruction table against the processor, alone and after other instructions. Registers start as
// a mixture of unknown values and literals, so the rules that simplify terms are tested too. It needs no device.
//
// usage: fuzz_instructions [SEED [SECONDS]]

#include "encodings.hpp"
#include "processor.hpp"

#include "lift/instructions/machine.hpp"

#include <bit>
#include <chrono>
#include <cmath>
#include <cstring>
#include <iostream>
#include <set>
#include <sstream>

namespace {

using namespace clcoll::detail;
using namespace lifting;
using encodings::Encoding;

constexpr std::size_t scratch_bytes = 1024;
alignas(64) std::array<std::uint8_t, scratch_bytes> scratch;

struct Outcome {
    std::uint64_t bits = 0;
    bool is_known = true;
    /// Arithmetic made this NaN, so its sign and payload are not promised.
    bool is_any_nan = false;
};

bool is_nan(Type type, std::uint64_t bits) {
    return type == Type::f32 ? std::isnan(from_bits<float>(bits))
                             : type == Type::f64 && std::isnan(from_bits<double>(bits));
}

class Trial {
public:
    Trial(const Modules& modules, std::mt19937_64& random) : ledger_(modules), random_(random) {}

    /// Empty if it agrees with the processor, and null if there was nothing to compare.
    std::optional<std::string> run(std::span<const Encoding* const> sequence) {
        set_up(sequence);
        std::vector<std::uint8_t> code;
        try {
            for (const Encoding* one : sequence) {
                const std::size_t first_new = terms_.size();
                Machine(ledger_, areas_, state_).execute(one->instruction);
                if (has_literal_nan(first_new)) return std::nullopt;
                code.insert(code.end(), one->bytes.begin(), one->bytes.end());
            }
        } catch (const Refusal&) {
            return std::nullopt;
        }
        if (!ledger_.findings.exits.empty() || !ledger_.findings.assumptions.empty() ||
            !processor::run(code, registers_))
            return std::nullopt;
        // What becomes of the destination is then up to the processor.
        const std::string_view last = sequence.back()->instruction.name();
        if ((last == "bsf" || last == "bsr") && (registers_.flags & 0x40U) != 0) return std::nullopt;
        return differences();
    }

private:
    /// Arithmetic on literals is done at once, and so leaves no trace of having made a NaN.
    bool has_literal_nan(std::size_t first) const {
        for (auto id = static_cast<TermId>(first); id < terms_.size(); ++id) {
            if (terms_[id].is_literal() && is_nan(terms_[id]->type, terms_[id]->bits)) return true;
        }
        return false;
    }

    std::uint64_t draw(Type type) {
        if (ir::is_float(type) && random_() % 8 != 0) {
            constexpr std::array special{
                0.0,        -0.0, 0.5, 1.5, 2.5, -1.0, 0x1p31, -0x1p31, 0x1p32, 0x1p63, 0x1p64, 1e-40, double{INFINITY},
                double{NAN}};
            const double ordinary =
                std::ldexp(static_cast<double>(random_() % 20'001) - 1e4, static_cast<int>(random_() % 24) - 12);
            return ir::bits_as(type, random_() % 3 == 0 ? special[random_() % special.size()] : ordinary);
        }
        const std::uint64_t sign = sign_bit(type);
        const std::array kinds{
            random_(), random_(), random_() % 70, 0 - random_() % 4, sign - random_() % 2, random_() >> random_() % 64,
            0UL};
        return kinds[random_() % kinds.size()] & all_ones(type);
    }

    Term unknown(Type type, std::uint64_t bits) {
        inputs_.push_back(bits);
        return terms_.leaf(Op::param, type, inputs_.size() - 1);
    }

    /// Fills `real` and the state's bytes from `position` on with the same values.
    void fill(void* real, std::size_t position, std::size_t size, bool is_literal = false) {
        constexpr std::array types{Type::u8,  Type::u16, Type::u32, Type::u32, Type::u64,
                                   Type::u64, Type::f32, Type::f32, Type::f64, Type::f64};
        const Type type = types[random_() % types.size()];
        const std::uint64_t kind = is_literal ? 0 : random_() % 8;
        for (std::size_t at = 0; at < size; at += size_of(type)) {
            std::uint64_t bits = draw(type);
            Term term = kind <= 1 && !is_nan(type, bits) ? terms_.literal(type, bits) : unknown(type, bits);
            if (kind == 2 && ir::is_integer(type)) {
                const std::uint64_t set = random_() % 2 == 0 ? 1 : all_ones(type);
                term = flag(unknown(Type::boolean, bits % 2), type, set);
                bits = bits % 2 * set;
            }
            std::memcpy(static_cast<char*>(real) + at, &bits, size_of(type));
            std::ranges::copy(Pack(term), &state_.bytes[position + at]);
        }
    }

    void set_up(std::span<const Encoding* const> sequence) {
        const std::string_view first = sequence[0]->instruction.name();
        const bool has_indices = first.find("perm") != std::string_view::npos || first.ends_with("pshufb");
        for (std::size_t k = 0; k < 16; ++k) fill(&registers_.integers[k], layout::integers + 8 * k, 8);
        for (std::size_t k = 0; k < 8; ++k) fill(&registers_.masks[k], layout::masks + 8 * k, 8);
        for (std::size_t k = 0; k < vector_count(); ++k)
            fill(registers_.vectors[k].data(), layout::vectors + vector_bytes * k, vector_bytes,
                 has_indices && random_() % 2 == 0);
        for (std::size_t at = 0; at < scratch_bytes; at += 256)
            fill(&scratch[at], layout::stack + at, 256, at == 0 || at == 768);

        Machine machine(ledger_, areas_, state_);
        const auto set = [&](Register number, Term base, std::uint64_t offset) {
            machine.set(number, base + offset);
            registers_.integers[number] = evaluate(base).bits + offset;
        };
        const Term area = terms_.leaf(leaf::area, Type::u64, 0);
        set(rbx, area, 512);
        set(rsp, area, 704);
        if (first == "leave") set(rbp, area, 640);
        if (sequence[0]->instruction.operands.empty() && (first.starts_with("stos") || first.starts_with("movs"))) {
            set(rsi, area, 300);
            set(rdi, area, 600);
            set(rcx, area.like(0), random_() % 9);
        }
        if (first.ends_with("div") && random_() % 4 != 0) set(rdx, area.like(0), 0);
        registers_.flags = random_() & 0x8c5U;
        for (const auto& [test, bit] : flag_bits)
            state_.flags = state_.flags.with(test, unknown(Type::boolean, registers_.flags >> bit & 1U));
    }

    Outcome evaluate(Term term) {
        if (const auto found = outcomes_.find(term->id); found != outcomes_.end()) return found->second;
        return outcomes_[term->id] = compute(term);
    }

    Outcome compute(Term term) {
        if (term.is_literal()) return {term->bits};
        if (term.is(Op::param)) return {inputs_[term->bits]};
        if (term.is(leaf::area)) return {reinterpret_cast<Address>(scratch.data())};
        if (term->operands[0] == 0 || term.is(Op::load) || term.is(Op::lookup)) return {0, false};
        if (term.is_choice())
            return evaluate(term[0]).is_known ? evaluate(term[evaluate(term[0]).bits != 0 ? 1 : 2]) : Outcome{0, false};
        Outcome result;
        std::array<std::uint64_t, 3> operands{};
        for (std::size_t k = 0; k < 3 && term->operands[k] != 0; ++k) {
            const Outcome operand = evaluate(term[k]);
            operands[k] = operand.bits;
            result.is_known = result.is_known && operand.is_known &&
                              !(operand.is_any_nan && (term.is(Op::bit_cast) || term.is(Op::signbit)));
            result.is_any_nan = result.is_any_nan || operand.is_any_nan;
        }
        result.bits = apply(*term.operator->(), term[0]->type, operands);
        const bool keeps_bits =
            term.is(Op::bit_cast) || term.is(Op::negate) || term.is(Op::fabs) || term.is(Op::min) || term.is(Op::max);
        result.is_any_nan = is_nan(term->type, result.bits) && (result.is_any_nan || !keeps_bits);
        return result;
    }

    void compare(const char* name, const void* real, std::size_t position, std::size_t size, std::ostream& out) {
        const auto* expected = static_cast<const std::uint8_t*>(real);
        for (std::size_t at = 0; at < size; ++at) {
            const Byte byte = state_.bytes[position + at];
            const Term term = terms_[byte.term()];
            const Outcome own = byte.is_set() ? evaluate(term) : Outcome{0, false};
            if (!own.is_known || (own.bits >> 8 * byte.index() & 0xffU) == expected[at]) continue;
            if (own.is_any_nan) {
                // Only a whole float can be told to be a NaN.
                const std::size_t start = at - byte.index();
                if (byte.index() > at ||
                    !std::ranges::equal(Pack(term), ByteView(state_.bytes).subspan(position + start, term.size())))
                    continue;
                std::uint64_t whole = 0;
                std::memcpy(&whole, expected + start, term.size());
                if (is_nan(term->type, whole)) continue;
            }
            out << ' ' << name << " byte " << at << " is " << (own.bits >> 8 * byte.index() & 0xffU) << " and not "
                << +expected[at];
            return;
        }
    }

    std::string differences() {
        std::ostringstream out;
        compare("integers", &registers_.integers, layout::integers, sizeof registers_.integers, out);
        if (vector_count() == 32) compare("masks", &registers_.masks, layout::masks, sizeof registers_.masks, out);
        for (std::size_t k = 0; k < vector_count(); ++k)
            compare("a vector's", &registers_.vectors[k], layout::vectors + vector_bytes * k, processor::vector_bytes(),
                    out);
        compare("memory", scratch.data(), layout::stack, scratch_bytes, out);
        const auto is_set = [this](unsigned bit) { return (registers_.flags >> bit & 1U) != 0; };
        const bool is_less = is_set(7) != is_set(11);
        const std::array expected{is_set(0),  is_set(6),           is_set(7),
                                  is_set(11), is_set(2),           is_set(0) || is_set(6),
                                  is_less,    is_less || is_set(6)};
        for (std::size_t test = 0; test < expected.size(); ++test) {
            const Outcome own = evaluate(state_.flags.holds(terms_, static_cast<Test>(test)));
            if (own.is_known && (own.bits != 0) != expected[test]) out << " test " << test << " is " << own.bits;
        }
        return out.str();
    }

    static std::size_t vector_count() { return processor::vector_bytes() == 64 ? 32 : 16; }

    static constexpr std::array<std::pair<Test, unsigned>, 5> flag_bits{
        {{Test::carry, 0}, {Test::parity, 2}, {Test::zero, 6}, {Test::sign, 7}, {Test::overflow, 11}}};

    Ledger ledger_;
    Terms& terms_ = ledger_.terms;
    std::mt19937_64& random_;
    std::array<Area, 1> areas_{{{layout::stack, scratch_bytes, true}}};
    State state_{std::vector<Byte>(layout::stack + scratch_bytes), {}, {}};
    processor::Registers registers_{};
    std::vector<std::uint64_t> inputs_;
    std::map<TermId, Outcome> outcomes_;
};

bool names_register(const Instruction& instruction, const ZydisDecodedOperand& written) {
    const auto whole = [](ZydisRegister name) {
        return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    };
    return std::ranges::any_of(instruction.operands, [&](const ZydisDecodedOperand& operand) {
        return operand.type == written.type &&
               (operand.type == ZYDIS_OPERAND_TYPE_MEMORY || whole(operand.reg.value) == whole(written.reg.value));
    });
}

class Fuzzer {
public:
    explicit Fuzzer(std::uint64_t seed) : random_(seed), pool_(encodings::find_encodings(random_)) {
        for (const auto& [name, semantics] : instruction_table()) {
            if (pool_.contains(&semantics)) rows_.emplace_back(name, &pool_[&semantics]);
            if (!pool_.contains(&semantics)) report(name + ": no instruction has this row");
        }
    }

    void try_every_row() {
        for (const auto& [name, row] : rows_) {
            std::vector<const Encoding*> sequence{&(*row)[random_() % row->size()]};
            if (run(sequence)) confirmed_.insert(name);
            while (sequence.size() < 4 && extend(sequence) && run(sequence)) continue;
        }
    }

    int finish() {
        std::cout << compared_ << " runs compared; " << confirmed_.size() << " of " << rows_.size() << " rows ran; "
                  << faults_ << " faults\n";
        for (const auto& [name, row] : rows_) {
            if (!confirmed_.contains(name)) std::cout << "this processor did not run " << name << '\n';
        }
        return faults_ == 0 && 2 * confirmed_.size() > rows_.size() ? 0 : 1;
    }

private:
    /// Adds an instruction that uses what the last one wrote, or reads its flags.
    bool extend(std::vector<const Encoding*>& sequence) {
        const Instruction& last = sequence.back()->instruction;
        if (last.operands.empty() || last.name() == "bsf" || last.name() == "bsr") return false;
        for (int attempt = 0; attempt < 200; ++attempt) {
            const std::vector<Encoding>& row = *rows_[random_() % rows_.size()].second;
            const Encoding& next = row[random_() % row.size()];
            if (!names_register(next.instruction, last.operands[0])) continue;
            sequence.push_back(&next);
            return true;
        }
        return false;
    }

    /// True if it was compared and agreed.
    bool run(std::span<const Encoding* const> sequence) {
        const std::optional<std::string> difference = Trial(modules_, random_).run(sequence);
        compared_ += difference ? 1 : 0;
        if (!difference || difference->empty()) return difference.has_value();
        std::ostringstream out;
        for (const Encoding* one : sequence) {
            out << one->instruction.name() << std::hex;
            for (const std::uint8_t byte : one->bytes) out << ' ' << +byte;
            out << "; ";
        }
        report(out.str() + *difference);
        return false;
    }

    void report(const std::string& fault) {
        if (++faults_ <= 200) std::cout << fault << '\n' << std::flush;
    }

    std::mt19937_64 random_;
    std::map<const Semantics*, std::vector<Encoding>> pool_;
    std::vector<std::pair<std::string, const std::vector<Encoding>*>> rows_;
    Modules modules_;
    std::set<std::string> confirmed_;
    std::int64_t compared_ = 0;
    std::int64_t faults_ = 0;
};

} // namespace

int main(int argc, char** argv) {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    Fuzzer fuzzer(arguments.empty() ? 1 : std::stoull(arguments[0]));
    const auto end =
        std::chrono::steady_clock::now() + std::chrono::seconds(arguments.size() > 1 ? std::stoi(arguments[1]) : 0);
    for (int round = 0; round < 20 || std::chrono::steady_clock::now() < end; ++round) fuzzer.try_every_row();
    return fuzzer.finish();
}
