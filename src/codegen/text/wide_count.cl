
// Adds to a 64-bit count with the 32-bit atomics that every device has.
INLINE void add_to_count(global ulong* count, ulong amount) {
    if (amount == 0) return;
    global uint* words = (global uint*)count;
    const uint low = amount;
    const uint high = (amount >> 32) + (atomic_add(words, low) + low < low);
    if (high != 0) atomic_add(words + 1, high);
}
