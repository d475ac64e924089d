#define STORE_FIELD_LANES(name, type, carrier, is_aligned) STORE_LANES(type, values.name, env.name + i)

KERNEL void run(KERNEL_PARAMS, long chunks) {
    if (get_global_id(0) >= chunks) return;
    KERNEL_ENV
    const Chunk chunk = my_chunk(stage_length(&env), chunks);
#if WIDTH > 1
    for (long i = chunk.begin; i < chunk.vector_end; i += WIDTH) {
        const ItemLanes items = load_lanes(&env, i);
        const ValueLanes values = compute_lanes(&env, i, &items, ALL_LANES);
        VALUES(STORE_FIELD_LANES)
    }
#endif
    TAIL_LOOP
    for (long i = chunk.vector_end; i < chunk.end; ++i) {
        const Item item = load_item(&env, i);
        store_value(&env, i, compute(&env, i, &item));
    }
}
