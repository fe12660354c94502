/* A config's `quantization_config`: how the weights are stored, and which of them. */
#include "harness/load/model_modules.h"

#include <strings.h>

static const char *const UNQUANTISED = "the cases use the model's dtype";

static bool is_named(const char *name, const char *wanted) {
    return strcasecmp(name, wanted) == 0;
}

/* -1 is the whole row. */
static int64_t read_group(model_reader *r, const json_t *object, const char *keys, int64_t usual) {
    return config_number(r, object, keys, 1) == -1 ? 0 : config_size(r, object, keys, usual);
}

static void read_blocks(model_reader *r, const json_t *object, const char *key, weight_scheme *s) {
    const json_t *blocks = config_list(r, object, key);
    json_int_t n = json_integer_value(json_array_get(blocks, 0)),
               k = json_integer_value(json_array_get(blocks, 1));
    if (blocks && (json_array_size(blocks) != 2 || MIN(n, k) < 1 || MAX(n, k) > INT32_MAX))
        config_fail(r, key, "a list of two sizes");
    else if (blocks)
        s->group_n = n, s->group_k = k;
}

static weight_scheme read_fp8(model_reader *r, const json_t *q) {
    bool is_static = is_named(config_text(r, q, "activation_scheme", "dynamic"), "static");
    weight_scheme s = {STORED_FP8, .group_m = !is_static, .is_static = is_static,
                       .ue8m0 = is_named(config_text(r, q, "scale_fmt", ""), "ue8m0")};
    read_blocks(r, q, "weight_block_size", &s);
    return s;
}

static weight_scheme unless_other_bits(model_reader *r, const json_t *q, weight_scheme s) {
    double bits = config_positive(r, q, "bits w_bit", 4);
    if (bits == 4)
        return s;
    config_leave_out(r, "weights of %g bits: %s", bits, UNQUANTISED);
    return (weight_scheme){0};
}

static weight_scheme read_awq(model_reader *r, const json_t *q) {
    const char *version = config_text(r, q, "version format", "gemm");
    if (!is_named(version, "gemm"))
        config_leave_out(r, "AWQ's packing %.20s: the cases use that of gemm", version);
    return (weight_scheme){STORED_INT4, .group_k = read_group(r, q, "group_size q_group_size", 128),
                           .packing = PACKING_AWQ,
                           .symmetric = !config_flag(r, q, "zero_point", true)};
}

static weight_scheme read_gptq(model_reader *r, const json_t *q) {
    int64_t group = read_group(r, q, "group_size", 128);
    if (json_object_size(json_object_get(q, "dynamic")) ||
        json_array_size(json_object_get(q, "modules_in_block_to_quantize")))
        config_leave_out(r, "GPTQ's rules for single modules: the cases quantise all alike");
    return (weight_scheme){
        STORED_INT4,
        .group_k = group,
        .packing = PACKING_GPTQ,
        .symmetric = config_flag(r, q, "sym", true),
        .zero_offset = !is_named(config_text(r, q, "checkpoint_format format", ""), "gptq_v2"),
        .act_order = group && config_flag(r, q, "desc_act", false)};
}

static weight_scheme read_method(model_reader *r, const json_t *q, const char *method) {
    const char *algorithm = config_text(r, q, "quant_algo", "");
    if (is_named(method, "fp8"))
        return read_fp8(r, q);
    if (is_named(method, "fbgemm_fp8"))
        return (weight_scheme){STORED_FP8, .group_m = 1, .group_n = 1,
                               .scale_ub = config_positive(r, q, "activation_scale_ub", 1200)};
    if (is_named(method, "modelopt") && is_named(algorithm, "fp8"))
        return (weight_scheme){STORED_FP8, .is_static = true};
    if (is_named(method, "awq"))
        return unless_other_bits(r, q, read_awq(r, q));
    if (is_named(method, "gptq"))
        return unless_other_bits(r, q, read_gptq(r, q));
    if (is_named(method, "mxfp4"))
        return (weight_scheme){.format = STORED_MXFP4};
    config_leave_out(r, "its quantised weights (%.30s%s%.30s): %s", method, *algorithm ? " " : "",
                     algorithm, UNQUANTISED);
    return (weight_scheme){0};
}

/* compressed-tensors */

static bool has_format(model_reader *r, const json_t *tensors, const char *type, double bits) {
    return is_named(config_text(r, tensors, "type", "int"), type) &&
           config_positive(r, tensors, "num_bits", 8) == bits;
}

