// A tile is `height` rows of VECTORS vectors. STEP terms of its columns of `b` are packed side by side, and then each
// band of six rows is multiplied with them in registers.

#define Vector PASTE(Number, WIDTH)
#define BREADTH (WIDTH * VECTORS)
#define STEP 256

#ifdef __clang__
typedef Vector __attribute__((aligned(1))) Unaligned;
#define LOAD_VECTOR(from) *(global const Unaligned*)(from)
#define STORE_VECTOR(values, to) *(global Unaligned*)(to) = values
#else
#define LOAD_VECTOR(from) PASTE(vload, WIDTH)(0, from)
#define STORE_VECTOR(values, to) PASTE(vstore, WIDTH)(values, 0, to)
#endif

typedef union {
    Vector vectors[VECTORS];
    Number numbers[BREADTH];
} Strip;

INLINE void pack(Strip* panel, global const Number* b, long columns, int terms, int width) {
    for (int term = 0; term < terms; ++term, b += columns) {
        if (width == BREADTH) {
            UNROLL
            for (int j = 0; j < VECTORS; ++j) panel[term].vectors[j] = LOAD_VECTOR(b + j * WIDTH);
        } else {
            for (int j = 0; j < BREADTH; ++j) panel[term].numbers[j] = j < width ? b[j] : 0;
        }
    }
}

// A band that is cut short repeats its last row, and does not store the copies.
INLINE void multiply_band(global const Number* a, const Strip* panel, global Number* c, long depth, long columns,
                          int terms, int height, int width, bool is_first) {
    Vector sums[BAND][VECTORS];
    UNROLL
    for (int i = 0; i < BAND * VECTORS; ++i) sums[i / VECTORS][i % VECTORS] = 0;
    global const Number* rows[BAND];
    UNROLL
    for (int i = 0; i < BAND; ++i) rows[i] = a + (i < height ? i : height - 1) * depth;
    NO_UNROLL
    for (int term = 0; term < terms; ++term) {
        UNROLL
        for (int i = 0; i < BAND; ++i) {
            const Vector of_a = (Vector)(rows[i][term]);
            UNROLL
            for (int j = 0; j < VECTORS; ++j) sums[i][j] += of_a * panel[term].vectors[j];
        }
    }
    UNROLL
    for (int i = 0; i < BAND; ++i, c += columns) {
        if (i < height && width == BREADTH) {
            UNROLL
            for (int j = 0; j < VECTORS; ++j)
                STORE_VECTOR(is_first ? sums[i][j] : sums[i][j] + LOAD_VECTOR(c + j * WIDTH), c + j * WIDTH);
        } else if (i < height) {
            Strip row;
            UNROLL
            for (int j = 0; j < VECTORS; ++j) row.vectors[j] = sums[i][j];
            for (int j = 0; j < width; ++j) c[j] = is_first ? row.numbers[j] : row.numbers[j] + c[j];
        }
    }
}

OUTLINED void work(long me, global const Number* restrict a, global const Number* restrict b, global Number* restrict c,
                   long rows, long depth, long columns, long count, long chunks, long height) {
    if (me >= chunks) return;
    Strip panel[STEP];
    const long across = CEIL_DIV(columns, BREADTH);
    const long down = CEIL_DIV(rows, height);
    const long tiles = count * down * across;
    for (long tile = tiles * me / chunks; tile < tiles * (me + 1) / chunks; ++tile) {
        const long line = quotient(tile, across);
        const long matrix = quotient(line, down);
        const long top = (line - matrix * down) * height;
        const long left = (tile - line * across) * BREADTH;
        const int width = min(columns - left, (long)BREADTH);
        for (long first = 0; first < depth; first += STEP) {
            const int terms = min(depth - first, (long)STEP);
            pack(panel, b + (matrix * depth + first) * columns + left, columns, terms, width);
            for (long row = top; row < min(top + height, rows); row += BAND) {
                multiply_band(a + (matrix * rows + row) * depth + first, panel,
                              c + (matrix * rows + row) * columns + left, depth, columns, terms,
                              min(rows - row, (long)BAND), width, first == 0);
            }
        }
    }
}

KERNEL void run(global const Number* restrict a, global const Number* restrict b, global Number* restrict c, long rows,
                long depth, long columns, long count, long chunks, long height) {
    work(get_global_id(0), a, b, c, rows, depth, columns, count, chunks, height);
}
