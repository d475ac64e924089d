// A ROW of neighbouring work-items ranks its keys together, one each at a time. For each digit it has a word with the
// next place in the tile, counted in ONE_KEYs.

#if HAS_BALLOT
#define ROW WARP
#define ONE_KEY 1U

INLINE uint take_place(local uint* next, uint digit, int lane) {
    LaneSet peers = ~(LaneSet)0;
    UNROLL
    for (int bit = 0; bit < 8; ++bit) peers &= agree_on_bit(digit, 1U << bit);
    const uint leader = highest_lane(peers);
    const uint up_to_me = popcount(peers & ~(LaneSet)0 >> (8 * (int)sizeof(LaneSet) - 1 - lane));
    uint place = 0;
    if (lane == leader) place = atomic_add(next + digit, up_to_me);
    if (!LOOKS_BACK) sync_warp(); // NVIDIA's shuffle does that too.
    return shuffle_from(place, leader) + up_to_me - 1;
}
#else
// The word's lower half has a bit for each lane that holds the digit. Additions commute, so the one that clears those
// bits may meet those of the next keys.
#define ROW (WARP < 16 ? WARP : 16)
#define ONE_KEY 0x10000U

INLINE uint take_place(local uint* next, uint digit, int lane) {
    atomic_add(next + digit, 1U << lane);
    sync_warp();
    const uint word = next[digit];
    sync_warp();
    const uint peers = word % ONE_KEY;
    const uint before_me = popcount(peers & ((1U << lane) - 1));
    if (before_me == 0) atomic_add(next + digit, popcount(peers) * ONE_KEY - peers);
    return word / ONE_KEY + before_me;
}
#endif
