// A stable merge sort. With `span` 0, blocks that fit the cache are computed and sorted, with `from` as scratch.
// Otherwise runs of `span` elements are merged in pairs, each work-item making one chunk of the output.

// TABLE_SIZE, the length of a block, is FIRST_RUN times a power of four, so that a block ends up in `to`.
OUTLINED void work(long me, KERNEL_PARAMS, long chunks, global Value* from, global Value* to, long span, long is_last) {
    KERNEL_ENV
    const long n = stage_length(&env);
    const long size = CEIL_DIV(CEIL_DIV(n, TABLE_SIZE), chunks) * TABLE_SIZE;
    const long end = min((me + 1) * size, n);
    const long step = span == 0 ? TABLE_SIZE : size;
    for (long begin = me * size; begin < end; begin += step) {
        const long stop = min(begin + step, end);
        if (span == 0) insert_all(&env, to, 0, begin, stop);
        bool goes_back = span == 0;
        for (long width = span == 0 ? FIRST_RUN : span; width < (span == 0 ? TABLE_SIZE : span + 1); width *= 2) {
            merge_range(&env, goes_back ? to : from, goes_back ? from : to, width, begin, stop, n);
            goes_back = !goes_back;
        }
        for (long i = begin; is_last && i < stop; ++i) write_sorted(&env, i, to[i]);
    }
}

KERNEL void run(KERNEL_PARAMS, long chunks, global Value* from, global Value* to, long span, long is_last) {
    if (get_global_id(0) < chunks) work(get_global_id(0), KERNEL_ARGUMENTS, chunks, from, to, span, is_last);
}
