/* A config's RoPE, with the meanings that transformers gives its keys. */
#include "harness/load/model_reader.h"

#include <math.h>

static double read_factor(model_reader *r, const json_t *rope, double otherwise) {
    double factor = config_positive(r, rope, "factor", otherwise);
    if (factor < 1)
        config_fail(r, "the factor of RoPE's scaling", "given, and at least 1");
    return fmax(factor, 1);
}

static long long read_original_length(model_reader *r, const json_t *rope) {
    const char *key = "original_max_position_embeddings";
    return config_size(r, rope, key, config_size(r, r->config, key, r->m->positions));
}

static const char *read_llama3(model_reader *r, const json_t *rope) {
    double low = config_positive(r, rope, "low_freq_factor", 1),
           high = config_positive(r, rope, "high_freq_factor", 4);
    const char *blend =
        low == 1 && high == 4
            ? ""
            : arena_format(r->pool, ", low_freq_factor: %.9g, high_freq_factor: %.9g", low, high);
    if (low >= high)
        config_fail(r, "high_freq_factor", "above low_freq_factor");
    return arena_format(r->pool, ", llama3_factor: %.9g, original_len: %lld%s",
                        read_factor(r, rope, 0), read_original_length(r, rope), blend);
}

static double yarn_gain(double factor, double weight) {
    return 1 + 0.1 * weight * log(factor);
}

/* DeepSeek puts the gain of `mscale_all_dim` on whole scores, in place of the channels that turn.
 */
static void append_yarn_gain(model_reader *r, const json_t *rope, double factor, text *out) {
    double own = config_number(r, rope, "mscale", 0),
           all = config_number(r, rope, "mscale_all_dim", 0), usual = yarn_gain(factor, 1);
    double gain = own != 0 && all != 0 ? yarn_gain(factor, own) / yarn_gain(factor, all) : usual;
    gain = config_positive(r, rope, "attention_factor", gain);
    if (gain != usual)
        text_printf(out, ", mscale: %.9g", gain);
    if (r->m->latent.kv_rank)
        r->m->score_scale = pow(yarn_gain(factor, all), 2) / sqrt((double)r->m->head_dim);
}

static const char *read_yarn(model_reader *r, const json_t *rope) {
    long long original = read_original_length(r, rope);
    double factor = read_factor(r, rope, fmax((double)r->m->positions / (double)original, 1));
    double fast = config_positive(r, rope, "beta_fast", 32),
           slow = config_positive(r, rope, "beta_slow", 1);
    text out = {0};
    text_printf(&out, ", yarn_factor: %.9g, original_len: %lld", factor, original);
    if (fast <= slow)
        config_fail(r, "beta_fast", "above beta_slow");
    if (fast != 32 || slow != 1)
        text_printf(&out, ", beta_fast: %.9g, beta_slow: %.9g", fast, slow);
    if (!config_flag(r, rope, "truncate", true))
        text_append(&out, ", yarn_truncate: 0");
    append_yarn_gain(r, rope, factor, &out);
    return text_finish(&out, r->pool);
}

/* "dynamic" changes nothing within the model's longest context. */
static const char *read_scaling(model_reader *r, const json_t *rope) {
    const char *kind = config_text(r, rope, "rope_type type", "default");
    if (string_equal(kind, "linear"))
        return arena_format(r->pool, ", linear_factor: %.9g", read_factor(r, rope, 0));
    if (string_equal(kind, "llama3"))
        return read_llama3(r, rope);
    if (string_equal(kind, "yarn"))
        return read_yarn(r, rope);
    if (!string_equal(kind, "default") && !string_equal(kind, "dynamic"))
        config_leave_out(r, "RoPE's scaled frequencies (%.40s): the cases use plain ones", kind);
    return "";
}

/* `rope` may be NULL. */
static model_rope read_rope(model_reader *r, const json_t *rope, const char *theta_key) {
    const char *key = "partial_rotary_factor";
    const model *m = r->m;
    double share = config_positive(r, rope, key, config_positive(r, r->config, key, 1));
    bool interleaved = m->latent.kv_rank && config_flag(r, r->config, "rope_interleave", true);
    return (model_rope){
        .dim = m->latent.kv_rank ? m->head_dim - m->latent.plain_dim
                                 : (int64_t)((double)m->head_dim * MIN(share, 1)) / 2 * 2,
        .theta =
            config_positive(r, rope, "rope_theta", config_positive(r, r->config, theta_key, 1e4)),
        .scaling = arena_format(r->pool, "%s%s", interleaved ? ", interleaved: 1" : "",
                                read_scaling(r, rope)),
        .is_dynamic = string_equal(config_text(r, rope, "rope_type type", "default"), "dynamic")};
}

void model_read_rope(model_reader *r) {
    const json_t *all = config_object(r, r->config, "rope_parameters rope_scaling");
    const json_t *full = config_object(r, all, "full_attention"),
                 *sliding = config_object(r, all, "sliding_attention");
    r->m->rope = r->m->window_rope = read_rope(r, full || sliding ? full : all, "rope_theta");
    if (sliding || r->kin->has_window_rope)
        r->m->window_rope = read_rope(r, sliding, "rope_local_base_freq");
}
