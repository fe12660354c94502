/* The elements that an op leaves alone in a tensor that it updates. They must keep their bits.
 *
 * An element that is computed may come out as it was by chance, and then has the usual limit. So
 * one is kept only if the reference also leaves it alone when the tensor holds other values. */
#pragma once

#include "harness/judge/expected.h"

/* Marks what `e` has as it was in `inputs`. Returns whether other values must confirm that. */
bool kept_mark(expected *e, const void *inputs);
/* Gives the updated tensors among `inputs` other values of the same kind. */
void kept_vary(const test_case *c, void *inputs);
/* Unmarks what the reference for those values, `other`, has changed. */
void kept_confirm(expected *e, const expected *other, const void *varied);

/* How many kept elements of an output have other bits, and the first. A zero may change its sign,
 * as adding 0 to it does. */
int64_t kept_count_changed(const expected *e, int tensor, const void *actual, int64_t *first);
