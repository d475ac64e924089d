// Folds along an axis that is not the last, and has `n` positions in `segments` of `length`. A block of TABLE_SIZE
// columns keeps its totals on the stack, while the rows stream past.

#define ROWS_IN_RUN 32

// Makes a function that folds `count` steps of `step` columns, from `left` on, over the rows from `begin` to `end`.
#define DEFINE_FOLD_BLOCK(name, step, most, Type, ItemType, suffix, load, store)                                       \
    INLINE void name(Env* env, long start, long begin, long end, long columns, long left, int count, long output) {    \
        Type totals[most];                                                                                             \
        Type lost[most];                                                                                               \
        Type runs[most];                                                                                               \
        for (int j = 0; j < count; ++j) totals[j] = lost[j] = identity##suffix();                                      \
        for (long top = begin; top < end; top += ROWS_IN_RUN) {                                                        \
            for (int j = 0; j < count; ++j) runs[j] = identity##suffix();                                              \
            for (long k = top; k < min(top + ROWS_IN_RUN, end); ++k) {                                                 \
                env->axis2 = k;                                                                                        \
                LOOP##suffix for (int j = 0; j < count; ++j) {                                                         \
                    env->axis3 = left + j * step;                                                                      \
                    const long i = start + k * columns + env->axis3;                                                   \
                    const ItemType item = load(env, i);                                                                \
                    runs[j] = combine##suffix(env, runs[j], COMPUTE##suffix(env, i, &item));                           \
                }                                                                                                      \
            }                                                                                                          \
            for (int j = 0; j < count; ++j) absorb##suffix(env, &totals[j], &lost[j], runs[j]);                        \
        }                                                                                                              \
        for (int j = 0; j < count; ++j) store(env, output + left + j * step, totals[j]);                               \
    }

#define COMPUTE compute
#define LOOP
INLINE void store_total(const Env* env, long i, Value total) {
    const Item none = {0};
    store_value(env, i, emit(env, i, &none, total, total, total));
}
DEFINE_FOLD_BLOCK(fold_single_columns, 1, (WIDTH > 1 ? WIDTH : TABLE_SIZE), Value, Item, , load_item, store_total)

#if WIDTH > 1
#define LOOP_lanes LIGHT_LOOP
#define COMPUTE_lanes(env, i, items) (read_ahead(env, i), compute_lanes(env, i, items, ALL_LANES))
INLINE void store_totals(const Env* env, long i, ValueLanes totals) {
    const ItemLanes none = {0};
    store_lanes(env, i, emit_lanes(env, i, &none, totals, totals, totals, ALL_LANES), false);
}
DEFINE_FOLD_BLOCK(fold_vector_columns, WIDTH, TABLE_SIZE / WIDTH, ValueLanes, ItemLanes, _lanes, load_lanes,
                  store_totals)
#endif

OUTLINED void work(long me, KERNEL_PARAMS, long chunks, long planes, long n, long columns, long segments, long length) {
    KERNEL_ENV
    const long across = CEIL_DIV(columns, TABLE_SIZE);
    const Share share = share_of(planes * segments * across, chunks, me);
    for (long block = share.begin; block < share.end; ++block) {
        const long result = quotient(block, across);
        const long left = (block - result * across) * TABLE_SIZE;
        const int width = min(columns - left, (long)TABLE_SIZE);
        env.axis1 = quotient(result, segments);
        const long start = env.axis1 * n * columns;
        const long begin = (result - env.axis1 * segments) * length;
        const long end = min(begin + length, n);
        const int done = WIDTH > 1 ? width - width % WIDTH : 0;
#if WIDTH > 1
        if (done > 0) fold_vector_columns(&env, start, begin, end, columns, left, done / WIDTH, result * columns);
#endif
        if (done < width)
            fold_single_columns(&env, start, begin, end, columns, left + done, width - done, result * columns);
    }
}

KERNEL void run(KERNEL_PARAMS, long chunks, long planes, long n, long columns, long segments, long length) {
    if (get_global_id(0) < chunks)
        work(get_global_id(0), KERNEL_ARGUMENTS, chunks, planes, n, columns, segments, length);
}
