// For skeletons that read memory once: work-items take blocks of TABLE_SIZE elements in turn, and publish a total of
// each. If one is late, its thread may have lost its core, so a work-item computes it again instead of waiting.
// `flags` has a word for each block, and before those the number of the next block.

#define PATIENCE 20000

INLINE Chunk block_of(long number, long n) {
    return chunk_between(number * TABLE_SIZE, min((number + 1) * TABLE_SIZE, n));
}

// The flag once it is set, or 0 if it is late.
INLINE uint arrival(global uint* flag) {
    uint value = 0;
    for (int tries = 0; tries < PATIENCE && value == 0; ++tries) value = __atomic_load_n(flag, __ATOMIC_ACQUIRE);
    return value;
}
