/* What an op says about a case once it has seen the inputs: which of their elements no kernel may
 * use, and how much work the rest are. */
#pragma once

#include "harness/model/case.h"

typedef struct {
    /* A shared mapping with the inputs as the op's functions see them, which is without poison;
     * NULL if no element is unused. */
    void *usable;
    size_t mapped_bytes;
    unsigned poisoned;   /* the inputs that have unused elements */
    double unused_bytes; /* of those elements */
} unused_elements;

/* Whether the op says which elements are unused, if only that none is. */
bool unused_is_declared(const test_case *c);
/* Whether a user's op does not, though it has an integer input that may choose them. A search
 * costs dozens of calls of the reference, so only the pattern `normal` gets one. */
bool unused_is_sought(const test_case *c);
/* Puts poison where `inputs` are unused: NaN, or huge values if `is_finite`; for an integer, one
 * just outside its range. Those in the set `pinned` stay. `out` is to be freed after an error too.
 */
bool unused_poison(const test_case *c, unsigned pinned, bool is_finite, void *inputs,
                   unused_elements *out, tl_error *err);
/* The same for the marked elements of one input, adding to `out`. */
void unused_poison_marked(const test_case *c, int tensor, const bool *marks, bool is_finite,
                          void *inputs, unused_elements *out);
/* Gives `value` to the marked elements of an input, and counts them. */
int64_t unused_fill(const tensor_shape *shape, const bool *marks, double value, void *inputs);
void unused_free(unused_elements *found);
/* In `outputs`, takes the poison out of the updated tensors' elements that still hold it, so that
 * they match a reference that has left them alone. */
void unused_clean_outputs(const test_case *c, const unused_elements *found, const void *inputs,
                          void *outputs);
/* The work of the case on these inputs. */
bool unused_count_work(const test_case *c, const unused_elements *found, const void *inputs,
                       op_work *out, tl_error *err);
