
// Stages with coordinates. The skeleton sets them in `env`, with what it knows at compile time: whether it is away from
// the edges, and on a GPU which lane of an aligned packet it is computing, if any.

#if defined(USES_CLANG) && HAS_EDGES && CONTRACTS
#pragma clang fp contract(fast) // A stencil does enough for each load that arithmetic is the limit.
#endif

// Neighbouring taps name the same packet, which the compiler then loads once.
#define TAP(type, buffer, index, is_sure, carrier, distance)                                                           \
    (!IS_CPU && env->lane >= 0 && is_sure                                                                              \
         ? LANE_OF_PACKET(type, carrier, buffer + index, (env->lane + distance) & (WIDTH - 1))                         \
         : buffer[index])
#if IS_CPU
#define LANE_OF_PACKET(type, carrier, address, number) *(address)
#else
#define LANE_OF_PACKET(type, carrier, address, number)                                                                 \
    ((union {                                                                                                          \
        carrier raw;                                                                                                   \
        type lane[WIDTH];                                                                                              \
    }){*(global const carrier*)(address - (number))})                                                                  \
        .lane[number]
#endif

#define TAP_LANES(type, buffer, indices, is_sure, mask)                                                                \
    (is_sure && bits_of_mask(mask) == (1U << WIDTH) - 1 ? read_run_##type(buffer + (indices).s0)                       \
                                                        : read_##type(buffer, indices, mask, true))
