// The instructions that only move the bytes of vectors. Most shuffles work on each block of 16 bytes alone.

#include "lift/instructions/machine.hpp"

namespace clcoll::detail::lifting {
namespace {

constexpr std::size_t block = 16;

/// Where one lane of a shuffle's result comes from. Source 0 is the last operand, and 1 the one before it.
struct Pick {
    static constexpr std::size_t zero = 2;

    std::size_t source;
    std::size_t lane;
};

/// What a shuffle's rule knows of one lane of the result.
struct LaneAt {
    /// The `index`th of the immediate's fields of `bits` bits, counted round.
    std::size_t field(std::size_t index, std::size_t bits) const { return control >> (index * bits % 8) & ones(bits); }

    std::size_t k;
    std::size_t count;
    /// The first lane of its block, and its place there.
    std::size_t start;
    std::size_t place;
    std::size_t per_block;
    std::uint64_t control;
};

using Rule = std::function<Pick(const LaneAt&)>;

/// A mask applies to lanes of `masked_size` bytes, where that is not the size of those that move.
void shuffle_by(Machine& m, std::size_t lane_size, const Rule& rule, std::size_t masked_size = 0) {
    const std::size_t size = m.is_memory(0) ? m.size(0) : std::min(m.size(0), m.instruction().vector_length);
    const std::size_t per_block = std::max<std::size_t>(block / lane_size, 1);
    const std::uint64_t control = m.instruction().immediate.value_or(0) & 0xffU;
    std::array<Pack, 3> sources{Pack(), Pack(), zeros(m.terms, vector_bytes)};
    const auto lane = [&](std::size_t k) {
        const auto [source, from] = rule({k, size / lane_size, k - k % per_block, k % per_block, per_block, control});
        if (sources[source].empty()) sources[source] = m.source(source);
        return sources[source].lane(from, lane_size);
    };
    m.write_lanes(lanes_of(size / lane_size, lane), masked_size != 0 ? masked_size : lane_size);
}

Semantics shuffle(std::size_t lane_size, const Rule& rule, std::size_t masked_size = 0) {
    return [=](Machine& m) { shuffle_by(m, lane_size, rule, masked_size); };
}

/// The low byte of lane `k` of a vector of indices, which must be a constant.
std::size_t constant_index(Machine& m, const Pack& indices, std::size_t k, std::size_t lane_size) {
    if (!is_literal(m.terms, indices[k * lane_size])) throw Refusal{"it shuffles by indices that are not constant"};
    return literal_value(m.terms, indices[k * lane_size]);
}

void add_whole_moves(InstructionTable& table) {
    for (const auto& [name, of_name] : {std::pair{"movaps", 4U},
                                        {"movups", 4U},
                                        {"movapd", 8U},
                                        {"movupd", 8U},
                                        {"movdqa", 8U},
                                        {"movdqu", 8U},
                                        {"movdqa32", 4U},
                                        {"movdqa64", 8U},
                                        {"movdqu8", 1U},
                                        {"movdqu16", 2U},
                                        {"movdqu32", 4U},
                                        {"movdqu64", 8U}})
        table[name] = [lane_size = of_name](Machine& m) { m.write_lanes(m.source(0), lane_size); };
    table["zeroupper"] = [](Machine& m) {
        for (std::size_t k = 0; k < 16; ++k)
            std::ranges::copy(zeros(m.terms, vector_bytes - block), m.vector_register(k).subspan(block).begin());
    };
}

void add_low_moves(InstructionTable& table) {
    for (const auto& [name, of_name] : {std::pair{"movss", 4U}, {"movsd", 8U}}) {
        table[name] = [size = of_name](Machine& m) {
            const bool keeps_rest = !m.is_memory(0) && !m.is_memory(m.last());
            m.write_low_lane(m.source(0).slice(0, size), keeps_rest ? m.source(1) : zeros(m.terms, block));
        };
    }
    table["movd"] = [](Machine& m) { m.write(0, m.source(0).slice(0, 4)); };
    table["movq"] = [](Machine& m) { m.write(0, m.source(0).slice(0, 8)); };
    for (const auto& [name, from, to] : {std::tuple{"movlps", 0U, 0U},
                                         {"movlpd", 0U, 0U},
                                         {"movhps", 0U, 1U},
                                         {"movhpd", 0U, 1U},
                                         {"movlhps", 0U, 1U},
                                         {"movhlps", 1U, 0U}}) {
        table[name] = [from = from, to = to](Machine& m) {
            if (m.is_memory(0)) return m.write(0, m.source(0).lane(to, 8));
            Pack result = m.source(1);
            result.put(std::size_t{8} * to, m.source(0).lane(from, 8));
            m.write(0, result);
        };
    }
}

Semantics insertion(std::size_t size, std::size_t masked_size) {
    return [=](Machine& m) {
        Pack result = m.source(1);
        result.put(m.immediate() % (result.size() / size) * size, m.source(0).slice(0, size));
        m.write_lanes(result, masked_size);
    };
}

Semantics extraction(std::size_t size, std::size_t masked_size) {
    return [=](Machine& m) {
        const Pack whole = m.source(0);
        m.write_lanes(Pack(whole.lane(m.immediate() % (whole.size() / size), size)), masked_size);
    };
}

void add_lane_moves(InstructionTable& table) {
    const Rule first_lane = [](const LaneAt& /*at*/) { return Pick{0, 0}; };
    for (const auto& [ending, size] : {std::pair{"b", 1U}, {"w", 2U}, {"d", 4U}, {"q", 8U}}) {
        table[std::string("pinsr") + ending] = insertion(size, size);
        table[std::string("pextr") + ending] = extraction(size, size);
        table[std::string("pbroadcast") + ending] = shuffle(size, first_lane);
    }
    table["broadcastss"] = shuffle(4, first_lane);
    table["broadcastsd"] = shuffle(8, first_lane);
    for (const std::string kind : {"f", "i"}) {
        for (const auto& [shape, size, masked_size] :
             {std::tuple{"128", 16U, 4U}, {"32x4", 16U, 4U}, {"64x2", 16U, 8U}, {"32x8", 32U, 4U}, {"64x4", 32U, 8U}}) {
            table["insert" + kind + shape] = insertion(size, masked_size);
            table["extract" + kind + shape] = extraction(size, masked_size);
            table["broadcast" + kind + shape] = shuffle(size, first_lane, masked_size);
        }
    }
    table["extractps"] = extraction(4, 4);
    table["insertps"] = [](Machine& m) {
        shuffle_by(m, 4, [&](const LaneAt& at) {
            if (at.field(at.k, 1) != 0) return Pick{Pick::zero, 0};
            return at.k == at.field(2, 2) ? Pick{0, m.is_memory(m.last()) ? 0 : at.field(3, 2)} : Pick{1, at.k};
        });
    };
}

void add_fixed_shuffles(InstructionTable& table) {
    for (const auto& [name, ending, size] : {std::tuple{"unpck", "ps", 4U},
                                             {"unpck", "pd", 8U},
                                             {"punpck", "bw", 1U},
                                             {"punpck", "wd", 2U},
                                             {"punpck", "dq", 4U},
                                             {"punpck", "qdq", 8U}}) {
        for (const std::size_t half : {0U, 1U}) {
            table[name + std::string(half == 0 ? "l" : "h") + ending] = shuffle(size, [half](const LaneAt& at) {
                return Pick{1 - at.place % 2, at.start + half * at.per_block / 2 + at.place / 2};
            });
        }
    }
    table["movsldup"] = shuffle(4, [](const LaneAt& at) { return Pick{0, at.k - at.k % 2}; });
    table["movshdup"] = shuffle(4, [](const LaneAt& at) { return Pick{0, at.k | 1U}; });
    table["movddup"] = shuffle(8, [](const LaneAt& at) { return Pick{0, at.start}; });
}

void add_shuffles_by_immediate(InstructionTable& table) {
    table["shufps"] =
        shuffle(4, [](const LaneAt& at) { return Pick{at.place < 2 ? 1U : 0U, at.start + at.field(at.k, 2)}; });
    table["shufpd"] = shuffle(8, [](const LaneAt& at) { return Pick{1 - at.place, at.start + at.field(at.k, 1)}; });
    table["pshufd"] = shuffle(4, [](const LaneAt& at) { return Pick{0, at.start + at.field(at.k, 2)}; });
    for (const std::size_t half : {0U, 1U}) {
        table[half == 0 ? "pshuflw" : "pshufhw"] = shuffle(2, [half](const LaneAt& at) {
            return Pick{0, at.place / 4 == half ? at.start + 4 * half + at.field(at.k, 2) : at.k};
        });
    }
    for (const auto& [name, size] : {std::pair{"blendps", 4U}, {"blendpd", 8U}, {"pblendw", 2U}, {"pblendd", 4U}})
        table[name] = shuffle(size, [](const LaneAt& at) { return Pick{1 - at.field(at.k, 1), at.k}; });
    table["perm2f128"] = table["perm2i128"] = shuffle(block, [](const LaneAt& at) {
        const std::size_t choice = at.field(at.k, 4);
        return Pick{(choice & 8U) != 0 ? Pick::zero : 1 - (choice >> 1U & 1U), choice & 1U};
    });
    table["pslldq"] = shuffle(
        1, [](const LaneAt& at) { return at.place < at.control ? Pick{Pick::zero, 0} : Pick{0, at.k - at.control}; });
    table["psrldq"] = shuffle(1, [](const LaneAt& at) {
        return at.place + at.control < block ? Pick{0, at.k + at.control} : Pick{Pick::zero, 0};
    });
    table["palignr"] = shuffle(1, [](const LaneAt& at) {
        const std::size_t from = at.place + at.control;
        return Pick{std::min(from / block, Pick::zero), at.start + from % block};
    });
    for (const auto& [name, size] : {std::pair{"alignd", 4U}, {"alignq", 8U}}) {
        table[name] = shuffle(size, [](const LaneAt& at) {
            const std::size_t from = at.k + at.control % at.count;
            return Pick{from / at.count, from % at.count};
        });
    }
}

/// Some take either an immediate or a vector of indices.
void add_shuffles_by_index(InstructionTable& table) {
    table["pshufb"] = [](Machine& m) {
        const Pack indices = m.source(0);
        shuffle_by(m, 1, [&](const LaneAt& at) {
            const std::size_t index = constant_index(m, indices, at.k, 1);
            return Pick{index >= 128 ? Pick::zero : 1, at.start + index % block};
        });
    };
    for (const auto& [name, of_name] : {std::pair{"permilps", 4U}, {"permilpd", 8U}}) {
        table[name] = [size = of_name](Machine& m) {
            const Pack indices = m.source(0);
            shuffle_by(m, size, [&](const LaneAt& at) {
                if (m.instruction().immediate) return Pick{0, at.start + at.field(at.k, 8 / size)};
                return Pick{1, at.start + constant_index(m, indices, at.k, size) / (size / 4) % at.per_block};
            });
        };
    }
    for (const auto& [name, of_name] : {std::pair{"permps", 4U}, {"permd", 4U}, {"permpd", 8U}, {"permq", 8U}}) {
        table[name] = [size = of_name](Machine& m) {
            const Pack indices = m.source(1);
            shuffle_by(m, size, [&](const LaneAt& at) {
                return Pick{0, m.instruction().immediate ? at.k - at.k % 4 + at.field(at.k, 2)
                                                         : constant_index(m, indices, at.k, size) % at.count};
            });
        };
    }
    for (const auto& [ending, of_ending] : {std::pair{"ps", 4U}, {"d", 4U}, {"pd", 8U}, {"q", 8U}}) {
        for (const std::size_t indexing : {0U, 1U}) {
            table[std::string(indexing == 0 ? "permi2" : "permt2") + ending] = [indexing,
                                                                                size = of_ending](Machine& m) {
                const Pack indices = m.read(indexing);
                const std::array halves{m.read(1 - indexing), m.read(2)};
                const std::size_t count = indices.size() / size;
                const auto lane = [&](std::size_t k) {
                    const std::size_t index = constant_index(m, indices, k, size);
                    return halves[index / count % 2].lane(index % count, size);
                };
                m.write_lanes(lanes_of(count, lane), size);
            };
        }
    }
}

} // namespace

void add_vector_moves(InstructionTable& table) {
    add_whole_moves(table);
    add_low_moves(table);
    add_lane_moves(table);
    add_fixed_shuffles(table);
    add_shuffles_by_immediate(table);
    add_shuffles_by_index(table);
}

} // namespace clcoll::detail::lifting
