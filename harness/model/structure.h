/* What an input's structure, such as "distinct(0, pool - 1)", stands for. */
#pragma once

#include "harness/model/op.h"

typedef struct {
    structure_kind kind;
    /* Expressions, or NULL: the input's range, and what a case's sizes must meet. */
    const char *low, *high, *need;
    int summed;
} structure_text;

/* For an input of an op whose tensors and ranges are parsed. */
bool structure_read(arena *pool, const op_spec *op, int tensor, structure_text *out, tl_error *err);
