// NVIDIA's warp and memory-order instructions, which its OpenCL C does not expose. All 32 lanes must call them.

#define WARP 32

INLINE uint shuffle_up(uint value, uint distance) {
    uint result;
    asm volatile("shfl.sync.up.b32 %0, %1, %2, 0, 0xffffffff;" : "=r"(result) : "r"(value), "r"(distance));
    return result;
}

INLINE uint shuffle_xor(uint value, uint lanes) {
    uint result;
    asm volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, 0xffffffff;" : "=r"(result) : "r"(value), "r"(lanes));
    return result;
}

INLINE uint shuffle_from(uint value, uint lane) {
    uint result;
    asm volatile("shfl.sync.idx.b32 %0, %1, %2, 31, 0xffffffff;" : "=r"(result) : "r"(value), "r"(lane));
    return result;
}

INLINE uint ballot(bool vote) {
    uint result;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }"
                 : "=r"(result)
                 : "r"((uint)vote));
    return result;
}

INLINE void sync_warp(void) { asm volatile("bar.warp.sync 0xffffffff;" ::: "memory"); }

INLINE ulong load_relaxed(global const ulong* address) {
    ulong result;
    asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(result) : "l"(address) : "memory");
    return result;
}

INLINE void store_relaxed(global ulong* address, ulong value) {
    asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(address), "l"(value) : "memory");
}

// Starts to bring a line of memory into the L2 cache.
#define LINE_BYTES 128
INLINE void prefetch_line(global const void* address) { asm volatile("prefetch.global.L2 [%0];" ::"l"(address)); }

INLINE uint warp_inclusive_sum(uint value, int lane) {
    UNROLL
    for (int distance = 1; distance < WARP; distance *= 2) {
        const uint below = shuffle_up(value, distance);
        if (lane >= distance) value += below;
    }
    return value;
}

INLINE ulong warp_sum(ulong value) {
    UNROLL
    for (int lanes = 1; lanes < WARP; lanes *= 2) {
        value += upsample(shuffle_xor(value >> 32, lanes), shuffle_xor(value, lanes));
    }
    return value;
}

// The lanes in which `bit` of `value` is as it is in this one.
INLINE uint agree_on_bit(uint value, uint bit) {
    uint lanes;
    asm volatile("{ .reg .pred p; and.b32 %0, %1, %2; setp.ne.u32 p, %0, 0; vote.sync.ballot.b32 %0, p, 0xffffffff;"
                 "@!p not.b32 %0, %0; }"
                 : "=r"(lanes)
                 : "r"(value), "r"(bit));
    return lanes;
}

INLINE uint highest_bit(uint value) {
    uint bit;
    asm("bfind.u32 %0, %1;" : "=r"(bit) : "r"(value));
    return bit;
}
