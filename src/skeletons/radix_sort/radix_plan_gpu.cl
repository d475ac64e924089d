// One group turns the counts into starts and routes.

#define STRETCH 16

KERNEL void run(RADIX_PARAMS) {
    local ulong sums[PLACES * DIGITS / STRETCH];
    local uint differs;
    const long n = RADIX_LENGTH;
    const int me = get_local_id(0);
    if (me == 0) differs = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = me; k < PLACES * DIGITS / STRETCH; k += GROUP) {
        ulong sum = 0;
        bool is_split = false;
        for (int digit = k * STRETCH; digit < (k + 1) * STRETCH; ++digit) {
            sum += plan[digit];
            is_split |= plan[digit] != 0 && plan[digit] != n;
        }
        sums[k] = sum;
        if (is_split) atomic_or(&differs, 1U << k * STRETCH / DIGITS);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = me; k < PLACES * DIGITS / STRETCH; k += GROUP) {
        ulong next = 0;
        for (int earlier = k - k % (DIGITS / STRETCH); earlier < k; ++earlier) next += sums[earlier];
        for (int digit = k * STRETCH; digit < (k + 1) * STRETCH; ++digit) {
            const ulong keys = plan[digit];
            plan[digit] = next;
            next += keys;
        }
    }
    if (me == 0) write_routes(plan, differs);
}
