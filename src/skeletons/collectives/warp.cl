// A group is made of warps of WARP lanes. One of warp_ptx.cl, warp_sub_group.cl and warp_portable.cl follows, and has:
//   lane_number, warp_number, member_number     where this work-item is; the last counts through the group
//   sync_warp                                   a barrier for the warp's local memory
//   shuffle_from, shuffle_up, shuffle_xor       with HAS_SHUFFLES: another lane's word
//   agree_on_bit, highest_lane, LaneSet         with HAS_BALLOT: the lanes in which a bit is as it is in this one
// All lanes must call them. On these stand the sums of group_sums.cl and the folds of group_fold.cl.

#define WARPS (GROUP / WARP)

// Each warp takes a run of a tile, and its lanes take the packets of that run in turn.
#define PACKET_STRIDE (WARP * WIDTH)
#define FIRST_IN(tile) ((tile) * TILE + warp_number() * (WARP * ITEMS) + lane_number() * WIDTH)
