#include "harness/load/model.h"

#include "base/dtype.h"
#include "base/file.h"
#include "base/json.h"
#include "base/text_file.h"
#include "harness/load/model_families.h"
#include "harness/model/expr.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LARGEST_SIZE = 1 << 28 };

typedef struct {
    arena *pool;
    const json_t *config;
    const model_family *kin;
    json_t *defaults;            /* for what `config` leaves out */
    const char *unknown_wrapper; /* the model around it, which may have defaults of its own */
    model *m;
    tl_error *err;
    bool failed; /* after the first error, nothing more is read */
} reader;

/* A config has many keys that mean nothing here, so only a near miss of an absent one is an error.
 */
static void check_spelling(reader *r, const json_t *object, const char *absent) {
    enum { SHORTEST = 8 };
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)object, key, value) {
        if (!r->failed && strlen(absent) >= SHORTEST && string_edit_distance(key, absent) <= 1) {
            error_unknown_name(r->err, "key", key, &absent, 1);
            r->failed = true;
        }
    }
}

/* The first of some keys, such as "hidden_size n_embd", that is there and not null, or has a
 * default. */
static const json_t *find(reader *r, const json_t *object, const char *keys, const char **found) {
    for (const char *key = keys; *key; key += strcspn(key, " "), key += *key != '\0') {
        *found = arena_copy(r->pool, key, strcspn(key, " "));
        const json_t *value = json_object_get(object, *found);
        if (value && !json_is_null(value))
            return value;
        if (!value)
            check_spelling(r, object, *found);
        if (object == r->config && (value = json_object_get(r->defaults, *found)))
            return value;
    }
    return NULL;
}

static bool has(reader *r, const char *keys) {
    const char *key = NULL;
    return find(r, r->config, keys, &key) != NULL;
}

/* For the keys where null means none, and not the default. */
static bool is_null(const reader *r, const char *key) {
    return json_is_null(json_object_get(r->config, key));
}

static void fail(reader *r, const char *key, const char *wanted) {
    if (!r->failed)
        error_record(r->err, ERROR_FAILED, "%s must be %s", key, wanted);
    r->failed = true;
}

/* Also from text and from true and false. Under `least` it is an error. */
static double real_in(reader *r, const json_t *object, const char *keys, double least,
                      double otherwise) {
    const char *key = NULL;
    const json_t *value = find(r, object, keys, &key);
    number parsed;
    tl_error ignored;
    if (!value)
        return otherwise;
    double real = json_is_number(value)                  ? json_number_value(value)
                  : json_is_boolean(value) && least == 0 ? json_is_true(value)
                                                         : NAN;
    if (json_is_string(value) && expr_constant(json_string_value(value), &parsed, &ignored))
        real = number_value(parsed);
    if (real >= least && isfinite(real))
        return real;
    fail(r, key, least > 0 ? "a number above 0" : "true, false or a number");
    return otherwise;
}

static double real_of(reader *r, const char *keys, double otherwise) {
    return real_in(r, r->config, keys, 1e-300, otherwise);
}

static bool flag_of(reader *r, const char *keys, bool otherwise) {
    return real_in(r, r->config, keys, 0, otherwise) != 0;
}

/* With `otherwise` under 0, it is required. */
static int64_t size_of(reader *r, const char *keys, int64_t otherwise) {
    double size = real_of(r, keys, (double)otherwise);
    if (size >= 0 && size <= LARGEST_SIZE && size == floor(size))
        return (int64_t)size;
    fail(r, arena_copy(r->pool, keys, strcspn(keys, " ")),
         has(r, keys) ? "a whole number up to 2^28"
                      : arena_format(r->pool, "given, for the defaults of %.40s are not known",
                                     r->unknown_wrapper ? r->unknown_wrapper : r->m->type));
    return 1;
}

