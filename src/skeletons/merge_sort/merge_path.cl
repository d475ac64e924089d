// How many of the first `diagonal` elements of a stable merge come from `a`. Whatever `precedes` answers, the search
// ends, and gives a split that lies within both runs. The splits of a comparator that is no strict order may cross,
// though, and pieces merged between them would then repeat some elements and lose others.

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

INLINE void write_sorted(const Env* env, long i, Value value) {
    store_value(env, i, emit(env, i, 0, value, value, value));
}
