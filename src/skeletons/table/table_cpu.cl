// With `words_of_copy`, each chunk has a table of its own. A vector's slots are all asked for before the first is used,
// so that their misses of the cache overlap.

#if WIDTH > 1
#define SPREAD_FIELD(name, type, carrier, is_aligned) const SPREAD(type) each_##name = {values.name};
#define TAKE_LANE(name, type, carrier, is_aligned) value.name = each_##name.lane[lane];
#endif

// Up to this many words, a table stays in a core's own caches.
#define NEAR_WORDS (1 << 15)

INLINE uint insert_chunk(const Env* env, Chunk chunk, Table table, bool is_shared, bool is_far) {
    uint flags = 0;
#if WIDTH > 1
    for (long i = chunk.begin; i < chunk.vector_end && !HAS_GIVEN_UP(flags); i += WIDTH) {
        const ItemLanes items = load_lanes(env, i);
        const ValueLanes values = compute_lanes(env, i, &items, ALL_LANES);
        if (!any_lane(values.out0 != ABSENT)) continue;
        VALUES(SPREAD_FIELD)
        for (int lane = 0; is_far && lane < WIDTH; ++lane) {
            if (each_out0.lane[lane] < MISFIT) ASK_FOR(word_of(table, each_out0.lane[lane], 0));
        }
        NO_UNROLL
        for (int lane = 0; lane < WIDTH; ++lane) {
            Value value;
            VALUES(TAKE_LANE)
            flags |= insert(table, value, is_shared);
        }
    }
#endif
    TAIL_LOOP
    for (long i = chunk.vector_end; i < chunk.end && !HAS_GIVEN_UP(flags); ++i) {
        const Item item = load_item(env, i);
        flags |= insert(table, compute(env, i, &item), is_shared);
    }
    return flags;
}

OUTLINED void work(long me, KERNEL_PARAMS, long chunks, TABLE_PARAMS) {
    KERNEL_ENV
    uint owners[CACHE_SIZE];
    ulong cells[CACHE_SIZE];
    const bool is_shared = chunks > 1 && words_of_copy == 0;
    const Table table =
        open_table(env.out0 + me * words_of_copy, width, slot_step, word_step, owners, cells, is_shared, 0);
    const uint flags = insert_chunk(&env, chunk_of(stage_length(&env), chunks, me), table, is_shared,
                                    (words_of_copy != 0 ? words_of_copy : end) > NEAR_WORDS);
    close_table(table, 0);
    if (flags != 0) atomic_or((global uint*)(env.out0 + end), flags);
}

KERNEL void run(KERNEL_PARAMS, long chunks, TABLE_PARAMS) {
    // Drivers give each thread a run of work-items, so those with work are spread evenly.
    const long spacing = get_global_size(0) / chunks;
    if (get_global_id(0) % spacing != spacing - 1) return;
    work(get_global_id(0) / spacing, KERNEL_ARGUMENTS, chunks, TABLE_ARGUMENTS);
}
