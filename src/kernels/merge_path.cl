// How many of the first `diagonal` elements of a stable merge come from `a`. Whatever `precedes` answers, the search
// ends, and gives a split that lies within both runs.

#define DEFINE_SPLIT_OF_MERGE(function, Index, space)                                                                  \
    INLINE Index function(const Env* env, space const Value* a, Index a_size, space const Value* b, Index b_size,      \
                          Index diagonal) {                                                                            \
        Index low = max(diagonal - b_size, (Index)0);                                                                  \
        Index high = min(diagonal, a_size);                                                                            \
        while (low < high) {                                                                                           \
            const Index middle = low + ((high - low) >> 1);                                                            \
            const bool takes_b = precedes(env, b[diagonal - 1 - middle], a[middle]);                                   \
            high = takes_b ? middle : high;                                                                            \
            low = takes_b ? low : middle + 1;                                                                          \
        }                                                                                                              \
        return low;                                                                                                    \
    }

DEFINE_SPLIT_OF_MERGE(split_runs, long, global)

// The two runs of `span` elements that are merged into `position`.
typedef struct {
    long begin;
    long middle;
    long end;
} Runs;

INLINE Runs runs_at(long position, long span, long n) {
    const long begin = position - position % (2 * span);
    const Runs runs = {begin, min(begin + span, n), min(begin + 2 * span, n)};
    return runs;
}

INLINE long split_at(const Env* env, global const Value* from, Runs runs, long position) {
    return split_runs(env, from + runs.begin, runs.middle - runs.begin, from + runs.middle, runs.end - runs.middle,
                      position - runs.begin);
}

INLINE void write_sorted(const Env* env, long i, Value value) {
    store_value(env, i, emit(env, i, 0, value, value, value));
}
