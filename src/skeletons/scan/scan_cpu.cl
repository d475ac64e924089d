// A scan in standard OpenCL 1.2. Pass 0 folds each chunk; pass 1 folds the earlier chunks, and scans its own.

OUTLINED void work(long me, KERNEL_PARAMS, long chunks, global Value* partials, long pass, long bypasses_cache) {
    KERNEL_ENV
    Value total = identity();
    Value lost = identity();
    TAIL_LOOP
    for (int k = 0; k < (pass == 1 ? me : 0); ++k) absorb(&env, &total, &lost, partials[k]);
    scan_chunk(&env, chunk_of(stage_length(&env), chunks, me), &total, &lost, pass == 1, bypasses_cache, 0);
    if (pass == 0) partials[me] = total;
    FINISH_TALLY(me)
}

KERNEL void run(KERNEL_PARAMS, long chunks, global Value* partials, long pass, long bypasses_cache) {
    if (get_global_id(0) < chunks) work(get_global_id(0), KERNEL_ARGUMENTS, chunks, partials, pass, bypasses_cache);
}
