/* What transformers knows of a model's family, and a config.json therefore leaves out. */
#pragma once

#include "harness/load/model.h"

typedef struct {
    const char *type;
    const char *defaults; /* those of its config class, as JSON */
    /* What its code does, whatever the config says. */
    mlp_kind mlp;
    bool layernorm, qk_norm, fused_qkv, qkv_bias, all_biases, gemma, some_layers_global,
        learned_positions;
} model_family;

/* A model of several parts, whose `text_config` is a language model's. */
typedef struct {
    const char *type;
    const char *text_type; /* where text_config does not say */
    bool plain_default;    /* with no text_config at all, that family's defaults apply */
} model_wrapper;

const model_family *model_family_find(const char *type, tl_error *err);
const model_wrapper *model_wrapper_find(const char *type); /* or NULL */
