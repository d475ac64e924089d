// A TEAM of work-items takes a line. With a table, each holds its ITEMS of the line in registers for all phases.
// Otherwise the line is read for each phase, from either end in turn so that the cache still has the part that is next.
// Members lie side by side along a row, and neighbouring columns do if the lines are not OF_ROWS. A packet past the end
// is the line's last one again, so that no branch stands between the loads; its values are dropped.

#define HOLDS (TABLE_SIZE > 0)
#define LINES_IN_GROUP (GROUP / TEAM)
// From one member of a team to the next.
#define APART (OF_ROWS ? 1 : LINES_IN_GROUP)
#define CHUNK (TEAM * ITEMS)
#define RADIX 16

#if HOLDS
typedef int Step;
#else
typedef long Step;
#endif

typedef struct {
    long start;
    long inner;
    Step n;
    int member;
} Line;

// A fold that does not commute gives each member one run of a chunk.
INLINE Step packet_at(Line line, Step chunk, int p) {
    return chunk + (COMMUTES ? p * TEAM + line.member : line.member * PACKETS + p) * WIDTH;
}

INLINE long position_of(Line line, Step k) { return line.start + (OF_ROWS ? k : k * line.inner); }

INLINE long move_to(Env* env, Line line, Step chunk, int j) {
    const Step k = min(packet_at(line, chunk, j / WIDTH), line.n - WIDTH) + j % WIDTH;
    *(OF_ROWS ? &env->axis3 : &env->axis2) = k;
    env->lane = OF_ROWS ? j % WIDTH : -1;
    return position_of(line, k);
}

#define LOAD_LINE_PACKET(name, type, carrier, is_aligned)                                                              \
    {                                                                                                                  \
        PACKET(type, carrier) packet;                                                                                  \
        if (is_aligned) packet.raw = *(global const carrier*)(env->name + i);                                          \
        UNROLL                                                                                                         \
        for (int w = 0; w < WIDTH; ++w) items[p * WIDTH + w].name = is_aligned ? packet.lane[w] : env->name[i + w];    \
    }

INLINE void load_chunk(Env* env, Line line, Step chunk, Item* items) {
    UNROLL
    for (int p = 0; p < PACKETS; ++p) {
        const long i = move_to(env, line, chunk, p * WIDTH);
        STREAMS(LOAD_LINE_PACKET)
    }
}

#define STORE_LINE_PACKET(name, type, carrier, is_aligned)                                                             \
    {                                                                                                                  \
        PACKET(type, carrier) packet;                                                                                  \
        UNROLL                                                                                                         \
        for (int w = 0; w < WIDTH; ++w) packet.lane[w] = values[w].name;                                               \
        *(global carrier*)(env.name + position_of(line, k)) = packet.raw;                                              \
    }

#define SWAP_IF_OF_PHASE(name, type, carrier, is_aligned)                                                              \
    if (name##_phase == phase) {                                                                                       \
        union {                                                                                                        \
            uint word[2];                                                                                              \
            type field;                                                                                                \
        } moved = {{0, 0}};                                                                                            \
        moved.field = mine.name;                                                                                       \
        moved.word[0] = shuffle_xor(moved.word[0], span);                                                              \
        if (sizeof(type) == 8) moved.word[1] = shuffle_xor(moved.word[1], span);                                       \
        other.name = moved.field;                                                                                      \
    }