static weight_scheme read_compressed_fp8(model_reader *r, const json_t *weights,
                                         const json_t *inputs) {
    bool is_static = !config_flag(r, inputs, "dynamic", false);
    weight_scheme s = {
        STORED_FP8,
        .group_m = !is_static && !is_named(config_text(r, inputs, "strategy", "token"), "tensor"),
        .group_n = !is_named(config_text(r, weights, "strategy", "tensor"), "tensor"),
        .group_k = read_group(r, weights, "group_size", 0), .is_static = is_static};
    read_blocks(r, weights, "block_structure", &s);
    return s;
}

/* With the `actorder` "weight", the columns are stored in their own order again. */
static weight_scheme read_compressed_int4(model_reader *r, const json_t *weights) {
    const json_t *order = json_object_get(weights, "actorder");
    const char *name = json_get_text(weights, "actorder");
    return (weight_scheme){STORED_INT4, .group_k = read_group(r, weights, "group_size", 0),
                           .symmetric = config_flag(r, weights, "symmetric", true),
                           .act_order = json_is_true(order) || is_named(name, "group") ||
                                        is_named(name, "dynamic")};
}

static weight_scheme read_compressed(model_reader *r, const json_t *group) {
    const json_t *weights = config_object(r, group, "weights"),
                 *inputs = config_object(r, group, "input_activations");
    if (has_format(r, weights, "float", 8) && has_format(r, inputs, "float", 8))
        return read_compressed_fp8(r, weights, inputs);
    if (has_format(r, weights, "int", 4) && !inputs)
        return read_compressed_int4(r, weights);
    if (has_format(r, weights, "float", 4) && !inputs &&
        read_group(r, weights, "group_size", 0) == 32)
        return (weight_scheme){.format = STORED_MXFP4};
    if (weights)
        config_leave_out(r, "weights in %.10s%g with %s activations: %s",
                         config_text(r, weights, "type", "int"),
                         config_positive(r, weights, "num_bits", 8),
                         inputs ? "quantised" : "unquantised", UNQUANTISED);
    return (weight_scheme){0};
}

/* Which weights */

/* NULL for weights that stay as they are. */
static const weight_scheme *keep(model_reader *r, weight_scheme s) {
    if (s.format == STORED_PLAIN)
        return NULL;
    weight_scheme *kept = arena_alloc(r->pool, 1, sizeof(s));
    *kept = s;
    return kept;
}

/* A target that names a module goes before one that names its class. */
static void read_groups(model_reader *r, const json_t *groups) {
    const char *name;
    json_t *group;
    for (int by_name = 0; by_name < 2; by_name++) {
        json_object_foreach ((json_t *)groups, name, group) {
            const json_t *targets = config_list(r, group, "targets");
            const weight_scheme *scheme = keep(r, read_compressed(r, group));
            if (!json_is_object(group))
                config_leave_out(r, "its quantised weights (%.30s): %s", name, UNQUANTISED);
            else if (by_name)
                modules_set_named(r, targets, scheme);
            else if (modules_name_all(targets))
                modules_set(r->m, ROLES_OF_LAYERS, scheme);
        }
    }
}

static void read_cache(model_reader *r, const json_t *q) {
    const json_t *scheme = config_find(r, q, "kv_cache_scheme kv_cache_quant_algo");
    bool is_fp8 = json_is_string(scheme) ? is_named(json_string_value(scheme), "fp8")
                                         : has_format(r, scheme, "float", 8);
    r->m->fp8_cache = is_fp8 && !r->m->latent.kv_rank;
    if (scheme && !r->m->fp8_cache)
        config_leave_out(r, "its quantised KV cache: %s", UNQUANTISED);
}

void model_read_quantization(model_reader *r) {
    static const char *const SPARED[] = {"modules_to_not_convert", "ignored_layers", "ignore",
                                         "exclude_modules"};
    const char *keys = "quantization_config compression_config";
    const json_t *q = config_object(r, config_find(r, r->whole, keys) ? r->whole : r->config, keys);
    if (!json_object_size(q))
        return;
    const char *method = config_text(r, q, "quant_method", "without a quant_method");
    if (is_named(method, "compressed-tensors")) {
        read_groups(r, config_object(r, q, "config_groups"));
        if (json_object_size(json_object_get(q, "sparsity_config")))
            config_leave_out(r, "its sparse weights: the cases use dense ones");
    } else {
        weight_scheme scheme = read_method(r, q, method);
        bool spares_rest = scheme.format == STORED_MXFP4 && r->m->experts.count;
        unsigned roles = spares_rest ? ROLES_OF_EXPERTS : ROLES_OF_LAYERS;
        roles |= config_flag(r, q, "lm_head", false) ? 1U << WEIGHTS_HEAD : 0;
        modules_set(r->m, roles, keep(r, scheme));
    }
    for (size_t i = 0; i < COUNT_OF(SPARED); i++)
        modules_set_named(r, config_list(r, q, SPARED[i]), NULL);
    read_cache(r, q);
}
