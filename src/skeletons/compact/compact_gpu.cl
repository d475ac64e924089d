// Compaction in which no group waits for another. Each group takes a run of tiles. Pass 0 keeps each element's test as
// a bit and counts the run; pass 1 adds up the earlier runs and writes.

#if ITEMS <= 8
typedef uchar Bits;
#else
typedef ushort Bits;
#endif

KERNEL void run(KERNEL_PARAMS, global Bits* bits, global long* counts, global long* count, long capacity, long pass) {
    KERNEL_ENV
    local Staging staging;
    local Sums sums;
    const long n = stage_length(&env);
    const int me = member_number();
    const int group = get_group_id(0);
    const long tiles = CEIL_DIV(n, TILE);
    const long tiles_each = CEIL_DIV(tiles, (long)get_num_groups(0));
    const long first_tile = group * tiles_each;
    const long end_tile = min(first_tile + tiles_each, tiles);

    Count mine = 0;
    for (long tile = first_tile; pass == 0 && tile < end_tile; ++tile) {
        const long first = FIRST_IN(tile);
        const int room = room_after(first, n);
        Item items[ITEMS];
        load_items(&env, first, PACKET_STRIDE, n - tile * TILE >= TILE, room, items);
        uint kept = 0;
        UNROLL
        for (int k = 0; k < ITEMS; ++k) {
            const int offset = OFFSET_OF(k, PACKET_STRIDE);
            if (offset < room && test(&env, first + offset, &items[k])) kept |= 1U << k;
        }
        bits[tile * GROUP + me] = kept;
        mine += popcount(kept);
    }
    for (int earlier = me; pass == 1 && earlier < group; earlier += GROUP) mine += counts[earlier];
    Count out;
    sum_before_member(&sums, mine, &out);
    if (pass == 0 && me == 0) counts[group] = out;
    if (pass == 1 && me == 0 && group == get_num_groups(0) - 1) *count = COUNTED(out + counts[group]);

    for (long tile = first_tile; tile < (pass == 1 ? end_tile : 0); ++tile) {
        if (HAS_SHUFFLES) barrier(CLK_LOCAL_MEM_FENCE);
        const long first = FIRST_IN(tile);
        Item items[ITEMS];
        load_items(&env, first, PACKET_STRIDE, n - tile * TILE >= TILE, room_after(first, n), items);
        const uint kept = bits[tile * GROUP + me];
        Places places;
        UNROLL
        for (int b = 0; b < BATCHES; ++b) places.kept[b] = kept >> b * BATCH_ITEMS;
        const uint tile_count = find_places(&sums, &places);
        Value values[ITEMS];
        UNROLL
        for (int k = 0; k < ITEMS; ++k) {
            if ((kept >> k & 1) != 0) values[k] = compute(&env, first + OFFSET_OF(k, PACKET_STRIDE), &items[k]);
        }
        write_tile(&env, &staging, values, &places, tile, n, out, capacity);
        out += tile_count;
    }
}
