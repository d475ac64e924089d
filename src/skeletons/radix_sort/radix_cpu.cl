// The whole radix sort, with a run of the keys for each of `runs` work-items. SURVEY counts the digits of every place,
// and PLAN follows. Then for each place, COUNT counts each run's digits, OFFSETS works out where they go, and a last
// step moves the keys.

INLINE void survey(global const Key* keys, long begin, long end, global ulong* plan) {
    ulong tally[PLACES][DIGITS] = {{0}};
    for (long i = begin; i < end; ++i) {
        UNROLL
        for (int place = 0; place < PLACES; ++place) ++tally[place][digit_of(keys[i], place)];
    }
    for (int k = 0; k < PLACES * DIGITS; ++k) add_to_count(plan + k, tally[k / DIGITS][k % DIGITS]);
}

INLINE void make_plan(global ulong* plan, long n) {
    uint differs = 0;
    for (int place = 0; place < PLACES; ++place) {
        ulong next = 0;
        for (int k = place * DIGITS; k < (place + 1) * DIGITS; ++k) {
            const ulong keys = plan[k];
            differs |= (keys != 0 && keys != n) << place;
            plan[k] = next;
            next += keys;
        }
    }
    write_routes(plan, differs);
}

// `counts` has DIGITS counts for each run of the input. They become where the run's keys of that digit go.
INLINE void place_runs(global const ulong* plan, long place, global ulong* counts, long runs, int digit) {
    ulong next = plan[place * DIGITS + digit];
    for (long run = 0; run < runs; ++run) {
        const ulong keys = counts[run * DIGITS + digit];
        counts[run * DIGITS + digit] = next;
        next += keys;
    }
}

// A CPU cannot prefetch 256 streams of stores. So each digit's keys are collected until they fill a line of memory,
// which is then written at once.
#define LINE 16
#define LINE_OF(type) PASTE(type, LINE)

// Writes positions [begin, end), which lie in one line.
#define DEFINE_FLUSH(function, type)                                                                                   \
    INLINE void function(global type* to, const LINE_OF(type) * line, ulong begin, ulong end) {                        \
        if (end - begin < LINE) {                                                                                      \
            NO_UNROLL                                                                                                  \
            for (ulong i = begin; i < end; ++i) to[i] = ((const type*)line)[i % LINE];                                 \
        } else {                                                                                                       \
            *(global LINE_OF(type)*)(to + begin) = *line;                                                              \
        }                                                                                                              \
    }

DEFINE_FLUSH(flush_keys, Key)
DEFINE_FLUSH(flush_payloads, Payload)

#define FLUSH(digit)                                                                                                   \
    {                                                                                                                  \
        flush_keys(to, keys + digit, flushed[digit], next[digit]);                                                     \
        if (HAS_PAYLOAD) flush_payloads(to_payload, payloads + digit, flushed[digit], next[digit]);                    \
        flushed[digit] = next[digit];                                                                                  \
    }

OUTLINED void work(long me, RADIX_PARAMS, global ulong* counts, long runs, long step) {
    if (me >= runs) return;
    const long size = CEIL_DIV(RADIX_LENGTH, runs);
    const long begin = me * size;
    const long end = min(begin + size, RADIX_LENGTH);
    if (step == SURVEY) survey(input, begin, end, plan);
    if (step == PLAN && me == 0) make_plan(plan, RADIX_LENGTH);
    if (step == SURVEY || step == PLAN) return;
    RADIX_ROUTE
    if (n == 0) return;
    if (step == OFFSETS) {
        for (long digit = me; digit < DIGITS; digit += runs) place_runs(plan, place, counts, runs, digit);
        return;
    }
    ulong next[DIGITS];
    for (int digit = 0; digit < DIGITS; ++digit) next[digit] = step == COUNT ? 0 : counts[me * DIGITS + digit];
    if (step == COUNT) {
        for (long i = begin; i < end; ++i) ++next[digit_of(from[i], place)];
        for (int digit = 0; digit < DIGITS; ++digit) counts[me * DIGITS + digit] = next[digit];
        return;
    }
    LINE_OF(Key) keys[DIGITS];
    LINE_OF(Payload) payloads[DIGITS];
    ulong flushed[DIGITS];
    for (int digit = 0; digit < DIGITS; ++digit) flushed[digit] = next[digit];
    for (long i = begin; i < end; ++i) {
        const Key key = from[i];
        const uint digit = digit_of(key, place);
        const uint slot = next[digit]++ % LINE;
        ((Key*)(keys + digit))[slot] = key;
        if (HAS_PAYLOAD) ((Payload*)(payloads + digit))[slot] = PAYLOAD_AT(i);
        if (slot == LINE - 1) FLUSH(digit)
    }
    for (int digit = 0; digit < DIGITS; ++digit) FLUSH(digit)
}

KERNEL void run(RADIX_PARAMS, global ulong* counts, long runs, long step) {
    work(get_global_id(0), RADIX_ARGUMENTS, counts, runs, step);
}
