// What one core does of a sort.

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

// `to[0]` stands for position `origin`.
INLINE void insert_all(const Env* env, global Value* to, long origin, long begin, long end) {
    for (long i = begin; i < end; ++i) {
        const Item item = load_item(env, origin + i);
        const Value value = compute(env, origin + i, &item);
        long at = i;
        for (; at % FIRST_RUN != 0 && precedes(env, value, to[at - 1]); --at) to[at] = to[at - 1];
        to[at] = value;
    }
}
