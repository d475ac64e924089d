// A scan in which no group waits for another. Each group takes a run of tiles. Pass 0 folds the run; pass 1 folds the
// earlier runs, and goes through its own again, writing.

INLINE Value fold_runs(const Env* env, local Value* scratch, global const Value* partials, int count, Value* lost) {
    const int me = member_number();
    Value total = identity();
    *lost = identity();
#if STEADY
    // The group fetches them together, and one work-item adds them in order.
    for (int fetched = 0; fetched < count; fetched += GROUP) {
        if (fetched + me < count) scratch[me] = partials[fetched + me];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < (me == 0 ? min(GROUP, count - fetched) : 0); ++k) absorb(env, &total, lost, scratch[k]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#else
    const int share = CEIL_DIV(count, GROUP);
    for (int k = me * share; k < min((me + 1) * share, count); ++k) absorb(env, &total, lost, partials[k]);
    total = fold_group(env, scratch, total);
#endif
    if (me == 0) {
        scratch[0] = total;
        scratch[1] = *lost;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    total = scratch[0];
    *lost = scratch[1];
    barrier(CLK_LOCAL_MEM_FENCE);
    return total;
}

KERNEL void run(KERNEL_PARAMS, global Value* partials, long pass) {
    KERNEL_ENV
    local Value scratch[HAS_SHUFFLES ? GROUP : SCAN_SCRATCH];
    const long n = stage_length(&env);
    const int group = get_group_id(0);
    const long tiles = CEIL_DIV(n, TILE);
    const long tiles_each = CEIL_DIV(tiles, (long)get_num_groups(0));

    Value earlier_lost;
    const Value earlier = fold_runs(&env, scratch, partials, pass == 1 ? group : 0, &earlier_lost);
    Value total = STEADY ? identity() : earlier;
    Value lost = identity();
    for (long tile = group * tiles_each; tile < min((group + 1) * tiles_each, tiles); ++tile) {
        Scanned mine;
        const Value tile_total = scan_tile(&env, scratch, tile, n, &mine);
        const Value carries[] = {STEADY ? lost : total, total, earlier_lost, earlier};
        if (pass == 1) emit_tile(&env, &mine, carries, 4);
        absorb(&env, &total, &lost, tile_total);
        if (HAS_SHUFFLES) barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (pass == 0 && member_number() == 0) partials[group] = total;
    FINISH_TALLY(group)
}
