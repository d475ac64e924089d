// A row kernel goes over each line once for each of its PHASES(X), and once more for the results. The stage gives:
//   terms0, terms1, ...   a position's terms for one phase, from the totals of the earlier ones; the other fields are
//                         the identity
//   results_at            what is stored at a position
//   finish_line           stores what there is one of for each line
//   Kept                  what those pass on to later phases, for one position; used if TABLE_SIZE is not zero
//   NAME_phase            the phase of each field

#define TAKE_IF_OF_PHASE(name, type, carrier, is_aligned)                                                              \
    if (name##_phase == phase) totals->name = total.name;

#define HAS_POSITION_RESULTS (0 OUTPUTS(COUNT_FIELD) > 0)
