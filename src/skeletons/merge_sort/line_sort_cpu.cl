// Sorts each of `lines` runs of `n` positions by itself, stably. Each chunk has room for two of them in `scratch`.

OUTLINED void work(long me, KERNEL_PARAMS, long chunks, long lines, long n, global Value* scratch) {
    KERNEL_ENV
    const Share share = share_of(lines, chunks, me);
    for (long line = share.begin; line < share.end; ++line) {
        global Value* sorted = scratch + 2 * me * n;
        global Value* other = sorted + n;
        insert_all(&env, sorted, line * n, 0, n);
        for (long width = FIRST_RUN; width < n; width *= 2) {
            global Value* const from = sorted;
            merge_range(&env, from, other, width, 0, n, n);
            sorted = other;
            other = from;
        }
        for (long k = 0; k < n; ++k) write_sorted(&env, line * n + k, sorted[k]);
    }
}

KERNEL void run(KERNEL_PARAMS, long chunks, long lines, long n, global Value* scratch) {
    if (get_global_id(0) < chunks) work(get_global_id(0), KERNEL_ARGUMENTS, chunks, lines, n, scratch);
}
