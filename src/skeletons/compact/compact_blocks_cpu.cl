// A work-item tests its block, publishes one more than its count as the flag, adds up the counts of the blocks since
// its last, and writes the survivors while they are still in its cache.

OUTLINED void work(KERNEL_PARAMS, long chunks, global uint* flags, global long* count, long capacity, long threads) {
    KERNEL_ENV
    const long n = stage_length(&env);
    const long blocks = max(CEIL_DIV(n, TABLE_SIZE), 1L);
    Bits own_bits[TABLE_SIZE / STEP];
    Bits late_bits[TABLE_SIZE / STEP];
    long out = 0;
    long known = 0;
    for (long block; (block = atomic_inc(flags)) < blocks;) {
        long survivors = 0;
        for (long wanted = block;; wanted = known) {
            const long found = test_chunk(&env, block_of(wanted, n), wanted == block ? own_bits : late_bits);
            if (wanted == block) {
                survivors = found;
                __atomic_store_n(flags + 1 + block, found + 1, __ATOMIC_RELEASE);
            } else {
                out += found;
                ++known;
            }
            for (uint flag; known < block && (flag = arrival(flags + 1 + known)) != 0; ++known) out += flag - 1;
            if (known == block) break;
        }
        const bool is_full = STOPS_EARLY && out + survivors >= capacity;
        if (is_full) atomic_max(flags, (uint)blocks);
        if (is_full || block == blocks - 1) *count = COUNTED(out + survivors);
        write_chunk(&env, block_of(block, n), own_bits, out, min(out + survivors, capacity), threads * TABLE_SIZE);
    }
}

KERNEL void run(KERNEL_PARAMS, long chunks, global uint* flags, global long* count, long capacity, long threads) {
    if (get_global_id(0) < chunks) work(KERNEL_ARGUMENTS, chunks, flags, count, capacity, threads);
}
