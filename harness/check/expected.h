/* What the reference gives for a case: for each output element a value, a scale and its noise. */
#pragma once

#include "harness/spec/case.h"

#include <string.h>

typedef struct {
    double *value;
    uint32_t *scale; /* the upper half of a double: its range in half the memory */
    float *noise;    /* NULL where the op has none */
} expected_tensor;

typedef struct {
    const test_case *c;
    op_case view;
    expected_tensor tensors[MAX_TENSORS]; /* indexed like the case's; only outputs are set */
} expected;

/* Runs the reference on all cores. `c` and `inputs` must outlive the result. */
void expected_compute(const test_case *c, const void *inputs, expected *out);
void expected_free(expected *e);
/* The memory that expected_compute takes. */
size_t expected_bytes(const test_case *c);

static inline double expected_scale(const expected_tensor *tensor, int64_t index) {
    uint64_t bits = (uint64_t)tensor->scale[index] << 32;
    double scale;
    memcpy(&scale, &bits, sizeof(scale));
    return scale;
}
