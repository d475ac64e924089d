// `absorb` for a stage's own monoid; see absorb.cl.
//
// A STEADY scan never falls after a positive term, and stays as it is after a zero. It is made of levels: lanes, tiles
// and so on. Each result takes the levels' carries one by one, from the innermost out, and a level's next carry is the
// last result within it. Neighbouring results then differ by one addition, and rounding keeps their order. For that,
// `lost` must not change the total by itself, and joins a run before the total does: total + (lost + run).

#if STEADY
#define MEASURE_STAGE_LOST(name, type)                                                                                 \
    lost->name = run.name - (next.name - total->name);                                                                 \
    lost->name = next.name + lost->name == next.name && lost->name != 0 ? lost->name : (type)(-0.0F);
#else
#define MEASURE_STAGE_LOST MEASURE_LOST
#endif

#if RESTARTS
DEFINE_ABSORB(absorb_within_segment, Value, combine, FLOAT_SUMS, MEASURE_STAGE_LOST)

INLINE void absorb(const Env* env, Value* total, Value* lost, Value run) {
    if (run.out0 == 0) {
        absorb_within_segment(env, total, lost, run);
    } else {
        *total = combine(env, *total, run);
        *lost = identity();
    }
}
#else
DEFINE_ABSORB(absorb, Value, combine, FLOAT_SUMS, MEASURE_STAGE_LOST)
#endif
