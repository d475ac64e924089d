// A work-item's ITEMS of a sort in local memory.

DEFINE_SPLIT_OF_MERGE(split_tile, int, local)

// This work-item's part of the merge of [begin, middle) and [middle, end). Gives where it starts and ends in the first
// of those; the end is -1 for the last part, which takes all that is left.
INLINE int2 merge_items(const Env* env, local const Value* tile, int begin, int middle, int end, int first,
                        Value* items) {
    if (first >= end) return (int2)(0, -1);
    const int from_a = split_tile(env, tile + begin, middle - begin, tile + middle, end - middle, first - begin);
    int a = begin + from_a;
    int b = middle + (first - begin - from_a);
    Value x = tile[min(a, end - 1)];
    Value y = tile[min(b, end - 1)];
    UNROLL
    for (int k = 0; k < ITEMS; ++k) {
        const bool takes_b = b < end && (a >= middle || precedes(env, y, x));
        items[k] = takes_b ? y : x;
        a += !takes_b;
        b += takes_b;
        const Value next = tile[min(takes_b ? b : a, end - 1)];
        x = takes_b ? x : next;
        y = takes_b ? next : y;
    }
    return (int2)(begin + from_a, first + ITEMS >= end ? -1 : a);
}

INLINE void swap_neighbours(const Env* env, Value* items, int count, int first) {
    UNROLL
    for (int k = first; k + 1 < ITEMS; k += 2) {
        const Value x = items[k];
        const Value y = items[k + 1];
        const bool swaps = k + 1 < count && precedes(env, y, x);
        items[k] = swaps ? y : x;
        items[k + 1] = swaps ? x : y;
    }
}

// Swaps only neighbours, which keeps it stable. Unrolled, its tests would not fit in AMD's scalar registers.
INLINE void sort_items(const Env* env, Value* items, int count) {
#if HAS_PTX
    UNROLL
#else
    NO_UNROLL
#endif
    for (int round = 0; round < ITEMS; round += 2) {
        swap_neighbours(env, items, count, 0);
        if (round + 1 < ITEMS) swap_neighbours(env, items, count, 1);
    }
}

// Puts the items back, unless the pieces of this round's merges fail to meet end to end. The comparator is then no
// strict order, and the elements stay where they were. The whole group calls it.
INLINE void keep_merged(const Value* items, int2 piece, int width, bool has_items, local Value* place,
                        local ushort* starts, local int* failed_width) {
    const int me = get_local_id(0);
    starts[me] = piece.x;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (piece.y >= 0 && piece.y != starts[me + 1]) *failed_width = width;
    barrier(CLK_LOCAL_MEM_FENCE);
    const bool writes = has_items && *failed_width != width;
    UNROLL
    for (int k = 0; k < ITEMS; ++k) {
        if (writes) place[k] = items[k];
    }
}
