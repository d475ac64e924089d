// One tile for each group. A work-item reads all its elements before it writes any, so in place is safe.
KERNEL void run(KERNEL_PARAMS) {
    KERNEL_ENV
    const long n = stage_length(&env);
    const long tile_start = (long)GROUP_ID * TILE;
    const int me = get_local_id(0);
    if (ITEMS > 1 && n - tile_start >= TILE) {
        const long first = tile_start + me * WIDTH;
        Item items[ITEMS];
        Value values[ITEMS];
        load_items(&env, first, GROUP * WIDTH, true, TILE, items);
        UNROLL
        for (int k = 0; k < ITEMS; ++k) values[k] = compute(&env, first + OFFSET_OF(k, GROUP * WIDTH), &items[k]);
        store_values(&env, first, GROUP * WIDTH, values);
    } else {
        const int room = room_after(tile_start, n);
        NO_UNROLL
        for (int k = me; k < room; k += GROUP) {
            const Item item = load_item(&env, tile_start + k);
            store_value(&env, tile_start + k, compute(&env, tile_start + k, &item));
        }
    }
    FINISH_TALLY(GROUP_ID)
}
