#include "lift/instructions/machine.hpp"

#include <algorithm>
#include <vector>

namespace clcoll::detail::lifting {
namespace {

bool is_vector_register(ZydisRegister name) { return name >= ZYDIS_REGISTER_XMM0 && name <= ZYDIS_REGISTER_ZMM31; }
bool is_mask_register(ZydisRegister name) { return name >= ZYDIS_REGISTER_K0 && name <= ZYDIS_REGISTER_K7; }

std::size_t register_size(ZydisRegister name) {
    return is_mask_register(name) ? 8 : ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, name) / 8U;
}

} // namespace

void Machine::execute(const Instruction& next) {
    turn_to(next);
    (*next.semantics)(*this);
}

bool Machine::is_vector(std::size_t k) const {
    return !is_memory(k) && is_vector_register(instruction_->operands[k].reg.value);
}
bool Machine::is_mask(std::size_t k) const {
    return !is_memory(k) && is_mask_register(instruction_->operands[k].reg.value);
}

std::size_t Machine::size(std::size_t k) const {
    const ZydisDecodedOperand& operand = instruction_->operands[k];
    return is_memory(k) ? operand.size / 8U : register_size(operand.reg.value);
}

std::span<Byte> Machine::bytes_of(ZydisRegister name) {
    const auto number = [](ZydisRegister of) { return std::size_t{static_cast<std::uint8_t>(ZydisRegisterGetId(of))}; };
    const bool is_high_byte = name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH;
    const std::size_t first =
        is_vector_register(name) ? layout::vectors + number(name) * vector_bytes
        : is_mask_register(name)
            ? layout::masks + number(name) * 8
            : number(ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name)) * 8 + (is_high_byte ? 1 : 0);
    return std::span(state.bytes).subspan(first, register_size(name));
}

Term Machine::address(std::size_t k, Type type) {
    const ZydisDecodedOperandMem& place = instruction_->operands[k].mem;
    const auto displacement = static_cast<std::uint64_t>(place.disp.value);
    if (place.base == ZYDIS_REGISTER_RIP) return terms.literal(type, instruction_->next() + displacement);
    const auto value_of = [&](ZydisRegister name) {
        return name == ZYDIS_REGISTER_NONE ? terms.literal(type, 0) : joined(terms, bytes_of(name), type);
    };
    const Term base = value_of(place.base);
    if (place.index == ZYDIS_REGISTER_NONE) return base + displacement;
    return base + value_of(place.index) * base.like(place.scale) + displacement;
}

Pack Machine::read(std::size_t k) {
    const ZydisDecodedOperand& operand = instruction_->operands[k];
    if (!is_memory(k)) return Pack(bytes_of(operand.reg.value));
    if (operand.mem.segment == ZYDIS_REGISTER_FS || operand.mem.segment == ZYDIS_REGISTER_GS) {
        // The stack's canary is only compared with itself.
        constexpr std::uint64_t canary = 0x28;
        if (address(k).equals(canary)) return zeros(terms, size(k));
        throw Refusal{"it uses a thread-local variable"};
    }
    Pack loaded = memory.load(address(k), size(k));
    if (!instruction_->broadcasts) return loaded;
    return lanes_of(instruction_->vector_length / loaded.size(), [&](std::size_t /*k*/) { return ByteView(loaded); });
}

Term Machine::integer(std::size_t k) {
    if (k == operand_count()) return terms.literal(integer_of(size(0)), immediate());
    return joined(terms, read(k), integer_of(size(k)));
}

void Machine::write_register(ZydisRegister name, ByteView bytes) {
    const std::span<Byte> own = bytes_of(name);
    const std::size_t cleared = is_vector_register(name) ? (instruction_->is_avx ? vector_bytes : own.size())
                                : own.size() == 4        ? 8
                                                         : own.size();
    Pack whole = zeros(terms, cleared);
    whole.put(0, bytes.first(std::min(bytes.size(), own.size())));
    std::ranges::copy(whole, own.data());
}

