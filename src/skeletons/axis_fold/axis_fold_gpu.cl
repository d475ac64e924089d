// What the folds along an axis share. The axis has `n` positions, in `segments` of `length`, and each segment has a
// result.

// Folds the values of `count` work-items that are `distance` apart, in their order. Valid in the first, whose `number`
// among them is 0.
INLINE Value fold_team(const Env* env, local Value* shared, Value mine, int number, int count, int distance) {
    const int me = get_local_id(0);
    if (count > 1) shared[me] = mine;
    for (int span = 1; span < count; span *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if ((number & (2 * span - 1)) == 0) {
            mine = combine(env, mine, shared[me + span * distance]);
            shared[me] = mine;
        }
    }
    return mine;
}

INLINE void store_total(const Env* env, long position, Value total) {
    Item none;
    store_value(env, position, emit(env, position, &none, total, total, total));
}
