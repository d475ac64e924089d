// scan_gpu.cl for a STEADY scan; see fold.cl. Each work-item has ITEMS + 1 totals: before its first element, and after
// each.

INLINE void put_before(const Env* env, Value carry, Value* totals) {
    UNROLL
    for (int k = 0; k <= ITEMS; ++k) totals[k] = combine(env, carry, totals[k]);
}

// At each level, the upper half of a block of work-items takes the last total of the lower half, which is final for
// that level and so needs no second barrier. Gives the tile's total.
INLINE Value scan_group(const Env* env, local Value* shared, Value* totals) {
    const int me = get_local_id(0);
    shared[me] = totals[ITEMS];
    for (int half_size = 1; half_size < GROUP; half_size *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if ((me & half_size) != 0) {
            put_before(env, shared[(me & -half_size) - 1], totals);
            shared[me] = totals[ITEMS];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const Value total = shared[GROUP - 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    return total;
}

KERNEL void run(KERNEL_PARAMS, global Value* partials, long pass) {
    KERNEL_ENV
    local Value shared[GROUP];
    local Value before_group[2];
    const long n = stage_length(&env);
    const int me = get_local_id(0);
    const int group = get_group_id(0);
    const long tiles = CEIL_DIV(n, TILE);
    const long tiles_each = CEIL_DIV(tiles, (long)get_num_groups(0));

    // The group fetches the earlier runs' totals together, and one work-item adds them in order.
    Value earlier = identity();
    Value earlier_lost = identity();
    for (int fetched = 0; fetched < (pass == 1 ? group : 0); fetched += GROUP) {
        if (fetched + me < group) shared[me] = partials[fetched + me];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; me == 0 && k < min(GROUP, group - fetched); ++k)
            absorb(&env, &earlier, &earlier_lost, shared[k]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (me == 0) {
        before_group[0] = earlier;
        before_group[1] = earlier_lost;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    earlier = before_group[0];
    earlier_lost = before_group[1];

    Value total = identity();
    Value lost = identity();
    for (long tile = group * tiles_each; tile < min((group + 1) * tiles_each, tiles); ++tile) {
        const long first = tile * TILE + me * ITEMS;
        const int room = room_after(first, n);
        Item items[ITEMS];
        Value own[ITEMS];
        Value totals[ITEMS + 1];
        load_items(&env, first, WIDTH, room >= ITEMS, room, items);
        totals[0] = identity();
        UNROLL
        for (int k = 0; k < ITEMS; ++k) {
            own[k] = identity();
            if (k < room) own[k] = compute(&env, first + k, &items[k]);
            totals[k + 1] = combine(&env, totals[k], own[k]);
        }
        const Value tile_total = scan_group(&env, shared, totals);
        put_before(&env, lost, totals);
        put_before(&env, total, totals);
        put_before(&env, earlier_lost, totals);
        put_before(&env, earlier, totals);
        UNROLL
        for (int k = 0; k < ITEMS; k += WIDTH)
            emit_packet(&env, first + k, pass == 1 ? room - k : 0, totals[k], own + k, totals + k + 1);
        absorb(&env, &total, &lost, tile_total);
    }
    if (pass == 0 && me == 0) partials[group] = total;
    FINISH_TALLY(group)
}
