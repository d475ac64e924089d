// Counts the digits of every place. Also clears the first `words_per_tile` words of look-back state for each tile.

#define COPIES (TABLE_SIZE / DIGITS / PLACES)

KERNEL void run(RADIX_PARAMS, global uint* states, long tile, long words_per_tile) {
    local uint counts[PLACES * DIGITS * COPIES];
    const long n = RADIX_LENGTH;
    const int me = get_local_id(0);
    for (long k = get_global_id(0); k < CEIL_DIV(n, tile) * words_per_tile; k += get_global_size(0)) states[k] = 0;
    const long first_start = get_group_id(0) * (long)(GROUP * LOADS);
    const int cells = first_start < n ? PLACES * DIGITS : 0;
    for (int k = me; k < cells * COPIES; k += GROUP) counts[k] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (long start = first_start; start < n; start += get_global_size(0) * LOADS)
        count_tile(counts, COPIES, input, start, n, 0, PLACES);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = me; k < cells; k += GROUP) {
        ulong sum = 0;
        for (int copy = 0; copy < COPIES; ++copy) sum += counts[k * COPIES + copy];
        add_to_count(plan + k, sum);
    }
}
