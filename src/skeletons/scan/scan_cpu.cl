// A scan in standard OpenCL 1.2. Pass 0 folds each chunk; pass 1 folds the earlier chunks, and scans its own.

KERNEL void run(KERNEL_PARAMS, long chunks, global Value* partials, long pass, long bypasses_cache) {
    if (get_global_id(0) >= chunks) return;
    KERNEL_ENV
    Value total = identity();
    Value lost = identity();
    TAIL_LOOP
    for (int k = 0; k < (pass == 1 ? get_global_id(0) : 0); ++k) absorb(&env, &total, &lost, partials[k]);
    scan_chunk(&env, my_chunk(stage_length(&env), chunks), &total, &lost, pass == 1, bypasses_cache, 0);
    if (pass == 0) partials[get_global_id(0)] = total;
    FINISH_TALLY(get_global_id(0))
}
