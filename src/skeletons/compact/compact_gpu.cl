// Compaction in standard OpenCL 1.2, where groups cannot wait for each other. Each group takes a run of tiles.
// Pass 0 keeps each element's test as a bit and counts the run; pass 1 adds up the earlier runs and writes.

// The sum over the work-items before this one, for a group of any size.
INLINE long exclusive_sum(local long* sums, long mine, long* total) {
    const int me = get_local_id(0);
    long sum = mine;
    sums[me] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int span = 1; span < GROUP; span *= 2) {
        if (me >= span) sum += sums[me - span];
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[me] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    *total = sums[GROUP - 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    return sum - mine;
}

#define DECLARE_STAGING(name, type, carrier, is_aligned) local type staged_##name[TILE];
#define STAGE(name, type, carrier, is_aligned) staged_##name[at] = value.name;
#define UNSTAGE(name, type, carrier, is_aligned) env.name[out + at] = staged_##name[at];

#if ITEMS <= 8
typedef uchar Bits;
#else
typedef ushort Bits;
#endif

KERNEL void run(KERNEL_PARAMS, global Bits* bits, global long* counts, global long* count, long capacity, long pass) {
    KERNEL_ENV
    VALUES(DECLARE_STAGING)
    local long sums[GROUP];
    const long n = stage_length(&env);
    const int me = get_local_id(0);
    const int group = get_group_id(0);
    const long tiles = CEIL_DIV(n, TILE);
    const long tiles_each = CEIL_DIV(tiles, (long)get_num_groups(0));
    const long first_tile = group * tiles_each;
    const long end_tile = min(first_tile + tiles_each, tiles);

    long mine = 0;
    for (long tile = first_tile; pass == 0 && tile < end_tile; ++tile) {
        const long first = tile * TILE + me * ITEMS;
        const int room = room_after(first, n);
        Item items[ITEMS];
        load_items(&env, first, WIDTH, room >= ITEMS, room, items);
        uint kept = 0;
        UNROLL
        for (int k = 0; k < ITEMS; ++k) {
            if (k < room && test(&env, first + k, &items[k])) kept |= 1U << k;
        }
        bits[tile * GROUP + me] = kept;
        mine += popcount(kept);
    }
    for (int earlier = me; pass == 1 && earlier < group; earlier += GROUP) mine += counts[earlier];
    long out;
    exclusive_sum(sums, mine, &out);
    if (pass == 0 && me == 0) counts[group] = out;
    if (pass == 1 && me == 0 && group == get_num_groups(0) - 1) *count = COUNTED(out + counts[group]);

    for (long tile = first_tile; tile < (pass == 1 ? end_tile : 0); ++tile) {
        const long first = tile * TILE + me * ITEMS;
        const int room = room_after(first, n);
        Item items[ITEMS];
        load_items(&env, first, WIDTH, room >= ITEMS, room, items);
        const uint kept = bits[tile * GROUP + me];
        long staged;
        int at = exclusive_sum(sums, popcount(kept), &staged);
        UNROLL
        for (int k = 0; k < ITEMS; ++k) {
            if ((kept >> k & 1) != 0) {
                const Value value = compute(&env, first + k, &items[k]);
                VALUES(STAGE)
                ++at;
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (at = me; at < min(staged, capacity - out); at += GROUP) {
            VALUES(UNSTAGE)
        }
        out += staged;
    }
}
