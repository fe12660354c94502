/* A case: an op with parameter values, a dtype, an input pattern and a seed. */
#pragma once

#include "base/hash.h"
#include "harness/model/tensor_file.h"
#include "harness/model/tensor_types.h"

typedef struct {
    tensor_role role;
    dtype dtype;
    int rank;
    int64_t dims[OP_MAX_RANK];
    int64_t strides[OP_MAX_RANK]; /* in elements, on the device. The harness keeps it packed */
    bool is_strided;              /* they put some element elsewhere than packing would */
    int64_t count;
    size_t bytes;
    size_t input_offset, output_offset; /* among the case's inputs and outputs, laid end to end */
    double low, high;                   /* of an input that has a range */
} tensor_shape;

/* How one stride follows from the case's sizes. Zeros pack the dimensions behind it. */
typedef struct {
    const expr *given; /* by the user; it goes before the rest */
    /* Unless `multiple` is 0: the packed stride times `factor`, plus `gap`, rounded up to that. */
    int32_t gap;
    uint16_t multiple;
    uint8_t factor;
    int8_t swapped_with; /* in memory, the dimension this many further on takes its place */
} stride_rule;

/* How a case is to be run, beyond what it computes. Zeros ask for nothing special. */
typedef struct {
    const char *name;
    bool large; /* too big for devices that run on the CPU */
    bool untimed;
    bool unaligned;   /* buffers get no more alignment than the kernel declares */
    bool ends;        /* for the simulator: its first and last groups are all that is asked for */
    int64_t launches; /* repeat the launch this often */
    int64_t workers;  /* run it in this many workers at once */
    unsigned fit;     /* the PARAM_BIT of a size to raise until the device's buffers are full */
    bool has_error, has_correlation;
    op_tolerance tolerance; /* overrides, where the two flags say so */
} case_options;

/* Who asked for a case. That decides what it means if the case does not run. */
typedef enum {
    CASE_GENERATED, /* check made it up */
    CASE_SUPPLIED,  /* a built-in suite or a model has it */
    CASE_WRITTEN,   /* the user gave it, or its pattern, in flags or in a suite */
} case_source;

typedef struct {
    const op_spec *op;
    case_source source;
    dtype dtype;
    tensor_types types;
    op_pattern pattern;
    uint64_t seed;
    number params[OP_MAX_PARAMS];
    unsigned given; /* PARAM_BITs of the values that were set, not defaulted */
    stride_rule stride_rules[MAX_TENSORS][OP_MAX_RANK];
    case_options options;
    unsigned tentative_patterns; /* those that neither the user nor the op has asked for */
    int64_t ordinal;             /* in a shard: its place among the cases of all shards */
    const tensor_file *files[MAX_TENSORS]; /* of the inputs that are not drawn */

    /* case_complete fills in the rest. */
    tensor_shape tensors[MAX_TENSORS];
    unsigned retyped; /* the tensors whose type is not the one that the op gives them */
    size_t input_bytes, output_bytes;
    int64_t elements; /* of all inputs and all outputs */
    int64_t terms, rows;
    double flops, bytes;
} test_case;

typedef ARRAY(test_case) case_list;

test_case case_new(const op_spec *op, uint64_t seed);
void case_set(test_case *c, int param, number value);
/* Sets a parameter or a stride from a user's text, and rejects what it cannot take. */
bool case_set_text(test_case *c, const char *name, const char *value, tl_error *err);
/* Makes the assignments to the parameters in `allowed`, in order. */
bool case_assign(test_case *c, const assignments *list, unsigned allowed, tl_error *err);

/* Gives options their defaults, derives the rest, and fills `variables` (VARIABLE_COUNT of them)
 * with all but the device's names and the strides. */
bool case_resolve(test_case *c, number *variables, tl_error *err);
/* Resolves, checks the op's constraints, and works out shapes and work. */
bool case_complete(test_case *c, tl_error *err);
/* The variables of a complete case. `device` may be NULL. */
void case_variables(const test_case *c, const device_info *device, number *variables);

/* The options of a complete case whose values are not their defaults, as PARAM_BITs. */
unsigned case_changed_options(const test_case *c);
/* Appends "rows=7,cols=769": sizes, changed options and strides, as --set takes them. */
void case_format_params(const test_case *c, const char *separator, text *out);
/* Equal for cases that have the same name and run the same way. */
digest case_digest(const test_case *c);
/* False for a complete case in which a kernel has nothing to write. */
bool case_has_output(const test_case *c);
/* Not with a size of 0, where a right kernel may launch nothing. */
bool case_is_timed(const test_case *c);
/* Whether the case counts only if the op's reference turns out to suit its pattern. */
static inline bool case_is_tentative(const test_case *c) {
    return c->tentative_patterns >> c->pattern & 1;
}
/* A rough price of running and checking it, in arithmetic operations. */
double case_cost(const test_case *c);
/* The least that the simulator is likely to spend on it, in instructions of subgroups. */
double case_guess_steps(const test_case *c, double threads);
