// Reverses the first four numbers by way of structs. The fifth is a count of passes, and becomes the number of those
// that met a 1.

typedef struct {
    uint number;
    char flag;
} Padded;

Padded padded(uint number) {
    Padded value;
    value.number = number;
    value.flag = 0;
    return value;
}

kernel void probe(global uint* numbers) {
    uint ones = 0;
    Padded values[4];
    for (int k = 0; k < 4; ++k) values[k] = padded(numbers[k]);
    for (uint k = 0; k < numbers[4]; ++k) ones += numbers[k % 4] == 1;
    numbers[0] = values[3].number;
    numbers[1] = values[2].number;
    numbers[2] = values[1].number;
    numbers[3] = values[0].number;
    numbers[4] = ones;
}
