// A store over a grid that reads along another axis than it writes. A square tile is computed in the order of reading,
// turned in local memory, and stored in the order of writing. The extra column spreads a tile's columns over the banks.

#define SIDE TABLE_SIZE

KERNEL void run(KERNEL_PARAMS, long planes, long sheets, long rows, long columns) {
    KERNEL_ENV
    local Value tile[SIDE][SIDE + 1];
    const Transposed extents = transposed_extents(planes, sheets, rows, columns);
    const uint across = CEIL_DIV(columns, SIDE);
    const uint down = CEIL_DIV(extents.transposed, SIDE);
    const uint line = (uint)GROUP_ID / across;
    const uint layer = line / down;
    const long left = (long)((uint)GROUP_ID - line * across) * SIDE;
    const long top = (long)(line - layer * down) * SIDE;
    const long outer = quotient(layer, extents.middle);
    const long middle = layer - outer * extents.middle;
    enter_tile(&env, outer, middle, sheets, rows);
    const long pitch = extents.middle * columns;
    const long corner = (outer * extents.transposed + top) * pitch + middle * columns + left;
    const int height = min(extents.transposed - top, (long)SIDE);
    const int width = min(columns - left, (long)SIDE);
    const int fast = get_local_id(0) % SIDE;
    const int slow = get_local_id(0) / SIDE;

#define COMPUTE_COLUMN(x)                                                                                              \
    {                                                                                                                  \
        env.axis3 = left + (x);                                                                                        \
        const Item item = load_item(&env, corner + fast * pitch + (x));                                                \
        tile[x][fast] = compute(&env, corner + fast * pitch + (x), &item);                                             \
    }

    TRANSPOSED_AXIS(&env) = top + fast;
    if (ITEMS > 1 && height == SIDE && width == SIDE) {
        UNROLL
        for (int k = 0; k < SIDE; k += GROUP / SIDE) COMPUTE_COLUMN(slow + k)
    } else {
        NO_UNROLL
        for (int x = slow; x < width && fast < height; x += GROUP / SIDE) COMPUTE_COLUMN(x)
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int k = 0; k < SIDE; k += GROUP / SIDE) {
        if (slow + k < height && fast < width)
            store_value(&env, corner + (slow + k) * pitch + fast, tile[fast][slow + k]);
    }
}
