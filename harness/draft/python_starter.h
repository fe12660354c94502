/* Starters in Python: PyTorch's own version of an op, or a kernel in Triton. */
#pragma once

#include "harness/model/op.h"

/* Appends the file. False if the op has no such starter, so that the body is empty. */
bool python_starter_write(const op_spec *op, unsigned dtypes, bool in_triton, text *out);
