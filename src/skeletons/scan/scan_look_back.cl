// A scan in one pass. Each warp takes a run of the tile, and keeps its values in registers while the tile learns the
// fold of all before it.

#define WARPS (GROUP / WARP)
#define STRIDE (WARP * WIDTH)

KERNEL void run(KERNEL_PARAMS, global ulong* words, long tag, long spacing) {
    KERNEL_ENV
    const Signals signals = {words, tag};
    local Value warp_totals[WARPS];
    local Value before_tile;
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
    Value before_packet[PACKETS];
    load_items(&env, first, STRIDE, is_whole, room, items);
    Value warp_total = identity();
    UNROLL
    for (int p = 0; p < PACKETS; ++p) {
        Value packet;
        UNROLL
        for (int k = p * WIDTH; k < (p + 1) * WIDTH; ++k) {
            own[k] = identity();
            if (OFFSET_OF(k, STRIDE) < room) own[k] = compute(&env, first + OFFSET_OF(k, STRIDE), &items[k]);
            packet = k % WIDTH == 0 ? own[k] : combine(&env, packet, own[k]);
        }
        const Value inclusive = scan_warp(&env, packet, lane);
        const Value below = value_from_below(inclusive, 1);
        before_packet[p] = lane == 0 ? warp_total : combine(&env, warp_total, below);
        warp_total = combine(&env, warp_total, value_from(inclusive, WARP - 1));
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
        const Earlier earlier = look_back(&env, signals, spacing, tile, tile_total, lane);
        if (lane == 0) before_tile = combine(&env, earlier.windows.total, earlier.in_window);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const Value carried = combine(&env, before_tile, before_warp);
    UNROLL
    for (int p = 0; p < PACKETS; ++p) {
        emit_packet(&env, first + p * STRIDE, is_whole ? WIDTH : room - p * STRIDE,
                    combine(&env, carried, before_packet[p]), own + p * WIDTH);
    }
    FINISH_TALLY(tile)
}
