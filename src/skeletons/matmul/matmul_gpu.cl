// A group computes DOWN x ACROSS blocks of 64 x 64 results, and each work-item 4 x 4 of each block, in registers. The
// operands pass through local memory STEP terms at a time, and the next are fetched while those are multiplied.

#define Four PASTE(Number, 4)
#define HEIGHT (BLOCK_SIDE * DOWN)
#define BREADTH (BLOCK_SIDE * ACROSS)
#define A_LOADS (HEIGHT * STEP / 4 / GROUP)
#define B_LOADS (BREADTH * STEP / 4 / GROUP)

// Beyond the matrix there are zeros. A term past the end is zero times zero, so it makes no NaN.
INLINE Four load_four(global const Number* from, bool has_row, int room) {
#if IS_ALIGNED
    return has_row && room > 0 ? *(global const Four*)from : (Four)(0);
#else
    return (Four)(has_row && room > 0 ? from[0] : 0, has_row && room > 1 ? from[1] : 0,
                  has_row && room > 2 ? from[2] : 0, has_row && room > 3 ? from[3] : 0);
#endif
}

INLINE void store_four(global Number* to, int room, Four values) {
#if IS_ALIGNED
    if (room > 0) *(global Four*)to = values;
#else
    if (room > 0) to[0] = values.s0;
    if (room > 1) to[1] = values.s1;
    if (room > 2) to[2] = values.s2;
    if (room > 3) to[3] = values.s3;
#endif
}

KERNEL void run(global const Number* restrict a, global const Number* restrict b, global Number* restrict c,
                long all_rows, long all_depth, long all_columns) {
    // `a` is kept transposed, with a gap that spreads its rows over the banks.
    local Four a_tiles[2][STEP][HEIGHT / 4 + 1];
    local Four b_tiles[2][STEP][BREADTH / 4];
    const int rows = all_rows, depth = all_depth, columns = all_columns;
    const int me = get_local_id(0);
    const uint across = CEIL_DIV(columns, BREADTH);
    const uint down = CEIL_DIV(rows, HEIGHT);
    const uint line = (uint)GROUP_ID / across;
    const long matrix = line / down;
    const int top = line % down * HEIGHT;
    const int left = (uint)GROUP_ID % across * BREADTH;

    const int a_row = me / (STEP / 4), a_term = me % (STEP / 4) * 4;
    const int b_term = me / (BREADTH / 4), b_column = me % (BREADTH / 4);
#define A_ROW(load) (a_row + (load) * (HEIGHT / A_LOADS))
#define B_TERM(load) (b_term + (load) * (STEP / B_LOADS))
    a += (matrix * rows + top + a_row) * depth + a_term;
    b += (matrix * depth + b_term) * columns + left + b_column * 4;
    // A warp is 4 work-items by 8, which reads the fewest distinct words of both tiles.
    const int x = me / 32 % 2 * 8 + me % 8;
    const int y = me / 64 * 4 + me / 8 % 4;

    Four sums[4 * DOWN][ACROSS];
    UNROLL
    for (int i = 0; i < 4 * DOWN * ACROSS; ++i) sums[i / ACROSS][i % ACROSS] = 0;
    Four a_next[A_LOADS], b_next[B_LOADS];
    int half_in_use = 1;
    for (int fetched = 0; fetched < depth + STEP; fetched += STEP) {
        UNROLL
        for (int k = 0; k < A_LOADS; ++k)
            a_next[k] =
                load_four(a + (long)(A_ROW(k) - a_row) * depth, top + A_ROW(k) < rows, depth - fetched - a_term);
        UNROLL
        for (int k = 0; k < B_LOADS; ++k)
            b_next[k] = load_four(b + (long)(B_TERM(k) - b_term) * columns, fetched + B_TERM(k) < depth,
                                  columns - left - b_column * 4);
        a += STEP;
        b += (long)STEP * columns;

        if (fetched > 0) {
            UNROLL
            for (int term = 0; term < STEP; ++term) {
                Four of_b[ACROSS];
                UNROLL
                for (int j = 0; j < ACROSS; ++j) of_b[j] = b_tiles[half_in_use][term][j * 16 + x];
                UNROLL
                for (int i = 0; i < DOWN; ++i) {
                    const Four of_a = a_tiles[half_in_use][term][i * 16 + y];
                    UNROLL
                    for (int j = 0; j < ACROSS; ++j) {
                        sums[4 * i][j] += of_a.s0 * of_b[j];
                        sums[4 * i + 1][j] += of_a.s1 * of_b[j];
                        sums[4 * i + 2][j] += of_a.s2 * of_b[j];
                        sums[4 * i + 3][j] += of_a.s3 * of_b[j];
                    }
                }
            }
        }

        half_in_use ^= 1;
        UNROLL
        for (int k = 0; k < A_LOADS; ++k) {
            ((local Number*)a_tiles[half_in_use][a_term])[A_ROW(k)] = a_next[k].s0;
            ((local Number*)a_tiles[half_in_use][a_term + 1])[A_ROW(k)] = a_next[k].s1;
            ((local Number*)a_tiles[half_in_use][a_term + 2])[A_ROW(k)] = a_next[k].s2;
            ((local Number*)a_tiles[half_in_use][a_term + 3])[A_ROW(k)] = a_next[k].s3;
        }
        UNROLL
        for (int k = 0; k < B_LOADS; ++k) b_tiles[half_in_use][B_TERM(k)][b_column] = b_next[k];
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    UNROLL
    for (int i = 0; i < 4 * DOWN; ++i) {
        const int row = top + i / 4 * BLOCK_SIDE + y * 4 + i % 4;
        UNROLL
        for (int j = 0; j < ACROSS; ++j) {
            const int column = left + j * BLOCK_SIDE + x * 4;
            if (row < rows) store_four(c + (matrix * rows + row) * columns + column, columns - column, sums[i][j]);
        }
    }
}
