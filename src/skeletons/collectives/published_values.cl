// An accumulator as signals: several words, each with 32 bits of it beside a copy of the flag. A state whose flags
// differ is half written, and is read again.

#define IS_EMPTY 0
#define HAS_OWN_TOTAL 1
#define HAS_PREFIX 2

typedef struct {
    Value total;
    Value lost;
} Carry;

#define PUBLISH(value, type)                                                                                           \
    {                                                                                                                  \
        IN_WORDS(type) parts = {{0}};                                                                                  \
        parts.field = value;                                                                                           \
        UNROLL                                                                                                         \
        for (int w = 0; w < WORDS_OF(type); ++w) store_relaxed(state++, upsample(flag << 30 | tag, parts.word[w]));    \
    }
#define PUBLISH_TOTAL(name, type, carrier, is_aligned) PUBLISH(carry.total.name, type)
#define PUBLISH_LOST(name, type) PUBLISH(carry.lost.name, type)

INLINE void publish(global ulong* state, uint tag, uint flag, Carry carry) {
    VALUES(PUBLISH_TOTAL)
    FLOAT_SUMS(PUBLISH_LOST)
}

#define FETCH(value, type)                                                                                             \
    {                                                                                                                  \
        IN_WORDS(type) parts;                                                                                          \
        UNROLL                                                                                                         \
        for (int w = 0; w < WORDS_OF(type); ++w) {                                                                     \
            const ulong word = load_relaxed(state++);                                                                  \
            parts.word[w] = word;                                                                                      \
            flag &= (word >> 32 & TAG_BITS) == tag ? word >> 62 : 0;                                                   \
        }                                                                                                              \
        value = parts.field;                                                                                           \
    }
#define FETCH_TOTAL(name, type, carrier, is_aligned) FETCH(carry->total.name, type)
#define FETCH_LOST(name, type) FETCH(carry->lost.name, type)

INLINE uint fetch_state(global const ulong* state, uint tag, Carry* carry) {
    uint flag = HAS_OWN_TOTAL | HAS_PREFIX;
    VALUES(FETCH_TOTAL)
    FLOAT_SUMS(FETCH_LOST)
    return flag;
}