void Machine::write(std::size_t k, ByteView bytes) {
    const ZydisDecodedOperand& operand = instruction_->operands[k];
    if (!is_memory(k)) return write_register(operand.reg.value, bytes);
    if (operand.mem.segment == ZYDIS_REGISTER_FS || operand.mem.segment == ZYDIS_REGISTER_GS)
        throw Refusal{"it stores to a thread-local variable, which is a side effect"};
    memory.store(address(k), bytes.first(size(k)));
}

Term Machine::writes_lane(std::size_t k) {
    if (instruction_->mask == 0) return terms.truth(true);
    const ByteView mask = ByteView(state.bytes).subspan(layout::masks + instruction_->mask * 8 + k / 8);
    return has_bit(joined(terms, mask, Type::u8), k % 8);
}

void Machine::apply_mask(Pack& lanes, std::size_t lane_size) {
    if (instruction_->mask == 0) return;
    const Pack old = instruction_->clears_other_lanes ? zeros(terms, vector_bytes) : read(0);
    for (std::size_t k = 0; k < std::min(lanes.size(), old.size()) / lane_size; ++k)
        keep_where(writes_lane(k), {lanes.data() + k * lane_size, lane_size}, old.lane(k, lane_size), Op::select);
}

void Machine::write_lanes(Pack lanes, std::size_t lane_size) {
    apply_mask(lanes, lane_size);
    write(0, lanes);
}

void Machine::write_low_lane(ByteView low, Pack rest) {
    Pack lane(low);
    apply_mask(lane, lane.size());
    rest.resize(16);
    rest.put(0, lane);
    write(0, rest);
}

void Machine::write_truths(std::span<const Term> truths, std::size_t lane_size) {
    if (!is_mask(0))
        return write(
            0, lanes_of(truths.size(), [&](std::size_t k) { return flag(truths[k], integer_of(lane_size), ~0ULL); }));
    write(0, lanes_of((truths.size() + 7) / 8, [&](std::size_t byte) {
              Term bits = terms.literal(Type::u8, 0);
              for (std::size_t k = 8 * byte; k < std::min(8 * byte + 8, truths.size()); ++k)
                  bits = bits | flag(truths[k] & writes_lane(k), Type::u8, 1ULL << (k % 8));
              return bits;
          }));
}

Term Machine::get(Register number, Type type) {
    return joined(terms, ByteView(state.bytes).subspan(layout::integers + std::size_t{8} * number), type);
}

void Machine::set(Register number, Term value) {
    Pack bytes = zeros(terms, value.size() == 4 ? 8 : value.size());
    bytes.put(0, Pack(value));
    std::ranges::copy(bytes, &state.bytes[layout::integers + std::size_t{8} * number]);
}

void Machine::push(ByteView bytes) {
    set(rsp, get(rsp) + (0 - bytes.size()));
    memory.store(get(rsp), bytes);
}

Pack Machine::pop() {
    const Pack top = memory.load(get(rsp), 8);
    set(rsp, get(rsp) + 8);
    return top;
}

std::uint64_t Machine::steady_length(Term length) {
    if (!length.is_steady() || ledger.assume(length) > layout::stack_bytes)
        throw Refusal{"it copies or fills memory whose length is large or depends on the element"};
    return length->value;
}

void Machine::copy(Term to, Term from, Term length) {
    const std::uint64_t size = steady_length(length);
    std::vector<Pack> parts;
    for (std::uint64_t at = 0; at < size; at += vector_bytes)
        parts.push_back(memory.load(from + at, std::min<std::uint64_t>(vector_bytes, size - at)));
    for (std::size_t k = 0; k < parts.size(); ++k) memory.store(to + k * vector_bytes, parts[k]);
}

void Machine::fill(Term to, Term pattern, Term count) {
    const Pack bytes(pattern);
    const std::uint64_t n = steady_length(count);
    for (std::uint64_t k = 0; k < n; ++k) memory.store(to + k * bytes.size(), bytes);
}

} // namespace clcoll::detail::lifting
