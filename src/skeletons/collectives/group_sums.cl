// Running sums of a `Count`, which is `uint` or `ulong`, across a warp and then across the warps of a group.

// Without shuffles, a few work-items each add up a stretch of the others' counts. A gap after each spreads them over
// the banks.
#define SUMMED_STRETCH 16
#define STRETCHES CEIL_DIV(GROUP, SUMMED_STRETCH)

typedef struct {
#if HAS_SHUFFLES
    Count of_warps[WARPS];
#else
    Count in_stretch[GROUP + STRETCHES];
    Count of_stretches[STRETCHES];
#endif
} Sums;

// The sum of those before number `own`.
INLINE Count sum_before(local const Count* counts, int count, int own, Count* total) {
    Count before = 0;
    *total = 0;
    UNROLL
    for (int k = 0; k < count; ++k) {
        if (k == own) before = *total;
        *total += counts[k];
    }
    return before;
}

#if HAS_SHUFFLES
#define SHUFFLED_COUNT(shuffle, count, lane)                                                                           \
    (sizeof(Count) == 8 ? upsample(shuffle((ulong)count >> 32, lane), shuffle(count, lane)) : shuffle(count, lane))

INLINE Count sum_before_lane(local Sums* sums, Count mine, Count* warp_total) {
    Count sum = mine;
    UNROLL
    for (int distance = 1; distance < WARP; distance *= 2) {
        const Count below = SHUFFLED_COUNT(shuffle_up, sum, distance);
        if (lane_number() >= distance) sum += below;
    }
    *warp_total = SHUFFLED_COUNT(shuffle_from, sum, WARP - 1);
    return sum - mine;
}

// A barrier must come between two calls.
INLINE Count sum_before_warp(local Sums* sums, Count warp_total, Count* total) {
    if (lane_number() == 0) sums->of_warps[warp_number()] = warp_total;
    barrier(CLK_LOCAL_MEM_FENCE);
    return sum_before(sums->of_warps, WARPS, warp_number(), total);
}
#else
INLINE Count sum_before_lane(local Sums* sums, Count mine, Count* warp_total) {
    const int me = get_local_id(0);
    sums->in_stretch[me + me / SUMMED_STRETCH] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < STRETCHES) {
        Count sum = 0;
        UNROLL
        for (int k = 0; k < SUMMED_STRETCH; ++k) {
            if (GROUP % SUMMED_STRETCH != 0 && me * SUMMED_STRETCH + k >= GROUP) continue;
            const Count next = sums->in_stretch[me * (SUMMED_STRETCH + 1) + k];
            sums->in_stretch[me * (SUMMED_STRETCH + 1) + k] = sum;
            sum += next;
        }
        sums->of_stretches[me] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return sum_before(sums->of_stretches, STRETCHES, me / SUMMED_STRETCH, warp_total) +
           sums->in_stretch[me + me / SUMMED_STRETCH];
}

INLINE Count sum_before_warp(local Sums* sums, Count warp_total, Count* total) {
    *total = warp_total;
    return 0;
}
#endif

INLINE Count sum_before_member(local Sums* sums, Count mine, Count* total) {
    Count warp_total;
    const Count in_warp = sum_before_lane(sums, mine, &warp_total);
    return in_warp + sum_before_warp(sums, warp_total, total);
}
