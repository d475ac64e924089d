// Decoupled look-back (Merrill and Garland, 2016). Each tile has one signal that holds its state and its count
// together, so no fence is needed. Counts of over 32 bits leave no room for a tag, which is then zero, as all the words
// are at first.

#define HAS_OWN_COUNT (1UL << 62)
#define HAS_PREFIX (1UL << 63)
#define COUNT_BITS (HAS_OWN_COUNT - 1)

INLINE void publish_count(Signals signals, long tile, ulong state) {
    store_relaxed(state_of(signals, tile, SECTOR_WORDS), (ulong)signals.tag << 32 | state);
}

// Without its tag, or zero if it has not been published.
INLINE ulong published_count(Signals signals, long tile) {
    const ulong word = load_relaxed(state_of(signals, tile, SECTOR_WORDS)) ^ (ulong)signals.tag << 32;
    return signals.tag == 0 || (word >> 32 & TAG_BITS) == 0 ? word : 0;
}

// Called by one whole warp. Publishes this tile's count, and returns the sum of all earlier ones.
INLINE ulong look_back(Signals signals, long tile, uint count, int lane) {
    if (lane == 0 && tile > 0) publish_count(signals, tile, HAS_OWN_COUNT | count);
    ulong before = 0;
    for (long nearest = tile - 1; nearest >= 0; nearest -= WARP) {
        ulong word;
        uint needed;
        uint prefixes;
        do {
            word = nearest >= lane ? published_count(signals, nearest - lane) : HAS_PREFIX;
            prefixes = ballot(word >= HAS_PREFIX);
            needed = prefixes ^ (prefixes - 1); // The lanes up to the nearest prefix, or all.
        } while ((ballot(word == 0) & needed) != 0);
        before += (needed >> lane & 1) != 0 ? word & COUNT_BITS : 0;
        if (prefixes != 0) break;
    }
    UNROLL
    for (int lanes = 1; lanes < WARP; lanes *= 2)
        before += upsample(shuffle_xor(before >> 32, lanes), shuffle_xor(before, lanes));
    if (lane == 0) publish_count(signals, tile, HAS_PREFIX | (before + count));
    return before;
}
