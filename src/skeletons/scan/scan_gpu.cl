// A scan in standard OpenCL 1.2, where groups cannot wait for each other. Each group takes a run of tiles. Pass 0
// folds the run; pass 1 folds the earlier runs, and goes through its own again, writing.

// The fold over the work-items before this one, for a group of any size.
INLINE Value scan_group(const Env* env, local Value* shared, Value mine, Value* total) {
    const int me = get_local_id(0);
    shared[me] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int span = 1; span < GROUP; span *= 2) {
        if (me >= span) mine = combine(env, shared[me - span], mine);
        barrier(CLK_LOCAL_MEM_FENCE);
        shared[me] = mine;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    *total = shared[GROUP - 1];
    Value before = identity();
    if (me > 0) before = shared[me - 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    return before;
}

KERNEL void run(KERNEL_PARAMS, global Value* partials, long pass) {
    KERNEL_ENV
    local Value shared[GROUP];
    const long n = stage_length(&env);
    const int me = get_local_id(0);
    const int group = get_group_id(0);
    const long tiles = CEIL_DIV(n, TILE);
    const long tiles_each = CEIL_DIV(tiles, (long)get_num_groups(0));

    Value total = identity();
    Value lost = identity();
    const int earlier = pass == 1 ? group : 0;
    const int share = CEIL_DIV(earlier, GROUP);
    for (int k = me * share; k < min((me + 1) * share, earlier); ++k) absorb(&env, &total, &lost, partials[k]);
    scan_group(&env, shared, total, &total);
    lost = identity();

    for (long tile = group * tiles_each; tile < min((group + 1) * tiles_each, tiles); ++tile) {
        const long first = tile * TILE + me * ITEMS;
        const int room = room_after(first, n);
        Item items[ITEMS];
        Value own[ITEMS];
        load_items(&env, first, WIDTH, room >= ITEMS, room, items);
        Value mine = identity();
        UNROLL
        for (int k = 0; k < ITEMS; ++k) {
            own[k] = identity();
            if (k < room) own[k] = compute(&env, first + k, &items[k]);
            mine = combine(&env, mine, own[k]);
        }
        Value tile_total;
        Value before = combine(&env, total, scan_group(&env, shared, mine, &tile_total));
        UNROLL
        for (int k = 0; k < ITEMS; k += WIDTH)
            before = emit_packet(&env, first + k, pass == 1 ? room - k : 0, before, own + k);
        absorb(&env, &total, &lost, tile_total);
    }
    if (pass == 0 && me == 0) partials[group] = total;
    FINISH_TALLY(group)
}
