// The compaction of one tile. Each warp keeps its values in registers until it knows where its output starts. It then
// packs them in local memory, a batch at a time, and writes them out side by side. With KEEPS_REST, the other elements
// of a batch are packed after those, and go to the outputs that REST(X) names.

// The counts of four packets are summed together, as the quarters of one Count.
#define BATCH (PACKETS < 4 ? PACKETS : 4)
#define BATCHES (PACKETS / BATCH)
#define BATCH_ITEMS (BATCH * WIDTH)
#define QUARTER_BITS (2 * (int)sizeof(Count))

#define DECLARE_STAGING(name, type, carrier, is_aligned) type name[WARPS][WARP * BATCH_ITEMS];
#define STAGE(name, type, carrier, is_aligned) staging->name[warp][at] = values[k].name;
#define UNSTAGE(name, type, carrier, is_aligned) env->name[out + at] = staging->name[warp][at];
#define UNSTAGE_REST(name, output) env->output[batch_first - out + at - staged] = staging->name[warp][at];

typedef struct {
    VALUES(DECLARE_STAGING)
} Staging;

typedef struct {
    // A bit for each element of a batch.
    uint kept[BATCHES];
    Count before_me[BATCHES];
    Count totals[BATCHES];
    uint before_warp;
} Places;

INLINE int quarter_of(Count counts, int p) { return counts >> QUARTER_BITS * p & ((1U << QUARTER_BITS) - 1); }

INLINE int sum_of_quarters(Count counts) {
    return quarter_of(counts, 0) + quarter_of(counts, 1) + quarter_of(counts, 2) + quarter_of(counts, 3);
}

// Fills in the places of the elements that are kept, and gives their number.
INLINE uint find_places(local Sums* sums, Places* places) {
    uint warp_count = 0;
    UNROLL
    for (int b = 0; b < BATCHES; ++b) {
        Count counts = 0;
        UNROLL
        for (int p = 0; p < BATCH; ++p)
            counts += (Count)popcount(places->kept[b] & ((1U << WIDTH) - 1) << p * WIDTH) << QUARTER_BITS * p;
        places->before_me[b] = sum_before_lane(sums, counts, &places->totals[b]);
        warp_count += sum_of_quarters(places->totals[b]);
    }
    Count count;
    places->before_warp = sum_before_warp(sums, warp_count, &count);
    return count;
}

// The tile's output starts at `out`.
INLINE void write_tile(const Env* env, local Staging* staging, const Value* values, const Places* places, long tile,
                       long n, long out, long capacity) {
    const int warp = warp_number();
    const int lane = lane_number();
    out += places->before_warp;
    UNROLL
    for (int b = 0; b < BATCHES; ++b) {
        int staged = 0;
        UNROLL
        for (int p = 0; p < BATCH; ++p) {
            int at = staged + quarter_of(places->before_me[b], p);
            UNROLL
            for (int j = p * WIDTH; j < (p + 1) * WIDTH; ++j) {
                const int k = b * BATCH_ITEMS + j;
                if ((places->kept[b] >> j & 1) != 0) {
                    VALUES(STAGE)
                    ++at;
                } else if (KEEPS_REST) {
                    const int kept_before = at;
                    at = sum_of_quarters(places->totals[b]) + OFFSET_OF(j, PACKET_STRIDE) + lane * WIDTH - kept_before;
                    VALUES(STAGE)
                    at = kept_before;
                }
            }
            staged += quarter_of(places->totals[b], p);
        }
        sync_warp();
        const int fitting = (int)clamp(capacity - out, 0L, (long)staged);
        const long batch_first = FIRST_IN(tile) - lane * WIDTH + b * (WARP * BATCH_ITEMS);
        const int batch_room = room_after(batch_first, n);
        UNROLL
        for (int j = 0; j < BATCH_ITEMS; ++j) {
            const int at = j * WARP + lane;
            if (at < fitting) {
                VALUES(UNSTAGE)
            } else if (KEEPS_REST && at < batch_room) {
                REST(UNSTAGE_REST)
            }
        }
        sync_warp();
        out += staged;
    }
}
