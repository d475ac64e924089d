// In place of tally.cl.
#define START_TALLY
#define FINISH_TALLY(piece)
#define tally_values(env, values, count)
#define tally_lanes(env, values)
