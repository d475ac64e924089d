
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

// With AVX-512, a vector at any distance would lie across two cache lines. So neighbouring taps share two vectors,
// which may reach TAP_MARGIN further than they do, and each takes its lanes from those.
#if defined(USES_CLANG) && defined(__AVX512F__) && WIDTH == 16
#define TAP_MARGIN (WIDTH - 1)
#define FOUR_FROM(lane) lane, lane + 1, lane + 2, lane + 3
#define SHIFTED_RUN(type, address, lane)                                                                               \
    (sizeof(type) != 4 || (lane) == 0                                                                                  \
         ? read_run_##type(address)                                                                                    \
         : __builtin_shufflevector(read_run_##type(address - (lane)), read_run_##type(address - (lane) + WIDTH),       \
                                   FOUR_FROM(lane), FOUR_FROM(lane + 4), FOUR_FROM(lane + 8), FOUR_FROM(lane + 12)))
#else
#define TAP_MARGIN 0
#define SHIFTED_RUN(type, address, lane) read_run_##type(address)
#endif

#define TAP_LANES(type, buffer, indices, is_sure, mask, distance)                                                      \
    (is_sure && bits_of_mask(mask) == (1U << WIDTH) - 1                                                                \
         ? SHIFTED_RUN(type, buffer + (indices).s0, ((distance) & (WIDTH - 1)))                                        \
         : read_##type(buffer, indices, mask, true))
