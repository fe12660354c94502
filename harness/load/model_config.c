#include "base/file.h"
#include "base/text_file.h"
#include "harness/load/model_reader.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_LAYERS = 1024 };

static int64_t size_of(model_reader *r, const char *keys, int64_t otherwise) {
    return config_size(r, r->config, keys, otherwise);
}

static bool flag_of(model_reader *r, const char *keys, bool otherwise) {
    return config_flag(r, r->config, keys, otherwise);
}

static void read_heads(model_reader *r) {
    model *m = r->m;
    m->kv_heads =
        config_has(r, "num_key_value_heads") ? size_of(r, "num_key_value_heads", 1) : m->heads;
    m->head_dim = size_of(r, "head_dim", m->hidden / m->heads);
    if (!config_find(r, r->config, "head_dim") && m->hidden % m->heads)
        config_fail(r, "hidden_size",
                    "a multiple of num_attention_heads, unless head_dim is given");
    if (m->heads % m->kv_heads)
        config_fail(r, "num_attention_heads", "a multiple of num_key_value_heads");
}

static void read_latent_heads(model_reader *r) {
    model *m = r->m;
    int64_t turned = size_of(r, "qk_rope_head_dim", -1);
    m->latent =
        (model_latent){.q_rank = config_has(r, "q_lora_rank") ? config_count(r, "q_lora_rank") : 0,
                       .kv_rank = size_of(r, "kv_lora_rank", -1),
                       .plain_dim = size_of(r, "qk_nope_head_dim", -1),
                       .value_dim = size_of(r, "v_head_dim", -1)};
    m->kv_heads = m->heads;
    m->head_dim = m->latent.plain_dim + turned;
    if (turned % 2)
        config_fail(r, "qk_rope_head_dim", "even");
    if (m->latent.value_dim != m->head_dim)
        config_leave_out(r,
                         "values of another width than the keys in a prefill: the case pads them");
}

static void read_sizes(model_reader *r) {
    model *m = r->m;
    m->hidden = size_of(r, "hidden_size n_embd", -1);
    m->heads = size_of(r, "num_attention_heads n_head", -1);
    m->inner =
        size_of(r, "intermediate_size n_inner", r->kin->mlp == MLP_PLAIN ? 4 * m->hidden : -1);
    m->vocabulary = size_of(r, "vocab_size", -1);
    m->positions = size_of(r, "max_position_embeddings n_positions", 0);
    m->layer_count = size_of(r, "num_hidden_layers n_layer", -1);
    if (m->layer_count > MOST_LAYERS) {
        config_fail(r, "num_hidden_layers", "at most 1024");
        m->layer_count = 1;
    }
    m->layers = arena_alloc(r->pool, (size_t)m->layer_count, sizeof(model_layer));
    (r->kin->has_latent ? read_latent_heads : read_heads)(r);
}

static void read_attention(model_reader *r) {
    model *m = r->m;
    double width = config_positive(r, r->config, "query_pre_attn_scalar", (double)m->head_dim);
    width = flag_of(r, "scale_attn_weights", true) ? width : 1;
    m->score_scale = width == (double)m->head_dim ? 0 : 1 / sqrt(width);
    if (config_has(r, "attn_logit_softcapping"))
        m->softcap = config_positive(r, r->config, "attn_logit_softcapping", 0);
    m->qkv_bias = r->kin->all_biases || flag_of(r, "qkv_bias attention_bias", r->kin->qkv_bias);
    m->output_bias = r->kin->all_biases || flag_of(r, "attention_bias", false);
    m->qk_norm = r->kin->qk_norm || flag_of(r, "qk_layernorm", false);
    m->fused_qkv = r->kin->fused_qkv;
    m->sinks = r->kin->has_sinks;
    m->learned_positions = r->kin->learned_positions;
    if (flag_of(r, "scale_attn_by_inverse_layer_idx", false))
        config_leave_out(r, "a scale of attention's scores that changes from layer to layer");
    if (flag_of(r, "add_cross_attention", false))
        config_leave_out(r, "cross-attention");
    if (flag_of(r, "use_bidirectional_attention", false))
        config_leave_out(r, "attention in both directions: the cases are causal");
}

/* Where the config has no `layer_types`. */
static bool is_usually_windowed(model_reader *r, int64_t layer) {
    switch (r->kin->windows) {
    case WINDOWS_ALL: return true;
    case WINDOWS_PATTERN: return (layer + 1) % size_of(r, "sliding_window_pattern", 2) != 0;
    case WINDOWS_LATE: return layer >= config_count(r, "max_window_layers");
    case WINDOWS_EARLY_EVEN: return layer % 2 == 0 && layer < config_count(r, "max_window_layers");
    }
    return false;
}

