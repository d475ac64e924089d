// Compacts a chunk in two steps: one keeps each element's test as a bit, in BITS_SPACE, and one writes the survivors.
// The test is not repeated, since its vector and scalar forms may round differently.

#if WIDTH > 1
// Each of these moves the lanes that `kept` names to `out` and after, and may write WIDTH elements.
#define PACK_BY_LANE(type, value, out)                                                                                 \
    {                                                                                                                  \
        const SPREAD(type) each = {value};                                                                             \
        global type* next = out;                                                                                       \
        UNROLL                                                                                                         \
        for (int lane = 0; lane < WIDTH; ++lane) {                                                                     \
            *next = each.lane[lane];                                                                                   \
            next += kept >> lane & 1;                                                                                  \
        }                                                                                                              \
    }

#if defined(USES_CLANG) && defined(__AVX512F__) && WIDTH == 16
#define COMPRESS(words, bits) __builtin_ia32_compresssi512_mask(as_int16(words), as_int16(words), bits)
#define LOW_HALF_TWICE s0011223344556677
#elif defined(USES_CLANG) && defined(__AVX2__) && WIDTH == 8
// The places of the set bits among four, as hexadecimal digits from the right.
constant ushort set_places[] = {0,   0,    0x1,  0x10,  0x2,  0x20,  0x21,  0x210,
                                0x3, 0x30, 0x31, 0x310, 0x32, 0x320, 0x321, 0x3210};

INLINE int8 kept_lanes(uint bits) {
    const uint digits = set_places[bits & 15] | (set_places[bits >> 4] + 0x4444U) << 4 * popcount(bits & 15);
    return as_int8((uint8)(digits) >> 4 * POSITIONS(uint, 0));
}

#define COMPRESS(words, bits) __builtin_ia32_permvarsi256(as_int8(words), kept_lanes(bits))
#define LOW_HALF_TWICE s00112233
#endif

#ifdef COMPRESS
#define PACK_WORDS(type, value, out) STORE_LANES(int, COMPRESS(value, kept), out)

// Each bit twice, which packs 64-bit lanes as pairs of words.
INLINE uint doubled(uint bits) { return bits_of_mask(mask_of_bits(bits).LOW_HALF_TWICE); }

#define PACK_PAIRS(type, value, out)                                                                                   \
    STORE_LANES(int, COMPRESS(value.lo, doubled(kept)), out)                                                           \
    STORE_LANES(int, COMPRESS(value.hi, doubled(kept >> WIDTH / 2)), out + popcount(kept % (1U << WIDTH / 2)))
#else
#define PACK_WORDS PACK_BY_LANE
#define PACK_PAIRS PACK_BY_LANE
#endif

#define PACK_char PACK_BY_LANE
#define PACK_uchar PACK_BY_LANE
#define PACK_short PACK_BY_LANE
#define PACK_ushort PACK_BY_LANE
#define PACK_int PACK_WORDS
#define PACK_uint PACK_WORDS
#define PACK_float PACK_WORDS
#define PACK_long PACK_PAIRS
#define PACK_ulong PACK_PAIRS
#define PACK_double PACK_PAIRS
#define PACK(name, type, carrier, is_aligned) PACK_##type(type, values.name, env->name + out)
#endif

// One word of bits for each vector, or for each 16 single elements.
#define STEP (WIDTH > 1 ? WIDTH : 16)
#if STEP > 8
typedef ushort Bits;
#else
typedef uchar Bits;
#endif

INLINE long test_chunk(const Env* env, Chunk chunk, BITS_SPACE Bits* bits) {
    long count = 0;
#if WIDTH > 1
    for (long i = chunk.begin; i < chunk.vector_end; i += WIDTH) {
        const ItemLanes items = load_lanes(env, i);
        const uint kept = bits_of_mask(test_lanes(env, i, &items));
        bits[(ulong)(i - chunk.begin) / STEP] = kept;
        count += popcount(kept);
    }
#endif
    uint kept = 0;
    TAIL_LOOP
    for (long i = chunk.vector_end; i < chunk.end; ++i) {
        const Item item = load_item(env, i);
        const uint passes = test(env, i, &item);
        kept = (i % STEP == 0 ? 0 : kept) | passes << (i % STEP);
        bits[(ulong)(i - chunk.begin) / STEP] = kept;
        count += passes;
    }
    return count;
}

INLINE void write_chunk(const Env* env, Chunk chunk, BITS_SPACE const Bits* bits, long out, long out_end, long ahead) {
    long i = chunk.begin;
#if WIDTH > 1
    // Stops while a whole vector still fits, since what lies beyond is another chunk's.
    for (; i < chunk.vector_end && out + WIDTH <= out_end; i += WIDTH) {
        const uint kept = bits[(ulong)(i - chunk.begin) / STEP];
        if (kept == 0) continue;
        if (ahead > 0) {
            STREAMS(PREFETCH)
        }
        const ItemLanes items = load_lanes(env, i);
        const ValueLanes values = compute_lanes(env, i, &items, mask_of_bits(kept));
        VALUES(PACK)
        out += popcount(kept);
    }
#endif
    for (; out < out_end; i += STEP) {
        TAIL_LOOP
        for (uint kept = bits[(ulong)(i - chunk.begin) / STEP]; kept != 0 && out < out_end; kept &= kept - 1) {
            const long at = i + popcount((kept & -kept) - 1);
            const Item item = load_item(env, at);
            store_value(env, out++, compute(env, at, &item));
        }
    }
}
