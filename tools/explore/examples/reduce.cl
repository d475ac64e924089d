// Each work-group sums its part of `in` as a tree.

// Neighbouring work-items move further apart.
kernel void strided(global const float* in, global float* out) {
    local float sdata[256];
    const uint tid = get_local_id(0);
    sdata[tid] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);

    @watch[start] sdata;
    for (uint s = 1; s < 256; s *= 2) {
        const uint index = 2 * s * tid;
        if (index < 256) {
            sdata[index] += sdata[index + s];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    @watch[end] sdata;
    if (tid == 0) out[get_group_id(0)] = sdata[0];
}

// Neighbouring work-items stay side by side.
kernel void sequential(global const float* in,
                       global float* out) {
    local float sdata[256];
    const uint tid = get_local_id(0);
    sdata[tid] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);

    @watch[start] sdata;
    for (uint s = 128; s > 0; s /= 2) {
        if (tid < s) {
            sdata[tid] += sdata[tid + s];
        }
#ifndef NO_BARRIER
        barrier(CLK_LOCAL_MEM_FENCE);
#endif
    }
    @watch[end] sdata;
    if (tid == 0) out[get_group_id(0)] = sdata[0];
}
