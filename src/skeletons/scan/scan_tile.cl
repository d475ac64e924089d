// The scan of one tile, whose values stay in registers until the fold of all before the tile is known. Each packet
// keeps the total before its first element, and in a STEADY scan that after each element too; see fold.cl.

#define KEPT_TOTALS (STEADY ? WIDTH + 1 : 1)

typedef struct {
    long first;
    bool is_whole;
    int room;
    Value own[ITEMS];
    Value totals[PACKETS][KEPT_TOTALS];
    Value before_warp;
} Scanned;

INLINE void put_before(const Env* env, Value carry, Value* totals) {
    UNROLL
    for (int w = 0; w < KEPT_TOTALS; ++w) totals[w] = combine(env, carry, totals[w]);
}

// Computes a packet's values, and gives their fold.
INLINE Value fold_packet(const Env* env, const Item* items, int p, Scanned* mine) {
    Value packet = mine->totals[p][0] = identity();
    UNROLL
    for (int k = p * WIDTH; k < (p + 1) * WIDTH; ++k) {
        mine->own[k] = identity();
        if (OFFSET_OF(k, PACKET_STRIDE) < mine->room)
            mine->own[k] = compute(env, mine->first + OFFSET_OF(k, PACKET_STRIDE), &items[k]);
        packet = k % WIDTH == 0 && !STEADY ? mine->own[k] : combine(env, packet, mine->own[k]);
#if STEADY
        mine->totals[p][k % WIDTH + 1] = packet;
#endif
    }
    return packet;
}

#if HAS_SHUFFLES
#define SCAN_SCRATCH WARPS

// Gives the fold of the warp's packets up to these. That of the earlier ones is `carry`.
INLINE Value scan_lanes(const Env* env, Value carry, Value packet, Value* totals) {
    const int lane = lane_number();
#if STEADY
    // At each level, the upper half of a block of lanes takes the last total of the lower half.
    UNROLL
    for (int half_size = 1; half_size < WARP; half_size *= 2) {
        const Value lower = value_from(totals[WIDTH], ((lane & -half_size) - 1) & (WARP - 1));
        if ((lane & half_size) != 0) put_before(env, lower, totals);
    }
    const Value inclusive = totals[WIDTH];
    put_before(env, carry, totals);
#else
    const Value inclusive = scan_warp(env, packet, lane);
    const Value below = value_from_below(inclusive, 1);
    totals[0] = lane == 0 ? carry : combine(env, carry, below);
#endif
    return combine(env, carry, value_from(inclusive, WARP - 1));
}

// A barrier must come between two calls.
INLINE Value scan_packets(const Env* env, local Value* warp_totals, const Item* items, Scanned* mine) {
    Value total = identity();
    UNROLL
    for (int p = 0; p < PACKETS; ++p) total = scan_lanes(env, total, fold_packet(env, items, p, mine), mine->totals[p]);
    if (lane_number() == 0) warp_totals[warp_number()] = total;
    barrier(CLK_LOCAL_MEM_FENCE);
    total = warp_totals[0];
    UNROLL
    for (int w = 1; w < WARPS; ++w) {
        if (w == warp_number()) mine->before_warp = total;
        total = combine(env, total, warp_totals[w]);
    }
    return total;
}
#else
// A few work-items each scan a stretch of the packets' folds. A gap after each stretch spreads them over the banks.
#define SCANNED_STRETCH 32
#define SCANNERS CEIL_DIV(PACKETS* GROUP, SCANNED_STRETCH)
#define SCAN_SCRATCH (PACKETS * GROUP + 3 * SCANNERS + 1)

// Each value becomes the fold of those before it. Gives that of all.
INLINE Value scan_in_place(const Env* env, local Value* values, int count) {
    Value total = identity();
    for (int k = 0; k < count; ++k) {
        const Value next = values[k];
        values[k] = total;
        total = combine(env, total, next);
    }
    return total;
}

INLINE Value scan_packets(const Env* env, local Value* scratch, const Item* items, Scanned* mine) {
    local Value* const of_stretches = scratch + PACKETS * GROUP + SCANNERS;
    local Value* const before_stretches = of_stretches + SCANNERS;
    const int me = get_local_id(0);
    UNROLL
    for (int p = 0; p < PACKETS; ++p) {
        const int number = p * GROUP + me;
        scratch[number + number / SCANNED_STRETCH] = fold_packet(env, items, p, mine);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < SCANNERS) {
        const int count = PACKETS * GROUP % SCANNED_STRETCH == 0
                              ? SCANNED_STRETCH
                              : min(SCANNED_STRETCH, PACKETS * GROUP - me * SCANNED_STRETCH);
        of_stretches[me] = scan_in_place(env, scratch + me * (SCANNED_STRETCH + 1), count);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me == 0) {
        Value total = before_stretches[0] = identity();
        for (int k = 0; k < SCANNERS; ++k) before_stretches[k + 1] = total = combine(env, total, of_stretches[k]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int p = 0; p < PACKETS; ++p) {
        const int number = p * GROUP + me;
        put_before(env, scratch[number + number / SCANNED_STRETCH], mine->totals[p]);
        put_before(env, before_stretches[number / SCANNED_STRETCH], mine->totals[p]);
    }
    return before_stretches[SCANNERS];
}
#endif

// Gives the tile's total.
INLINE Value scan_tile(const Env* env, local Value* scratch, long tile, long n, Scanned* mine) {
    mine->first = FIRST_IN(tile);
    mine->is_whole = n - tile * TILE >= TILE;
    mine->room = room_after(mine->first, n);
    mine->before_warp = identity();
    Item items[ITEMS];
    load_items(env, mine->first, PACKET_STRIDE, mine->is_whole, mine->room, items);
    return scan_packets(env, scratch, items, mine);
}

// `carries` together are the fold of the earlier tiles, and the nearest comes first. Only a STEADY scan has several.
INLINE void emit_tile(const Env* env, Scanned* mine, const Value* carries, int count) {
    const Value carried = combine(env, carries[0], mine->before_warp);
    UNROLL
    for (int p = 0; p < PACKETS; ++p) {
        if (!STEADY) put_before(env, carried, mine->totals[p]);
        if (STEADY && WARPS > 1) put_before(env, mine->before_warp, mine->totals[p]);
        UNROLL
        for (int k = 0; k < (STEADY ? count : 0); ++k) put_before(env, carries[k], mine->totals[p]);
        emit_packet(env, mine->first + p * PACKET_STRIDE, mine->is_whole ? WIDTH : mine->room - p * PACKET_STRIDE,
                    mine->own + p * WIDTH, mine->totals[p]);
    }
}
