/* From the parameters, input files and dtypes of a request to cases. An error is bad usage. */
#pragma once

#include "harness/commands/sweep_points.h"
#include "harness/model/kernel.h"

/* Rejects bits that stand for no dtype or pattern. */
bool described_check_sets(const case_request *wanted, tl_error *err);
/* Gives `c` the parameters and the input files. */
bool described_apply(const case_request *wanted, test_case *c, tl_error *err);
/* Where `dtypes` is 0, it becomes the one that the files are stored in, else those of `k`, else
 * the op's default. */
bool described_dtypes(const case_request *wanted, const op_spec *op, const kernel *k,
                      unsigned *dtypes, tl_error *err);
/* One complete case for `k` (or NULL): the op's example where no size is set, and whatever
 * `require` pins need not be. */
bool described_case(const case_request *wanted, const op_spec *op, const kernel *k, dtype type,
                    uint64_t seed, test_case *out, tl_error *err);
/* What all cases that are generated for `k` share, and the dtypes to generate them in. */
bool described_fixed_part(const case_request *wanted, const kernel *k, uint64_t seed,
                          test_case *out, unsigned *dtypes, tl_error *err);
/* Whether there is a kernel, and cases can be generated for each at every point of the sweep. */
bool described_suit(const sweep_points *points, const kernel_list *kernels, tl_error *err);
