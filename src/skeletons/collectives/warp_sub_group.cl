// warp.cl in sub-groups, as Khronos or Intel spells them.

#define HAS_SHUFFLES 1
#define HAS_BALLOT SUB_GROUPS_VOTE

#if SUB_GROUPS_TAKE_A_SIZE
#undef KERNEL
#define KERNEL kernel SIZED_GROUP __attribute__((intel_reqd_sub_group_size(WARP)))
#endif

INLINE int lane_number(void) { return get_sub_group_local_id(); }
INLINE int warp_number(void) { return get_sub_group_id(); }
INLINE int member_number(void) { return warp_number() * WARP + lane_number(); }

INLINE void sync_warp(void) { sub_group_barrier(CLK_LOCAL_MEM_FENCE); }

#if SUB_GROUPS_ARE_INTELS
INLINE uint shuffle_from(uint value, uint lane) { return intel_sub_group_shuffle(value, lane); }
#else
INLINE uint shuffle_from(uint value, uint lane) { return sub_group_shuffle(value, lane); }
#endif

INLINE uint shuffle_up(uint value, uint distance) { return shuffle_from(value, (lane_number() - distance) % WARP); }
INLINE uint shuffle_xor(uint value, uint lanes) { return shuffle_from(value, lane_number() ^ lanes); }

#if HAS_BALLOT
#if WARP > 32
typedef ulong LaneSet;
#else
typedef uint LaneSet;
#endif

INLINE LaneSet agree_on_bit(uint value, uint bit) {
    const uint4 votes = sub_group_ballot((value & bit) != 0);
    const LaneSet lanes = upsample(votes.y, votes.x);
    return ((value & bit) != 0 ? lanes : ~lanes) & ~(LaneSet)0 >> (8 * sizeof(LaneSet) - WARP);
}

INLINE uint highest_lane(LaneSet lanes) { return 8 * sizeof(LaneSet) - 1 - clz(lanes); }
#endif
