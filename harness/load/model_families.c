#include "harness/load/model_families.h"

#define JSON(...) #__VA_ARGS__

/* From the config classes of transformers 5.18. What they derive from other keys is left out. */
// clang-format off
static const model_family FAMILIES[] = {
    {"llama", JSON({"hidden_size": 4096, "num_attention_heads": 32, "intermediate_size": 11008,
        "vocab_size": 32000, "max_position_embeddings": 2048, "rope_theta": 10000,
        "hidden_act": "silu", "rms_norm_eps": 1e-06,
        "num_hidden_layers": 32}),
     .mlp = MLP_GATED},
    {"mistral", JSON({"hidden_size": 4096, "num_attention_heads": 32, "intermediate_size": 14336,
        "vocab_size": 32000, "num_key_value_heads": 8, "max_position_embeddings": 131072,
        "sliding_window": 4096, "rope_theta": 10000, "hidden_act": "silu", "rms_norm_eps": 1e-06,
        "num_hidden_layers": 32}),
     .mlp = MLP_GATED},
    {"mixtral", JSON({"hidden_size": 4096, "num_attention_heads": 32, "intermediate_size": 14336,
        "vocab_size": 32000, "num_key_value_heads": 8, "max_position_embeddings": 131072,
        "rope_theta": 1000000, "hidden_act": "silu", "rms_norm_eps": 1e-05,
        "num_local_experts": 8,
        "num_hidden_layers": 32, "num_experts_per_tok": 2}),
     .mlp = MLP_GATED, .experts = EXPERTS_PLAIN},
    {"qwen2", JSON({"hidden_size": 4096, "num_attention_heads": 32, "intermediate_size": 22016,
        "vocab_size": 151936, "num_key_value_heads": 32, "max_position_embeddings": 32768,
        "sliding_window": 4096, "use_sliding_window": false, "rope_theta": 10000,
        "hidden_act": "silu", "rms_norm_eps": 1e-06,
        "num_hidden_layers": 32, "max_window_layers": 28}),
     .mlp = MLP_GATED, .qkv_bias = true, .windows = WINDOWS_LATE},
    {"qwen2_moe", JSON({"hidden_size": 2048, "num_attention_heads": 16, "intermediate_size": 5632,
        "moe_intermediate_size": 1408, "vocab_size": 151936, "num_key_value_heads": 16,
        "max_position_embeddings": 32768, "sliding_window": 4096, "use_sliding_window": false,
        "rope_theta": 10000, "hidden_act": "silu", "rms_norm_eps": 1e-06, "num_experts": 60,
        "num_hidden_layers": 24, "max_window_layers": 28, "num_experts_per_tok": 4,
        "norm_topk_prob": false, "shared_expert_intermediate_size": 5632}),
     .mlp = MLP_GATED, .qkv_bias = true, .windows = WINDOWS_EARLY_EVEN, .experts = EXPERTS_NARROW},
    {"qwen3", JSON({"hidden_size": 4096, "num_attention_heads": 32, "intermediate_size": 22016,
        "vocab_size": 151936, "num_key_value_heads": 32, "head_dim": 128,
        "max_position_embeddings": 32768, "sliding_window": 4096, "use_sliding_window": false,
        "rope_theta": 10000, "hidden_act": "silu", "rms_norm_eps": 1e-06,
        "num_hidden_layers": 32, "max_window_layers": 28}),
     .mlp = MLP_GATED, .qk_norm = true, .windows = WINDOWS_LATE},
    {"qwen3_moe", JSON({"hidden_size": 2048, "num_attention_heads": 32, "intermediate_size": 6144,
        "moe_intermediate_size": 768, "vocab_size": 151936, "num_key_value_heads": 4,
        "max_position_embeddings": 32768, "sliding_window": 4096, "use_sliding_window": false,
        "rope_theta": 10000, "hidden_act": "silu", "rms_norm_eps": 1e-06,
        "num_local_experts": 128,
        "num_hidden_layers": 24, "num_experts_per_tok": 8, "norm_topk_prob": false}),
     .mlp = MLP_GATED, .qk_norm = true, .experts = EXPERTS_NARROW},
    {"gemma", JSON({"hidden_size": 3072, "num_attention_heads": 16, "intermediate_size": 24576,
        "vocab_size": 256000, "num_key_value_heads": 16, "head_dim": 256,
        "max_position_embeddings": 8192, "rope_theta": 10000,
        "hidden_activation": "gelu_pytorch_tanh", "rms_norm_eps": 1e-06,
        "num_hidden_layers": 28}),
     .mlp = MLP_GATED, .gemma = true},
    {"gemma2", JSON({"hidden_size": 2304, "num_attention_heads": 8, "intermediate_size": 9216,
        "vocab_size": 256000, "num_key_value_heads": 4, "head_dim": 256,
        "max_position_embeddings": 8192, "sliding_window": 4096, "rope_theta": 10000,
        "hidden_activation": "gelu_pytorch_tanh", "rms_norm_eps": 1e-06,
        "attn_logit_softcapping": 50.0, "final_logit_softcapping": 30.0,
        "query_pre_attn_scalar": 256,
        "num_hidden_layers": 26}),
     .mlp = MLP_GATED, .gemma = true, .norms = NORMS_AROUND, .windows = WINDOWS_PATTERN},
    {"gemma3_text", JSON({"hidden_size": 2304, "num_attention_heads": 8, "intermediate_size": 9216,
        "vocab_size": 262208, "num_key_value_heads": 4, "head_dim": 256,
        "max_position_embeddings": 131072, "sliding_window": 4096, "rope_theta": 1000000,
        "hidden_activation": "gelu_pytorch_tanh", "rms_norm_eps": 1e-06,
        "query_pre_attn_scalar": 256,
        "num_hidden_layers": 26, "sliding_window_pattern": 6}),
     .mlp = MLP_GATED, .qk_norm = true, .gemma = true, .norms = NORMS_AROUND,
     .windows = WINDOWS_PATTERN, .has_window_rope = true},
    {"deepseek_v3", JSON({"hidden_size": 7168, "num_attention_heads": 128,
        "intermediate_size": 18432, "moe_intermediate_size": 2048, "vocab_size": 129280,
        "max_position_embeddings": 4096, "rope_theta": 10000, "hidden_act": "silu",
        "rms_norm_eps": 1e-06, "num_hidden_layers": 61, "q_lora_rank": 1536, "kv_lora_rank": 512,
        "qk_nope_head_dim": 128, "qk_rope_head_dim": 64, "v_head_dim": 128,
        "n_routed_experts": 256, "n_shared_experts": 1, "num_experts_per_tok": 8, "n_group": 8,
        "topk_group": 4, "routed_scaling_factor": 2.5, "first_k_dense_replace": 3}),
     .mlp = MLP_GATED, .experts = EXPERTS_GROUPED, .has_latent = true},
    {"gpt_oss", JSON({"hidden_size": 2880, "num_attention_heads": 64, "intermediate_size": 2880,
        "vocab_size": 201088, "num_key_value_heads": 8, "head_dim": 64,
        "max_position_embeddings": 131072, "sliding_window": 128, "rope_theta": 150000,
        "rope_scaling": {"rope_type": "yarn", "factor": 32, "truncate": false,
                         "original_max_position_embeddings": 4096},
        "hidden_act": "silu", "rms_norm_eps": 1e-05, "num_hidden_layers": 36,
        "attention_bias": true, "num_local_experts": 128, "num_experts_per_tok": 4}),
     .mlp = MLP_GATED_FUSED, .windows = WINDOWS_PATTERN, .experts = EXPERTS_CLAMPED,
     .has_sinks = true, .dtype = "bfloat16"},
    {"phi", JSON({"hidden_size": 2048, "num_attention_heads": 32, "intermediate_size": 8192,
        "vocab_size": 51200, "max_position_embeddings": 2048, "rope_theta": 10000,
        "partial_rotary_factor": 0.5, "hidden_act": "gelu_new", "layer_norm_eps": 1e-05,
        "num_hidden_layers": 24}),
     .layernorm = true, .all_biases = true, .norms = NORMS_PARALLEL},
    {"phi3", JSON({"hidden_size": 3072, "num_attention_heads": 32, "intermediate_size": 8192,
        "vocab_size": 32064, "max_position_embeddings": 4096, "rope_theta": 10000,
        "hidden_act": "silu", "rms_norm_eps": 1e-05,
        "num_hidden_layers": 32}),
     .mlp = MLP_GATED_FUSED, .fused_qkv = true},
    {"gpt2", JSON({"n_embd": 768, "n_head": 12, "vocab_size": 50257, "n_positions": 1024,
        "activation_function": "gelu_new", "layer_norm_epsilon": 1e-05,
        "n_layer": 12}),
     .layernorm = true, .fused_qkv = true, .all_biases = true, .learned_positions = true},
};
// clang-format on

