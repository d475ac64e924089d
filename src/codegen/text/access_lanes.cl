
// Memory at an index for each lane. Lanes that are not running may hold any index.

#define LOWEST_BIT(bits) popcount(((bits) & -(bits)) - 1)
#define FOR_RUNNING_LANES(lane, mask)                                                                                  \
    for (uint bits = bits_of_mask(mask), lane; lane = LOWEST_BIT(bits), bits != 0; bits &= bits - 1)

// `rises` says that the indices rise by one unless they wrap.
INLINE bool is_one_run(LANES(long) indices, Mask mask, bool rises) {
    const SPREAD(long) at = {indices};
    return rises && bits_of_mask(mask) == (1U << WIDTH) - 1 && at.lane[WIDTH - 1] == at.lane[0] + (WIDTH - 1);
}

#define DEFINE_READ_RUN(function, type)                                                                                \
    INLINE LANES(type) function(global const type* first) {                                                            \
        LANES(type) values;                                                                                            \
        LOAD_LANES(type, values, first)                                                                                \
        return values;                                                                                                 \
    }

// In a gather, the other lanes read element 0, which even an empty buffer has room for.
#define GATHER_LANE(number) buffer[at.lane[number]]
#define DEFINE_READ(function, type)                                                                                    \
    INLINE LANES(type) function(global const type* buffer, LANES(long) indices, Mask mask, bool rises) {               \
        if (is_one_run(indices, mask, rises)) return read_run_##type(buffer + indices.s0);                             \
        const SPREAD(long) at = {indices & CONVERT(LANES(long), mask)};                                                \
        return (LANES(type))(EACH_LANE(GATHER_LANE));                                                                  \
    }

#define DEFINE_WRITE(function, type)                                                                                   \
    INLINE void function(global type* buffer, LANES(long) indices, Mask mask, bool rises, LANES(type) values) {        \
        if (is_one_run(indices, mask, rises)) {                                                                        \
            STORE_LANES(type, values, buffer + indices.s0)                                                             \
            return;                                                                                                    \
        }                                                                                                              \
        const SPREAD(long) at = {indices};                                                                             \
        const SPREAD(type) each = {values};                                                                            \
        FOR_RUNNING_LANES(lane, mask) buffer[at.lane[lane]] = each.lane[lane];                                         \
    }

INLINE int fail_lanes(Mask mask, Status status, int failure, LANES(long) a, LANES(long) b, LANES(long) c) {
    const uint bits = bits_of_mask(mask);
    if (bits == 0) return 0;
    const SPREAD(long) as = {a}, bs = {b}, cs = {c};
    const int lane = LOWEST_BIT(bits);
    return fail(status, failure, as.lane[lane], bs.lane[lane], cs.lane[lane]);
}
