// Counts bins in a table of TABLE_SIZE cells near the work-items, and adds that to the result at the end.
// Few bins get several copies each, so that neighbours do not wait for one cell. With too many, the table holds the
// first bins to claim a cell, which a dominant bin all but surely does; the others go straight to the result.

#define NO_BIN 0xffffffffU
#define CLAIMABLE (TABLE_SIZE / 2)

#if IS_CPU
#define MAX_COPIES 4
#define TABLE_SPACE
typedef ulong Cell;
#define INCREMENT(cell) ++*(cell)
#define CLAIM(owner, bin) (*(owner) == NO_BIN ? *(owner) = bin : *(owner))
#else
#define MAX_COPIES 32
#define TABLE_SPACE local
typedef uint Cell;
#define INCREMENT(cell) atomic_inc(cell)
#define CLAIM(owner, bin) claim_word(owner, NO_BIN, bin)
#endif

typedef struct {
    TABLE_SPACE Cell* cells;
    global ulong* result;
    uint bins;
    // Zero if there are too many bins.
    uint copies;
} Table;

INLINE Table open_table(TABLE_SPACE Cell* cells, global long* result, uint bins, int me) {
    Table table = {cells, (global ulong*)result, bins, MAX_COPIES};
    while ((ulong)table.copies * bins > TABLE_SIZE) table.copies /= 2;
    for (int k = me; k < (table.copies > 0 ? table.copies * bins : TABLE_SIZE); k += GROUP)
        cells[k] = table.copies == 0 && k >= CLAIMABLE ? NO_BIN : 0;
    return table;
}

INLINE void count_bin(Table table, bool has_all_bins, uint bin, uint lane) {
    if (bin == NO_BIN) return;
    if (has_all_bins) {
        INCREMENT(table.cells + bin * table.copies + (lane & (table.copies - 1)));
        return;
    }
    const uint cell = mul_hi(bin * 0x9e3779b1U, (uint)CLAIMABLE);
    if (CLAIM(table.cells + CLAIMABLE + cell, bin) == bin) {
        INCREMENT(table.cells + cell);
    } else {
        add_to_count(table.result + bin, 1);
    }
}

INLINE void close_table(Table table, int me) {
    for (int k = me; k < (table.copies > 0 ? table.bins : CLAIMABLE); k += GROUP) {
        ulong count = table.copies > 0 ? 0 : table.cells[k];
        // Each work-item starts at another copy, and so in another bank.
        for (uint copy = 0; copy < table.copies; ++copy)
            count += table.cells[k * table.copies + ((copy + me) & (table.copies - 1))];
        if (count != 0) add_to_count(table.result + (table.copies > 0 ? k : table.cells[CLAIMABLE + k]), count);
    }
}

#if IS_CPU
OUTLINED void work(long me, KERNEL_PARAMS, long chunks, long bins) {
    KERNEL_ENV
    const Chunk chunk = chunk_of(stage_length(&env), chunks, me);
    Cell cells[TABLE_SIZE];
    const Table table = open_table(cells, env.out0, bins, 0);
#if WIDTH > 1
    for (long i = chunk.begin; i < chunk.vector_end; i += WIDTH) {
        const ItemLanes items = load_lanes(&env, i);
        const SPREAD(uint) each = {compute_lanes(&env, i, &items, ALL_LANES).out0};
        for (int lane = 0; lane < WIDTH; ++lane) count_bin(table, table.copies > 0, each.lane[lane], lane);
    }
#endif
    TAIL_LOOP
    for (long i = chunk.vector_end; i < chunk.end; ++i) {
        const Item item = load_item(&env, i);
        count_bin(table, table.copies > 0, compute(&env, i, &item).out0, i);
    }
    close_table(table, 0);
}

KERNEL void run(KERNEL_PARAMS, long chunks, long bins) {
    if (get_global_id(0) < chunks) work(get_global_id(0), KERNEL_ARGUMENTS, chunks, bins);
}
#else
KERNEL void run(KERNEL_PARAMS, long bins) {
    KERNEL_ENV
    local Cell cells[TABLE_SIZE];
    const long n = stage_length(&env);
    const int me = get_local_id(0);
    const Table table = open_table(cells, env.out0, bins, me);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (long start = get_group_id(0) * (long)TILE; start < n; start += get_num_groups(0) * (long)TILE) {
        const long first = start + me * WIDTH;
        if (n - start >= TILE && table.copies > 0) {
            Item items[ITEMS];
            load_items(&env, first, GROUP * WIDTH, true, TILE, items);
            UNROLL
            for (int k = 0; k < ITEMS; ++k)
                count_bin(table, true, compute(&env, first + OFFSET_OF(k, GROUP * WIDTH), &items[k]).out0, me);
            continue;
        }
        NO_UNROLL
        for (long i = start + me; i < min(n, start + TILE); i += GROUP) {
            const Item item = load_item(&env, i);
            count_bin(table, table.copies > 0, compute(&env, i, &item).out0, me);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    close_table(table, me);
}
#endif
