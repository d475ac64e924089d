// Common to the kernels of the radix sort, which takes one byte of the key at a time, from the lowest. Defined above:
//   Key, Payload, HAS_PAYLOAD    unsigned types of the right sizes
//   ENUMERATES                   the payload is each key's position in the input
//   IS_SIGNED, IS_FLOAT, DESCENDS, PUTS_NAN_FIRST
//   INFINITE_KEY                 the bits of infinity, if the keys are floats
// The plan has DIGITS counts for each place, which then become where each digit's keys start, and then a route for
// each place. A place at which all keys agree is skipped. The others alternate so that the last writes the output.

#define PLACES ((int)sizeof(Key))
#define SIGN ((Key)((Key)1 << (8 * PLACES - 1)))

#define IS_SORTED 1
#define READS_INPUT 2
#define WRITES_OUTPUT 4
#define IS_ODD_PASS 8

#define RADIX_PARAMS                                                                                                   \
    global const Key *input, global Key *output, global Key *spare, global const Payload *input_payload,               \
        global Payload *output_payload, global Payload *spare_payload, global ulong *plan, global const long *count,   \
        long bound, long place
#define RADIX_ARGUMENTS input, output, spare, input_payload, output_payload, spare_payload, plan, count, bound, place
#define RADIX_LENGTH (count != 0 ? min(*count, bound) : bound)
#define RADIX_ROUTE                                                                                                    \
    const uint route = plan[PLACES * DIGITS + place];                                                                  \
    const bool reads_input = (route & READS_INPUT) != 0;                                                               \
    const bool writes_output = (route & WRITES_OUTPUT) != 0;                                                           \
    global const Key* from = reads_input ? input : writes_output ? spare : output;                                     \
    global Key* to = writes_output ? output : spare;                                                                   \
    global const Payload* from_payload = reads_input ? input_payload : writes_output ? spare_payload : output_payload; \
    global Payload* to_payload = writes_output ? output_payload : spare_payload;                                       \
    const long n = (route & IS_SORTED) != 0 ? RADIX_LENGTH : 0;

INLINE Payload payload_at(global const Payload* payloads, bool is_input, long i) {
    return ENUMERATES && is_input ? (Payload)i : payloads[i];
}

// Bits that compare, as unsigned numbers, in the order that is wanted. Both zeros are one number, and so are all NaNs.
INLINE Key ordered(Key key) {
#if IS_FLOAT
    const Key magnitude = key & ~SIGN;
    if (magnitude > (Key)INFINITE_KEY) return PUTS_NAN_FIRST ? 0 : ~(Key)0;
    return (key >= SIGN) != DESCENDS ? SIGN - magnitude : SIGN + magnitude;
#else
    return key ^ (IS_SIGNED ? SIGN : 0) ^ (DESCENDS ? ~(Key)0 : 0);
#endif
}

INLINE uint digit_of(Key key, int place) { return (uint)(ordered(key) >> 8 * place) & (DIGITS - 1); }

// `differs` has a bit for each place that must be sorted.
INLINE void write_routes(global ulong* plan, uint differs) {
    if (differs == 0) differs = 1; // Something must copy the input.
    for (int place = 0; place < PLACES; ++place) {
        const uint earlier = popcount(differs & ((1U << place) - 1));
        const uint later = popcount(differs >> place >> 1);
        plan[PLACES * DIGITS + place] = (differs >> place & 1) * IS_SORTED | (earlier == 0) * READS_INPUT |
                                        (later % 2 == 0) * WRITES_OUTPUT | earlier % 2 * IS_ODD_PASS;
    }
}
