// Posts a fold's results to host memory; runtime/mailbox.hpp is the other end. Each half of a value shares its word
// with the ticket.

#define MAILBOX_SLOTS 1024

#define POST(name, type, number)                                                                                       \
    {                                                                                                                  \
        union {                                                                                                        \
            ulong bits;                                                                                                \
            type value;                                                                                                \
        } result = {0};                                                                                                \
        result.value = env->name[0];                                                                                   \
        const uint mine = ticket + number;                                                                             \
        mailbox[mine % MAILBOX_SLOTS] =                                                                                \
            (ulong2)(upsample(mine, (uint)result.bits), upsample(mine, (uint)(result.bits >> 32)));                    \
    }

INLINE void post_results(const Env* env, global ulong2* mailbox, long ticket) { RESULTS(POST) }
