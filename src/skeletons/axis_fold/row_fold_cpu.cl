// Folds along the last axis, which has `n` positions in `segments` of `length`. Only a fold that commutes is given
// lanes.

#if WIDTH > 1
INLINE ValueLanes lanes_at(Env* env, long start, long k) {
    env->axis3 = k;
    read_ahead(env, start + k);
    const ItemLanes items = load_lanes(env, start + k);
    return compute_lanes(env, start + k, &items, ALL_LANES);
}

// Whole runs, whose lanes meet only at the end.
INLINE Value fold_runs(Env* env, long start, long k, long end) {
    ValueLanes total = identity_lanes();
    ValueLanes lost = identity_lanes();
    for (; k < end; k += RUN * WIDTH) {
        ValueLanes run = identity_lanes();
        LIGHT_LOOP
        for (int j = 0; j < RUN; ++j) run = combine_lanes(env, run, lanes_at(env, start, k + j * WIDTH));
        absorb_lanes(env, &total, &lost, run);
    }
    return fold_across(env, total);
}
#endif

// One short run, which needs no carried error.
INLINE Value fold_run(Env* env, long start, long k, long end) {
    Value run = identity();
#if WIDTH > 1
    if (k + WIDTH <= end) {
        ValueLanes lanes = lanes_at(env, start, k);
        NO_UNROLL
        for (k += WIDTH; k + WIDTH <= end; k += WIDTH) lanes = combine_lanes(env, lanes, lanes_at(env, start, k));
        run = fold_across(env, lanes);
    }
#endif
    TAIL_LOOP
    for (; k < end; ++k) {
        env->axis3 = k;
        const Item item = load_item(env, start + k);
        run = combine(env, run, compute(env, start + k, &item));
    }
    return run;
}

OUTLINED void work(long me, KERNEL_PARAMS, long chunks, long rows, long n, long segments, long length) {
    KERNEL_ENV
    const Share share = share_of(rows * segments, chunks, me);
    const Item none = {0};
    if (n <= RUN * WIDTH && segments == 1) {
        for (long row = share.begin; row < share.end; ++row) {
            env.axis2 = row;
            const Value total = fold_run(&env, row * n, 0, n);
            store_value(&env, row, emit(&env, row, &none, total, total, total));
        }
        return;
    }
    for (long result = share.begin; result < share.end; ++result) {
        env.axis2 = result / segments;
        const long begin = result % segments * length;
        const long end = min(begin + length, n);
        Value total = identity();
        Value lost = identity();
        const long rest = WIDTH > 1 ? end - max(end - begin, 0L) % (RUN * WIDTH) : begin;
#if WIDTH > 1
        total = fold_runs(&env, env.axis2 * n, begin, rest);
#endif
        for (long k = rest; k < end; k += RUN * WIDTH)
            absorb(&env, &total, &lost, fold_run(&env, env.axis2 * n, k, min(k + RUN * WIDTH, end)));
        store_value(&env, result, emit(&env, result, &none, total, total, total));
    }
}

KERNEL void run(KERNEL_PARAMS, long chunks, long rows, long n, long segments, long length) {
    if (get_global_id(0) < chunks) work(get_global_id(0), KERNEL_ARGUMENTS, chunks, rows, n, segments, length);
}
