// Each pixel becomes a mean of its neighbours. Those that
// are far away, or of another brightness, count for little.
kernel void bilateral(global const float* in, global float* out,
                      int width, int height, int radius,
                      float spatial_sigma, float range_sigma) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;

    const float centre = in[y * width + x];
    float sum = 0, total = 0;
    for (int dy = -radius; dy <= radius; ++dy) {
        for (int dx = -radius; dx <= radius; ++dx) {
            const int row = clamp(y + dy, 0, height - 1);
            const int column = clamp(x + dx, 0, width - 1);
            const float other = in[row * width + column];

            const float far =
                hypot((float)dx, (float)dy) / spatial_sigma;
            const float unlike = (other - centre) / range_sigma;
            const float spatial_weight = exp(-0.5f * far * far);
            const float range_weight =
                exp(-0.5f * unlike * unlike);
            @watch spatial_weight;
            @watch range_weight;
            sum += spatial_weight * range_weight * other;
            total += spatial_weight * range_weight;
        }
    }
    @watch total;
    out[y * width + x] = sum / total;
}