static const char *text_of(reader *r, const json_t *object, const char *keys,
                           const char *otherwise) {
    const char *key = NULL;
    const json_t *value = find(r, object, keys, &key);
    if (value && !json_is_string(value))
        fail(r, key, "text");
    return json_is_string(value) ? arena_string(r->pool, json_string_value(value)) : otherwise;
}

#define LEAVE_OUT(r, ...) ARRAY_PUSH(&(r)->m->uncovered, arena_format((r)->pool, __VA_ARGS__))

static void read_sizes(reader *r) {
    model *m = r->m;
    m->hidden = size_of(r, "hidden_size n_embd", -1);
    m->heads = size_of(r, "num_attention_heads n_head", -1);
    m->inner = size_of(r, "moe_intermediate_size intermediate_size n_inner",
                       r->kin->mlp == MLP_PLAIN ? 4 * m->hidden : -1);
    m->vocabulary = size_of(r, "vocab_size", -1);
    m->kv_heads =
        is_null(r, "num_key_value_heads") ? m->heads : size_of(r, "num_key_value_heads", m->heads);
    m->head_dim = size_of(r, "head_dim", m->hidden / m->heads);
    m->positions = size_of(r, "max_position_embeddings n_positions", 0);
    if (!has(r, "head_dim") && m->hidden % m->heads)
        fail(r, "hidden_size", "a multiple of num_attention_heads, unless head_dim is given");
    if (m->heads % m->kv_heads)
        fail(r, "num_attention_heads", "a multiple of num_key_value_heads");
}

static void read_positions(reader *r) {
    model *m = r->m;
    const char *key = NULL;
    if (r->kin->learned_positions) {
        LEAVE_OUT(r, "the lookup of learned position embeddings");
        return;
    }
    const json_t *all = find(r, r->config, "rope_parameters rope_scaling", &key);
    const json_t *rope =
        json_object_get(all, "full_attention") ? json_object_get(all, "full_attention") : all;
    double share =
        real_in(r, rope, "partial_rotary_factor", 1e-3, real_of(r, "partial_rotary_factor", 1));
    m->theta = real_in(r, rope, "rope_theta", 1e-3, real_of(r, "rope_theta", 0));
    if (r->kin->gemma && r->kin->qk_norm)
        m->local_theta = real_in(r, json_object_get(all, "sliding_attention"), "rope_theta", 1e-3,
                                 real_of(r, "rope_local_base_freq", 1e4));
    m->rotary_dim = (int64_t)((double)m->head_dim * MIN(share, 1)) / 2 * 2;
    const char *scaling = text_of(r, rope, "rope_type type", "default");
    if (!string_equal(scaling, "default"))
        LEAVE_OUT(r, "RoPE's scaled frequencies (%.40s): the cases use plain ones", scaling);
    if (m->rotary_dim < m->head_dim)
        LEAVE_OUT(r, "RoPE on part of each head: the cases hold only that part");
}

static void read_attention(reader *r) {
    model *m = r->m;
    if (flag_of(r, "use_sliding_window", true) && !is_null(r, "sliding_window"))
        m->window = size_of(r, "sliding_window", 0);
    m->window = m->positions && m->window >= m->positions ? 0 : m->window;
    m->all_windowed = m->window && !r->kin->some_layers_global;
    m->qkv_bias = r->kin->all_biases || flag_of(r, "qkv_bias attention_bias", r->kin->qkv_bias);
    m->output_bias = r->kin->all_biases || flag_of(r, "attention_bias", false);
    m->qk_norm = r->kin->qk_norm || flag_of(r, "qk_layernorm", false);
    if (m->window)
        LEAVE_OUT(r, "the sliding window of %lld keys in a longer prefill", (long long)m->window);
    if (has(r, "attn_logit_softcapping") && !is_null(r, "attn_logit_softcapping"))
        LEAVE_OUT(r, "soft capping of attention's scores");
    if (real_of(r, "query_pre_attn_scalar", (double)m->head_dim) != (double)m->head_dim ||
        !flag_of(r, "scale_attn_weights", true) ||
        flag_of(r, "scale_attn_by_inverse_layer_idx", false))
        LEAVE_OUT(r, "a scale of attention's scores other than 1/sqrt(dim)");
    if (flag_of(r, "add_cross_attention", false))
        LEAVE_OUT(r, "cross-attention");
}

