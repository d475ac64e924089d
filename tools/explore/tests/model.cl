// Kernels for model.mjs, which finds lines by their text.

int helper(int i) {
    if (i < 4) return 1;
    return 0;
}

kernel void flow(global int* out) {
    const int i = get_local_id(0);
    int n = 0;
    if (!(i < 8 || i >= 40)) n += helper(i - 8);
    switch (i % 4) {
    case 0:
    case 1: n += i > 60 ? out[i] : helper(i); break;
    case 3: break;
    default: ++n;
    }
    int pass = 0;
    while (pass < 2) {
        ++pass;
        if (i % 2 == 0) continue;
        out[i] = pass;
    }
    do {
        if (pass == 3) ++n;
    } while (++pass < 4 + i % 2);
    if (i == 63) {
        return;
    } else {
        if (i == 62) ++n;
    }
    if (i == 61) ++n;
    if (i < 48) n += i < 5 ? 1 : 2;
    @watch n;
}

kernel void banks(global float* out, local float4* wide) {
    local float words[64];
    local uchar bytes[64];
    local int counters[2];
    const int i = get_local_id(0);
    words[i] = i;
    words[i + 32] = 0;
    wide[i] = i;
    bytes[i] = 200 + i;
    counters[1] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    float total = words[0];
    total += words[i % 2 * 32];
    total += wide[2 * i % 32].x;
    atomic_inc(&counters[1]);
    @watch words[2 * i];
    @watch counters;
    @watch bytes;
    @watch wide;
    @watch(int2)(-i, i);
    @watch ~0UL;
    @watch sqrt(i - 1.0f);
    out[i] = total;
}

kernel void races(global int* out) {
    local int same, differing, unfenced[32], copied[32];
    const int i = get_local_id(0);
    same = 7;
    differing = i == 5;
    unfenced[i] = i;
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[i] = unfenced[i ^ 1];
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    event_t copy = async_work_group_copy(copied, out, 32, 0);
    wait_group_events(1, &copy);
    @watch copied;
    out[32] = copied[i];
}
