// Words through which the groups of one launch tell each other something. Their memory is not cleared first. Instead,
// bits 32 to 61 of each word that this launch writes hold its `tag`, which no word had before. The two bits above them
// are flags, and the 32 below are the message.

#define TAG_BITS 0x3fffffffU

typedef struct {
    global ulong* words;
    uint tag;
} Signals;

// The first word says that the result is known, so that no further element needs to be looked at. A simulator that
// detects races cannot know that this one is harmless.
#if STOPS_EARLY
#define STOP_WORD(signals) ((global volatile uint*)signals.words + 1)
#define STOPPED(signals) (1U << 30 | signals.tag)
#ifdef DETECTS_RACES
INLINE bool has_stopped(Signals signals) { return atomic_or(STOP_WORD(signals), 0) == STOPPED(signals); }
INLINE void stop(Signals signals) { atomic_xchg(STOP_WORD(signals), STOPPED(signals)); }
#else
INLINE bool has_stopped(Signals signals) { return *STOP_WORD(signals) == STOPPED(signals); }
INLINE void stop(Signals signals) { *STOP_WORD(signals) = STOPPED(signals); }
#endif
#else
INLINE bool has_stopped(Signals signals) { return false; }
INLINE void stop(Signals signals) {}
#endif

// The second word counts groups, and is zero between launches.
INLINE global ulong* counter_of(Signals signals) { return signals.words + 1; }

// After the sector of those words, each tile or group has `spacing` words of its own.
INLINE global ulong* state_of(Signals signals, long number, long spacing) {
    return signals.words + SECTOR_WORDS + number * spacing;
}
