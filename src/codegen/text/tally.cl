// A tally is a reduction that a store or a scan does on the side. Whatever stores an output also adds its tallied
// values to the work-item's total. FINISH_TALLY writes that total, or on a GPU the group's, as one piece of the whole.

#define TAKE_TALLIED(name, type, carrier, is_aligned) own.name = value.tallied_##name;

DEFINE_ABSORB(absorb_tally, Tally, combine_tally, TALLIED_SUMS, MEASURE_LOST)

// A CPU would wait for each carried error, so it first adds up a short run without one.
#define ADD_TO_RUN(suffix, own)                                                                                        \
    Tallies* const kept = env->tallies;                                                                                \
    kept->run##suffix = combine_tally##suffix(env, kept->run##suffix, own);                                            \
    if (++kept->steps##suffix % 16 != 0) return;                                                                       \
    absorb_tally##suffix(env, &kept->total##suffix, &kept->lost##suffix, kept->run##suffix);                           \
    kept->run##suffix = identity_tally##suffix();

INLINE void tally_values(const Env* env, const Output* values, int count) {
    Tally run;
    UNROLL
    for (int k = 0; k < count; ++k) {
        const Output value = values[k];
        Tally own;
        TALLIED(TAKE_TALLIED)
        run = k == 0 ? own : combine_tally(env, run, own);
    }
#if IS_CPU
    ADD_TO_RUN(, run)
#else
    absorb_tally(env, &env->tallies->total, &env->tallies->lost, run);
#endif
}

INLINE Tallies no_tallies(void) {
    Tallies tallies;
    tallies.total = tallies.lost = identity_tally();
#if IS_CPU
    tallies.run = identity_tally();
    tallies.steps = 0;
#endif
#if IS_CPU && WIDTH > 1
    tallies.total_lanes = tallies.lost_lanes = tallies.run_lanes = identity_tally_lanes();
    tallies.steps_lanes = 0;
#endif
    return tallies;
}

#define WRITE_PIECE(name, type, carrier, is_aligned) pieces_of_##name[number] = whole.name;

#if IS_CPU
#if WIDTH > 1
DEFINE_ABSORB(absorb_tally_lanes, TallyLanes, combine_tally_lanes, TALLIED_SUMS, MEASURE_LOST)

INLINE void tally_lanes(const Env* env, OutputLanes value) {
    TallyLanes own;
    TALLIED(TAKE_TALLIED)
    ADD_TO_RUN(_lanes, own)
}
#endif

#define SPREAD_TALLIED(name, type, carrier, is_aligned) const SPREAD(type) name = {tallies.total_lanes.name};
#define TAKE_TALLIED_LANE(name, type, carrier, is_aligned) own.name = name.lane[lane];

INLINE Tally whole_tally(const Env* env, Tallies tallies) {
    absorb_tally(env, &tallies.total, &tallies.lost, tallies.run);
#if WIDTH > 1
    absorb_tally_lanes(env, &tallies.total_lanes, &tallies.lost_lanes, tallies.run_lanes);
    TALLIED(SPREAD_TALLIED)
    NO_UNROLL
    for (int lane = 0; lane < WIDTH; ++lane) {
        Tally own;
        TALLIED(TAKE_TALLIED_LANE)
        absorb_tally(env, &tallies.total, &tallies.lost, own);
    }
#endif
    return tallies.total;
}

#define START_TALLY Tallies tallies = no_tallies();
#define FINISH_TALLY(piece)                                                                                            \
    {                                                                                                                  \
        const Tally whole = whole_tally(&env, tallies);                                                                \
        const long number = piece;                                                                                     \
        TALLIED(WRITE_PIECE)                                                                                           \
        tallies = no_tallies();                                                                                        \
    }
#else
// Valid in work-item 0. It takes two barriers, since a group that lingers keeps the next one from loading.
INLINE Tally whole_tally(const Env* env, local Tally* shared, Tally mine) {
    enum { folders = GROUP < 16 ? GROUP : 16 };
    const int me = get_local_id(0);
    shared[me] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < folders) {
        UNROLL
        for (int k = folders; k < GROUP; k += folders) {
            if (me + k < GROUP) mine = combine_tally(env, mine, shared[me + k]);
        }
        shared[me] = mine;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me == 0) {
        UNROLL
        for (int k = 1; k < folders; ++k) mine = combine_tally(env, mine, shared[k]);
    }
    return mine;
}

#define START_TALLY                                                                                                    \
    local Tally shared_tallies[GROUP];                                                                                 \
    Tallies tallies = no_tallies();
#define FINISH_TALLY(piece)                                                                                            \
    {                                                                                                                  \
        const Tally whole = whole_tally(&env, shared_tallies, tallies.total);                                          \
        const long number = piece;                                                                                     \
        if (get_local_id(0) == 0) {                                                                                    \
            TALLIED(WRITE_PIECE)                                                                                       \
        }                                                                                                              \
    }
#endif
