// A fixed grid folds the elements into one partial for each group. If there are several, a second launch of one
// group folds the `partial_count` partials. The order depends on the length alone, so results are repeatable.

// In work-item order, for a group of any size. Valid in work-item 0.
INLINE Value fold_group(const Env* env, local Value* shared, Value mine) {
    const int me = get_local_id(0);
    shared[me] = mine;
    for (int span = 1; span < GROUP; span *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if ((me & (2 * span - 1)) == 0 && me + span < GROUP) {
            mine = combine(env, mine, shared[me + span]);
            shared[me] = mine;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return mine;
}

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

KERNEL void run(KERNEL_PARAMS, global Value* partials, long partial_count
#if POSTS
                ,
                ulong mailbox, long ticket
#endif
) {
    KERNEL_ENV
    local Value shared[GROUP];
    const int me = get_local_id(0);
    const long n = partial_count == 0 ? stage_length(&env) : 0;
    const long tiles = CEIL_DIV(n, TILE);
    Value total = identity();
    Value lost = identity();

    const int share = CEIL_DIV((int)partial_count, GROUP);
    for (int k = me * share; k < min((me + 1) * share, (int)partial_count); ++k)
        absorb(&env, &total, &lost, partials[k]);

#if COMMUTES
    for (long tile = get_group_id(0); tile < tiles; tile += get_num_groups(0)) {
        absorb(&env, &total, &lost, fold_items(&env, tile * TILE, me * WIDTH, GROUP * WIDTH, n));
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
    if (me != 0) return;
    if (get_num_groups(0) == 1) {
        finish(&env, total);
#if POSTS
        post_results(&env, (global ulong2*)mailbox, ticket);
#endif
    } else {
        partials[get_group_id(0)] = total;
    }
}
