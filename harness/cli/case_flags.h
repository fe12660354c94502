/* The flags that describe a case: --set, --input and --model. An error is bad usage. */
#pragma once

#include "harness/cli/options.h"
#include "harness/model/kernel.h"

/* Applies --set and --input to a new case for `k` (or NULL), and sets what the files decide. */
bool cli_start_case(options *o, const kernel *k, test_case *c, tl_error *err);
/* Where `dtypes` is 0, it becomes the one that the files are stored in, else those of `k`, else
 * the op's default. */
bool cli_choose_dtypes(options *o, const op_spec *op, const kernel *k, unsigned *dtypes,
                       tl_error *err);
/* Appends the text of the suite that --model stands for. */
bool cli_model_suite(options *o, text *out, tl_error *err);
