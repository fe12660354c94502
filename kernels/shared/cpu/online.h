/* One query's attention, with an online softmax over runs of keys that may lie anywhere. */
#pragma once

#include "include/tlbench_elements.h"
#include "kernels/shared/cpu/rows.h"

enum { RUN_KEYS = 64 };

typedef struct {
    tensor q, k, v, o;
    float *lse;
    const float *sinks; /* or NULL */
    int64_t heads, key_dim, value_dim, window;
    float scale, softcap, value_scale, lse_factor;
} attention;

typedef struct {
    const attention *a;
    int64_t row;
    vec *sums;
    float *q, *line;
    float top, total;
} query;

/* An argument whose type need not be the case's. */
static inline tensor typed_tensor(const tlbench_call *call, int index) {
    return (tensor){call->args[index].pointer, call->shapes[index].dtype};
}

static inline float lse_factor(int64_t base2) {
    return base2 ? 1.44269504F : 1;
}

static inline size_t query_workspace_bytes(const attention *a) {
    return 3 * padded_bytes(a->key_dim);
}

static inline int64_t query_first_key(const attention *a, int64_t end) {
    return a->window && end > a->window ? end - a->window : 0;
}

static inline query query_open(const attention *a, int64_t row, int64_t head, void *workspace) {
    int64_t vectors = ceil_div(a->key_dim, LANES);
    vec *sums = memset(workspace, 0, padded_bytes(a->key_dim));
    query s = {a,
               row,
               sums,
               (float *)(sums + vectors),
               (float *)(sums + 2 * vectors),
               a->sinks ? a->sinks[head] : -INFINITY,
               a->sinks ? 1 : 0};
    tensor_copy(tensor_of_floats(s.q), tensor_from(a->q, row * a->key_dim), a->key_dim);
    return s;
}

/* Vectors cannot load floats of 8 bits, so those are widened first. */
static inline tensor cache_line(const query *s, tensor cache, int64_t start) {
    if (cache.dtype != TLBENCH_DTYPE_F8E4M3)
        return tensor_from(cache, start);
    for (int64_t d = 0; d < s->a->key_dim; d++)
        s->line[d] = (float)tlbench_load(cache.dtype, cache.data, start + d);
    return tensor_of_floats(s->line);
}

/* Takes up to RUN_KEYS keys and values, which begin at the elements `starts`. */
NEVER_INLINE void query_add_run(query *s, const int64_t *starts, int64_t keys) {
    const attention *a = s->a;
    vec run[RUN_KEYS / LANES];
    float *weights = (float *)run;
    for (int64_t i = 0; i < keys; i++) {
        float score =
            a->scale * dot(cache_line(s, a->k, starts[i]), tensor_of_floats(s->q), a->key_dim);
        weights[i] = a->softcap > 0 ? a->softcap * tanhf(score / a->softcap) : score;
    }
    float top = fmaxf(s->top, row_max(tensor_of_floats(weights), keys)), fade = expf(s->top - top);
    s->top = top;
    s->total = s->total * fade + row_exp(run, tensor_of_floats(weights), keys, top);
    for (int64_t i = 0; i < ceil_div(a->value_dim, LANES); i++)
        s->sums[i] *= fade;
    for (int64_t i = 0; i < keys; i++)
        add_weighted_rows(s->sums, weights + i, cache_line(s, a->v, starts[i]), 1, a->value_dim);
}

static inline void query_close(const query *s) {
    const attention *a = s->a;
    store_scaled(tensor_from(a->o, s->row * a->value_dim), s->sums, a->value_dim,
                 s->total == 0 ? 0 : a->value_scale / s->total);
    a->lse[s->row] = (s->top + logf(s->total)) * a->lse_factor;
}
