// scan_look_back.cl for a STEADY scan; see fold.cl. Each packet has WIDTH + 1 totals: before its first element, and
// after each.

#define WARPS (GROUP / WARP)
#define STRIDE (WARP * WIDTH)

INLINE void put_before(const Env* env, Value carry, Value* totals) {
    UNROLL
    for (int w = 0; w <= WIDTH; ++w) totals[w] = combine(env, carry, totals[w]);
}

// At each level, the upper half of a block of lanes takes the last total of the lower half.
INLINE void scan_lanes(const Env* env, Value* totals, int lane) {
    UNROLL
    for (int half_size = 1; half_size < WARP; half_size *= 2) {
        const Value lower = value_from(totals[WIDTH], ((lane & -half_size) - 1) & (WARP - 1));
        if ((lane & half_size) != 0) put_before(env, lower, totals);
    }
}

KERNEL void run(KERNEL_PARAMS, global ulong* words, long tag, long spacing) {
    KERNEL_ENV
    const Signals signals = {words, tag};
    local Value warp_totals[WARPS];
    local Earlier before_tile;
    const long n = stage_length(&env);
    const long tile = get_group_id(0);
    if (tile * TILE >= n) {
        FINISH_TALLY(tile)
        return;
    }
    const bool is_whole = n - tile * TILE >= TILE;
    const int warp = get_local_id(0) / WARP;
    const int lane = get_local_id(0) % WARP;
    const long first = tile * TILE + warp * (WARP * ITEMS) + lane * WIDTH;
    const int room = room_after(first, n);

    Item items[ITEMS];
    Value own[ITEMS];
    Value totals[PACKETS][WIDTH + 1];
    load_items(&env, first, STRIDE, is_whole, room, items);
    Value warp_total = identity();
    UNROLL
    for (int p = 0; p < PACKETS; ++p) {
        totals[p][0] = identity();
        UNROLL
        for (int w = 0; w < WIDTH; ++w) {
            const int k = p * WIDTH + w;
            own[k] = identity();
            if (OFFSET_OF(k, STRIDE) < room) own[k] = compute(&env, first + OFFSET_OF(k, STRIDE), &items[k]);
            totals[p][w + 1] = combine(&env, totals[p][w], own[k]);
        }
        scan_lanes(&env, totals[p], lane);
        const Value packet_total = value_from(totals[p][WIDTH], WARP - 1);
        put_before(&env, warp_total, totals[p]);
        warp_total = combine(&env, warp_total, packet_total);
    }

    if (lane == 0) warp_totals[warp] = warp_total;
    barrier(CLK_LOCAL_MEM_FENCE);
    Value before_warp = identity();
    Value tile_total = warp_totals[0];
    UNROLL
    for (int w = 1; w < WARPS; ++w) {
        if (w == warp) before_warp = tile_total;
        tile_total = combine(&env, tile_total, warp_totals[w]);
    }
    if (warp == 0) {
        const Earlier found = look_back(&env, signals, spacing, tile, tile_total, lane);
        if (lane == 0) before_tile = found;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const Earlier earlier = before_tile;
    UNROLL
    for (int p = 0; p < PACKETS; ++p) {
        put_before(&env, before_warp, totals[p]);
        put_before(&env, earlier.in_window, totals[p]);
        put_before(&env, earlier.windows.lost, totals[p]);
        put_before(&env, earlier.windows.total, totals[p]);
        emit_packet(&env, first + p * STRIDE, is_whole ? WIDTH : room - p * STRIDE, totals[p][0], own + p * WIDTH,
                    totals[p] + 1);
    }
    FINISH_TALLY(tile)
}
