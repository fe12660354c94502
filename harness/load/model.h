/* A language model's shape, from a Hugging Face config.json. See docs/real-data.md. */
#pragma once

#include "base/dtype.h"
#include "base/text.h"

#include <stdint.h>

/* The dtypes that all of a model's ops have. */
enum { MODEL_DTYPES = 1U << DTYPE_F32 | 1U << DTYPE_F16 | 1U << DTYPE_BF16 };

typedef enum { MLP_PLAIN, MLP_GATED, MLP_GATED_FUSED } mlp_kind;

typedef struct {
    const char *type, *dtype;
    const char *activation; /* "silu" or "gelu"; NULL if no op covers it */
    int64_t hidden, inner, heads, kv_heads, head_dim, vocabulary;
    int64_t positions; /* the longest context; 0 if it is not given */
    int64_t window;    /* of the layers that have one; else 0 */
    bool all_windowed;
    int64_t rotary_dim; /* 0 without RoPE */
    double eps, theta, local_theta;
    bool layernorm, qk_norm, fused_qkv;
    bool qkv_bias, output_bias, mlp_bias, head_bias;
    mlp_kind mlp;
    string_list uncovered; /* what it uses that no op covers */
} model;

/* `path` is a config.json or its folder. The caller frees `uncovered`, after an error too. */
bool model_read(arena *pool, const char *path, model *out, tl_error *err);

/* How a model is used. Zeros ask for the defaults. */
typedef struct {
    int64_t batch, prompt, context;
    const char *dtypes; /* "f16, f32", or NULL for the model's own */
} model_use;

/* Appends a suite with one layer's cases, and the head's, for a prefill and for a decode step. */
bool model_write_suite(const model *m, model_use use, text *out, tl_error *err);
