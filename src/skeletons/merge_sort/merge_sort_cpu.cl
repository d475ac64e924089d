// A stable merge sort. With `span` 0, blocks that fit the cache are computed and sorted, with `from` as scratch.
// Otherwise runs of `span` elements are merged in pairs, each work-item making one chunk of the output.

#define FIRST_RUN 4

// The first elements of both runs that are not merged before `position`, a multiple of TABLE_SIZE from their start.
// Each search stays between the splits of the halves around it, so no two splits cross.
INLINE long2 split_by_halving(const Env* env, global const Value* from, Runs runs, long position) {
    long2 low = (long2)(runs.begin, runs.middle);
    long2 high = (long2)(runs.middle, runs.end);
    for (long first = runs.begin, last = runs.end; position != first;) {
        if (position == last) return high;
        const long middle = first + CEIL_DIV(last - first, 2 * TABLE_SIZE) * TABLE_SIZE;
        const long from_a = split_runs(env, from + low.x, high.x - low.x, from + low.y, high.y - low.y, middle - first);
        const long2 split = low + (long2)(from_a, middle - first - from_a);
        if (position < middle) {
            high = split;
            last = middle;
        } else {
            low = split;
            first = middle;
        }
    }
    return low;
}

// Makes [begin, end) of the merged runs.
INLINE void merge_range(const Env* env, global const Value* from, global Value* to, long span, long begin, long end,
                        long n) {
    for (long i = begin; i < end;) {
        const Runs runs = runs_at(i, span, n);
        const long stop = min(end, runs.end);
        const long2 first = split_by_halving(env, from, runs, i);
        const long2 limit = split_by_halving(env, from, runs, stop);
        long a = first.x;
        long b = first.y;
        // Neither run can end within a stretch, so its steps need no test but the comparison.
        for (long stretch; (stretch = min(limit.x - a, limit.y - b)) > 0;) {
            for (const long last = i + stretch; i < last; ++i) {
                const bool takes_b = precedes(env, from[b], from[a]);
                to[i] = from[a + ((b - a) & -(long)takes_b)];
                a += !takes_b;
                b += takes_b;
            }
        }
        for (long rest = a < limit.x ? a : b; i < stop; ++i) to[i] = from[rest++];
    }
}

INLINE void insert_all(const Env* env, global Value* to, long begin, long end) {
    for (long i = begin; i < end; ++i) {
        const Item item = load_item(env, i);
        const Value value = compute(env, i, &item);
        long at = i;
        for (; at % FIRST_RUN != 0 && precedes(env, value, to[at - 1]); --at) to[at] = to[at - 1];
        to[at] = value;
    }
}

// TABLE_SIZE, the length of a block, is FIRST_RUN times a power of four, so that a block ends up in `to`.
OUTLINED void work(long me, KERNEL_PARAMS, long chunks, global Value* from, global Value* to, long span, long is_last) {
    KERNEL_ENV
    const long n = stage_length(&env);
    const long size = CEIL_DIV(CEIL_DIV(n, TABLE_SIZE), chunks) * TABLE_SIZE;
    const long end = min((me + 1) * size, n);
    const long step = span == 0 ? TABLE_SIZE : size;
    for (long begin = me * size; begin < end; begin += step) {
        const long stop = min(begin + step, end);
        if (span == 0) insert_all(&env, to, begin, stop);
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
