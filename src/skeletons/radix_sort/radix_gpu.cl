// One place in standard OpenCL 1.2. Each group takes a run of the keys. The STEP COUNT counts each run's digits,
// OFFSETS works out where they go, and the last moves the keys, one for each work-item at a time.

#define WORDS CEIL_DIV(GROUP, 32)

KERNEL void run(RADIX_PARAMS, global ulong* counts, long runs) {
    RADIX_ROUTE
    const int me = get_local_id(0);
    const long size = CEIL_DIV(n, runs);
    const long begin = get_group_id(0) * size;
    const long end = min(begin + size, n);
    global ulong* own_counts = counts + get_group_id(0) * DIGITS;
#if STEP == COUNT
    local uint tally[DIGITS];
    for (int digit = me; digit < DIGITS; digit += GROUP) tally[digit] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (long i = begin + me; i < end; i += GROUP) atomic_inc(tally + digit_of(from[i], place));
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int digit = me; digit < DIGITS; digit += GROUP) own_counts[digit] = tally[digit];
#elif STEP == OFFSETS
    if (get_global_id(0) < DIGITS && n > 0) place_runs(plan, place, counts, runs, get_global_id(0));
#else
    // For each digit, a bit for each work-item that holds it.
    local uint holders[DIGITS][WORDS];
    local ulong next[DIGITS];
    for (int digit = me; digit < DIGITS; digit += GROUP) {
        next[digit] = own_counts[digit];
        for (int word = 0; word < WORDS; ++word) holders[digit][word] = 0;
    }
    for (long start = begin; start < end; start += GROUP) {
        barrier(CLK_LOCAL_MEM_FENCE);
        const bool holds = start + me < end;
        const Key key = holds ? from[start + me] : 0;
        const uint digit = digit_of(key, place);
        if (holds) atomic_or(&holders[digit][me / 32], 1U << me % 32);
        barrier(CLK_LOCAL_MEM_FENCE);
        uint rank = popcount(holders[digit][me / 32] & ((1U << me % 32) - 1));
        uint all = 0;
        for (int word = 0; word < WORDS; ++word) {
            const uint in_word = popcount(holders[digit][word]);
            rank += word < me / 32 ? in_word : 0;
            all += in_word;
        }
        if (holds) to[next[digit] + rank] = key;
        if (holds && HAS_PAYLOAD) to_payload[next[digit] + rank] = PAYLOAD_AT(start + me);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (holds && rank == 0) {
            next[digit] += all;
            for (int word = 0; word < WORDS; ++word) holders[digit][word] = 0;
        }
    }
#endif
}
