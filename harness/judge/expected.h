/* What the reference gives for a case: for each output element a value, a scale and its noise. */
#pragma once

#include "harness/model/case.h"

#include <string.h>

/* Whether a user's reference jumps at an element, as it does at a threshold. */
typedef enum { JUMP_NONE, JUMP_BESIDE, JUMP_EXACT } jump_kind;

typedef struct {
    double *value;
    uint32_t *scale;    /* the upper half of a double: its range in half the memory */
    float *noise;       /* NULL where the op has none */
    uint64_t *bits;     /* of a user's op's 64-bit integers; else NULL */
    const void *before; /* what it holds before a launch, if it is updated or added to; or NULL */
    bool *kept;         /* of an updated tensor: the elements that must keep their bits */
    /* From own_limits.h, else NULL: the answers that are as right as the value, and jump_kinds.
     * Where `least` is NaN the element is open, and any answer will do. */
    double *least, *most;
    unsigned char *jumps;
    bool *shaky;      /* from there too: the reference in f32 does not agree with itself here */
    bool *flat;       /* and no nudge of the inputs moves it */
    bool *may_be_nan; /* see infinities.h */
} expected_tensor;

typedef struct {
    const test_case *c;
    op_case view;
    size_t
        shared_bytes; /* for a user's op, or if sparse: of the one mapping that holds all arrays */
    void *shared;
    expected_tensor tensors[MAX_TENSORS]; /* indexed like the case's; only outputs are set */
    /* Of the outputs: those that have values, those that `verify` judges, and those to which a
     * user's op gave scales. */
    unsigned given, verified, scaled;
    unsigned casts; /* the outputs that only narrow an input, which has one right result */
    bool borrows;   /* all but its limits, from another */
    bool is_unfair; /* the reference itself goes wrong in f32, on a pattern that nobody asked for */
} expected;

/* Runs the reference on all cores. `c` and `inputs` must outlive the result, which is to be freed
 * after an error too. Only a user's op can fail; its inputs must start a shared mapping. */
bool expected_compute(const test_case *c, const void *inputs, expected *out, tl_error *err);
/* For a built-in op: room for all rows, which takes memory only for those that are computed. False
 * if even that is refused. */
bool expected_open_sparse(const test_case *c, op_case view, expected *out);
void expected_compute_rows(expected *e, int64_t first, int64_t end);
void expected_free(expected *e);
/* Of all outputs. */
int64_t expected_elements(const test_case *c);
/* The memory that expected_compute takes. */
size_t expected_bytes(const test_case *c);

/* For users' ops: the rows that a thread computes at once, and storing their scales and noise.
 */
int64_t expected_grain(const test_case *c);
void expected_keep(const op_output *piece, int64_t count, const expected_tensor *to, int64_t first);

static inline void expected_set_scale(const expected_tensor *tensor, int64_t index, double scale) {
    uint64_t bits;
    memcpy(&bits, &scale, sizeof(bits));
    tensor->scale[index] = (uint32_t)(bits >> 32);
}

/* What an output that is added to held before the launch; 0 for any other. */
static inline double expected_start(const expected *e, int tensor, int64_t index) {
    const tensor_shape *shape = &e->c->tensors[tensor];
    const void *before = e->tensors[tensor].before;
    return shape->role == ROLE_ADDED_TO && before ? dtype_get(shape->dtype, before, index) : 0;
}

/* Whether an element is an integer that only its `bits` hold exactly. */
static inline bool expected_needs_bits(const expected_tensor *tensor, int64_t index) {
    return tensor->bits && fabs(tensor->value[index]) >= LEAST_INEXACT_INTEGER;
}

static inline uint64_t expected_bits(const expected *e, int tensor, int64_t index) {
    return e->tensors[tensor].bits[index] + (uint64_t)(int64_t)expected_start(e, tensor, index);
}

/* The outputs that the kernel gives, and that have elements. */
static inline unsigned expected_judged(const expected *e) {
    unsigned judged = 0;
    FOR_EACH_TENSOR (i, e->c->op->outputs)
        if (e->c->tensors[i].count && e->c->tensors[i].role != ROLE_LEFT_OUT)
            judged |= TENSOR_BIT(i);
    return judged;
}

/* Those of them that are held against their values, and those that `verify` judges. */
static inline unsigned expected_compared(const expected *e) {
    return expected_judged(e) & ~e->verified;
}

static inline unsigned expected_verified(const expected *e) {
    return expected_judged(e) & e->verified;
}

static inline double expected_scale(const expected_tensor *tensor, int64_t index) {
    uint64_t bits = (uint64_t)tensor->scale[index] << 32;
    double scale;
    memcpy(&scale, &bits, sizeof(scale));
    return scale;
}
