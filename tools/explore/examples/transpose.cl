// Its writes go down a column, so none coalesce.
kernel void direct(global const float* in, global float* out) {
    const uint x = get_global_id(0), y = get_global_id(1);
    const float value = in[y * get_global_size(0) + x];
    out[x * get_global_size(1) + y] = value;
}

// A tile turns the columns into rows. Its own columns
// lie in few banks, unless PAD lengthens its rows.
kernel void tiled(global const float* in, global float* out) {
    local float tile[16][16 + PAD];
    const uint x = get_local_id(0), y = get_local_id(1);
    const uint left = 16 * get_group_id(0);
    const uint top = 16 * get_group_id(1);
    tile[y][x] = in[(top + y) * get_global_size(0) + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    @watch tile;
    out[(left + y) * get_global_size(1) + top + x] = tile[x][y];
}
