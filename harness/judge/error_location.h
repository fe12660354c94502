/* Saying where in a tensor the wrong elements are: "the last column", "every row but the first". */
#pragma once

#include "harness/model/case.h"

/* For each dimension, the indices at which some element is marked. */
typedef struct {
    const test_case *c;
    int tensor;
    const tensor_shape *shape;
    unsigned char *marks[OP_MAX_RANK];
    int64_t count;
} error_location;

error_location error_location_new(const test_case *c, int tensor);
void error_location_mark(error_location *r, int64_t index);
void error_location_describe(const error_location *r, text *out);
void error_location_free(error_location *r);

/* Appends "y[3, 768]". */
void element_format(const test_case *c, int tensor, int64_t index, text *out);
