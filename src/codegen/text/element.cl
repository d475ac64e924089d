// One element at a time.

#define LOAD_FIELD(name, type, carrier, is_aligned) item.name = env->name[i * STRIDE(name)];
#define STORE_FIELD(name, type, carrier, is_aligned) env->name[i * STRIDE(name)] = value.name;

INLINE Item load_item(const Env* env, long i) {
    Item item;
    STREAMS(LOAD_FIELD)
    return item;
}

INLINE void store_value(const Env* env, long i, Output value) {
    OUTPUTS(STORE_FIELD)
    tally_values(env, &value, 1);
}
