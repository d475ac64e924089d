// A CPU sorts wide keys fastest by splitting them once into DIGITS buckets, each of which one core then sorts in its
// cache. A sample decides which keys go to each bucket.

#define SAMPLES 4096
#define CELL_BITS 14
#define CELLS (1 << CELL_BITS)
#define MOST_DIGIT_BITS 10
// Beyond those that would tell evenly spaced keys apart.
#define SPARE_BITS 3

// The range of the sample is cut into equal cells, and the keys outside it go to the first and the last.
typedef struct {
    Key low;
    int shift;
} Cells;

typedef struct {
    ulong starts[DIGITS + 1];
    Cells cells;
    int is_used;
    uchar of_cell[CELLS];
} Buckets;

typedef char BucketsFit[sizeof(Buckets) <= BUCKETS_BYTES ? 1 : -1];

INLINE int bits_in(Key range) { return 8 * PLACES - clz(range); }

INLINE uint cell_of(Cells cells, Key key) {
    const Key above = (ordered(key) < cells.low ? 0 : ordered(key) - cells.low) >> cells.shift;
    return above < CELLS - 1 ? above : CELLS - 1;
}

// Buckets are not used if one would keep the other cores waiting, or if two passes sort the keys anyway.
INLINE void choose_buckets(global Buckets* buckets, global const Key* keys, long n, long cores) {
    buckets->is_used = n >= SAMPLES && n <= UINT_MAX;
    if (!buckets->is_used) return;
    Key sample[SAMPLES];
    Key low = ~(Key)0;
    Key high = 0;
    for (uint k = 0; k < SAMPLES; ++k) {
        sample[k] = keys[k * n / SAMPLES + mul_hi(k * 2654435761U, (uint)(n / SAMPLES))];
        low = ordered(sample[k]) < low ? ordered(sample[k]) : low;
        high = ordered(sample[k]) > high ? ordered(sample[k]) : high;
    }
    const Cells cells = {low, max(bits_in(high - low) - CELL_BITS, 0)};
    ushort in_cell[CELLS] = {0};
    for (int k = 0; k < SAMPLES; ++k) ++in_cell[cell_of(cells, sample[k])];
    int before = 0;
    int most = 0;
    for (int cell = 0; cell < CELLS; before += in_cell[cell++]) {
        buckets->of_cell[cell] = min(before * DIGITS / SAMPLES, DIGITS - 1);
        most = in_cell[cell] > most ? in_cell[cell] : most;
    }
    buckets->cells = cells;
    buckets->is_used = bits_in(high - low) > 16 && most * max(cores, 8L) <= SAMPLES;
}

// Keys with their payloads. Those of the input may be their positions.
typedef struct {
    global Key* keys;
    global Payload* payloads;
    bool is_input;
} Pairs;

INLINE Payload payload_in(Pairs pairs, long i) { return payload_at(pairs.payloads, pairs.is_input, i); }

// Keys are counted and moved in batches. Their digits are then found in vectors, and no load has to wait for a store
// whose address is not yet known.
#define BATCH 128
#define UNROLL_4 _Pragma("unroll 4")
#define FOR_BATCHES(first, count, begin, end)                                                                          \
    for (long first = begin, count; count = min(end - first, (long)BATCH), count > 0; first += BATCH)

// A core follows only a few streams of memory by itself.
#define IN_LINE(type) (64 / (int)sizeof(type))

INLINE void ask_for_batch(global const Key* keys) {
    for (int k = 0; k < BATCH; k += IN_LINE(Key)) ASK_FOR(keys + k);
}

INLINE void find_digits(uint* found, global const Key* keys, int count, Key low, int shift, uint last) {
    for (int k = 0; k < count; ++k) found[k] = (Key)(ordered(keys[k]) - low) >> shift & last;
}

// Sorts by `passes` digits of each key less `low`, the lowest of which starts at `shift`. Gives where they then are.
INLINE Pairs sort_by_digits(Pairs from, Pairs output, Pairs spare, uint n, Key low, int shift, int bits, int passes) {
    const uint last = (1U << bits) - 1;
    uint next[1 << MOST_DIGIT_BITS];
    uint found[BATCH];
    for (; passes > 0; --passes, shift += bits) {
        const Pairs to = from.keys == output.keys ? spare : output;
        for (uint digit = 0; digit <= last; ++digit) next[digit] = 0;
        FOR_BATCHES(first, count, 0, n) {
            find_digits(found, from.keys + first, count, low, shift, last);
            ask_for_batch(to.keys + first);
            UNROLL_4
            for (int k = 0; k < count; ++k) ++next[found[k]];
        }
        for (uint digit = 0, start = 0; digit <= last; ++digit) {
            const uint keys = next[digit];
            next[digit] = start;
            start += keys;
        }
        FOR_BATCHES(first, count, 0, n) {
            find_digits(found, from.keys + first, count, low, shift, last);
            UNROLL_4
            for (int k = 0; k < count; ++k) found[k] = next[found[k]]++;
            UNROLL_4
            for (int k = 0; k < count; ++k) {
                to.keys[found[k]] = from.keys[first + k];
                if (HAS_PAYLOAD) to.payloads[found[k]] = payload_in(from, first + k);
            }
        }
        from = to;
    }
    return from;
}

// Copies by insertion. Once that has moved too many keys it only copies, and gives false.
INLINE bool insert_all(Pairs from, Pairs to, uint n) {
    long moves_left = 2L * n;
    Key largest = 0;
    for (uint i = 0; i < n; ++i) {
        const Key key = from.keys[i];
        const Payload payload = HAS_PAYLOAD ? payload_in(from, i) : 0;
        uint at = i;
        if (ordered(key) >= largest) {
            largest = ordered(key);
        } else {
            for (; moves_left > 0 && at > 0 && ordered(to.keys[at - 1]) > ordered(key); --at, --moves_left) {
                to.keys[at] = to.keys[at - 1];
                if (HAS_PAYLOAD) to.payloads[at] = to.payloads[at - 1];
            }
        }
        to.keys[at] = key;
        if (HAS_PAYLOAD) to.payloads[at] = payload;
    }
    return moves_left > 0;
}

// The highest bits tell nearly all keys apart unless they are clustered, so the lower ones are first left to insertion.
OUTLINED void sort_bucket(Pairs from, Pairs output, Pairs spare, uint n) {
    Key low = ~(Key)0;
    Key high = 0;
    for (uint i = 0; i < n; ++i) {
        const Key key = ordered(from.keys[i]);
        low = key < low ? key : low;
        high = key > high ? key : high;
    }
    const int all_bits = bits_in(high - low);
    for (int wanted = min(32 - (int)clz(n) + SPARE_BITS, all_bits);; wanted = all_bits) {
        const int passes = CEIL_DIV(wanted, MOST_DIGIT_BITS);
        const int bits = passes == 0 ? 0 : min(CEIL_DIV(all_bits, passes), MOST_DIGIT_BITS);
        from = sort_by_digits(from, output, spare, n, low, max(all_bits - passes * bits, 0), bits, passes);
        if ((passes * bits >= all_bits && from.keys == output.keys) || insert_all(from, output, n)) return;
        from = output;
    }
}
