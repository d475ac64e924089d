// An output that the cache cannot hold is written past it, which saves reading the old contents first.
#if defined(USES_CLANG) && defined(__x86_64__)
#define STORE_FIELD_LANES(name, type, carrier, is_aligned)                                                             \
    if (bypasses_cache && env.out_is_aligned && sizeof(values.name) >= 16) {                                           \
        __builtin_nontemporal_store(values.name, (global LANES(type)*)(env.name + i));                                 \
    } else                                                                                                             \
        STORE_LANES(type, values.name, env.name + i)
#define FINISH_STORES() __builtin_ia32_sfence()
#else
#define STORE_FIELD_LANES(name, type, carrier, is_aligned) STORE_LANES(type, values.name, env.name + i)
#define FINISH_STORES()
#endif

KERNEL void run(KERNEL_PARAMS, long chunks, long bypasses_cache) {
    if (get_global_id(0) >= chunks) return;
    KERNEL_ENV
    const Chunk chunk = my_chunk(stage_length(&env), chunks);
#if WIDTH > 1
    for (long i = chunk.begin; i < chunk.vector_end; i += WIDTH) {
        const ItemLanes items = load_lanes(&env, i);
        const ValueLanes values = compute_lanes(&env, i, &items, ALL_LANES);
        VALUES(STORE_FIELD_LANES)
    }
    FINISH_STORES();
#endif
    TAIL_LOOP
    for (long i = chunk.vector_end; i < chunk.end; ++i) {
        const Item item = load_item(&env, i);
        store_value(&env, i, compute(&env, i, &item));
    }
}