static void read_mlp(reader *r) {
    model *m = r->m;
    /* Gemma's code takes the tanh form even where hidden_act says gelu. */
    const char *name = text_of(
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
        LEAVE_OUT(r, "the activation %.40s%s", name,
                  string_equal(name, "gelu") ? ", in its erf form" : "");
    if (has(r, "num_local_experts num_experts"))
        LEAVE_OUT(
            r,
            "routing among experts, and any shared one: the cases give all tokens to one expert");
}

static void read_rest(reader *r, const json_t *whole) {
    model *m = r->m;
    const char *stored = text_of(r, r->config, "dtype torch_dtype",
                                 text_of(r, whole, "dtype torch_dtype", "float32"));
    dtype type = DTYPE_F32;
    tl_error ignored;
    stored += string_starts_with(stored, "torch.") ? strlen("torch.") : 0;
    bool is_covered = dtype_parse(stored, &type, &ignored) && MODEL_DTYPES >> type & 1;
    m->dtype = DTYPES[is_covered ? type : DTYPE_F32].name;
    m->eps = real_of(r, "rms_norm_eps layer_norm_eps layer_norm_epsilon", 0);
    m->layernorm = r->kin->layernorm;
    m->fused_qkv = r->kin->fused_qkv;
    if (!is_covered)
        LEAVE_OUT(r, "the dtype %.40s: the cases use f32", stored);
    if (r->kin->gemma)
        LEAVE_OUT(r, "the 1 that its norms add to their weights");
    if (has(r, "final_logit_softcapping") && !is_null(r, "final_logit_softcapping"))
        LEAVE_OUT(r, "soft capping of the logits");
    if (json_object_get(whole, "quantization_config"))
        LEAVE_OUT(r, "its quantised weights: the cases use the model's dtype");
    if (whole != r->config || !string_equal(m->type, json_get_text(whole, "model_type")))
        LEAVE_OUT(r, "all but its text model");
}

/* `whole` is the language model's config, or that of a model around it. */
static bool find_family(reader *r, const json_t *whole) {
    static const char *const SIZES[] = {"hidden_size",
                                        "num_attention_heads",
                                        "vocab_size",
                                        "intermediate_size",
                                        "moe_intermediate_size",
                                        "n_embd",
                                        "n_head"};
    const json_t *inner = json_object_get(whole, "text_config");
    const char *outer = text_of(r, whole, "model_type", NULL);
    const model_wrapper *wrapper = model_wrapper_find(outer);
    if (!json_is_object(inner) && wrapper && !wrapper->plain_default)
        return error_set(r->err, "text_config must be given for %s", outer);
    if (inner && !json_is_object(inner) && !json_is_null(inner))
        return error_set(r->err, "text_config must be an object");
    r->config = json_is_object(inner) ? inner : whole;
    const char *usual = wrapper ? wrapper->text_type : NULL;
    r->m->type = wrapper && r->config == whole ? usual : text_of(r, r->config, "model_type", usual);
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
    reader r = {.pool = pool, .m = out, .err = err};
    bool ok = find_family(&r, whole);
    if (ok) {
        LEAVE_OUT(&r, "the lookup of token embeddings, appending to the KV cache, and sampling");
        read_sizes(&r);
        read_positions(&r);
        read_attention(&r);
        read_mlp(&r);
        read_rest(&r, whole);
    }
    json_decref(r.defaults);
    json_decref(whole);
    return (ok && !r.failed) || error_prefix(err, "%s", path);
}
