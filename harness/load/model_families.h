/* What transformers knows of a model's family, and a config.json therefore leaves out. */
#pragma once

#include "harness/load/model.h"

/* Which layers have the sliding window, unless the config lists them. */
typedef enum {
    WINDOWS_ALL,
    WINDOWS_PATTERN,    /* all but every n-th */
    WINDOWS_LATE,       /* those from `max_window_layers` on */
    WINDOWS_EARLY_EVEN, /* every other one before that */
} window_rule;

typedef enum {
    EXPERTS_NONE,
    EXPERTS_PLAIN,   /* each is as wide as an MLP */
    EXPERTS_CLAMPED, /* and has biases, and gpt-oss's activation */
    EXPERTS_NARROW,  /* Qwen's, whose shared one has a gate */
    EXPERTS_GROUPED, /* DeepSeek's */
} experts_kind;

typedef struct {
    const char *type;
    const char *defaults; /* those of its config class, as JSON */
    /* What its code does, whatever the config says. */
    mlp_kind mlp;
    norm_places norms;
    window_rule windows;
    experts_kind experts;
    bool layernorm, qk_norm, fused_qkv, qkv_bias, all_biases, gemma, learned_positions;
    bool has_latent, has_sinks, has_window_rope;
    const char *dtype; /* of its published weights, where their config names none; or NULL */
} model_family;

/* A model of several parts, whose `text_config` is a language model's. */
typedef struct {
    const char *type;
    const char *text_type; /* where text_config does not say */
    bool plain_default;    /* with no text_config at all, that family's defaults apply */
} model_wrapper;

const model_family *model_family_find(const char *type, tl_error *err);
const model_wrapper *model_wrapper_find(const char *type); /* or NULL */
