// Compaction in one pass, in which each tile learns where its output starts from the groups of those before it.

// While a group waits for its tile, it fetches the one of its own number, which a group of about its age will take.
#define PREFETCH_STREAM(name, type, carrier, is_aligned)                                                               \
    for (int k = get_local_id(0) * (LINE_BYTES / sizeof(type)); k < TILE; k += GROUP * (LINE_BYTES / sizeof(type)))    \
        prefetch_line(env.name + get_group_id(0) * (long)TILE + k);

KERNEL void run(KERNEL_PARAMS, global ulong* words, long tag, global long* count, long capacity,
                global long* rest_count) {
    KERNEL_ENV
    const Signals signals = {words, tag};
    local Staging staging;
    local Sums sums;
    local ulong tile_offset;
    local uint taken;
    const long n = stage_length(&env);
    const uint tiles = max(CEIL_DIV(n, TILE), 1L);
    if (get_group_id(0) >= tiles) return;
#if STOPS_EARLY
    // The tile that stopped the work had the counts of all before it, so one that is taken later comes after it.
    local int is_surplus;
    if (member_number() == 0) is_surplus = has_stopped(signals);
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    // Asked first, or the answer would queue behind the fetches.
    const uint asked = ask_for_tile(counter_of(signals), tiles);
    if (get_group_id(0) + 1 < tiles) {
        STREAMS(PREFETCH_STREAM)
    }
    const long tile = share_tile(asked, tiles, &taken);
    const bool is_last = tile == tiles - 1;
#if STOPS_EARLY
    if (is_surplus) {
        if (member_number() == 0) publish_count(signals, tile, HAS_PREFIX | capacity);
        if (member_number() == 0 && is_last) *count = capacity;
        return;
    }
#endif
    const long first = FIRST_IN(tile);
    const int room = room_after(first, n);
    Item items[ITEMS];
    Value values[ITEMS];
    load_items(&env, first, PACKET_STRIDE, n - tile * TILE >= TILE, room, items);
    Places places = {{0}};
    UNROLL
    for (int k = 0; k < ITEMS; ++k) {
        const int offset = OFFSET_OF(k, PACKET_STRIDE);
        if (offset < room && test_and_compute(&env, first + offset, &items[k], &values[k]))
            places.kept[k / BATCH_ITEMS] |= 1U << k % BATCH_ITEMS;
    }
    const uint tile_count = find_places(&sums, &places);
    if (warp_number() == 0) {
        const ulong before = look_back(signals, tile, tile_count, lane_number());
        if (lane_number() == 0) {
            tile_offset = before;
            if (is_last) *count = COUNTED(before + tile_count);
            if (KEEPS_REST && is_last) *rest_count = n - before - tile_count;
            if (before + tile_count >= capacity) stop(signals);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    write_tile(&env, &staging, values, &places, tile, n, tile_offset, capacity);
}
