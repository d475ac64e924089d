// Finds a position's slot and updates it. A key's words are claimed one after the other, and at the first that holds
// another key's the search goes on. So no work-item ever waits for another, and equal keys still meet in one slot.
// Additions to one word take turns. So a group keeps those to the first slots that it meets in a cache of TABLE_SIZE
// words, where a dominant key all but surely gets a place.

#define TABLE_PARAMS long width, long slot_step, long word_step, long words_of_copy, long end
#define TABLE_ARGUMENTS width, slot_step, word_step, words_of_copy, end
#define CACHE_SIZE (TABLE_SIZE > 0 ? TABLE_SIZE : 1)

#if IS_CPU
#define CACHE_SPACE
#define CLAIM_ENTRY(owner, slot) (*(owner) == ABSENT ? *(owner) = slot : *(owner))
INLINE void add_to_cell(ulong* cell, ulong amount) { *cell += amount; }
#else
#define CACHE_SPACE local
#define CLAIM_ENTRY(owner, slot) claim_word(owner, ABSENT, slot)
// Local memory has quick atomics only on 32 bits.
INLINE void add_to_cell(local ulong* cell, ulong amount) {
    const uint low = amount;
    const uint high = (amount >> 32) + (low != 0 && atomic_add((local uint*)cell, low) + low < low);
    if (high != 0) atomic_add((local uint*)cell + 1, high);
}
#endif

typedef struct {
    global ulong* words;
    uint width;
    uint slot_step;
    uint word_step;
    CACHE_SPACE uint* owners;
    CACHE_SPACE ulong* cells;
    // A power of two, or zero for no cache.
    uint entries;
} Table;

INLINE Table open_table(global ulong* words, long width, long slot_step, long word_step, CACHE_SPACE uint* owners,
                        CACHE_SPACE ulong* cells, bool is_shared, int me) {
    Table table = {words, width, slot_step, word_step, owners, cells, is_shared ? TABLE_SIZE : 0};
    while (table.entries * width > TABLE_SIZE) table.entries /= 2;
    for (uint k = me; k < table.entries; k += GROUP) owners[k] = ABSENT;
    for (uint k = me; k < table.entries * table.width; k += GROUP) cells[k] = 0;
    return table;
}

INLINE global ulong* word_of(Table table, uint slot, uint number) {
    return table.words + (ulong)slot * table.slot_step + (ulong)number * table.word_step;
}

INLINE void close_table(Table table, int me) {
    for (uint k = me; k < table.entries * table.width; k += GROUP) {
        if (table.cells[k] != 0)
            add_word(word_of(table, table.owners[k % table.entries], k / table.entries), table.cells[k], true);
    }
}

#define OR_IS_ZERO(name, mask) || value.name == 0
#define CLAIM_KEY_WORD(name, mask)                                                                                     \
    if (matches) {                                                                                                     \
        seen = claim_table_word(word_of(table, slot, number++), value.name, is_shared);                                \
        matches = seen == 0 || ((seen ^ value.name) & mask) == 0;                                                      \
    }
#define IS_add true
#define IS_raise false
#define IS_set false
#define IS_flip false
#define UPDATE(op, number, operand)                                                                                    \
    if (IS_##op && is_cached) {                                                                                        \
        add_to_cell(table.cells + value.number * table.entries + entry, value.operand);                                \
    } else {                                                                                                           \
        op##_word(word_of(table, slot, value.number), value.operand, is_shared);                                       \
    }

// Gives the flags.
INLINE uint insert(Table table, Value value, bool is_shared) {
    uint slot = value.out0;
    if (slot == ABSENT) return 0;
    if (slot == MISFIT KEY_WORDS(OR_IS_ZERO)) return MISFIT_FLAG;
    ulong seen = 0;
    NO_UNROLL
    for (int probes = 1; HAS_KEYS; ++probes, ++slot) {
        bool matches = true;
        uint number = 0;
        KEY_WORDS(CLAIM_KEY_WORD)
        if (matches) break;
        if (probes == MOST_PROBES) return FULL_FLAG;
    }
    const uint entry = slot & (table.entries - 1);
    const bool is_cached =
        TABLE_SIZE > 0 && is_shared && table.entries > 0 && CLAIM_ENTRY(table.owners + entry, slot) == slot;
    UPDATES(UPDATE)
    return seen != 0 ? REPEAT_FLAG : 0;
}

// The table will be filled anew, so a work-item that meets either stops.
#define HAS_GIVEN_UP(flags) ((flags & (MISFIT_FLAG | FULL_FLAG)) != 0)
