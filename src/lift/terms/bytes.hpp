#pragma once
// Registers and memory hold bytes, each of which is some byte of a term. Moves and shuffles then only copy bytes, and a
// float that passes through an integer register is still the same term.

#include "lift/terms/terms.hpp"

#include <boost/container/static_vector.hpp>

#include <span>

namespace clcoll::detail::lifting {

/// Without a term, it is a byte that the program has not set and so cannot rely on.
class Byte {
public:
    Byte() = default;
    Byte(TermId term, std::size_t index) : code_(term << 3U | static_cast<std::uint32_t>(index)) {}

    TermId term() const { return code_ >> 3U; }
    std::size_t index() const { return code_ & 7U; }
    bool is_set() const { return code_ != 0; }

    friend bool operator==(Byte, Byte) = default;

private:
    std::uint32_t code_ = 0;
};

using ByteView = std::span<const Byte>;
inline constexpr std::size_t vector_bytes = 64;

/// The bytes of one operand.
class Pack : public boost::container::static_vector<Byte, vector_bytes> {
public:
    Pack() = default;
    explicit Pack(ByteView bytes) { append(bytes); }
    explicit Pack(Term term) { append(term); }

    operator ByteView() const { return {data(), size()}; }
    ByteView slice(std::size_t first, std::size_t count) const { return ByteView(*this).subspan(first, count); }
    /// The bytes of the `k`th of its lanes of `count` bytes.
    ByteView lane(std::size_t k, std::size_t count) const { return slice(k * count, count); }

    void append(ByteView bytes) { insert(end(), bytes.begin(), bytes.end()); }
    void append(Term term);
    void put(std::size_t first, ByteView bytes) { std::ranges::copy(bytes, data() + first); }
};

Pack zeros(Terms& terms, std::size_t count);
bool is_literal(const Terms& terms, Byte byte);
/// Of a byte for which `is_literal` holds.
std::uint64_t literal_value(const Terms& terms, Byte byte);
bool have_one_value(const Terms& terms, Byte a, Byte b);

/// The bytes as one term.
Term joined(Terms& terms, ByteView bytes, Type type);

/// The type in which the first bytes of both are best seen as one value.
Type leading_type(const Terms& terms, ByteView a, ByteView b);

/// Keeps `bytes` where `condition` holds, and takes `otherwise` elsewhere.
void keep_where(Term condition, std::span<Byte> bytes, ByteView otherwise, Op choice);

} // namespace clcoll::detail::lifting
