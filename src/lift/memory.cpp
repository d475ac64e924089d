#include "lift/memory.hpp"

#include "base/restore.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

namespace clcoll::detail::lifting {
namespace {

constexpr Address lowest_address = 1 << 16;
/// An array in an area is read by choosing among its elements.
constexpr std::uint64_t most_candidates = 256;
constexpr std::uint64_t most_guessed_candidates = 64;
/// So is a constant table with no more runs of equal rows than this, such as that of a `switch`.
constexpr std::size_t most_runs = 40;
constexpr std::uint64_t most_constant_rows = 512;

/// `piece(offset, type)` for the widest integers that make up `size` bytes.
template <class Piece>
Pack in_pieces(std::size_t size, const Piece& piece) {
    Pack pack;
    while (pack.size() < size)
        pack.append(piece(pack.size(), integer_of(std::bit_floor(std::min<std::size_t>(size - pack.size(), 8)))));
    return pack;
}

Pack literal_bytes(Terms& terms, std::span<const std::uint8_t> bytes) {
    return in_pieces(bytes.size(), [&](std::size_t offset, Type type) {
        std::uint64_t bits = 0;
        std::memcpy(&bits, &bytes[offset], size_of(type));
        return terms.literal(type, bits);
    });
}

bool is_plausible_address(std::uint64_t value) { return value >= lowest_address && value < 1ULL << 56U; }

} // namespace

Memory::Memory(Ledger& ledger, std::span<const Area> areas, State& state)
    : ledger_(ledger), terms_(ledger.terms), areas_(areas), state_(state), assumed_(terms_.truth(true)) {}

void Memory::require(Term condition, const Exit& exit) {
    const Term stays = negation(assumed_) | condition;
    if (stays.equals(1) || std::ranges::count(state_.path, stays) > 0) return;
    if (stays.equals(0)) throw Refusal{exit.reason};
    ledger_.findings.exits.push_back(exit);
    ledger_.findings.exits.back().is_taken = all_of(terms_, state_.path) & negation(stays);
    state_.path.push_back(stays);
}

Memory::Indexed Memory::indexed(const Sum& address) {
    Sum base(address.zero);
    Sum index(address.zero);
    std::int64_t stride = 0;
    for (const auto& [term, factor] : address.parts) {
        const bool is_base = term.is_steady() || term.is(leaf::area);
        (is_base ? base : index).parts.push_back({term, factor});
        if (!is_base) stride = std::gcd(stride, std::max(static_cast<std::int64_t>(factor), -INT64_MAX));
    }
    // A walk backwards counts its rows backwards.
    if (std::ranges::all_of(index.parts, [](const Sum::Part& part) { return part.factor >> 63U != 0; }))
        stride = -stride;
    for (Sum::Part& part : index.parts) {
        if (static_cast<std::int64_t>(part.factor) == INT64_MIN)
            throw Refusal{"it computes an address in an unusual way"};
        part.factor = static_cast<std::uint64_t>(static_cast<std::int64_t>(part.factor) / stride);
    }
    return {base.total(), address.constant, index.total(), stride};
}

/// As `std::max` gives. A choice between indices is not one.
Term Memory::chosen_pointer(const Sum& address) {
    std::uint64_t steady_part = address.constant;
    for (const auto& [term, factor] : address.parts) steady_part += term.is_steady() ? term->value * factor : 0;
    if (address.area() || is_plausible_address(steady_part)) return {};
    const auto found = std::ranges::find_if(
        address.parts, [](const Sum::Part& part) { return part.factor == 1 && part.term.is_choice(); });
    return found != address.parts.end() ? found->term : Term{};
}

void Memory::for_both_pointers(Term address, Term choice, const std::function<void(Term, bool)>& access) {
    const Term rest = address - choice;
    for (const bool is_first : {true, false}) {
        const Restore<Term> narrowed(assumed_, assumed_ & (is_first ? choice[0] : negation(choice[0])));
        try {
            access(choice[is_first ? 1 : 2] + rest, is_first);
        } catch (const Refusal& refusal) {
            require(terms_.truth(false), {{}, refusal.reason});
        }
    }
}

/// A pointer is hardly an element, and neither is a wider number far from the start.
bool Memory::ends_array(ByteView bytes, std::size_t elements_before) const {
    constexpr std::size_t few_elements = 16;
    if (!bytes[0].is_set()) return false;
    const Term term = terms_[bytes[0].term()];
    if (term.is_literal()) return ledger_.modules.holds(term->bits);
    if (term.is_steady()) return term->type == Type::u64 && is_readable(term->value);
    return term->mentions_area || (term.size() > bytes.size() && elements_before >= few_elements);
}

// Where an array ends is not in the code. A wrong guess only sends elements to the host.
std::vector<Memory::Candidate> Memory::candidates(const Sum& address, std::size_t size) {
    const Area& area = areas_[address.area()->bits];
    const auto bytes_at = [&](std::uint64_t offset) {
        const bool is_inside = offset <= area.size && size <= area.size - offset;
        return is_inside ? std::span(state_.bytes).subspan(area.first + offset, size) : std::span<Byte>();
    };
    std::vector<Candidate> found;
    if (address.parts.size() == 1) {
        if (bytes_at(address.constant).empty())
            throw Refusal{"it reaches beyond its element, or needs over 16 KiB of stack"};
        return {{terms_.truth(true), bytes_at(address.constant)}};
    }
    Sum rest = address;
    rest.add(address.area(), ~0ULL);
    Indexed at = indexed(rest);
    if (at.index.equals(0)) return candidates(Sum(address.area() + (at.offset + ledger_.assume(at.base))), size);
    at.offset += ledger_.assume(at.base);
    ++ledger_.findings.obstacles;
    const std::uint64_t last_row = largest_value(at.index, state_.path);
    const bool is_bounded = last_row < most_candidates;
    // A pointer that is moved in a loop counts in bytes.
    const std::uint64_t step = !is_bounded && at.stride == 1 ? size : 1;
    Term is_any = terms_.truth(false);
    std::uint64_t row = 0;
    for (; is_bounded ? row <= last_row : row < most_guessed_candidates * step; row += step) {
        const std::span<Byte> bytes = bytes_at(at.offset + row * static_cast<std::uint64_t>(at.stride));
        const bool is_foreign = bytes.empty() || ends_array(bytes, found.size());
        if (is_foreign && found.size() > 1) break;
        if (is_foreign) continue;
        found.push_back({equal(at.index, at.index.like(row)), bytes});
        is_any = is_any | found.back().is_meant;
    }
    if (!is_bounded || found.size() <= last_row)
        require(is_any, {{}, "it indexes a local array whose end was not found"});
    return found;
}

Pack Memory::load_steady(Term address, std::size_t size) {
    if (address.is_literal()) {
        const std::span<const std::uint8_t> constants = ledger_.modules.constants_at(address->bits);
        if (constants.size() >= size) return literal_bytes(terms_, constants.first(size));
    }
    try {
        return in_pieces(size, [&](std::size_t offset, Type type) { return terms_.load(type, address + offset); });
    } catch (const Refusal&) {
        ledger_.assume(address);
        throw;
    }
}

/// Empty if the table is not constant, or too long.
Pack Memory::load_among_constants(const Indexed& address, std::uint64_t last_row, std::size_t size) {
    if (!address.base.is_literal() || last_row >= most_constant_rows) return {};
    struct Run {
        std::uint64_t last_row;
        std::span<const std::uint8_t> bytes;
    };
    std::vector<Run> runs;
    for (std::uint64_t row = 0; row <= last_row; ++row) {
        const auto bytes =
            ledger_.modules.constants_at(address.offset + row * static_cast<std::uint64_t>(address.stride));
        if (bytes.size() < size || runs.size() > most_runs) return {};
        if (runs.empty() || !std::ranges::equal(runs.back().bytes, bytes.first(size)))
            runs.push_back({row, bytes.first(size)});
        runs.back().last_row = row;
    }
    const Term index = convert(Type::u32, address.index);
    Pack value = literal_bytes(terms_, runs.back().bytes);
    for (std::size_t k = runs.size() - 1; k-- > 0;) {
        Pack earlier = literal_bytes(terms_, runs[k].bytes);
        keep_where(at_most(index, index.like(runs[k].last_row)), {earlier.data(), size}, value, Op::select);
        value = earlier;
    }
    return value;
}

Pack Memory::load_from_table(const Indexed& address, std::size_t size) {
    if (address.index->mentions_area || !is_plausible_address(address.base->value + address.offset)) {
        ledger_.assume(is_zero(address.base));
        throw Refusal{"it follows a pointer that depends on the element"};
    }
    const std::uint64_t last_row = largest_value(address.index, state_.path);
    if (const Pack value = load_among_constants(address, last_row, size); !value.empty()) return value;

    const auto place_in = [&](const Table& table) { return address.offset - table.offset + Table::reach / 2; };
    std::vector<Table>& tables = ledger_.tables;
    // The fields of one row share a table, and so one check.
    auto table = std::ranges::find_if(tables, [&](const Table& other) {
        const auto distance = static_cast<std::int64_t>(address.offset - other.offset);
        return other.base == address.base && other.stride == address.stride &&
               std::abs(distance) < std::min<std::int64_t>(4 * std::abs(address.stride), Table::reach / 4);
    });
    if (table == tables.end()) table = tables.insert(table, {address.base, address.offset, address.stride});
    table->last_row = std::max(table->last_row, last_row);
    table->is_walked =
        table->is_walked || (address.index.is(Op::convert) ? address.index[0] : address.index).is(Op::counter);
    const auto number = static_cast<std::size_t>(table - tables.begin());

    const Term row = address.index - terms_.leaf(leaf::window, Type::u64, 2 * number);
    const Term is_inside = less(row, terms_.leaf(leaf::window, Type::u64, 2 * number + 1));
    require(is_inside, {{}, "it reads host memory that cannot be copied to the device", number, address.index});
    const Term safe_row = choose(is_inside, row, row.like(0));
    return in_pieces(size, [&](std::size_t offset, Type type) {
        return terms_.make(
            {Op::lookup, type, Sign::no, {safe_row->id}, number * Table::reach + place_in(*table) + offset});
    });
}

Pack Memory::load(Term address, std::size_t size) {
    if (address.is_steady()) return load_steady(address, size);
    const Sum sum(address);
    Pack value;
    value.resize(size);
    if (const Term choice = chosen_pointer(sum)) {
        for_both_pointers(address, choice, [&](Term pointer, bool is_first) {
            const Pack loaded = load(pointer, size);
            if (is_first) value = loaded;
            if (!is_first) keep_where(choice[0], {value.data(), size}, loaded, Op::select);
        });
    } else if (sum.area()) {
        for (const auto& [is_meant, bytes] : candidates(sum, size))
            keep_where(negation(is_meant), {value.data(), size}, bytes, Op::select);
    } else {
        const Indexed at = indexed(sum);
        value = at.index.equals(0) ? load_steady(at.base + at.offset, size) : load_from_table(at, size);
    }
    return value;
}

void Memory::store(Term address, ByteView bytes) {
    const Sum sum(address);
    if (const Term choice = chosen_pointer(sum))
        return for_both_pointers(address, choice, [&](Term pointer, bool /*is_first*/) { store(pointer, bytes); });
    if (!sum.area()) throw Refusal{"it stores to memory other than its own variables, which is a side effect"};
    if (!areas_[sum.area()->bits].is_writable) throw Refusal{"it stores into its argument, which is a side effect"};
    for (const auto& [is_meant, old] : candidates(sum, bytes.size())) {
        if (const Term is_written = is_meant & assumed_; is_written.equals(1)) {
            std::ranges::copy(bytes, old.begin());
        } else {
            keep_where(negation(is_written), old, bytes, Op::select);
        }
    }
}

} // namespace clcoll::detail::lifting
