/* Changes to an input that a weak test of "is it still the same?" would miss. */
#pragma once

#include "harness/cases/inputs.h"

typedef enum {
    SLIGHT_SWAP,     /* of two neighbours: for a sum, a norm, or a sample of the elements */
    SLIGHT_ROW_SWAP, /* of two rows: for the sums of columns */
    SLIGHT_SIGN,     /* of one element: for anything made of magnitudes */
    SLIGHT_SCALE,    /* of all, by a few roundings: for a comparison with a tolerance */
    SLIGHT_ROUND,    /* of all, to f16: for a copy in half precision */
    SLIGHT_COUNT,
} slight_change;

/* Whether the case's inputs are as valid after any such change. */
bool slight_changes_fit(const test_case *c);
/* Returns false, and leaves `memory` as it is, where the input does not allow that change. */
bool slight_change_apply(const test_case *c, const input_pins *pins, int tensor,
                         slight_change change, void *memory);
