// A work-item folds its block, publishes the total, adds up those of the blocks since its last, and scans the block
// while that is still in its cache.

OUTLINED void work(KERNEL_PARAMS, long chunks, global Value* totals, global uint* flags, long bypasses_cache,
                   long threads, long room) {
    KERNEL_ENV
    const long n = stage_length(&env);
    const long blocks = CEIL_DIV(n, TABLE_SIZE);
    Value earlier = identity();
    Value earlier_lost = identity();
    long known = 0;
    long block;
    while ((block = atomic_inc(flags)) < blocks) {
        // Nothing needs the total of a lone block.
        for (long wanted = block; blocks > 1; wanted = known) {
            Value total = identity();
            Value lost = identity();
            scan_chunk(&env, block_of(wanted, n), &total, &lost, false, false, 0);
            if (wanted == block) {
                totals[block] = total;
                __atomic_store_n(flags + 1 + block, 1, __ATOMIC_RELEASE);
            } else {
                absorb(&env, &earlier, &earlier_lost, total);
                ++known;
            }
            for (; known < block && arrival(flags + 1 + known) != 0; ++known)
                absorb(&env, &earlier, &earlier_lost, totals[known]);
            if (known == block) break;
        }
        Value total = earlier;
        Value lost = earlier_lost;
        scan_chunk(&env, block_of(block, n), &total, &lost, true, bypasses_cache, threads * TABLE_SIZE);
        FINISH_TALLY(block)
    }
    // A length on the device may leave blocks empty.
    for (; block < room; block = atomic_inc(flags)) {
        FINISH_TALLY(block)
    }
}

KERNEL void run(KERNEL_PARAMS, long chunks, global Value* totals, global uint* flags, long bypasses_cache, long threads,
                long room) {
    if (get_global_id(0) < chunks) work(KERNEL_ARGUMENTS, chunks, totals, flags, bypasses_cache, threads, room);
}
