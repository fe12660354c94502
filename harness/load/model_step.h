/* Gathering the cases of a model's prefill or decode step, and how often each is used. */
#pragma once

#include "harness/load/model.h"

typedef enum {
    TOTAL_PREFILL_LAYER,
    TOTAL_DECODE_LAYER,
    TOTAL_DECODE_ENDS, /* all that comes before and after the layers */
    TOTAL_NONE,
} model_total;

typedef struct {
    const char *name, *op, *params;
    const char *more;           /* further keys of the case, as whole lines */
    bool has_own_dtype;         /* its op has only one */
    long long uses[TOTAL_NONE]; /* summed over the layers */
} model_case;

/* All of it lives in `pool`. */
typedef struct {
    arena pool;
    ARRAY(model_case) cases;
    string_list uncovered;
} model_cases;

/* It is passed by value, so that a caller can change a field for one call. */
typedef struct {
    const model *m;
    const model_layer *layer;
    const char *name;
    bool is_decode;
    long long batch, queries, keys, tokens;
    model_total total;
    long long times;    /* that each case counts */
    const char *more;   /* for each case */
    bool has_own_dtype; /* likewise */
    model_cases *out;
} model_step;

static inline model_step step_times(model_step s, long long times) {
    s.times *= times;
    return s;
}

/* For the simpler form of a case, which kernels without its options can run. */
static inline model_step step_uncounted(model_step s) {
    s.total = TOTAL_NONE;
    return s;
}

/* A case that is there already counts once more, and is named after its first use that counts. */
void step_add(model_step s, const char *what, const char *op, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
/* Notes, once, something that no op covers. */
void step_leave_out(model_step s, const char *words);
/* A norm without a residual. */
void step_add_norm(model_step s, const char *what, long long rows, long long cols);

/* model_products.c */

/* A product with weights. */
typedef struct {
    const char *what;
    weights_role role;
    long long rows, from, to;
    bool bias;
    long long copies;  /* of that size, which read the same input; 0 means 1 */
    bool shares_input; /* with the product before it, so it is quantised already */
} model_linear;

void step_add_linear(model_step s, model_linear l);
/* For weights that no checkpoint quantises. The role is not read. */
void step_add_plain_linear(model_step s, model_linear l);
/* The same with the weights of each row's expert. */
void step_add_expert_linear(model_step s, model_linear l);

/* model_attention.c and model_mlp.c: the two halves of a layer, without the norms around them. */

void step_add_attention(model_step s);
void step_add_mlp(model_step s);
