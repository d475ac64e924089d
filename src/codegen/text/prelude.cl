// Common to every stage. Above this the generator has defined:
//   GROUP, WIDTH, PACKETS, PORTABLE, IS_CPU      the tuning
//   COMMUTES                                     whether a fold may be reordered
//   STREAMS(X), VALUES(X)                        X(name, type, carrier, is_aligned) for each buffer read in order,
//                                                and for each value computed; `carrier` holds WIDTH of `type`
//   OUTPUTS(X), EMITS                            likewise for what is stored at each position; whether that is what
//                                                `emit` makes of the values, and not the values themselves
//   STRIDE(name)                                 a stream's or output's: 1, unless a CPU works on the host's structs
//   KEYS(X), FOLDED(X), TABLE_SIZE               the values that are a key, and those folded by it; a table's length
//   RESULTS(X), POSTS                            X(name, type, number) for each result of a fold; whether to post them
//   FLOAT_SUMS(X)                                X(name, type) for each value that is a sum of floats
//   TALLIED(X), TALLIED_SUMS(X)                  as VALUES and FLOAT_SUMS, for a tally; see tally.cl
//   RESTARTS                                     whether a first value other than zero starts a new segment
//   STEADY                                       whether each total of a scan must follow from the one before; see
//                                                fold.cl
//   HAS_LOOPS, HAS_PTX                           whether the stage has loops; whether to use NVIDIA's instructions
//   CONTRACTS                                    whether a product and a sum may become one multiply-add
//   RANK, ACCUMULATORS(X)                        for a parallel_for: its axes; X(name, type, op, identity, number)
//                                                for each output that it only adds to
//   READ_AXIS, HAS_EDGES                         for a grid of RANK axes: the one that it reads along; whether it has
//                                                a faster form away from the edges
//   CACHED(X), HALO                              for a grid with a halo: X(name, type) for each fiber in local memory;
//                                                the halo's width
// Below it come Env, KERNEL_PARAMS, KERNEL_ARGUMENTS, KERNEL_ENV and the stage's functions, and then a skeleton.

// Oclgrind ignores -w, and would count the warnings aloud.
#pragma clang diagnostic ignored "-Weverything"

#define DECLARE_FIELD(name, type, carrier, is_aligned) type name;
#define DECLARE_TALLIED(name, type, carrier, is_aligned) type tallied_##name;

// What is read at one position, and what is computed there.
typedef struct {
    STREAMS(DECLARE_FIELD)
    char never_empty;
} Item;

#define COUNT_FIELD(name, type, carrier, is_aligned) +1
typedef struct {
    VALUES(DECLARE_FIELD)
#if !EMITS
    TALLIED(DECLARE_TALLIED)
#endif
#if 0 VALUES(COUNT_FIELD) == 0
    char never_empty;
#endif
} Value;

#if EMITS
typedef struct {
    OUTPUTS(DECLARE_FIELD)
    TALLIED(DECLARE_TALLIED)
    char never_empty;
} Output;
#else
typedef Value Output;
#endif

// It holds a failure only if it has the tag that goes with it.
typedef struct {
    int failure;
    int tag;
    long a;
    long b;
    long c;
} StatusRecord;

typedef struct {
    global StatusRecord* record;
    int tag;
} Status;

// The first failure stays.
static int fail(Status status, int failure, long a, long b, long c) {
    if (atomic_xchg(&status.record->tag, status.tag) != status.tag) {
        status.record->failure = failure;
        status.record->a = a;
        status.record->b = b;
        status.record->c = c;
    }
    return 0;
}