/* A config whose layers were cut by hand may list more of them, or fewer. */
static bool is_listed_as_windowed(model_reader *r, const json_t *types, int64_t layer) {
    const char *type =
        json_string_value(json_array_get(types, (size_t)layer % json_array_size(types)));
    if (!string_equal(type, "sliding_attention") && !string_equal(type, "full_attention"))
        config_fail(r, "each of layer_types", "sliding_attention or full_attention");
    return string_equal(type, "sliding_attention");
}

static void read_windows(model_reader *r) {
    model *m = r->m;
    const json_t *types = config_list(r, r->config, "layer_types");
    if (flag_of(r, "use_sliding_window", true) && config_has(r, "sliding_window"))
        m->window = config_count(r, "sliding_window");
    for (int64_t i = 0; m->window && i < m->layer_count; i++)
        m->layers[i].windowed =
            json_array_size(types) ? is_listed_as_windowed(r, types, i) : is_usually_windowed(r, i);
}

static void read_mlp(model_reader *r) {
    model *m = r->m;
    /* Gemma's code takes the tanh form even where hidden_act says gelu. */
    const char *name = config_text(
        r, r->config, r->kin->gemma ? "hidden_activation" : "hidden_act activation_function", "");
    m->mlp = r->kin->mlp;
    m->mlp_bias = r->kin->all_biases || flag_of(r, "mlp_bias", false);
    m->head_bias = string_equal(m->type, "phi");
    if (string_equal(name, "silu") || string_equal(name, "swish"))
        m->activation = "silu";
    else if (string_equal(name, "gelu_new") || string_equal(name, "gelu_fast") ||
             string_equal(name, "gelu_pytorch_tanh"))
        m->activation = "gelu";
    else
        config_leave_out(r, "the activation %.40s%s, which the totals lack", name,
                         string_equal(name, "gelu") ? " in its erf form" : "");
}

static bool is_listed(const json_t *list, int64_t layer) {
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_is_integer(json_array_get(list, i)) &&
            json_integer_value(json_array_get(list, i)) == layer)
            return true;
    return false;
}

static void find_expert_layers(model_reader *r) {
    const json_t *dense = config_list(r, r->config, "mlp_only_layers");
    int64_t first = config_count(r, "first_k_dense_replace");
    int64_t step = size_of(r, "decoder_sparse_step", 1), period = size_of(r, "moe_layer_freq", 1);
    for (int64_t i = 0; i < r->m->layer_count; i++)
        r->m->layers[i].has_experts = r->m->experts.count && i >= first && (i + 1) % step == 0 &&
                                      i % period == 0 && !is_listed(dense, i);
}

static const char *read_grouped_routing(model_reader *r) {
    const model_experts *e = &r->m->experts;
    long long groups = size_of(r, "n_group", 1), kept = size_of(r, "topk_group", groups);
    if (e->count % groups)
        config_fail(r, "n_routed_experts", "a multiple of n_group");
    if (kept > groups || e->chosen > kept * (e->count / groups))
        config_fail(r, "topk_group", "at most n_group, and enough for num_experts_per_tok");
    return arena_format(
        r->pool, ", sigmoid: 1, biased: 1, expert_groups: %lld, kept_groups: %lld, scale: %.9g",
        groups, kept, config_positive(r, r->config, "routed_scaling_factor", 1));
}

static void read_experts(model_reader *r) {
    model_experts *e = &r->m->experts;
    experts_kind kind = r->kin->experts;
    e->count = config_count(r, "num_experts num_local_experts n_routed_experts");
    e->chosen = size_of(r, "num_experts_per_tok experts_per_token", -1);
    e->inner = kind == EXPERTS_PLAIN || kind == EXPERTS_CLAMPED
                   ? r->m->inner
                   : size_of(r, "moe_intermediate_size", -1);
    e->shared_gate = kind == EXPERTS_NARROW;
    e->shared_inner = kind == EXPERTS_GROUPED ? config_count(r, "n_shared_experts") * e->inner
                                              : config_count(r, "shared_expert_intermediate_size");
    e->bias = kind == EXPERTS_CLAMPED;
    if (e->count && e->chosen > e->count)
        config_fail(r, "num_experts_per_tok", "at most the number of experts");
    e->routing =
        arena_format(r->pool, "%s%s", flag_of(r, "norm_topk_prob", true) ? "" : ", renormalize: 0",
                     e->count && kind == EXPERTS_GROUPED ? read_grouped_routing(r) : "");
    find_expert_layers(r);
    if (kind == EXPERTS_CLAMPED)
        config_leave_out(
            r, "the clamp and the constants in its experts' activation: the cases use silu_mul");
}

