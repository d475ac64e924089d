// Comes between the condition and the body of a step that is replayed. `progress` is an exec::Progress.
kernel void run(global long* progress, global long* counter, global const uchar* goes_on, global const int* status,
                long tag, long step) {
    if (progress[0] != 0) return;
    progress[0] = goes_on != 0 && (*goes_on == 0 || status[1] == tag);
    progress[1] = *counter = step;
}
