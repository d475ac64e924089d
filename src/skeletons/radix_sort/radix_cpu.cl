// The whole radix sort, with a run of the keys for each of `runs` work-items. SAMPLE chooses between buckets and
// places. For the buckets, or for each place, COUNT counts each run's digits, OFFSETS works out where they go, and MOVE
// moves the keys. SURVEY and PLAN come before those steps, and FINISH after the buckets. A short input is one bucket,
// for WHOLE.

// Marks the bits in which a key differs from the first.
INLINE void survey(global const Key* keys, long begin, long end, global ulong* marks) {
    Key differs = 0;
    for (long i = begin; i < end; ++i) differs |= ordered(keys[i]) ^ ordered(keys[0]);
    *marks = differs;
}

// A split into buckets takes the turn of the first place, and goes from the input to the spare.
INLINE void make_plan(global ulong* plan, global const ulong* marks, long runs, bool uses_buckets) {
    if (uses_buckets) {
        plan[PLACES * DIGITS] = IS_SORTED | READS_INPUT;
        return;
    }
    uint differs = 0;
    for (long run = 0; run < runs; ++run) {
        for (int place = 0; place < PLACES; ++place) differs |= (marks[run] >> 8 * place & 0xff ? 1 : 0) << place;
    }
    write_routes(plan, differs);
}

// `counts` has DIGITS counts for each run of the input. They become where the run's keys of that digit go.
INLINE void place_runs(global ulong* counts, long runs, global ulong* starts) {
    ulong next[DIGITS] = {0};
    for (long k = 0; k < runs * DIGITS; ++k) next[k % DIGITS] += counts[k];
    starts[0] = 0;
    for (int digit = 0; digit < DIGITS; ++digit) {
        starts[digit + 1] = starts[digit] + next[digit];
        next[digit] = starts[digit];
    }
    for (long k = 0; k < runs * DIGITS; ++k) {
        const ulong keys = counts[k];
        counts[k] = next[k % DIGITS];
        next[k % DIGITS] += keys;
    }
}

INLINE void find_targets(uint* found, global const Key* keys, int count, int place, global const Buckets* buckets) {
    ask_for_batch(keys + 8 * BATCH);
    if (!buckets->is_used) {
        find_digits(found, keys, count, 0, 8 * place, DIGITS - 1);
        return;
    }
    const Cells cells = buckets->cells;
    for (int k = 0; k < count; ++k) found[k] = cell_of(cells, keys[k]);
    UNROLL_4
    for (int k = 0; k < count; ++k) found[k] = buckets->of_cell[found[k]];
}

INLINE void count_run(global const Key* from, long begin, long end, global ulong* counts, int place,
                      global const Buckets* buckets) {
    ulong tally[DIGITS] = {0};
    uint found[BATCH];
    FOR_BATCHES(first, count, begin, end) {
        find_targets(found, from + first, count, place, buckets);
        UNROLL_4
        for (int k = 0; k < count; ++k) ++tally[found[k]];
    }
    for (int digit = 0; digit < DIGITS; ++digit) counts[digit] = tally[digit];
}

INLINE void move_run(Pairs from, Pairs to, long begin, long end, global const ulong* starts, int place,
                     global const Buckets* buckets) {
    ulong next[DIGITS];
    uint found[BATCH];
    ulong at[BATCH];
    for (int digit = 0; digit < DIGITS; ++digit) next[digit] = starts[digit];
    FOR_BATCHES(first, count, begin, end) {
        find_targets(found, from.keys + first, count, place, buckets);
        UNROLL_4
        for (int k = 0; k < count; ++k) at[k] = next[found[k]]++;
        UNROLL_4
        for (int k = 0; k < count; ++k) {
            to.keys[at[k]] = from.keys[first + k];
            ASK_FOR(to.keys + at[k] + IN_LINE(Key));
            if (!HAS_PAYLOAD) continue;
            to.payloads[at[k]] = payload_in(from, first + k);
            ASK_FOR(to.payloads + at[k] + IN_LINE(Payload));
        }
    }
}

INLINE Pairs pairs_at(global const Key* keys, global const Payload* payloads, long first, bool is_input) {
    const Pairs pairs = {(global Key*)keys + first, (global Payload*)payloads + first, is_input};
    return pairs;
}

OUTLINED void work(long id, long grid, RADIX_PARAMS, global ulong* counts, global Buckets* buckets, long runs,
                   long cores, long step) {
    // A thread takes neighbouring work-items, so buckets and runs are spread evenly over the grid.
    for (long bucket = id * DIGITS / grid; step == FINISH && buckets->is_used && bucket < (id + 1) * DIGITS / grid;
         ++bucket) {
        const long first = buckets->starts[bucket];
        const Pairs split = pairs_at(spare, spare_payload, first, false);
        const uint n = buckets->starts[bucket + 1] - first;
        if (n > 0) sort_bucket(split, pairs_at(output, output_payload, first, false), split, n);
    }
    const long me = id * runs / grid;
    if (step == FINISH || me == (id + 1) * runs / grid) return;
    const long size = CEIL_DIV(RADIX_LENGTH, runs);
    const long begin = me * size;
    const long end = min(begin + size, RADIX_LENGTH);
    global ulong* own_counts = counts + me * DIGITS;
    if (step == WHOLE) {
        if (end == 0) return;
        sort_bucket(pairs_at(input, input_payload, 0, true), pairs_at(output, output_payload, 0, false),
                    pairs_at(spare, spare_payload, 0, false), end);
    } else if (step == SAMPLE) {
        if (me == 0) choose_buckets(buckets, input, RADIX_LENGTH, cores);
    } else if (step == SURVEY) {
        if (!buckets->is_used) survey(input, begin, end, counts + me);
    } else if (step == PLAN) {
        if (me == 0) make_plan(plan, counts, runs, buckets->is_used);
    } else {
        RADIX_ROUTE
        if (n == 0) return;
        if (step == COUNT) count_run(from, begin, end, own_counts, place, buckets);
        if (step == OFFSETS && me == 0) place_runs(counts, runs, buckets->starts);
        if (step == MOVE) {
            move_run(pairs_at(from, from_payload, 0, reads_input), pairs_at(to, to_payload, 0, false), begin, end,
                     own_counts, place, buckets);
        }
    }
}

KERNEL void run(RADIX_PARAMS, global ulong* counts, global Buckets* buckets, long runs, long cores, long step) {
    if (runs > 0) work(get_global_id(0), get_global_size(0), RADIX_ARGUMENTS, counts, buckets, runs, cores, step);
}
