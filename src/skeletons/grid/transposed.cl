// A grid that reads along READ_AXIS and writes along its rows is seen as (outer, turned, middle, column).

typedef struct {
    long outer;
    long transposed;
    long middle;
    long columns;
} Transposed;

INLINE Transposed transposed_extents(long planes, long sheets, long rows, long columns) {
    const long extents[] = {quotient(planes, sheets), sheets, rows};
    const Transposed view = {READ_AXIS == 2   ? planes
                             : READ_AXIS == 1 ? extents[0]
                                              : 1,
                             extents[READ_AXIS % 3],
                             READ_AXIS == 2   ? 1
                             : READ_AXIS == 1 ? rows
                                              : sheets * rows,
                             columns};
    return view;
}

// Sets the two coordinates that a tile does not span.
INLINE void enter_tile(Env* env, long outer, long middle, long sheets, long rows) {
    const long above = READ_AXIS == 2 ? quotient(outer, sheets) : READ_AXIS == 0 ? quotient(middle, rows) : outer;
    env->axis0 = above;
    env->axis1 = READ_AXIS == 2 ? outer - above * sheets : above;
    env->axis2 = READ_AXIS == 0 ? middle - above * rows : middle;
}

#define TRANSPOSED_AXIS(env) (env)->PASTE(axis, READ_AXIS)
