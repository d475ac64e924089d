// One stage of a resident kernel. Its positions are cut into pieces of PIECE, which the `members` of a crew take in
// turn. The pieces alone decide the order of a fold, so its result does not depend on how many groups have started.

#define PHASE_PARAMS KERNEL_PARAMS, uint member, uint members, local ulong *scratch, uint4 extents

// Only the kernel itself can declare local memory.
#undef START_TALLY
#define START_TALLY
#if 0 TALLIED(COUNT_FIELD) > 0
#undef START_TALLY
#define START_TALLY                                                                                                    \
    local Tally* shared_tallies = (local Tally*)scratch;                                                               \
    Tallies tallies;
#endif

INLINE uint count_pieces(uint4 extents) {
    return (extents.s0 * extents.s1 * extents.s2 * extents.s3 + PIECE - 1) / PIECE;
}

#if IS_REDUCTION
// The values of the first `count` work-items, in their order. Valid in work-item 0.
INLINE Value fold_group(const Env* env, local Value* shared, Value mine, uint count) {
    const uint me = get_local_id(0);
    shared[me] = mine;
    for (uint span = 1; span < count; span *= 8) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if ((me & (8 * span - 1)) == 0) {
            UNROLL
            for (uint k = 1; k < 8; ++k) {
                if (me + k * span < count) mine = combine(env, mine, shared[me + k * span]);
            }
            shared[me] = mine;
        }
    }
    return mine;
}

// Of the partials, or if there are none of the elements.
INLINE Value fold_range(const Env* env, local ulong* scratch, global const Value* partials, uint first, uint end) {
    const uint count = end - min(first, end);
    const uint share = CEIL_DIV(count, GROUP);
    const uint from = get_local_id(0) * share;
    Value total = identity();
    Value lost = identity();
    for (uint i = first + from; i < first + min(from + share, count); ++i) {
        if (partials != 0) {
            absorb(env, &total, &lost, partials[i]);
        } else {
            const Item item = load_item(env, i);
            absorb(env, &total, &lost, compute(env, i, &item));
        }
    }
    return fold_group(env, (local Value*)scratch, total, min(count, (uint)GROUP));
}

INLINE void fold_pieces(PHASE_PARAMS, global Value* partials) {
    KERNEL_ENV
    const uint n = stage_length(&env);
    for (uint piece = member; piece < count_pieces(extents); piece += members) {
        const Value total = fold_range(&env, scratch, 0, piece * PIECE, min(piece * PIECE + PIECE, n));
        if (get_local_id(0) == 0) partials[piece] = total;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

INLINE void fold_whole(PHASE_PARAMS, global const Value* partials) {
    KERNEL_ENV
    const Value total =
        fold_range(&env, scratch, partials, 0, partials != 0 ? count_pieces(extents) : stage_length(&env));
    if (get_local_id(0) == 0) finish(&env, total);
}
#else
INLINE void store_at(Env* env, uint4 extents, uint i) {
#if IS_GRID
    const uint row = RANK > 1 ? i / extents.s3 : 0;
    const uint plane = RANK > 2 ? row / extents.s2 : 0;
    const uint outermost = RANK > 3 ? plane / extents.s1 : 0;
    env->axis0 = outermost;
    env->axis1 = plane - outermost * extents.s1;
    env->axis2 = row - plane * extents.s2;
    env->axis3 = i - row * extents.s3;
#endif
    const Item item = load_item(env, i);
    store_value(env, i, compute(env, i, &item));
}

INLINE void store_pieces(PHASE_PARAMS) {
    KERNEL_ENV
    const uint n = stage_length(&env);
#if 0 TALLIED(COUNT_FIELD) > 0
    for (uint piece = member; piece < count_pieces(extents); piece += members) {
        tallies = no_tallies();
        for (uint i = piece * PIECE + get_local_id(0); i < min(piece * PIECE + PIECE, n); i += GROUP)
            store_at(&env, extents, i);
        FINISH_TALLY(piece)
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#elif HAS_PTX
    // The first is the same at every step, so the compiler can work out its addresses once. PoCL loses this store when
    // a group has several work-items.
    const uint first = member * GROUP + get_local_id(0);
    if (first < n) store_at(&env, extents, first);
    for (uint i = first + members * GROUP; i < n; i += members * GROUP) store_at(&env, extents, i);
#else
    for (uint i = member * GROUP + get_local_id(0); i < n; i += members * GROUP) store_at(&env, extents, i);
#endif
}
#endif
