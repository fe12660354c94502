/* Ops, built in or a user's, with their expressions parsed. */
#pragma once

#include "base/device_info.h"
#include "base/dtype.h"
#include "base/hash.h"
#include "harness/model/expr.h"
#include "reference/op.h"

enum { MAX_TENSORS = 16 };

/* What expressions can read. The op's parameters come first. */
enum {
    VARIABLE_DTYPE_SIZE = OP_MAX_PARAMS,
    VARIABLE_IS_F32,
    VARIABLE_IS_F16,
    VARIABLE_IS_BF16,
    VARIABLE_IS_F64,
    VARIABLE_ANY_STRIDE,    /* has no value: its bit in expr.variables stands for every stride */
    VARIABLE_SUBGROUP_SIZE, /* the device's start here */
    VARIABLE_COMPUTE_UNITS,
    VARIABLE_MAX_SHARED,
    VARIABLE_MAX_LOCAL,
    VARIABLE_MAX_GROUPS,
    VARIABLE_HAS_F16,
    VARIABLE_HAS_F64,
    VARIABLE_HAS_MATRIX_UNITS,
    VARIABLE_CUDA_ARCH,
    VARIABLE_CUDA_VERSION,
    VARIABLE_STRIDES, /* OP_MAX_RANK for each tensor; only a complete case has them */
    VARIABLE_COUNT = VARIABLE_STRIDES + MAX_TENSORS * OP_MAX_RANK
};

#define PARAM_VARIABLES ((1ULL << OP_MAX_PARAMS) - 1)
#define STRIDE_VARIABLES (1ULL << VARIABLE_ANY_STRIDE)
#define PARAM_BIT(param) (1U << (param))

/* A set of tensors is an unsigned, with a bit for each. */
#define TENSOR_BIT(tensor) (1U << (tensor))
#define FOR_EACH_TENSOR(i, set)                                                                    \
    for (int i = tensor_from(set, 0); (i) < MAX_TENSORS; (i) = tensor_from(set, (i) + 1))

/* The first member from `least` on, or MAX_TENSORS. */
static inline int tensor_from(unsigned set, int least) {
    return set >> least ? least + __builtin_ctz(set >> least) : MAX_TENSORS;
}

/* What a kernel does with a tensor. An op gives the first three; a header may change an output's.
 */
typedef enum {
    ROLE_READ,
    ROLE_WRITTEN,
    ROLE_UPDATED,  /* read, and written in place */
    ROLE_ADDED_TO, /* an output that holds values already */
    ROLE_LEFT_OUT, /* an optional output that the kernel does not give */
} tensor_role;

/* See op_tensor.structure. The kinds that have a total keep it as the high end of their range. */
typedef enum {
    STRUCTURE_NONE,
    STRUCTURE_DISTINCT,
    STRUCTURE_DISTINCT_IN_ROW,
    STRUCTURE_SORTED,
    STRUCTURE_LENGTHS,
    STRUCTURE_SPLIT,
    STRUCTURE_OFFSETS,
    STRUCTURE_RUNNING_SUMS,
} structure_kind;

typedef struct {
    const op_tensor *def;
    tensor_role role;
    int output_slot; /* its place among the op's outputs, or -1 */
    int rank;
    const expr *dims[OP_MAX_RANK];
    bool has_own_dtype;
    dtype dtype;
    const expr *has_even_rows;     /* which it must have where two elements share a byte */
    const op_tolerance *tolerance; /* of an output that has its own; else NULL */
    const expr *low, *high;        /* NULL without a range */
    structure_kind structure;
    int summed; /* the input that STRUCTURE_RUNNING_SUMS adds up */
} tensor_spec;

/* "kv_heads = 2, heads = 3 * kv_heads, pattern = peaked" */
typedef struct {
    int count;
    int params[OP_MAX_PARAMS];
    const expr *values[OP_MAX_PARAMS];
    int pattern; /* or -1 */
} assignments;

typedef ARRAY(assignments) assignments_list;
typedef ARRAY(int64_t) integer_list;

typedef struct {
    const op_param *def;
    const expr *value;
    integer_list model_sizes;
    assignments_list trials;
} param_spec;

/* Where a user's op comes from. */
typedef struct {
    const char *source;     /* FILE or FILE#NAME, as it was first named */
    digest hash;            /* of the file, and of the user's files that it includes or imports */
    digest binary;          /* of a C op's compiled code */
    bool cacheable;         /* `binary` covers all that its results depend on */
    struct python_op *host; /* NULL for C */
    bool is_problem;        /* the file is of another benchmark: see harness/load/problem.h */
    const char *workloads;  /* the file of a problem's shapes, if the user named one */
    unsigned default_patterns; /* the hard ones that it gets without having asked for them */
} op_origin;

typedef struct {
    const op_definition *def;
    const char *name;
    const op_origin *own; /* NULL for a built-in op */
    unsigned dtypes;      /* a bit for each */
    dtype default_dtype;
    int param_count, tensor_count, output_count;
    param_spec params[OP_MAX_PARAMS];
    unsigned sizes, options; /* PARAM_BITs */
    /* In the order in which the op first names them, so an input has its index in op_case too. */
    tensor_spec tensors[MAX_TENSORS];
    unsigned inputs, outputs;         /* TENSOR_BITs; an updated tensor is in both */
    unsigned verified;                /* the outputs that a C op's `verify` judges */
    int output_order[OP_MAX_TENSORS]; /* the tensor in each output slot */
    expr_list require;
    const expr *flops, *bytes, *terms, *rows;
    assignments_list edge_cases;
    assignments example;
} op_spec;

static inline bool op_is_problem(const op_spec *op) {
    return op->own && op->own->is_problem;
}

extern const char *const PATTERN_NAMES[PATTERN_COUNT];

/* Parses a definition, which must outlive `op`, as must `pool`. */
bool op_spec_parse(arena *pool, const op_definition *def, op_spec *op, tl_error *err);

/* Every built-in op, by name. All ops live as long as the process. */
const op_spec *op_catalogue(size_t *count);
const op_spec *op_builtin(const char *name); /* or NULL */
/* These three give -1 for a name that the op lacks. */
int op_param_index(const op_spec *op, const char *name);
int op_tensor_index(const op_spec *op, const char *name);
int op_variable_index(const op_spec *op, const char *name);
const char *op_variable_name(const op_spec *op, int variable); /* NULL for an unused variable */

bool op_parse_dtype(const op_spec *op, const char *name, dtype *out, tl_error *err);
bool pattern_parse(const char *name, op_pattern *out, tl_error *err);
/* Appends the names of a set of dtypes or patterns: "f32, f16". */
void dtypes_format(unsigned set, text *out);
void patterns_format(unsigned set, text *out);

void variables_set_dtype(number *variables, dtype type);
void variables_set_device(number *variables, const device_info *device);
