// For a stage whose values are: whether the element is present, the fields of its key, and an accumulator.

#define MIX_KEY(name, type, carrier, is_aligned)                                                                       \
    {                                                                                                                  \
        union {                                                                                                        \
            uint word[2];                                                                                              \
            type field;                                                                                                \
        } bits = {{0, 0}};                                                                                             \
        bits.field = value.name;                                                                                       \
        hash = (rotate(hash, 15U) ^ bits.word[0]) * 0x9e3779b1U;                                                       \
        if (sizeof(type) == 8) hash = (rotate(hash, 15U) ^ bits.word[1]) * 0x9e3779b1U;                                \
    }

// Never zero. Its high bits are the good ones.
INLINE uint hash_of_key(Value value) {
    uint hash = 0;
    KEYS(MIX_KEY)
    return hash | 1;
}
