
// For a word of local memory that only atomics change. A plain read is enough where an old value does no harm, but a
// race detector cannot know that.
#ifdef DETECTS_RACES
#define PEEK(word) atomic_or(word, 0)
#else
#define PEEK(word) (*(volatile local uint*)(word))
#endif

// Puts `mine` into a word that is still `empty`, and gives what the word then holds.
INLINE uint claim_word(local uint* word, uint empty, uint mine) {
    uint found = PEEK(word);
    if (found == empty) found = atomic_cmpxchg(word, empty, mine);
    return found == empty ? mine : found;
}
