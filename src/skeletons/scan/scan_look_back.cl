// A scan in one pass, in which each tile learns the fold of all before it from their groups.

KERNEL void run(KERNEL_PARAMS, global ulong* words, long tag, long spacing) {
    KERNEL_ENV
    const Signals signals = {words, tag};
    local Value scratch[SCAN_SCRATCH];
    local Earlier before_tile;
    local uint taken;
    const long n = stage_length(&env);
    if (get_group_id(0) * (long)TILE >= n) {
        FINISH_TALLY(get_group_id(0))
        return;
    }
    const uint tiles = CEIL_DIV(n, TILE);
    const long tile = share_tile(ask_for_tile(counter_of(signals), tiles), tiles, &taken);
    Scanned mine;
    const Value total = scan_tile(&env, scratch, tile, n, &mine);
    if (warp_number() == 0) {
        Earlier found = look_back(&env, signals, spacing, tile, total, lane_number());
        if (!STEADY) found.in_window = combine(&env, found.windows.total, found.in_window);
        if (lane_number() == 0) before_tile = found;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const Value carries[] = {before_tile.in_window, before_tile.windows.lost, before_tile.windows.total};
    emit_tile(&env, &mine, carries, 3);
    FINISH_TALLY(tile)
}
