// Pass 0 tests and counts each chunk; pass 1 adds up the earlier chunks and writes.

KERNEL void run(KERNEL_PARAMS, long chunks, global Bits* bits, global long* counts, global long* count, long capacity,
                long pass) {
    if (get_global_id(0) >= chunks) return;
    KERNEL_ENV
    const Chunk chunk = my_chunk(stage_length(&env), chunks);
    const int me = get_global_id(0);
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
