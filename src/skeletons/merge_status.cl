// Keeps the first failure of four statuses. Each is four words, with its tag in the upper half of the first.
kernel void run(global const long* a, long a_tag, global const long* b, long b_tag, global const long* c, long c_tag,
                global const long* d, long d_tag, global long* merged, long tag) {
    global const long* first = a[0] >> 32 == a_tag ? a : b[0] >> 32 == b_tag ? b : c[0] >> 32 == c_tag ? c : d;
    if (first == d && d[0] >> 32 != d_tag) return;
    merged[0] = tag << 32 | (uint)first[0];
    for (int word = 1; word < 4; ++word) merged[word] = first[word];
}
