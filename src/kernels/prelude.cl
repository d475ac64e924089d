// Common to every kernel. Above this the generator has defined:
//   GROUP, WIDTH, PACKETS, PORTABLE, COMMUTES    the tuning, and whether a fold may be reordered
//   STREAMS(X), VALUES(X)                        X(name, type, carrier, is_aligned) for each buffer read in order,
//                                                and for each value computed; `carrier` holds WIDTH of `type`
//   OUTPUTS(X)                                   the values again, unless they are folded instead of stored
//   RESULTS(X), POSTS                            X(name, type, number) for each result of a fold; whether to post them
//   FLOAT_SUMS(X)                                X(name) for each value that is a sum of floats
//   HAS_LOOPS, HAS_PTX                           whether the stage has loops; whether NVIDIA's instructions may be used
//   RANK, ACCUMULATORS(X), PRIVATE_ROOM          for a parallel_for: its axes; X(name, type, op, identity, number) for
//                                                each output that it only adds to; how long a private copy may be
// Below it come Env, KERNEL_PARAMS, KERNEL_ENV and the stage's functions, and then a skeleton.

#ifdef NO_INLINING
#define INLINE static
#else
#define INLINE static inline __attribute__((always_inline))
#endif
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
#ifdef ANY_GROUP_SIZE
#define KERNEL kernel
#else
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#endif

#define DECLARE_FIELD(name, type, carrier, is_aligned) type name;

// What is read at one position, and what is computed there.
typedef struct {
    STREAMS(DECLARE_FIELD)
    char never_empty;
} Item;

#define COUNT_FIELD(name, type, carrier, is_aligned) +1
typedef struct {
    VALUES(DECLARE_FIELD)
#if 0 VALUES(COUNT_FIELD) == 0
    char never_empty;
#endif
} Value;

typedef struct {
    int failure;
    int padding;
    long a;
    long b;
} Status;

// The first failure stays.
static int fail(global Status* status, int failure, long a, long b) {
    if (atomic_cmpxchg(&status->failure, 0, failure) == 0) {
        status->a = a;
        status->b = b;
    }
    return 0;
}

#define CEIL_DIV(a, b) ((a) / (b) + ((a) % (b) != 0))
