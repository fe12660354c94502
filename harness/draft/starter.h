/* Starter kernels: the body in an op's definition, wrapped for a language. */
#pragma once

#include "base/language.h"
#include "harness/model/op.h"

enum { DRAFT_WIDTH = 100 }; /* of the lines that are written */

typedef struct {
    const op_spec *op;
    language language; /* one that has starters */
    unsigned dtypes;   /* just one, unless it is portable */
} starter;

/* Appends the file. False if the op has no starter, so that the body is empty. */
bool starter_write(const starter *s, text *out);