static const model_wrapper WRAPPERS[] = {
    {"llava", "llama", true},
    {"llava_next", "llama", true},
    {"llava_next_video", "llama", true},
    {"video_llava", "llama", true},
    {"vipllava", "llama", true},
    {"llava_onevision", "qwen2", true},
    {"internvl", "qwen2", true},
    {"qwen2_audio", "qwen2", true},
    {"gemma3", "gemma3_text", true},
    {"paligemma", "gemma", false},
    {"mistral3", "mistral", false},
    {"idefics2", "mistral", false},
    {"idefics3", "llama", false},
    {"smolvlm", "llama", false},
};

const model_family *model_family_find(const char *type, tl_error *err) {
    const char *names[COUNT_OF(FAMILIES)];
    for (size_t i = 0; i < COUNT_OF(FAMILIES); i++) {
        if (string_equal(FAMILIES[i].type, type))
            return &FAMILIES[i];
        names[i] = FAMILIES[i].type;
    }
    error_unknown_name(err, "model_type", type, names, COUNT_OF(names));
    return NULL;
}

const model_wrapper *model_wrapper_find(const char *type) {
    for (size_t i = 0; i < COUNT_OF(WRAPPERS); i++)
        if (string_equal(WRAPPERS[i].type, type))
            return &WRAPPERS[i];
    return NULL;
}
