
// `half` and `bfloat16` are held as `ushort`, so no device needs an extension for them. clcoll/short_floats.hpp
// converts in the same way. Nothing here relies on subnormal floats.

#define DEFINE_FROM_BFLOAT(name, TO, Of)                                                                               \
    INLINE Of(float) name(Of(ushort) x) { return PASTE(as_, Of(float))(TO(Of(uint), x) << 16); }

#define DEFINE_FROM_HALF(name, TO, Of)                                                                                 \
    INLINE Of(float) name(Of(ushort) x) {                                                                              \
        const Of(uint) size = TO(Of(uint), x) & 0x7fff;                                                                \
        const Of(uint) tiny = PASTE(as_, Of(uint))(PASTE(as_, Of(float))(size + 0x3f000000) - 0.5F);                   \
        const Of(uint) usual = (size << 13) + 0x38000000;                                                              \
        const Of(uint) wide = size < 0x400 ? tiny : size < 0x7c00 ? usual : usual + 0x38000000;                        \
        return PASTE(as_, Of(float))(wide | (TO(Of(uint), x) & 0x8000) << 16);                                         \
    }

#define DEFINE_TO_BFLOAT(name, TO, Of)                                                                                 \
    INLINE Of(ushort) name(Of(float) x) {                                                                              \
        const Of(uint) bits = PASTE(as_, Of(uint))(x);                                                                 \
        return TO(Of(ushort),                                                                                          \
                  (bits & 0x7fffffff) > 0x7f800000 ? (Of(uint))0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16);     \
    }

#define DEFINE_TO_HALF(name, TO, Of)                                                                                   \
    INLINE Of(ushort) name(Of(float) x) {                                                                              \
        const Of(uint) size = PASTE(as_, Of(uint))(x) & 0x7fffffff;                                                    \
        const Of(uint) tiny = PASTE(as_, Of(uint))(PASTE(as_, Of(float))(size) + 0.5F) - 0x3f000000;                   \
        const Of(uint) usual = (size - 0x38000000 + 0xfff + (size >> 13 & 1)) >> 13;                                   \
        const Of(uint) result = size < 0x38800000 ? tiny : size < 0x47800000 ? usual : (Of(uint))0x7c00;               \
        return TO(Of(ushort),                                                                                          \
                  size > 0x7f800000 ? (Of(uint))0x7fff : result | (PASTE(as_, Of(uint))(x) >> 16 & 0x8000));           \
    }

// A comparison gives 1 for scalars and -1 in the lanes of a vector, so only its last bit is used.
#define DEFINE_TO_ODD(name, TO, Of)                                                                                    \
    INLINE Of(float) name(Of(double) x) {                                                                              \
        const Of(float) nearest = TO(Of(float), x);                                                                    \
        const Of(double) back = TO(Of(double), nearest);                                                               \
        const Of(uint) is_further = TO(Of(uint), fabs(back) > fabs(x)) & 1;                                            \
        return PASTE(as_, Of(float))((PASTE(as_, Of(uint))(nearest) - is_further) | (TO(Of(uint), back != x) & 1));    \
    }

#define CAST(Type, value) (Type)(value)
#define ONE(type) type

DEFINE_FROM_BFLOAT(from_bfloat, CAST, ONE)
DEFINE_TO_BFLOAT(to_bfloat, CAST, ONE)
#if HAS_DOUBLES
DEFINE_TO_ODD(to_odd, CAST, ONE)
#endif

#if HAS_PTX
INLINE float from_half(ushort x) {
    float result;
    asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(x));
    return result;
}

INLINE ushort to_half(float x) {
    ushort result;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(result) : "f"(x));
    return result;
}
#else
DEFINE_FROM_HALF(from_half, CAST, ONE)
DEFINE_TO_HALF(to_half, CAST, ONE)
#endif

#if IS_CPU && WIDTH > 1
DEFINE_FROM_BFLOAT(from_bfloat_lanes, CONVERT, LANES)
DEFINE_TO_BFLOAT(to_bfloat_lanes, CONVERT, LANES)
DEFINE_FROM_HALF(from_half_lanes, CONVERT, LANES)
DEFINE_TO_HALF(to_half_lanes, CONVERT, LANES)
#if HAS_DOUBLES
DEFINE_TO_ODD(to_odd_lanes, CONVERT, LANES)
#endif
#endif
