// Without a look-back, each group takes a run of tiles, and must know where its keys of each digit go before it moves
// them. The STEP COUNT counts each run's digits. In OFFSETS, each group adds up one digit's counts.

#define COPIES 4

KERNEL void run(RADIX_PARAMS, global ulong* counts, long runs, long tile) {
    RADIX_ROUTE
    const int me = member_number();
#if STEP == COUNT
    local uint tally[DIGITS * COPIES];
    const long size = CEIL_DIV(CEIL_DIV(n, tile), runs) * tile;
    const long end = min((long)(get_group_id(0) + 1) * size, n);
    for (int k = me; k < DIGITS * COPIES; k += GROUP) tally[k] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (long start = get_group_id(0) * size; start < end; start += GROUP * LOADS)
        count_tile(tally, COPIES, from, start, end, place, 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int digit = me; digit < DIGITS; digit += GROUP) {
        ulong sum = 0;
        for (int copy = 0; copy < COPIES; ++copy) sum += tally[digit * COPIES + copy];
        counts[get_group_id(0) * DIGITS + digit] = sum;
    }
#else
    local Sums sums;
    const int digit = get_group_id(0);
    const int share = CEIL_DIV(runs, GROUP);
    const int end = min((long)(me + 1) * share, runs);
    Count mine = 0;
    for (int k = me * share; k < end; ++k) mine += counts[k * DIGITS + digit];
    Count total;
    Count next = plan[place * DIGITS + digit] + sum_before_member(&sums, mine, &total);
    for (int k = me * share; k < end; ++k) {
        const Count keys = counts[k * DIGITS + digit];
        counts[k * DIGITS + digit] = next;
        next += keys;
    }
#endif
}
