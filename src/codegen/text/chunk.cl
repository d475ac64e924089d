// A CPU work-item's share: one contiguous chunk, taken as whole vectors and then as single elements.

// Keeps chunks off each other's cache lines, and their vectors aligned. With loops, sharing the work evenly is worth
// more.
#define CHUNK_STEP (HAS_LOOPS ? 16 : 64)

typedef struct {
    long begin;
    long vector_end;
    long end;
} Chunk;

INLINE Chunk chunk_between(long begin, long end) {
    const Chunk chunk = {begin, WIDTH > 1 ? end - (end - begin) % WIDTH : begin, end};
    return chunk;
}

// The grid never changes size; `chunks` says whether all of it works, or only the first work-item.
INLINE Chunk chunk_of(long n, long chunks, long number) {
    const long size = CEIL_DIV(CEIL_DIV(n, CHUNK_STEP), chunks) * CHUNK_STEP;
    const long begin = min(number * size, n);
    return chunk_between(begin, begin + min(size, n - begin));
}

// The same for a number of larger pieces of work.
typedef struct {
    long begin;
    long end;
} Share;

INLINE Share share_of(long pieces, long chunks, long me) {
    const Share share = {pieces / chunks * me + pieces % chunks * me / chunks,
                         pieces / chunks * (me + 1) + pieces % chunks * (me + 1) / chunks};
    return share;
}

#if WIDTH > 1
#define STRIDED_LANE(number) from[number * stride]
#define LOAD_FIELD_LANES(name, type, carrier, is_aligned)                                                              \
    if (STRIDE(name) > 1) {                                                                                            \
        const long stride = STRIDE(name);                                                                              \
        global const type* from = env->name + i * stride;                                                              \
        items.name = (LANES(type))(EACH_LANE(STRIDED_LANE));                                                           \
    } else                                                                                                             \
        LOAD_LANES(type, items.name, env->name + i)

INLINE ItemLanes load_lanes(const Env* env, long i) {
    ItemLanes items;
    STREAMS(LOAD_FIELD_LANES)
    return items;
}

#if defined(USES_CLANG) && (defined(__x86_64__) || defined(__aarch64__))
#define FETCH_LANES(name, type, position, bytes_ahead, nearness)                                                       \
    for (int line = 0; line < WIDTH * sizeof(type); line += 64)                                                        \
        __builtin_prefetch((const void*)((size_t)(env->name + (position) * STRIDE(name)) + bytes_ahead + line), 0,     \
                           nearness);
#else
#define FETCH_LANES(name, type, position, bytes_ahead, nearness)
#endif

// Writing a block takes no reads from memory, so it fetches the one that this thread will probably take next.
#define PREFETCH(name, type, carrier, is_aligned) FETCH_LANES(name, type, i + ahead, 0, 2)

// A core does not look far enough ahead by itself in a loop of many instructions.
#define READ_FIELD_AHEAD(name, type, carrier, is_aligned) FETCH_LANES(name, type, i, 6144, 3)
INLINE void read_ahead(const Env* env, long i) { STREAMS(READ_FIELD_AHEAD) }
#endif

// After the vectors only a few elements are left, and optimising their loop would only slow the build.
#if WIDTH > 1 && defined(USES_CLANG)
#define TAIL_LOOP _Pragma("clang loop vectorize(disable) unroll(disable)")
#else
#define TAIL_LOOP
#endif
