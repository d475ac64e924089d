#pragma once
// Loads and stores. An address leads into an area, whose bytes the state holds, or into the host's memory, which can
// only be read: now if the address is steady, and else as a table on the device.

#include "lift/ledger.hpp"
#include "lift/state.hpp"
#include "lift/terms/sums.hpp"

#include <functional>

namespace clcoll::detail::lifting {

/// The stack, an argument or the result.
struct Area {
    /// Where it lies among a state's bytes.
    std::size_t first;
    std::size_t size;
    bool is_writable;
};

class Memory {
public:
    Memory(Ledger& ledger, std::span<const Area> areas, State& state);

    Pack load(Term address, std::size_t size);
    void store(Term address, ByteView bytes);

    /// Goes on with the elements for which `condition` holds, and leaves the others to the host.
    void require(Term condition, const Exit& exit);

private:
    /// An address as `base + offset + index * stride`.
    struct Indexed {
        Term base;
        std::uint64_t offset;
        Term index;
        std::int64_t stride;
    };

    /// One of the places in an area that an address may name.
    struct Candidate {
        Term is_meant;
        std::span<Byte> bytes;
    };

    static Indexed indexed(const Sum& address);
    static Term chosen_pointer(const Sum& address);
    void for_both_pointers(Term address, Term choice, const std::function<void(Term, bool)>& access);
    std::vector<Candidate> candidates(const Sum& address, std::size_t size);
    bool ends_array(ByteView bytes, std::size_t elements_before) const;
    Pack load_steady(Term address, std::size_t size);
    Pack load_among_constants(const Indexed& address, std::uint64_t last_row, std::size_t size);
    Pack load_from_table(const Indexed& address, std::size_t size);

    Ledger& ledger_;
    Terms& terms_;
    std::span<const Area> areas_;
    State& state_;
    /// Which of several pointers the access in hand goes through.
    Term assumed_;
};

} // namespace clcoll::detail::lifting
