// Counts the digits of `places` places, from `first_place` on, among the next GROUP * LOADS keys or up to `end`.
// Neighbouring work-items use different `copies` of each count, so that equal digits seldom wait for each other.

INLINE void count_tile(local uint* counts, int copies, global const Key* from, long start, long end, int first_place,
                       int places) {
    const int me = get_local_id(0);
    const int room = min(end - start, (long)(GROUP * LOADS));
    Key keys[LOADS];
    UNROLL
    for (int k = 0; k < LOADS; ++k) keys[k] = k * GROUP + me < room ? from[start + me + k * GROUP] : 0;
    UNROLL
    for (int k = 0; k < LOADS; ++k) {
        if (k * GROUP + me >= room) continue;
        UNROLL
        for (int p = 0; p < PLACES; ++p) {
            if (p < places)
                atomic_inc(counts + (p * DIGITS + digit_of(keys[k], first_place + p)) * copies + me % copies);
        }
    }
}
