/* What the reference gives for a case: for each output element a value, a scale and its noise. */
#pragma once

#include "harness/model/case.h"

#include <string.h>

typedef struct {
    double *value;
    uint32_t *scale;    /* the upper half of a double: its range in half the memory */
    float *noise;       /* NULL where the op has none */
    const void *before; /* what it holds before a launch, if it is updated or added to; or NULL */
    bool *kept;         /* of an updated tensor: the elements that must keep their bits */
} expected_tensor;

typedef struct {
    const test_case *c;
    op_case view;
    size_t shared_bytes; /* for a user's op: of the one mapping that holds all arrays */
    void *shared;
    expected_tensor tensors[MAX_TENSORS]; /* indexed like the case's; only outputs are set */
} expected;

/* Runs the reference on all cores. `c` and `inputs` must outlive the result, which is to be freed
 * after an error too. Only a user's op can fail; its inputs must start a shared mapping. */
bool expected_compute(const test_case *c, const void *inputs, expected *out, tl_error *err);
void expected_free(expected *e);
/* Of all outputs. */
int64_t expected_elements(const test_case *c);
/* The memory that expected_compute takes. */
size_t expected_bytes(const test_case *c);

/* For own_reference.c: the rows that a thread computes at once, and storing their scales and noise.
 */
int64_t expected_grain(const test_case *c);
void expected_keep(const op_output *piece, int64_t count, const expected_tensor *to, int64_t first);

static inline void expected_set_scale(const expected_tensor *tensor, int64_t index, double scale) {
    uint64_t bits;
    memcpy(&bits, &scale, sizeof(bits));
    tensor->scale[index] = (uint32_t)(bits >> 32);
}

static inline double expected_scale(const expected_tensor *tensor, int64_t index) {
    uint64_t bits = (uint64_t)tensor->scale[index] << 32;
    double scale;
    memcpy(&scale, &bits, sizeof(scale));
    return scale;
}
