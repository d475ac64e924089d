// A GPU work-item's share of a tile: PACKETS runs of WIDTH elements, `stride` apart, each moved in one access.

#define ITEMS (WIDTH * PACKETS)
#define TILE (GROUP * ITEMS)
#define OFFSET_OF(k, stride) ((k) / WIDTH * (stride) + (k) % WIDTH)

#define PACKET(type, carrier)                                                                                          \
    union {                                                                                                            \
        carrier raw;                                                                                                   \
        type lane[WIDTH];                                                                                              \
    }

#define LOAD_PACKETS(name, type, carrier, is_aligned)                                                                  \
    if (is_whole && is_aligned) {                                                                                      \
        UNROLL                                                                                                         \
        for (int p = 0; p < PACKETS; ++p) {                                                                            \
            PACKET(type, carrier) packet;                                                                              \
            packet.raw = *(global const carrier*)(env->name + first + p * stride);                                     \
            UNROLL                                                                                                     \
            for (int w = 0; w < WIDTH; ++w) items[p * WIDTH + w].name = packet.lane[w];                                \
        }                                                                                                              \
    } else {                                                                                                           \
        UNROLL                                                                                                         \
        for (int k = 0; k < ITEMS; ++k) {                                                                              \
            items[k].name = is_whole || OFFSET_OF(k, stride) < room ? env->name[first + OFFSET_OF(k, stride)] : 0;     \
        }                                                                                                              \
    }

#define STORE_PACKETS(name, type, carrier, is_aligned)                                                                 \
    if (is_aligned) {                                                                                                  \
        UNROLL                                                                                                         \
        for (int p = 0; p < PACKETS; ++p) {                                                                            \
            PACKET(type, carrier) packet;                                                                              \
            UNROLL                                                                                                     \
            for (int w = 0; w < WIDTH; ++w) packet.lane[w] = values[p * WIDTH + w].name;                               \
            *(global carrier*)(env->name + first + p * stride) = packet.raw;                                           \
        }                                                                                                              \
    } else {                                                                                                           \
        UNROLL                                                                                                         \
        for (int k = 0; k < ITEMS; ++k) env->name[first + OFFSET_OF(k, stride)] = values[k].name;                      \
    }

// Elements from `first` to the end, as far as one tile can tell the difference.
INLINE int room_after(long first, long n) { return (int)clamp(n - first, 0L, (long)TILE); }

// Unless the tile `is_whole`, only offsets below `room` are read.
INLINE void load_items(const Env* env, long first, int stride, bool is_whole, int room, Item* items) {
    STREAMS(LOAD_PACKETS)
}

INLINE void store_values(const Env* env, long first, int stride, const Output* values) {
    OUTPUTS(STORE_PACKETS)
    tally_values(env, values, ITEMS);
}
