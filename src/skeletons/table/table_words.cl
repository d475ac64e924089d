// Changes to one word of a table, which other work-items may share. A word is claimed once, and `raise` and `set` only
// ever go one way. So a plain read, however stale, can tell when there is nothing to do.

#if IS_ALONE
#define EXCHANGE(word, expected, mine) 0
#define ADD_ATOMICALLY(word, amount)
#else
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define EXCHANGE(word, expected, mine) atom_cmpxchg(word, expected, mine)
#define ADD_ATOMICALLY(word, amount) atom_add(word, amount)
#endif

#if defined(DETECTS_RACES) && !IS_ALONE
#define LOOK(word) EXCHANGE(word, 0UL, 0UL)
#else
#define LOOK(word) (*(word))
#endif

// Puts `mine` into a word that is still zero, and gives what was there.
INLINE ulong claim_table_word(global ulong* word, ulong mine, bool is_shared) {
    const ulong seen = LOOK(word);
    if (seen != 0) return seen;
    if (is_shared) return EXCHANGE(word, 0UL, mine);
    *word = mine;
    return 0;
}

INLINE void add_word(global ulong* word, ulong amount, bool is_shared) {
    if (!is_shared) {
        *word += amount;
    } else if (amount != 0) {
        ADD_ATOMICALLY(word, amount);
    }
}

INLINE void raise_word(global ulong* word, ulong least, bool is_shared) {
    ulong seen = LOOK(word);
    if (!is_shared) {
        *word = max(seen, least);
        return;
    }
#if defined(cl_khr_int64_extended_atomics) && !IS_ALONE
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
    if (seen < least) atom_max(word, least);
#else
    while (seen < least) {
        const ulong expected = seen;
        seen = EXCHANGE(word, expected, least);
        if (seen == expected) return;
    }
#endif
}

// Bits are changed in halves, which needs no further extension.
#define IN_HALVES(atomic, word, bits)                                                                                  \
    if ((uint)(bits) != 0) atomic((global uint*)(word), (uint)(bits));                                                 \
    if ((bits) >> 32 != 0) atomic((global uint*)(word) + 1, (uint)((bits) >> 32));

INLINE void set_word(global ulong* word, ulong bits, bool is_shared) {
    if (!is_shared) {
        *word |= bits;
    } else if (bits != 0) {
        const ulong missing = bits & ~LOOK(word);
        IN_HALVES(atomic_or, word, missing)
    }
}

INLINE void flip_word(global ulong* word, ulong bits, bool is_shared) {
    if (!is_shared) {
        *word ^= bits;
    } else {
        IN_HALVES(atomic_xor, word, bits)
    }
}
