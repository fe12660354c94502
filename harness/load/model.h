/* A language model's shape, from a Hugging Face config.json. See docs/real-data.md. */
#pragma once

#include "base/dtype.h"
#include "base/text.h"

#include <stdint.h>

/* The dtypes in which a model's cases can be made. */
enum { MODEL_DTYPES = 1U << DTYPE_F32 | 1U << DTYPE_F16 | 1U << DTYPE_BF16 };

typedef enum { MLP_PLAIN, MLP_GATED, MLP_GATED_FUSED } mlp_kind;

typedef enum {
    NORMS_BEFORE,   /* attention and the MLP each have one before them */
    NORMS_AROUND,   /* and one after them */
    NORMS_PARALLEL, /* both read the output of one */
} norm_places;

/* The matrices of weights, as far as a checkpoint may quantise one and not another. */
typedef enum {
    WEIGHTS_QUERY,
    WEIGHTS_KEY_VALUE,
    WEIGHTS_QUERY_DOWN, /* latent attention's */
    WEIGHTS_LATENT_DOWN,
    WEIGHTS_OUTPUT,
    WEIGHTS_UP,
    WEIGHTS_DOWN,
    WEIGHTS_SHARED_UP,
    WEIGHTS_SHARED_DOWN,
    WEIGHTS_EXPERT_UP,
    WEIGHTS_EXPERT_DOWN,
    WEIGHTS_HEAD,
    WEIGHTS_COUNT
} weights_role;

typedef enum { STORED_PLAIN, STORED_FP8, STORED_INT4, STORED_MXFP4 } weight_format;
typedef enum { PACKING_BY_ROW, PACKING_GPTQ, PACKING_AWQ } int4_packing; /* matmul_w4's numbers */

/* How a matrix is stored. A group of 0 is the whole dimension. */
typedef struct {
    weight_format format;
    int64_t group_m, group_n, group_k; /* that share a scale: tokens, outputs and inputs */
    bool is_static, ue8m0;             /* of the activations' scales, in fp8 */
    double scale_ub;
    int4_packing packing;
    bool symmetric, zero_offset, act_order;
} weight_scheme;

typedef struct {
    bool windowed, has_experts;
    const weight_scheme *schemes[WEIGHTS_COUNT]; /* NULL where they are not quantised */
} model_layer;

typedef struct {
    int64_t dim; /* the channels that turn; 0 without RoPE */
    double theta;
    const char *scaling; /* further options of `rope`, each after a comma; or "" */
    bool is_dynamic;     /* it is scaled only beyond the model's longest context */
} model_rope;

/* DeepSeek's attention. A model has none if `kv_rank` is 0. */
typedef struct {
    int64_t q_rank, kv_rank, plain_dim, value_dim;
} model_latent;

typedef struct {
    int64_t count, chosen, inner;
    int64_t shared_inner; /* of the experts that all tokens pass; 0 without any */
    bool shared_gate, bias;
    const char *routing; /* further options of `moe_route`, each after a comma */
} model_experts;

typedef struct {
    const char *type, *dtype;
    const char *activation; /* "silu" or "gelu"; NULL if no op covers it */
    int64_t hidden, inner, heads, kv_heads, head_dim, vocabulary;
    int64_t positions; /* the longest context; 0 if it is not given */
    int64_t window;    /* of the layers that have one; else 0 */
    int64_t layer_count;
    model_layer *layers;
    model_rope rope, window_rope;
    model_latent latent;
    model_experts experts;
    double eps, score_scale, softcap; /* the last two are 0 where they are as usual */
    bool layernorm, qk_norm, fused_qkv, sinks, fp8_cache, learned_positions;
    bool gemma; /* its norms add 1 to their weights, and its embeddings are scaled */
    bool qkv_bias, output_bias, mlp_bias, head_bias;
    mlp_kind mlp;
    norm_places norms;
    string_list uncovered; /* what it uses that no op covers */
} model;

/* `path` is a config.json or its folder. All that the model points to lives in `pool`. */
bool model_read(arena *pool, const char *path, model *out, tl_error *err);

/* How a model is used. Zeros ask for the defaults. */
typedef struct {
    int64_t batch, prompt, context;
    const char *dtypes; /* "f16, f32", or NULL for the model's own */
} model_use;

/* Appends a suite with the cases of the layers and of the head, for a prefill and for a decode
 * step. Their counts add up to the mean layer. */
bool model_write_suite(const model *m, model_use use, text *out, tl_error *err);
