/* Drawing the elements of one input from a case's pattern. */
#pragma once

#include "harness/model/case.h"

/* The case as its op's functions see it. `memory` holds the inputs, or is NULL. */
op_case inputs_view(const test_case *c, const void *memory);
/* Draws elements [first, end) into `inputs`, or gives them the value of `pin` if that is not NULL.
 * The other stream keeps what rows and blocks have in common. */
void drawing_fill(const test_case *c, int tensor, const double *pin, bool other_stream,
                  int64_t first, int64_t end, void *inputs);
/* The inputs of a user's op, if there are several, of which any one may be the mask. With all of
 * them masked, little may be left to judge, so on `masked` the seed may choose one. Consecutive
 * seeds, one more than there are such inputs, make every choice. */
unsigned drawing_maskable_inputs(const test_case *c);
