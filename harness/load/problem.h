/* The problems of KernelBench, FlashInfer-Bench and SOL-ExecBench, and answers to them. A problem
 * is an op in Python, which python/problem_op.py makes of its files. See docs/problems.md. */
#pragma once

#include "harness/load/kernel_load.h"

typedef struct {
    const char *name, *value;
} problem_setting;

typedef ARRAY(problem_setting) problem_settings;

/* One of the problem's own. */
typedef struct {
    problem_settings params, files;
} problem_shape;

typedef struct {
    ARRAY(problem_shape) shapes;
    bool needs_files;      /* some input cannot be drawn, so its own shapes are the only ones */
    const char *uncovered; /* what is not as the problem has it, or "" */
} problem_facts;

/* Of an op that own_op_load_problem gave. */
problem_facts problem_facts_of(arena *pool, const op_spec *op);

typedef struct {
    const op_spec *problem;
    const char *path;      /* the problem's own file stands for its reference */
    const char *precision; /* as a header would declare it; NULL for the problem's */
    unsigned dtypes;
    const string_list *overrides; /* or NULL */
} answer_request;

/* Its header is the problem's: one that the answer has is ignored, or it could set its own terms.
 */
kernel *answer_load(arena *pool, const answer_request *request, tl_error *err);
