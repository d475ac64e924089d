OUTLINED void work(long me, KERNEL_PARAMS, long chunks, long bypasses_cache) {
    KERNEL_ENV
    const Chunk chunk = chunk_of(stage_length(&env), chunks, me);
#if WIDTH > 1
    for (long i = chunk.begin; i < chunk.vector_end; i += WIDTH) {
        const ItemLanes items = load_lanes(&env, i);
        store_lanes(&env, i, compute_lanes(&env, i, &items, ALL_LANES), bypasses_cache);
    }
    FINISH_STORES();
#endif
    TAIL_LOOP
    for (long i = chunk.vector_end; i < chunk.end; ++i) {
        const Item item = load_item(&env, i);
        store_value(&env, i, compute(&env, i, &item));
    }
    FINISH_TALLY(me)
}

KERNEL void run(KERNEL_PARAMS, long chunks, long bypasses_cache) {
    if (get_global_id(0) < chunks) work(get_global_id(0), KERNEL_ARGUMENTS, chunks, bypasses_cache);
}
