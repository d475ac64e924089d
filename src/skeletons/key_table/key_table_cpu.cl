// Folds each chunk by key, in order, into TABLE_SIZE outputs; or sets `overflowed` if it has more keys than that.

#define PLACES (4 * TABLE_SIZE)
#define AND_HAS_KEY(name, type, carrier, is_aligned) &&total->name == value.name

INLINE bool has_key(const Value* total, Value value) { return true KEYS(AND_HAS_KEY); }

OUTLINED void work(long me, KERNEL_PARAMS, long chunks, global int* overflowed) {
    KERNEL_ENV
    const Chunk chunk = chunk_of(stage_length(&env), chunks, me);
    short slots[PLACES];
    Value totals[TABLE_SIZE];
    Value lost[TABLE_SIZE];
    for (int place = 0; place < PLACES; ++place) slots[place] = -1;
    int used = 0;
    for (long i = chunk.begin; i < chunk.end; ++i) {
        const Item item = load_item(&env, i);
        const Value value = compute(&env, i, &item);
        if (!value.out0) continue;
        uint place = (ulong)hash_of_key(value) * PLACES >> 32;
        while (slots[place] >= 0 && !has_key(totals + slots[place], value)) place = (place + 1) % PLACES;
        if (slots[place] >= 0) {
            absorb(&env, totals + slots[place], lost + slots[place], value);
        } else if (used < TABLE_SIZE) {
            totals[used] = value;
            lost[used] = identity();
            slots[place] = used++;
        } else {
            atomic_or(overflowed, 1);
            return;
        }
    }
    for (int slot = 0; slot < TABLE_SIZE; ++slot)
        store_value(&env, me * (long)TABLE_SIZE + slot, slot < used ? totals[slot] : identity());
}

KERNEL void run(KERNEL_PARAMS, long chunks, global int* overflowed) {
    if (get_global_id(0) < chunks) work(get_global_id(0), KERNEL_ARGUMENTS, chunks, overflowed);
}
