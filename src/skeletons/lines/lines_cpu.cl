// A work-item takes whole rows, which the cache holds from one phase to the next. A row is at least a vector long, and
// its last vector ends with it, so it may overlap the one before. The totals are the same in every lane.

#define RUN 16

#if WIDTH > 1
DEFINE_ABSORB(absorb_lanes, ValueLanes, combine_lanes, FLOAT_SUMS, MEASURE_LOST)

#define FORM(name) name##Lanes
#define form(name) name##_lanes
#define load_form load_lanes
#define store_form(env, i, values) store_lanes(env, i, values, bypasses_cache)

#define ASK_FOR_OUTPUT(name, type, carrier, is_aligned) ASK_FOR(env->name + i);

// The phases leave the memory idle, so they fetch the next row, and the place of this one's results.
INLINE void ask_ahead(const Env* env, long i, long ahead) {
    STREAMS(PREFETCH)
    if (HAS_POSITION_RESULTS && ahead % WIDTH != 0) {
        OUTPUTS(ASK_FOR_OUTPUT)
    }
}

#define FORGET_LANES(name, type, carrier, is_aligned)                                                                  \
    {                                                                                                                  \
        SPREAD(type) each = {values.name};                                                                             \
        for (int lane = 0; lane < count; ++lane) each.lane[lane] = identity().name;                                    \
        values.name = each.all;                                                                                        \
    }

INLINE ValueLanes without_first(ValueLanes values, int count) {
    VALUES(FORGET_LANES)
    return values;
}

#define SPREAD_TOTAL(name, type, carrier, is_aligned) values.name = (LANES(type))(value.name);

INLINE ValueLanes in_all_lanes(const Env* env, ValueLanes values) {
    const Value value = fold_across(env, values);
    VALUES(SPREAD_TOTAL)
    return values;
}
#else
#define FORM(name) name
#define form(name) name
#define load_form load_item
#define store_form store_value
#define ask_ahead(env, i, ahead)
#define without_first(values, count) values
#define in_all_lanes(env, values) values
#endif

#define COUNT_PHASE(number) +1
INLINE bool is_last(int phase) { return phase + 1 == 0 PHASES(COUNT_PHASE); }

#define KEPT_AT(step) &kept[TABLE_SIZE > 0 ? (step) : 0]

#define FOLD_PHASE(number)                                                                                             \
    {                                                                                                                  \
        const int phase = number;                                                                                      \
        const long steps = CEIL_DIV(n, WIDTH);                                                                         \
        FORM(Value) total = form(identity)();                                                                          \
        FORM(Value) lost = total;                                                                                      \
        for (long step = 0; step < steps;) {                                                                           \
            FORM(Value) run = form(identity)();                                                                        \
            for (const long stop = min(step + RUN, steps); step < stop; ++step) {                                      \
                env->axis3 = min(step * WIDTH, n - WIDTH);                                                             \
                const FORM(Item) item = load_form(env, start + env->axis3);                                            \
                if (is_last(phase)) ask_ahead(env, start + env->axis3, n);                                             \
                FORM(Value) own = terms##number(env, start + env->axis3, &item, *totals, KEPT_AT(step));               \
                if (env->axis3 != step * WIDTH) own = without_first(own, step * WIDTH - env->axis3);                   \
                run = form(combine)(env, run, own);                                                                    \
            }                                                                                                          \
            form(absorb)(env, &total, &lost, run);                                                                     \
        }                                                                                                              \
        total = in_all_lanes(env, total);                                                                              \
        VALUES(TAKE_IF_OF_PHASE)                                                                                       \
    }

INLINE void fold_phases(Env* env, long start, long n, Kept* kept, FORM(Value) * totals){PHASES(FOLD_PHASE)}

OUTLINED void work(long me, KERNEL_PARAMS, long chunks, long rows, long n, long bypasses_cache) {
    KERNEL_ENV
    Kept kept[TABLE_SIZE + 1];
    const Share share = share_of(rows, chunks, me);
    for (long row = share.begin; row < share.end; ++row) {
        env.axis2 = row;
        FORM(Value) totals = form(identity)();
        fold_phases(&env, row * n, n, kept, &totals);
#if WIDTH > 1
        finish_line(&env, row, first_lanes(totals));
#else
        finish_line(&env, row, totals);
#endif
        for (long step = 0; HAS_POSITION_RESULTS && step * WIDTH < n; ++step) {
            env.axis3 = min(step * WIDTH, n - WIDTH);
            const long i = row * n + env.axis3;
            const FORM(Item) item = load_form(&env, i);
            store_form(&env, i, results_at(&env, i, &item, totals, KEPT_AT(step)));
        }
    }
    FINISH_STORES();
}

KERNEL void run(KERNEL_PARAMS, long chunks, long rows, long n, long bypasses_cache) {
    if (get_global_id(0) < chunks) work(get_global_id(0), KERNEL_ARGUMENTS, chunks, rows, n, bypasses_cache);
}
