// A parallel_for whose items get in each other's way. One work-item runs the positions from `first` to `end`, in order.

KERNEL void run(KERNEL_PARAMS,
#if IS_CPU
                long chunks,
#endif
                long columns, long rows, long first, long end) {
    if (get_global_id(0) != 0) return;
    KERNEL_ENV
    long i = first % columns;
    long row = first / columns % rows;
    long plane = first / columns / rows;
    NO_UNROLL
    for (long left = end - first; left > 0; --left) {
        body(&env, i, row, plane);
        if (++i < columns) continue;
        i = 0;
        if (++row < rows) continue;
        row = 0;
        ++plane;
    }
}
