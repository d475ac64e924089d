// Compaction in one pass. Each warp takes a run of the tile and keeps its values in registers while the tile learns
// where its output starts; it then packs them in local memory, a batch at a time, and writes them out side by side.
// With KEEPS_REST, the other elements of a batch are packed after those, and go to the outputs that REST(X) names.

#define WARPS (GROUP / WARP)
#define STRIDE (WARP * WIDTH)
// A packet keeps at most 128 elements of a warp, so four packets' counts are scanned as the bytes of one word.
#define BATCH (PACKETS < 4 ? PACKETS : 4)
#define BATCHES (PACKETS / BATCH)
#define BATCH_ITEMS (BATCH * WIDTH)

#define DECLARE_STAGING(name, type, carrier, is_aligned) local type staged_##name[WARPS][WARP * BATCH_ITEMS];
#define STAGE(name, type, carrier, is_aligned) staged_##name[warp][at] = values[k].name;
#define UNSTAGE(name, type, carrier, is_aligned) env.name[out + at] = staged_##name[warp][at];
#define UNSTAGE_REST(name, output) env.output[batch_first - out + at - staged] = staged_##name[warp][at];

INLINE uint sum_of_bytes(uint word) {
    const uint halves = (word & 0x00ff00ff) + (word >> 8 & 0x00ff00ff);
    return (halves + (halves >> 16)) & 0xffff;
}

KERNEL void run(KERNEL_PARAMS, global ulong* words, long tag, global long* count, long capacity,
                global long* rest_count) {
    KERNEL_ENV
    const Signals signals = {words, tag};
    VALUES(DECLARE_STAGING)
    local uint warp_counts[WARPS];
    local ulong tile_offset;
    const long n = stage_length(&env);
    const long tile = get_group_id(0);
    if (tile > 0 && tile * TILE >= n) return;
#if STOPS_EARLY
    // The tile that stopped the work had the counts of all before it, so this one comes after it.
    local int is_surplus;
    if (get_local_id(0) == 0) is_surplus = has_stopped(signals);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (is_surplus) {
        if (get_local_id(0) == 0) publish_count(signals, tile, HAS_PREFIX | capacity);
        if (get_local_id(0) == 0 && n - tile * TILE <= TILE) *count = capacity;
        return;
    }
#endif
    const int warp = get_local_id(0) / WARP;
    const int lane = get_local_id(0) % WARP;
    const long first = tile * TILE + warp * (WARP * ITEMS) + lane * WIDTH;
    const int room = room_after(first, n);

    Item items[ITEMS];
    Value values[ITEMS];
    load_items(&env, first, STRIDE, n - tile * TILE >= TILE, room, items);
    uint kept[BATCHES];
    uint before_me[BATCHES];
    uint totals[BATCHES];
    uint warp_count = 0;
    UNROLL
    for (int b = 0; b < BATCHES; ++b) {
        uint counts = 0;
        kept[b] = 0;
        UNROLL
        for (int j = 0; j < BATCH_ITEMS; ++j) {
            const int k = b * BATCH_ITEMS + j;
            if (OFFSET_OF(k, STRIDE) < room &&
                test_and_compute(&env, first + OFFSET_OF(k, STRIDE), &items[k], &values[k])) {
                kept[b] |= 1U << j;
                counts += 1U << (j / WIDTH * 8);
            }
        }
        const uint inclusive = warp_inclusive_sum(counts, lane);
        before_me[b] = inclusive - counts;
        totals[b] = shuffle_from(inclusive, WARP - 1);
        warp_count += sum_of_bytes(totals[b]);
    }

    if (lane == 0) warp_counts[warp] = warp_count;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint before_warp = 0;
    uint tile_count = 0;
    UNROLL
    for (int w = 0; w < WARPS; ++w) {
        if (w == warp) before_warp = tile_count;
        tile_count += warp_counts[w];
    }
    if (warp == 0) {
        const ulong before = look_back(signals, tile, tile_count, lane);
        if (lane == 0) tile_offset = before;
        if (lane == 0 && n - tile * TILE <= TILE) *count = COUNTED(before + tile_count);
        if (KEEPS_REST && lane == 0 && n - tile * TILE <= TILE) *rest_count = n - before - tile_count;
        if (lane == 0 && before + tile_count >= capacity) stop(signals);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    long out = tile_offset + before_warp;
    UNROLL
    for (int b = 0; b < BATCHES; ++b) {
        int staged = 0;
        UNROLL
        for (int p = 0; p < BATCH; ++p) {
            int at = staged + (before_me[b] >> (8 * p) & 0xff);
            UNROLL
            for (int j = p * WIDTH; j < (p + 1) * WIDTH; ++j) {
                const int k = b * BATCH_ITEMS + j;
                if ((kept[b] >> j & 1) != 0) {
                    VALUES(STAGE)
                    ++at;
                } else if (KEEPS_REST) {
                    const int kept_before = at;
                    at = sum_of_bytes(totals[b]) + OFFSET_OF(j, STRIDE) + lane * WIDTH - kept_before;
                    VALUES(STAGE)
                    at = kept_before;
                }
            }
            staged += totals[b] >> (8 * p) & 0xff;
        }
        sync_warp();
        const int fitting = (int)clamp(capacity - out, 0L, (long)staged);
        const long batch_first = first - lane * WIDTH + b * (WARP * BATCH_ITEMS);
        const int batch_room = room_after(batch_first, n);
        UNROLL
        for (int j = 0; j < BATCH_ITEMS; ++j) {
            const int at = j * WARP + lane;
            if (at < fitting) {
                VALUES(UNSTAGE)
            } else if (KEEPS_REST && at < batch_room) {
                REST(UNSTAGE_REST)
            }
        }
        sync_warp();
        out += staged;
    }
}
