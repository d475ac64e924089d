// Keeps the first failure of four statuses, each four words.
kernel void run(global const long* a, global const long* b, global const long* c, global const long* d,
                global long* merged) {
    global const long* first = a[0] != 0 ? a : b[0] != 0 ? b : c[0] != 0 ? c : d;
    for (int word = 0; word < 4; ++word) merged[word] = first[word];
}
