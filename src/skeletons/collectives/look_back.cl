// Decoupled look-back (Merrill and Garland, 2016). Each tile has one word, zero at first, that holds its state and
// its count together, so no fence is needed. It relies on NVIDIA starting groups in the order of their ids.

#define HAS_OWN_COUNT (1UL << 62)
#define HAS_PREFIX (1UL << 63)
#define COUNT_BITS (HAS_OWN_COUNT - 1)

// Called by one whole warp. Publishes this tile's count, and returns the sum of all earlier ones.
INLINE ulong look_back(global ulong* tiles, long tile, uint count, int lane) {
    if (lane == 0 && tile > 0) store_relaxed(tiles + tile * SPACING, HAS_OWN_COUNT | count);
    ulong before = 0;
    for (long nearest = tile - 1; nearest >= 0; nearest -= WARP) {
        ulong word;
        uint needed;
        uint prefixes;
        do {
            word = nearest >= lane ? load_relaxed(tiles + (nearest - lane) * SPACING) : HAS_PREFIX;
            prefixes = ballot(word >= HAS_PREFIX);
            needed = prefixes ^ (prefixes - 1); // The lanes up to the nearest prefix, or all.
        } while ((ballot(word == 0) & needed) != 0);
        before += (needed >> lane & 1) != 0 ? word & COUNT_BITS : 0;
        if (prefixes != 0) break;
    }
    before = warp_sum(before);
    if (lane == 0) store_relaxed(tiles + tile * SPACING, HAS_PREFIX | (before + count));
    return before;
}
