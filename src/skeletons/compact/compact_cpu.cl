// Pass 0 tests and counts each chunk; pass 1 adds up the earlier chunks and writes.

OUTLINED void work(long me, KERNEL_PARAMS, long chunks, global Bits* bits, global long* counts, global long* count,
                   long capacity, long pass) {
    KERNEL_ENV
    const Chunk chunk = chunk_of(stage_length(&env), chunks, me);
    global Bits* own_bits = bits + chunk.begin / STEP;
    if (pass == 0) {
        counts[me] = test_chunk(&env, chunk, own_bits);
        return;
    }
    long out = 0;
    TAIL_LOOP
    for (int earlier = 0; earlier < me; ++earlier) out += counts[earlier];
    if (me == chunks - 1) *count = COUNTED(out + counts[me]);
    write_chunk(&env, chunk, own_bits, out, min(out + counts[me], capacity), 0);
}

KERNEL void run(KERNEL_PARAMS, long chunks, global Bits* bits, global long* counts, global long* count, long capacity,
                long pass) {
    if (get_global_id(0) < chunks)
        work(get_global_id(0), KERNEL_ARGUMENTS, chunks, bits, counts, count, capacity, pass);
}
