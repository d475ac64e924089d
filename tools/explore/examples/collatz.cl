// One step of the Collatz sequence, in branches
// that split warps in different ways.
kernel void collatz(global uint* values, uint count) {
    const uint i = get_global_id(0);
    if (i >= count) return;

    uint n = values[i];
    if (n % 2 == 1) {
        if (n > 1 && n < 80) {
            n = 3 * n + 1;
        }
    } else {
        while (n % 2 == 0) n /= 2;
    }
    @watch n;
    values[i] = n;
}
