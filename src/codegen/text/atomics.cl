
// Atomic updates, each giving the old value. DEFINE_ATOMIC makes atomic_OP_TYPE, and DEFINE_UPDATE the
// function that a stage calls for one output.

#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif

// A NaN wins, as it does in a reduction.
#define APPLY_add(old, value) ((old) + (value))
#define APPLY_and(old, value) ((old) & (value))
#define APPLY_or(old, value) ((old) | (value))
#define APPLY_xor(old, value) ((old) ^ (value))
#define APPLY_min(old, value) ((value) < (old) || (value) != (value) ? (value) : (old))
#define APPLY_max(old, value) ((value) > (old) || (value) != (value) ? (value) : (old))

// Any first guess will do, and a race detector would object to reading one.
#ifdef DETECTS_RACES
#define GUESS(word) 0
#else
#define GUESS(word) *(word)
#endif

#define BY_EXCHANGE(op, type, space, Word, exchange)                                                                   \
    volatile space Word* word = (volatile space Word*)address;                                                         \
    for (Word seen = GUESS(word);;) {                                                                                  \
        const Word expected = seen;                                                                                    \
        seen = exchange(word, expected, as_##Word((type)APPLY##op(as_##type(expected), value)));                       \
        if (seen == expected) return as_##type(seen);                                                                  \
    }

#define NATIVE(op, type) return atomic##op(address, value);
#define EXCHANGE_32(op, type) BY_EXCHANGE(op, type, global, uint, atomic_cmpxchg)
#define LOCAL_EXCHANGE_32(op, type) BY_EXCHANGE(op, type, local, uint, atomic_cmpxchg)
#define LOCAL_EXCHANGE_64(op, type) BY_EXCHANGE(op, type, local, ulong, atom_cmpxchg)

// A device without atomics on 64 bits has two ways round them; see WideAtomics in codegen/config.hpp.
#ifdef RUNS_ALONE
#define EXCHANGE_64(op, type)                                                                                          \
    const type old = *address;                                                                                         \
    *address = APPLY##op(old, value);                                                                                  \
    return old;
#else
#define EXCHANGE_64(op, type) BY_EXCHANGE(op, type, global, ulong, atom_cmpxchg)
#endif

#if defined(ADDS_IN_HALVES)
#define NATIVE_64(op, type)                                                                                            \
    add_to_count((global ulong*)address, value);                                                                       \
    return 0;
#elif defined(cl_khr_int64_extended_atomics) && !defined(RUNS_ALONE)
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#define NATIVE_64(op, type) return atom##op(address, value);
#define LOCAL_64 NATIVE_64
#else
#define NATIVE_64 EXCHANGE_64
#define LOCAL_64 LOCAL_EXCHANGE_64
#endif

#if HAS_PTX
#define PTX_ADD(type, suffix, constraint)                                                                              \
    type old;                                                                                                          \
    asm volatile("atom.global.add." suffix " %0, [%1], %2;" : "=" constraint(old) : "l"(address), constraint(value));  \
    return old;
// The instruction for floats flushes subnormal numbers to zero, which can show only beside a tiny term.
#define FLOAT_add(op, type)                                                                                            \
    if (fabs(value) < 0x1p-100F) {                                                                                     \
        const uint held = *(volatile global uint*)address;                                                             \
        if (as_uint(as_float(held) + value) == held && value == 0) return as_float(held);                              \
        EXCHANGE_32(op, type)                                                                                          \
    }                                                                                                                  \
    PTX_ADD(float, "f32", "f")
#define DOUBLE_add(op, type) PTX_ADD(double, "f64", "d")
// In local memory it keeps them, and is eight times as fast as an exchange when work-items meet.
#define PTX_LOCAL_ADD(suffix, constraint)                                                                              \
    asm volatile("red.shared.add." suffix " [%0], %1;" ::"r"((uint)(size_t)address), constraint(value) : "memory");    \
    return 0;
#define LOCAL_FLOAT_add(op, type) PTX_LOCAL_ADD("f32", "f")
#define LOCAL_DOUBLE_add(op, type) PTX_LOCAL_ADD("f64", "d")
#else
#define LOCAL_FLOAT_add LOCAL_EXCHANGE_32
#define LOCAL_DOUBLE_add LOCAL_EXCHANGE_64
#define FLOAT_add EXCHANGE_32
#define DOUBLE_add EXCHANGE_64
#endif
#define FLOAT_min EXCHANGE_32
#define FLOAT_max EXCHANGE_32
#define DOUBLE_min EXCHANGE_64
#define DOUBLE_max EXCHANGE_64
#define LOCAL_FLOAT_min LOCAL_EXCHANGE_32
#define LOCAL_FLOAT_max LOCAL_EXCHANGE_32
#define LOCAL_DOUBLE_min LOCAL_EXCHANGE_64
#define LOCAL_DOUBLE_max LOCAL_EXCHANGE_64

#define ATOMIC_int NATIVE
#define ATOMIC_uint NATIVE
#define ATOMIC_long NATIVE_64
#define ATOMIC_ulong NATIVE_64
#define ATOMIC_float(op, type) FLOAT##op(op, type)
#define ATOMIC_double(op, type) DOUBLE##op(op, type)

#define LOCAL_int NATIVE
#define LOCAL_uint NATIVE
#define LOCAL_long LOCAL_64
#define LOCAL_ulong LOCAL_64
#define LOCAL_float(op, type) LOCAL_FLOAT##op(op, type)
#define LOCAL_double(op, type) LOCAL_DOUBLE##op(op, type)

// The operation is passed on with an underscore before it, because PoCL defines `min` and `max` as macros.
#define DEFINE_ATOMIC(function, op, type)                                                                              \
    INLINE type function(global type* address, type value) { ATOMIC_##type(_##op, type) }

// A short float is exchanged together with its neighbour in the word.
#define DEFINE_SHORT_ATOMIC(function, op, format)                                                                      \
    INLINE ushort function(global ushort* address, ushort value) {                                                     \
        const int is_second = (size_t)address / 2 % 2;                                                                 \
        volatile global uint* word = (volatile global uint*)(address - is_second);                                     \
        for (uint seen = GUESS(word);;) {                                                                              \
            const uint expected = seen;                                                                                \
            const ushort2 both = as_ushort2(expected);                                                                 \
            const ushort old = is_second ? both.y : both.x;                                                            \
            const ushort next = to_##format(APPLY_##op(from_##format(old), from_##format(value)));                     \
            seen = atomic_cmpxchg(word, expected,                                                                      \
                                  as_uint(is_second ? (ushort2)(both.x, next) : (ushort2)(next, both.y)));             \
            if (seen == expected) return old;                                                                          \
        }                                                                                                              \
    }

#define DEFINE_UPDATE(function, atomic, op, type, output)                                                              \
    INLINE type function(const Env* env, long index, type value) { return atomic(env->output + index, value); }

// The same for an accumulator, of which the skeleton may keep copies. No one asks for its old values.
// A copy that is still the identity need not be merged. The two zeros differ here.
#define HAS_CHANGED(copy, identity) ((copy) != (identity) || as_uint((float)(copy)) != as_uint((float)(identity)))
#if IS_CPU
#define DEFINE_ACCUMULATION(function, atomic, op, type, output)                                                        \
    INLINE type function(const Env* env, long index, type value) {                                                     \
        type* const copy = env->own_##output;                                                                          \
        if (copy == 0) return atomic(env->output + index, value);                                                      \
        copy[index] = APPLY_##op(copy[index], value);                                                                  \
        return 0;                                                                                                      \
    }
#else
#define DEFINE_ACCUMULATION(function, atomic, op, type, output)                                                        \
    INLINE type function(const Env* env, long index, type value) {                                                     \
        if (env->copies_of_##output == 0) return atomic(env->output + index, value);                                   \
        local type* const address = env->own_##output + (int)index * env->copies_of_##output;                          \
        LOCAL_##type(_##op, type)                                                                                      \
    }
#endif

#define DEFINE_UPDATE_LANES(name, function, type, has_copy)                                                            \
    INLINE LANES(type) name(const Env* env, LANES(long) indices, LANES(type) values, Mask mask) {                      \
        const SPREAD(long) at = {indices};                                                                             \
        SPREAD(type) each = {values};                                                                                  \
        if (has_copy && bits_of_mask(mask) == (1U << WIDTH) - 1) {                                                     \
            UNROLL                                                                                                     \
            for (int lane = 0; lane < WIDTH; ++lane) function(env, at.lane[lane], each.lane[lane]);                    \
            return 0;                                                                                                  \
        }                                                                                                              \
        FOR_RUNNING_LANES(lane, mask) each.lane[lane] = function(env, at.lane[lane], each.lane[lane]);                 \
        return each.all;                                                                                               \
    }
