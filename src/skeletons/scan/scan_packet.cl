// Writes the results of one packet of a scan, of which `room` elements exist. `totals` are as in scan_tile.cl.

#define STORE_PACKET(name, type, carrier, is_aligned)                                                                  \
    {                                                                                                                  \
        PACKET(type, carrier) packet;                                                                                  \
        UNROLL                                                                                                         \
        for (int w = 0; w < WIDTH; ++w) packet.lane[w] = outputs[w].name;                                              \
        *(global carrier*)(env->name + first) = packet.raw;                                                            \
    }

INLINE void emit_packet(const Env* env, long first, int room, const Value* own, const Value* totals) {
    Value before = totals[0];
    Output outputs[WIDTH];
    UNROLL
    for (int w = 0; w < WIDTH; ++w) {
        if (w >= room) continue;
#if STEADY
        const Value after = totals[w + 1];
#else
        const Value after = combine(env, before, own[w]);
#endif
        const Item item = load_item(env, first + w); // The compiler drops this unless `emit` needs it.
        outputs[w] = emit(env, first + w, &item, before, own[w], after);
        before = after;
    }
    if (room >= WIDTH) {
        OUTPUTS(STORE_PACKET)
        tally_values(env, outputs, WIDTH);
        return;
    }
    UNROLL
    for (int w = 0; w < WIDTH - 1; ++w) {
        if (w < room) store_value(env, first + w, outputs[w]);
    }
}
