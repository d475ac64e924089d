// For every kernel that has a GROUP.

#ifdef NO_INLINING
#define INLINE static
#else
#define INLINE static inline __attribute__((always_inline))
#endif
// Also for the body of a CPU's kernel, which PoCL would otherwise compile into each of the kernel's entry points.
#if defined(__clang__) && defined(__AVX512F__)
// Otherwise clang splits each vector in two, unless a call happens to pass a whole one.
#define OUTLINED static __attribute__((noinline, min_vector_width(512)))
#else
#define OUTLINED static __attribute__((noinline))
#endif
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
#ifdef ANY_GROUP_SIZE
#define SIZED_GROUP
#else
#define SIZED_GROUP __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#endif
#define KERNEL kernel SIZED_GROUP

// A grid with more groups than the device takes at once is launched in pieces, which the second axis's offset counts.
#define GROUP_ID (get_group_id(0) + (ulong)get_global_offset(1) * MAX_GROUPS)

#define CEIL_DIV(a, b) ((a) / (b) + ((a) % (b) != 0))
#define PASTE_NOW(a, b) a##b
#define PASTE(a, b) PASTE_NOW(a, b)

// ASK_FOR fetches memory that is soon written. READ_ON reads an element and fetches a later one, which a core does too
// late in a loop of short and uneven runs. SPIR-V has no such instruction, and its translator ends the process on one.
#if defined(__clang__) && !PORTABLE && (defined(__x86_64__) || defined(__aarch64__))
#define ASK_FOR(address) __builtin_prefetch((const void*)(size_t)(address), 1, 3)
#define READ_ON(buffer, index) (__builtin_prefetch((const void*)(size_t)(buffer + index + 512), 0, 3), buffer[index])
#else
#define ASK_FOR(address) prefetch(address, 1)
#define READ_ON(buffer, index) buffer[index]
#endif

INLINE long quotient(long a, long b) { return (a | b) >> 32 == 0 ? (uint)a / (uint)b : a / b; }
