// A barrier across the device. Nothing promises that the groups of a launch run at the same time, so it counts only a
// crew: the groups that have started before the first of them loses patience. The others return at once.

typedef struct {
    uint member;
    /// Zero for a group that came too late.
    uint members;
    uint arrivals;
    global uint* words;
} Crew;

INLINE void meet_group(void) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }

#if HAS_PTX
// Each word is zero at first, and has a cache line to itself.
#define JOINED 0
#define MEMBERS 32
#define ARRIVED 64
#define IS_CLOSED 0x80000000U
#define PATIENCE 256

INLINE uint acquire(global uint* word) {
    uint value;
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(word) : "memory");
    return value;
}

INLINE Crew join_crew(global uint* words, local uint* answer) {
    if (get_local_id(0) == 0) {
        const uint member = atomic_inc(words + JOINED);
        if (member == 0) {
            for (int k = 0; k < PATIENCE && acquire(words + JOINED) < get_num_groups(0); ++k) continue;
            atomic_xchg(words + MEMBERS, atomic_or(words + JOINED, IS_CLOSED));
        }
        uint members = 0;
        while (member < IS_CLOSED && members == 0) members = acquire(words + MEMBERS);
        answer[0] = member;
        answer[1] = members;
    }
    meet_group();
    const Crew crew = {answer[0], answer[1], 0, words};
    return crew;
}

// Afterwards each member sees what all have written before.
INLINE void meet_crew(Crew* crew) {
    meet_group();
    if (crew->members == 1) return;
    crew->arrivals += crew->members;
    if (get_local_id(0) == 0) {
        asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(crew->words + ARRIVED) : "memory");
        while ((int)(acquire(crew->words + ARRIVED) - crew->arrivals) < 0) continue;
    }
    meet_group();
}
#else
// Only one group is launched.
INLINE Crew join_crew(global uint* words, local uint* answer) {
    const Crew crew = {0, 1, 0, words};
    return crew;
}

INLINE void meet_crew(Crew* crew) { meet_group(); }
#endif
