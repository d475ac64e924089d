// A fixed grid folds the elements into one partial for each group, and one group then folds those. With PTX that is the
// last group to finish. Otherwise it is a second launch, with a `partial_count`. The order depends on the length
// alone, so results are repeatable.

INLINE Value fold_items(const Env* env, long tile_start, int offset, int stride, long n) {
    const long first = tile_start + offset;
    Value run = identity();
    if (ITEMS > 1 && n - tile_start >= TILE) {
        Item items[ITEMS];
        load_items(env, first, stride, true, TILE, items);
        run = compute(env, first, &items[0]);
        UNROLL
        for (int k = 1; k < ITEMS; ++k) run = combine(env, run, compute(env, first + OFFSET_OF(k, stride), &items[k]));
        return run;
    }
    const int room = room_after(first, n);
    NO_UNROLL
    for (int k = 0; k < ITEMS && OFFSET_OF(k, stride) < room; ++k) {
        const Item item = load_item(env, first + OFFSET_OF(k, stride));
        run = combine(env, run, compute(env, first + OFFSET_OF(k, stride), &item));
    }
    return run;
}

#if HAS_PTX
// No group waits in a loop, since NVIDIA's compiler crashes on one after some stages with branches.
INLINE bool arrives_last(Signals signals, uint others) {
    uint earlier;
    asm volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;"
                 : "=r"(earlier)
                 : "l"(counter_of(signals)), "r"(others)
                 : "memory");
    return earlier == others;
}

INLINE Value published_partial(Signals signals, int number) {
    Carry partial;
    fetch_state(state_of(signals, number, SPACING), signals.tag, &partial);
    return partial.total;
}
#define PARTIAL(number) published_partial(signals, number)
#else
#define PARTIAL(number) partials[number]
#endif

// This work-item's share of them.
INLINE Value fold_partials(const Env* env, global const Value* partials, Signals signals, int count) {
    const int me = member_number();
    const int share = CEIL_DIV(count, GROUP);
    Value total = identity();
    Value lost = identity();
    _Pragma("unroll 4") for (int k = me * share; k < min((me + 1) * share, count); ++k)
        absorb(env, &total, &lost, PARTIAL(k));
    return total;
}

KERNEL void run(KERNEL_PARAMS, global Value* partials, long partial_count, global ulong* words, long tag
#if POSTS
                ,
                ulong mailbox, long ticket
#endif
) {
    KERNEL_ENV
    const Signals signals = {words, tag};
    local Value shared[FOLD_SCRATCH];
    const int me = member_number();
    const long n = HAS_PTX || partial_count == 0 ? stage_length(&env) : 0;
    const long tiles = CEIL_DIV(n, TILE);
    // A length on the device may be far below the bound that the grid was made for.
    const int groups = HAS_PTX ? clamp(tiles, 1L, (long)get_num_groups(0)) : get_num_groups(0);
    if (HAS_PTX && get_group_id(0) >= groups) return;
    Value total = HAS_PTX ? identity() : fold_partials(&env, partials, signals, partial_count);
    Value lost = identity();

#if COMMUTES
    local int is_over;
    if (STOPS_EARLY) {
        if (me == 0) is_over = has_stopped(signals);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (long tile = get_group_id(0); tile < tiles && !(STOPS_EARLY && is_over); tile += get_num_groups(0)) {
        // Read beside the tile, so that it adds no wait, and by one work-item, since reads of one word take turns.
        const bool is_known = me == 0 && has_stopped(signals);
        absorb(&env, &total, &lost, fold_items(&env, tile * TILE, me * WIDTH, GROUP * WIDTH, n));
        if (!STOPS_EARLY) continue;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (is_known || total.out0 != identity().out0) is_over = true;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me == 0 && is_over && !is_known) stop(signals);
    }
#else
    // Groups take runs of tiles, and work-items runs of elements. Only work-item 0 keeps a total.
    const long tiles_each = CEIL_DIV(tiles, (long)get_num_groups(0));
    const long first_tile = get_group_id(0) * tiles_each;
    for (long tile = first_tile; tile < min(first_tile + tiles_each, tiles); ++tile) {
        const Value run = fold_group(&env, shared, fold_items(&env, tile * TILE, me * ITEMS, WIDTH, n));
        if (me == 0) absorb(&env, &total, &lost, run);
    }
#endif

    total = fold_group(&env, shared, total);
#if HAS_PTX
    local int is_last;
    if (groups > 1) {
        const Carry own = {total, identity()};
        if (me == 0) {
            publish(state_of(signals, get_group_id(0), SPACING), tag, HAS_OWN_TOTAL, own);
            is_last = arrives_last(signals, groups - 1);
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        if (!is_last) return;
        total = fold_group(&env, shared, fold_partials(&env, partials, signals, groups));
    }
#endif
    if (me != 0) return;
    if (HAS_PTX || get_num_groups(0) == 1) {
        finish(&env, total);
#if POSTS
        post_results(&env, (global ulong2*)mailbox, ticket);
#endif
    } else {
        partials[get_group_id(0)] = total;
    }
}
