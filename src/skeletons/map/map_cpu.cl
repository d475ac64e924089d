KERNEL void run(KERNEL_PARAMS, long chunks, long bypasses_cache) {
    if (get_global_id(0) >= chunks) return;
    KERNEL_ENV
    const Chunk chunk = my_chunk(stage_length(&env), chunks);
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
    FINISH_TALLY(get_global_id(0))
}
