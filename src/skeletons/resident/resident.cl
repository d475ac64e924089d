// Runs the steps from `step` to `end` of an iteration, or until its condition is false. Above this are defined:
//   STEP_PARAMS       the step's buffers and numbers
//   CONDITION, BODY   calls of the stages' phases, with the barriers between them
//   GOES_ON           the verdict of the condition
//   MOVE_ON           gives each slot its buffer for the next step
KERNEL void run(STEP_PARAMS global void* status, long tag, global uint* words, global long* progress, long step,
                long end) {
    local ulong scratch[GROUP * SCRATCH_WORDS];
    local uint answer[2];
    Crew crew = join_crew(words, answer);
    if (crew.members == 0) return;
    for (; step < end; ++step) {
        CONDITION
        if (!GOES_ON) break;
        BODY meet_crew(&crew);
        MOVE_ON
    }
    if (crew.member == 0 && get_local_id(0) == 0) {
        progress[0] = step < end || ((global int*)status)[1] == tag;
        progress[1] = step;
    }
}
