// warp.cl in standard OpenCL 1.2, where the whole group is one warp.

#define HAS_SHUFFLES 0
#define HAS_BALLOT 0

INLINE int lane_number(void) { return get_local_id(0); }
INLINE int warp_number(void) { return 0; }
INLINE int member_number(void) { return get_local_id(0); }

INLINE void sync_warp(void) { barrier(CLK_LOCAL_MEM_FENCE); }
