/* Cases from a line of text. */
#pragma once

#include "harness/model/case.h"

/* A complete case with seed 1. `sizes` is as --set takes it: "rows=7,cols=769". */
test_case case_of(const char *op, const char *sizes, dtype type, op_pattern pattern);
