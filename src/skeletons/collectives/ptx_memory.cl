// NVIDIA's instructions for memory that groups share while they run.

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

// Gives 0 to the first of `groups` that calls it, and so on. The counter is zero before and after.
INLINE uint take_number(global void* counter, uint groups) {
    uint number;
    asm volatile("atom.relaxed.gpu.global.inc.u32 %0, [%1], %2;"
                 : "=r"(number)
                 : "l"(counter), "r"(groups - 1)
                 : "memory");
    return number;
}

// Tiles are handed out as groups start. So a group only waits for groups that are running, in whatever order they
// began.
INLINE uint ask_for_tile(global void* counter, uint tiles) {
    return tiles > 1 && get_local_id(0) == 0 ? take_number(counter, tiles) : 0;
}

// Tells the whole group what `ask_for_tile` gave its first work-item.
INLINE long share_tile(uint asked, uint tiles, local uint* answer) {
    if (tiles == 1) return 0;
    if (get_local_id(0) == 0) *answer = asked;
    barrier(CLK_LOCAL_MEM_FENCE);
    return *answer;
}
