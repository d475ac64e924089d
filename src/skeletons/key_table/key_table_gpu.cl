// Folds each group's share by key, if it has at most TABLE_SIZE keys, into that many outputs; else sets `overflowed`.
// The group agrees on a slot for each key through a hash table. Each work-item has an accumulator of its own in each
// slot, so there are no atomics on values, and the order of a float sum is fixed. The operator must commute.

#define NO_SLOT 255

#define DECLARE_KEYS(name, type, carrier, is_aligned) local type keys_##name[TABLE_SIZE];
#define SET_KEY(name, type, carrier, is_aligned) keys_##name[slot] = value.name;
#define GET_KEY(name, type, carrier, is_aligned) value.name = keys_##name[slot];
#define AND_HAS_KEY(name, type, carrier, is_aligned) &&keys_##name[slot] == value.name
#define DECLARE_CELLS(name, type, carrier, is_aligned) local type cells_##name[TABLE_SIZE][GROUP];
#define GET_CELL(name, type, carrier, is_aligned) cell.name = cells_##name[slot][column];
#define SET_CELL(name, type, carrier, is_aligned) cells_##name[slot][column] = cell.name;
#define GET_RESULT(name, type, carrier, is_aligned) value.name = cells_##name[slot][0];
#define ADD_TO_CELL(into, addend)                                                                                      \
    {                                                                                                                  \
        const int column = into;                                                                                       \
        Value cell = identity();                                                                                       \
        FOLDED(GET_CELL)                                                                                               \
        cell = combine(&env, cell, addend);                                                                            \
        FOLDED(SET_CELL)                                                                                               \
    }

KERNEL void run(KERNEL_PARAMS, global int* overflowed, long tiles_each) {
    KERNEL_ENV
    KEYS(DECLARE_KEYS)
    FOLDED(DECLARE_CELLS)
    local uint tags[TAGS];
    local uchar slots[TAGS];
    local uint slot_count;
    local int is_given_up;
    const int me = get_local_id(0);
    if (me == 0) is_given_up = atomic_or(overflowed, 0);
    if (me == 0) slot_count = 0;
    for (int k = me; k < TAGS; k += GROUP) {
        tags[k] = 0;
        slots[k] = NO_SLOT;
    }
    for (int slot = 0, column = me; slot < TABLE_SIZE; ++slot) {
        const Value cell = identity();
        FOLDED(SET_CELL)
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const long begin = GROUP_ID * tiles_each * TILE;
    const long end = is_given_up != 0 ? 0 : min(begin + tiles_each * TILE, stage_length(&env));
    bool fits = true;
    for (long start = begin; start < end; start += TILE) {
        const long first = start + me * WIDTH;
        const int room = room_after(first, end);
        Item items[ITEMS];
        Value values[ITEMS];
        int places[ITEMS];
        load_items(&env, first, GROUP * WIDTH, end - start >= TILE, room, items);
        UNROLL
        for (int k = 0; k < ITEMS; ++k) {
            Value value = identity();
            if (OFFSET_OF(k, GROUP * WIDTH) < room)
                value = compute(&env, first + OFFSET_OF(k, GROUP * WIDTH), &items[k]);
            const uint tag = hash_of_key(value);
            int place = mul_hi(tag, (uint)TAGS);
            NO_UNROLL
            for (int probes = 0; value.out0 && PEEK(tags + place) != tag; place = (place + 1) % TAGS) {
                const uint found = atomic_cmpxchg(tags + place, 0, tag);
                if (found == 0) {
                    const uint slot = atomic_inc(&slot_count);
                    if (slot < TABLE_SIZE) {
                        slots[place] = slot;
                        KEYS(SET_KEY)
                    } else {
                        atomic_xchg(tags + place, 0); // Full tags would make every later search long.
                    }
                }
                if (found == 0 || found == tag) break;
                if (++probes > TABLE_SIZE) value.out0 = fits = false;
            }
            values[k] = value;
            places[k] = place;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL
        for (int k = 0; k < ITEMS; ++k) {
            const Value value = values[k];
            if (!value.out0) continue;
            const int slot = slots[places[k]];
            // Two keys with one tag are rare enough to count as too many.
            if (slot != NO_SLOT KEYS(AND_HAS_KEY)) {
                ADD_TO_CELL(me, value)
            } else {
                fits = false;
            }
        }
    }
    if (!fits) atomic_or(overflowed, 1);
    barrier(CLK_LOCAL_MEM_FENCE);

    const int used = min(slot_count, (uint)TABLE_SIZE);
    for (int columns = GROUP; columns > 1; columns -= columns / 2) {
        const int pairs = columns / 2;
        for (int k = me; k < used * pairs; k += GROUP) {
            const int slot = k / pairs;
            const int column = columns - pairs + k % pairs;
            Value cell = identity();
            FOLDED(GET_CELL)
            const Value upper = cell;
            ADD_TO_CELL(k % pairs, upper)
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int slot = me; slot < TABLE_SIZE; slot += GROUP) {
        Value value = identity();
        if (slot < used) {
            value.out0 = true;
            KEYS(GET_KEY)
            FOLDED(GET_RESULT)
        }
        store_value(&env, GROUP_ID * (long)TABLE_SIZE + slot, value);
    }
}
