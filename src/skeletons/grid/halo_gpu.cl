// A store over a grid whose stencils read local memory; see ir/halo.hpp. A group first fills its block and the halo.
// Each work-item then has PACKETS neighbours along the outermost axis, whose taps mostly meet in its registers.

#define BLOCK_X (GROUP < BLOCK_COLUMNS ? GROUP : BLOCK_COLUMNS)
#define BLOCK_Y (GROUP / BLOCK_X * (RANK == 2 ? PACKETS : 1))
#define BLOCK_Z (RANK == 3 ? PACKETS : 1)
#define HALO_Z (RANK == 3 ? HALO : 0)
#define CELLS_X (BLOCK_COLUMNS + 2 * HALO)
#define CELLS_Y ((RANK == 3 ? BLOCK_ROWS : BLOCK_Y) + 2 * HALO)
#define CELLS_Z (BLOCK_Z + 2 * HALO_Z)
// Work-items keep their column while they fill, so that their addresses differ by constants.
#define FILL_X (GROUP < CELLS_X ? GROUP : CELLS_X)
#define FILL_Y (GROUP / FILL_X)
#if CEIL_DIV(CELLS_X, FILL_X) * CEIL_DIV(CELLS_Y, FILL_Y) * CELLS_Z <= 48
#define UNROLL_FILL UNROLL
#else
#define UNROLL_FILL
#endif

#define DECLARE_CELLS(name, type)                                                                                      \
    local type name[CELLS_X * CELLS_Y * CELLS_Z];                                                                      \
    env.name = name;
#define MOVE_TO_CELL(name, type) here.name += (z * CELLS_Y + y) * CELLS_X + x;

// `first` has the coordinates of the first cell.
INLINE Env at_cell(const Env* env, long3 first, int x, int y, int z) {
    Env here = *env;
    CACHED(MOVE_TO_CELL)
    here.axis1 = first.z + z;
    here.axis2 = first.y + y;
    here.axis3 = first.x + x;
    return here;
}

INLINE bool is_within(Env here, long margin, long3 extents) {
    return here.axis3 >= -margin && here.axis3 < extents.x + margin && here.axis2 >= -margin &&
           here.axis2 < extents.y + margin && here.axis1 >= -margin && here.axis1 < extents.z + margin;
}

INLINE void fill_inside(const Env* env, long3 first) {
    const int column = get_local_id(0) % FILL_X;
    const int row = get_local_id(0) / FILL_X;
    if (row >= FILL_Y) return;
    UNROLL_FILL
    for (int z = 0; z < CELLS_Z; ++z) {
        UNROLL_FILL
        for (int y = 0; y < CELLS_Y; y += FILL_Y) {
            UNROLL_FILL
            for (int x = 0; x < CELLS_X; x += FILL_X) {
                if ((x + FILL_X > CELLS_X && x + column >= CELLS_X) || (y + FILL_Y > CELLS_Y && y + row >= CELLS_Y))
                    continue;
                Env here = at_cell(env, first, x + column, y + row, z);
                here.is_inside = true;
                fill(&here);
            }
        }
    }
}

// A boundary rule holds only as far as the radius.
INLINE void fill_at_edge(const Env* env, long3 first, long3 extents, long radius) {
    NO_UNROLL
    for (uint cell = get_local_id(0); cell < CELLS_X * CELLS_Y * CELLS_Z; cell += GROUP) {
        const Env here = at_cell(env, first, cell % CELLS_X, cell / CELLS_X % CELLS_Y, cell / (CELLS_X * CELLS_Y));
        if (is_within(here, radius, extents)) fill(&here);
    }
}

INLINE Env at_own(const Env* env, long3 first, int k) {
    const int row = get_local_id(0) / BLOCK_X;
    return at_cell(env, first, HALO + get_local_id(0) % BLOCK_X, HALO + (RANK == 2 ? row * PACKETS + k : row),
                   RANK == 3 ? HALO + k : 0);
}

INLINE long flat(Env here, long3 extents) { return (here.axis1 * extents.y + here.axis2) * extents.x + here.axis3; }

INLINE Value value_at(Env here, long3 extents) {
    const Item item = load_item(&here, flat(here, extents));
    return compute(&here, flat(here, extents), &item);
}

KERNEL void run(KERNEL_PARAMS, long planes, long rows, long columns, long radius) {
    KERNEL_ENV
    CACHED(DECLARE_CELLS)
    const long3 extents = (long3)(columns, rows, RANK == 3 ? planes : 1);
    const uint across = CEIL_DIV(columns, BLOCK_X);
    const uint down = CEIL_DIV(rows, BLOCK_Y);
    const uint line = (uint)GROUP_ID / across;
    const uint layer = RANK == 3 ? line / down : 0;
    const long3 first = (long3)((long)((uint)GROUP_ID - line * across) * BLOCK_X - HALO,
                                (long)(line - layer * down) * BLOCK_Y - HALO, (long)layer * BLOCK_Z - HALO_Z);
    if (is_within(at_cell(&env, first, 0, 0, 0), 0, extents) &&
        is_within(at_cell(&env, first, CELLS_X - 1, CELLS_Y - 1, CELLS_Z - 1), 0, extents)) {
        fill_inside(&env, first);
    } else {
        fill_at_edge(&env, first, extents, radius);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (UNROLLS && is_within(at_own(&env, first, PACKETS - 1), 0, extents)) {
        Value values[PACKETS];
        UNROLL
        for (int k = 0; k < PACKETS; ++k) values[k] = value_at(at_own(&env, first, k), extents);
        UNROLL
        for (int k = 0; k < PACKETS; ++k) store_value(&env, flat(at_own(&env, first, k), extents), values[k]);
        return;
    }
    NO_UNROLL
    for (int k = 0; k < PACKETS; ++k) {
        const Env here = at_own(&env, first, k);
        if (is_within(here, 0, extents)) store_value(&env, flat(here, extents), value_at(here, extents));
    }
}