#define SHARE_IF_OF_PHASE(name, type, carrier, is_aligned)                                                             \
    if (name##_phase == phase) shared[me].name = mine.name;
#define FETCH_IF_OF_PHASE(name, type, carrier, is_aligned)                                                             \
    if (name##_phase == phase) other.name = shared[first + k * span * APART].name;

// Every member gets the very same total, folded in their order.
INLINE Value fold_team(const Env* env, int phase, local Value* shared, Value mine, int member) {
    const int me = member_number();
#if HAS_SHUFFLES
    UNROLL
    for (int span = 1; span < TEAM && span < WARP; span *= 2) {
        Value other = identity();
        VALUES(SWAP_IF_OF_PHASE)
        const bool is_second = (member & span) != 0;
        mine = combine(env, is_second ? other : mine, is_second ? mine : other);
    }
#endif
    UNROLL
    for (int span = HAS_SHUFFLES ? WARP : 1; span < TEAM; span *= RADIX) {
        const int count = TEAM / span < RADIX ? TEAM / span : RADIX;
        const int first = me - (member / span % count) * span * APART;
        // The first round of each phase writes fields that nobody has read.
        if (!HOLDS || span > (HAS_SHUFFLES ? WARP : 1)) barrier(CLK_LOCAL_MEM_FENCE);
        VALUES(SHARE_IF_OF_PHASE)
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL
        for (int k = 0; k < count; ++k) {
            Value other = identity();
            VALUES(FETCH_IF_OF_PHASE)
            mine = k == 0 ? other : combine(env, mine, other);
        }
    }
    return mine;
}

INLINE Step chunk_count(Line line) { return HOLDS ? 1 : (line.n + CHUNK - 1) / CHUNK; }

INLINE Step chunk_start(Line line, Step number, int phase) {
    return (COMMUTES && phase % 2 == 1 ? chunk_count(line) - 1 - number : number) * CHUNK;
}

#define FOLD_PHASE(number)                                                                                             \
    {                                                                                                                  \
        const int phase = number;                                                                                      \
        Value total = identity();                                                                                      \
        Value lost = identity();                                                                                       \
        for (Step c = 0; c < chunk_count(line); ++c) {                                                                 \
            const Step chunk = chunk_start(line, c, phase);                                                            \
            if (!HOLDS || phase == 0) load_chunk(env, line, chunk, items);                                             \
            Value run = identity();                                                                                    \
            UNROLL                                                                                                     \
            for (int p = 0; p < PACKETS; ++p) {                                                                        \
                Value longer = run;                                                                                    \
                UNROLL                                                                                                 \
                for (int j = p * WIDTH; j < (p + 1) * WIDTH; ++j) {                                                    \
                    const long i = move_to(env, line, chunk, j);                                                       \
                    const Value own = terms##number(env, i, &items[j], *totals, &kept[j]);                             \
                    longer = j == 0 ? own : combine(env, longer, own);                                                 \
                }                                                                                                      \
                run = packet_at(line, chunk, p) < line.n ? longer : run;                                               \
            }                                                                                                          \
            if (!COMMUTES) run = fold_team(env, phase, shared, run, line.member);                                      \
            if (HOLDS) {                                                                                               \
                total = run;                                                                                           \
            } else {                                                                                                   \
                absorb(env, &total, &lost, run);                                                                       \
            }                                                                                                          \
        }                                                                                                              \
        if (COMMUTES) total = fold_team(env, phase, shared, total, line.member);                                       \
        VALUES(TAKE_IF_OF_PHASE)                                                                                       \
    }

INLINE void fold_phases(Env* env, Line line, local Value* shared, Item* items, Kept* kept,
                        Value* totals){PHASES(FOLD_PHASE)}

#define COUNT_PHASE(number) +1

KERNEL void run(KERNEL_PARAMS, long lines, long n, long inner) {
    KERNEL_ENV
    local Value shared[GROUP];
    const int me = member_number();
    const long own_line = (long)GROUP_ID * LINES_IN_GROUP + (OF_ROWS ? me / TEAM : me % LINES_IN_GROUP);
    const long number = min(own_line, lines - 1);
    if (OF_ROWS) {
        env.axis2 = number;
    } else {
        env.axis1 = quotient(number, inner);
        env.axis3 = number - env.axis1 * inner;
    }
    const Line line = {OF_ROWS ? number * n : env.axis1 * n * inner + env.axis3, inner, n, me / APART % TEAM};
    Item items[ITEMS];
    Kept kept[ITEMS];
    Value totals = identity();
    fold_phases(&env, line, shared, items, kept, &totals);
    if (own_line < lines && line.member == 0) finish_line(&env, number, totals);
#if STAGES
    local Output staged[GROUP * ITEMS];
    UNROLL
    for (int j = 0; j < ITEMS; ++j) {
        const long i = move_to(&env, line, 0, j);
        staged[me * line.n + (int)env.axis3] = results_at(&env, i, &items[j], totals, &kept[j]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const long first_line = own_line - me;
    const int count = min(lines - first_line, (long)GROUP) * n;
    UNROLL
    for (int j = 0; j < ITEMS; ++j) {
        if (j * GROUP + me < count) store_value(&env, first_line * n + j * GROUP + me, staged[j * GROUP + me]);
    }
#else
    if (own_line >= lines) return;
    for (Step c = 0; HAS_POSITION_RESULTS && c < chunk_count(line); ++c) {
        const Step chunk = chunk_start(line, c, 0 PHASES(COUNT_PHASE));
        if (!HOLDS) load_chunk(&env, line, chunk, items);
        UNROLL
        for (int p = 0; p < PACKETS; ++p) {
            Output values[WIDTH];
            UNROLL
            for (int j = p * WIDTH; j < (p + 1) * WIDTH; ++j) {
                const long i = move_to(&env, line, chunk, j);
                values[j % WIDTH] = results_at(&env, i, &items[j], totals, &kept[j]);
            }
            const Step k = packet_at(line, chunk, p);
            if (k < line.n) {
                OUTPUTS(STORE_LINE_PACKET)
            }
        }
    }
#endif
}
