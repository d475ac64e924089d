// What a work-item keeps of a tally; see tally.cl.

typedef struct {
    TALLIED(DECLARE_FIELD)
} Tally;

#if IS_CPU && WIDTH > 1
typedef struct {
    TALLIED(DECLARE_LANES)
} TallyLanes;
#endif

typedef struct {
    Tally total, lost;
#if IS_CPU
    Tally run;
    uint steps;
#endif
#if IS_CPU && WIDTH > 1
    TallyLanes total_lanes, lost_lanes, run_lanes;
    uint steps_lanes;
#endif
} Tallies;
