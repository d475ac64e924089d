// warp.cl in NVIDIA's instructions, which its OpenCL C does not expose.

#define HAS_SHUFFLES 1
#define HAS_BALLOT 1
typedef uint LaneSet;

INLINE int lane_number(void) { return get_local_id(0) % WARP; }
INLINE int warp_number(void) { return get_local_id(0) / WARP; }
INLINE int member_number(void) { return get_local_id(0); }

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

INLINE uint agree_on_bit(uint value, uint bit) {
    uint lanes;
    asm volatile("{ .reg .pred p; and.b32 %0, %1, %2; setp.ne.u32 p, %0, 0; vote.sync.ballot.b32 %0, p, 0xffffffff;"
                 "@!p not.b32 %0, %0; }"
                 : "=r"(lanes)
                 : "r"(value), "r"(bit));
    return lanes;
}

INLINE uint highest_lane(uint value) {
    uint bit;
    asm("bfind.u32 %0, %1;" : "=r"(bit) : "r"(value));
    return bit;
}
