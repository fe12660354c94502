/* The types that a kernel's header or a suite gives to single tensors, in place of the op's. */
#pragma once

#include "harness/model/op.h"

#define DTYPE_OF_CASE DTYPE_COUNT /* written as T */

/* Zeros leave every tensor as the op has it. */
typedef struct {
    unsigned given; /* a bit for each tensor */
    dtype of[MAX_TENSORS];
    bool are_fixed; /* a case keeps them, whatever a kernel's header says */
} tensor_types;

/* Rejects a type that the op's reference could not work with. */
bool tensor_types_set(const op_spec *op, const char *tensor, const char *spelling,
                      tensor_types *types, tl_error *err);
/* Reads what tensor_types_format wrote. */
bool tensor_types_parse(const op_spec *op, const char *list, tensor_types *types, tl_error *err);

/* The type of one tensor in a case of the dtype `of_case`. */
dtype tensor_type(const op_spec *op, const tensor_types *types, dtype of_case, int tensor);
/* A bit for each tensor to which the two give different types. `b` may be NULL, for the op's own.
 */
unsigned tensor_types_differ(const op_spec *op, const tensor_types *a, const tensor_types *b,
                             dtype of_case);
/* Appends "w=f32,y=f32": the types that differ from the op's own. */
void tensor_types_format(const op_spec *op, const tensor_types *types, dtype of_case, text *out);
