
// Vectors of WIDTH lanes, for CPUs. The standard built-ins go lane by lane in some drivers, so clang's own are used
// where they exist.

#define LANES(type) PASTE(type, WIDTH)

#if WIDTH == 16
#define EACH_LANE(X)                                                                                                   \
    X(0), X(1), X(2), X(3), X(4), X(5), X(6), X(7), X(8), X(9), X(10), X(11), X(12), X(13), X(14), X(15)
#elif WIDTH == 8
#define EACH_LANE(X) X(0), X(1), X(2), X(3), X(4), X(5), X(6), X(7)
#else
#define EACH_LANE(X) X(0), X(1), X(2), X(3)
#endif

#if defined(__clang__) && !PORTABLE
#define USES_CLANG
#define CONVERT(Type, value) __builtin_convertvector(value, Type)
#define UNALIGNED(type) typedef LANES(type) __attribute__((aligned(1))) Unaligned
#define LOAD_LANES(type, into, address)                                                                                \
    {                                                                                                                  \
        UNALIGNED(type);                                                                                               \
        into = *(global const Unaligned*)(address);                                                                    \
    }
#define STORE_LANES(type, value, address)                                                                              \
    {                                                                                                                  \
        UNALIGNED(type);                                                                                               \
        *(global Unaligned*)(address) = value;                                                                         \
    }
#else
#define CONVERT(Type, value) PASTE(convert_, Type)(value)
#define LOAD_LANES(type, into, address) into = LANES(vload)(0, address);
#define STORE_LANES(type, value, address) LANES(vstore)(value, 0, address);
#endif

typedef LANES(int) Mask;
#define ALL_LANES ((Mask)(-1))
#define LANE_NUMBER(lane) lane
#define LANE_BIT(lane) 1 << lane
#define POSITIONS(type, i) ((LANES(type))((type)(i)) + (LANES(type))(EACH_LANE(LANE_NUMBER)))
#define SPREAD(type)                                                                                                   \
    union {                                                                                                            \
        LANES(type) all;                                                                                               \
        type lane[WIDTH];                                                                                              \
    }

#define DECLARE_LANES(name, type, carrier, is_aligned) LANES(type) name;
#define DECLARE_TALLIED_LANES(name, type, carrier, is_aligned) LANES(type) tallied_##name;

typedef struct {
    STREAMS(DECLARE_LANES)
    char never_empty;
} ItemLanes;

typedef struct {
    VALUES(DECLARE_LANES)
#if !EMITS
    TALLIED(DECLARE_TALLIED_LANES)
#endif
#if 0 VALUES(COUNT_FIELD) == 0
    char never_empty;
#endif
} ValueLanes;

#if EMITS
typedef struct {
    OUTPUTS(DECLARE_LANES)
    TALLIED(DECLARE_TALLIED_LANES)
    char never_empty;
} OutputLanes;
#else
typedef ValueLanes OutputLanes;
#endif

INLINE uint bits_of_mask(Mask mask) {
#if defined(USES_CLANG) && defined(__AVX512DQ__) && WIDTH == 16
    return __builtin_ia32_cvtd2mask512(mask);
#elif defined(USES_CLANG) && defined(__AVX__) && WIDTH == 16
    return __builtin_ia32_movmskps256(as_float8(mask.lo)) | __builtin_ia32_movmskps256(as_float8(mask.hi)) << 8;
#elif defined(USES_CLANG) && defined(__AVX__) && WIDTH == 8
    return __builtin_ia32_movmskps256(as_float8(mask));
#else
    const SPREAD(int) weighted = {mask & (Mask)(EACH_LANE(LANE_BIT))};
    uint bits = 0;
    UNROLL
    for (int lane = 0; lane < WIDTH; ++lane) bits |= weighted.lane[lane];
    return bits;
#endif
}

INLINE Mask mask_of_bits(uint bits) { return ((Mask)(bits) & (Mask)(EACH_LANE(LANE_BIT))) != 0; }
INLINE bool any_lane(Mask mask) { return bits_of_mask(mask) != 0; }