static void read_rest(model_reader *r) {
    model *m = r->m;
    const char *stored = config_text(r, r->config, "dtype torch_dtype",
                                     config_text(r, r->whole, "dtype torch_dtype", r->kin->dtype));
    dtype type = DTYPE_F32;
    tl_error ignored;
    stored = stored ? stored : "float32";
    stored += string_starts_with(stored, "torch.") ? strlen("torch.") : 0;
    bool is_covered = dtype_parse(stored, &type, &ignored) && MODEL_DTYPES >> type & 1;
    m->dtype = DTYPES[is_covered ? type : DTYPE_F32].name;
    m->eps = config_positive(r, r->config, "rms_norm_eps layer_norm_eps layer_norm_epsilon", 0);
    m->layernorm = r->kin->layernorm;
    m->norms = r->kin->norms;
    m->gemma = r->kin->gemma;
    if (!is_covered)
        config_leave_out(r, "the dtype %.40s: the cases use f32", stored);
    if (config_has(r, "final_logit_softcapping"))
        config_leave_out(r, "soft capping of the logits");
    if (config_count(r, "num_nextn_predict_layers"))
        config_leave_out(r, "its module for predicting further tokens");
    if (r->whole != r->config || !string_equal(m->type, json_get_text(r->whole, "model_type")))
        config_leave_out(r, "all but its text model");
}

/* The file is the language model's config, or that of a model around it. */
static bool find_family(model_reader *r) {
    const json_t *whole = r->whole;
    static const char *const SIZES[] = {"hidden_size",
                                        "num_attention_heads",
                                        "vocab_size",
                                        "intermediate_size",
                                        "moe_intermediate_size",
                                        "n_embd",
                                        "n_head"};
    const json_t *inner = json_object_get(whole, "text_config");
    const char *outer = config_text(r, whole, "model_type", NULL);
    const model_wrapper *wrapper = model_wrapper_find(outer);
    if (!json_is_object(inner) && wrapper && !wrapper->plain_default)
        return error_set(r->err, "text_config must be given for %s", outer);
    if (inner && !json_is_object(inner) && !json_is_null(inner))
        return error_set(r->err, "text_config must be an object");
    r->config = json_is_object(inner) ? inner : whole;
    const char *usual = wrapper ? wrapper->text_type : NULL;
    r->m->type =
        wrapper && r->config == whole ? usual : config_text(r, r->config, "model_type", usual);
    if (r->failed)
        return false;
    if (!r->m->type && outer)
        return error_set(
            r->err, "text_config needs a model_type, for the default of %.40s is not known", outer);
    if (!r->m->type)
        return error_set(r->err, "there is no model_type; is it a Hugging Face config.json?");
    if (!(r->kin = model_family_find(r->m->type, r->err)))
        return false;
    r->defaults = json_loads(r->kin->defaults, 0, NULL);
    r->unknown_wrapper = r->config != whole && !wrapper ? outer : NULL;
    for (size_t i = 0; r->unknown_wrapper && i < COUNT_OF(SIZES); i++)
        json_object_del(r->defaults, SIZES[i]);
    return true;
}

bool model_read(arena *pool, const char *path, model *out, tl_error *err) {
    struct stat info;
    json_error_t problem;
    *out = (model){0};
    if (stat(path, &info) == 0 && S_ISDIR(info.st_mode))
        path = path_join(pool, path, "config.json");
    const char *contents = text_file_read(pool, path, err);
    if (!contents)
        return false;
    json_t *whole = json_loads(contents, JSON_REJECT_DUPLICATES, &problem);
    if (!whole)
        return error_set(err, "%s:%d: %s", path, problem.line, problem.text);
    model_reader r = {.pool = pool, .whole = whole, .m = out, .err = err};
    bool ok = find_family(&r);
    if (ok) {
        read_sizes(&r);
        read_attention(&r);
        read_windows(&r);
        if (!r.kin->learned_positions)
            model_read_rope(&r);
        read_mlp(&r);
        if (r.kin->experts != EXPERTS_NONE)
            read_experts(&r);
        model_read_quantization(&r);
        read_rest(&r);
    }
    json_decref(r.defaults);
    json_decref(whole);
    return (ok && !r.failed) || error_prefix(err, "%s", path);
}
