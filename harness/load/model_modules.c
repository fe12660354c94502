#include "harness/load/model_modules.h"

#include <fnmatch.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

/* What the families call a role's module, within a layer. The first of several stands for all. */
static const char *const MODULES[WEIGHTS_HEAD] = {
    [WEIGHTS_QUERY] = "self_attn.q_proj self_attn.qkv_proj self_attn.q_b_proj",
    [WEIGHTS_KEY_VALUE] = "self_attn.k_proj self_attn.kv_b_proj",
    [WEIGHTS_QUERY_DOWN] = "self_attn.q_a_proj",
    [WEIGHTS_LATENT_DOWN] = "self_attn.kv_a_proj_with_mqa",
    [WEIGHTS_OUTPUT] = "self_attn.o_proj self_attn.dense",
    [WEIGHTS_UP] = "mlp.up_proj mlp.gate_up_proj mlp.fc1",
    [WEIGHTS_DOWN] = "mlp.down_proj mlp.fc2",
    [WEIGHTS_SHARED_UP] = "mlp.shared_experts.up_proj mlp.shared_expert.up_proj",
    [WEIGHTS_SHARED_DOWN] = "mlp.shared_experts.down_proj mlp.shared_expert.down_proj",
    [WEIGHTS_EXPERT_UP] =
        "mlp.experts.0.up_proj mlp.experts.gate_up_proj block_sparse_moe.experts.0.w1",
    [WEIGHTS_EXPERT_DOWN] =
        "mlp.experts.0.down_proj mlp.experts.down_proj block_sparse_moe.experts.0.w2",
};

/* What may stand before "layers", by the model around and the version of transformers. */
static const char *const ROOTS[] = {"model", "language_model.model", "model.language_model"};

typedef struct {
    const char *path; /* with a dot before and after it */
    const weight_scheme **scheme;
} module;

typedef ARRAY(module) module_list;

static void add_layer(model_reader *r, const char *root, int64_t layer, module_list *all) {
    for (weights_role role = 0; role < WEIGHTS_HEAD; role++) {
        string_list names = {0};
        string_split(r->pool, MODULES[role], ' ', &names);
        FOR_EACH (name, names)
            ARRAY_PUSH(all, (module){arena_format(r->pool, ".%s.layers.%lld.%s.", root,
                                                  (long long)layer, name),
                                     &r->m->layers[layer].schemes[role]});
        free(names.items);
    }
}

static module_list list_modules(model_reader *r) {
    module_list all = {0};
    const weight_scheme **head = &r->m->layers[0].schemes[WEIGHTS_HEAD];
    for (size_t i = 0; i < (r->whole == r->config ? 1 : COUNT_OF(ROOTS)); i++)
        for (int64_t layer = 0; layer < r->m->layer_count; layer++)
            add_layer(r, ROOTS[i], layer, &all);
    ARRAY_PUSH(&all, (module){".lm_head.", head});
    ARRAY_PUSH(&all, (module){".language_model.lm_head.", head});
    return all;
}

/* From the Python that such lists use. */
static const char *as_posix(arena *pool, const char *python) {
    static const char *const FORMS[][2] = {
        {"\\d", "[0-9]"}, {"(?:", "("}, {"*?", "*"}, {"+?", "+"}};
    text out = {0};
    text_append(&out, "^(");
    while (*python) {
        size_t i = 0;
        while (i < COUNT_OF(FORMS) && !string_starts_with(python, FORMS[i][0]))
            i++;
        if (i < COUNT_OF(FORMS))
            text_append(&out, FORMS[i][1]), python += strlen(FORMS[i][0]);
        else
            text_append_bytes(&out, python++, 1);
    }
    text_append(&out, ")");
    return text_finish(&out, pool);
}

static void set_by_expression(model_reader *r, module_list all, const char *expression,
                              const weight_scheme *scheme) {
    regex_t compiled;
    if (regcomp(&compiled, as_posix(r->pool, expression), REG_EXTENDED | REG_NOSUB) != 0) {
        config_leave_out(r, "which modules re:%.60s picks: the cases take it for none", expression);
        return;
    }
    FOR_EACH (one, all) {
        char path[128];
        string_copy(path, MIN(strlen(one.path) - 1, sizeof(path)), one.path + 1);
        if (regexec(&compiled, path, 0, NULL, 0) == 0)
            *one.scheme = scheme;
    }
    regfree(&compiled);
}

static void set_by_parts(model_reader *r, module_list all, const char *parts,
                         const weight_scheme *scheme) {
    bool is_plain = !strchr(parts, '*');
    const char *pattern = arena_format(r->pool, is_plain ? ".%s." : "*.%s.*", parts);
    FOR_EACH (one, all)
        if (is_plain ? strstr(one.path, pattern) != NULL : fnmatch(pattern, one.path, 0) == 0)
            *one.scheme = scheme;
}

void modules_set_named(model_reader *r, const json_t *names, const weight_scheme *scheme) {
    module_list all = names ? list_modules(r) : (module_list){0};
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (!name)
            config_fail(r, "each module's name in quantization_config", "text");
        else if (string_starts_with(name, "re:"))
            set_by_expression(r, all, name + strlen("re:"), scheme);
        else
            set_by_parts(r, all, name, scheme);
    }
    free(all.items);
}

void modules_set(model *m, unsigned roles, const weight_scheme *scheme) {
    for (int64_t layer = 0; layer < m->layer_count; layer++)
        for (weights_role role = 0; role < WEIGHTS_COUNT; role++)
            if (roles >> role & 1)
                m->layers[layer].schemes[role] = scheme;
}

bool modules_name_all(const json_t *names) {
    for (size_t i = 0; i < json_array_size(names); i++)
        if (string_equal(json_string_value(json_array_get(names, i)), "Linear"))
            return true;
    return false;
}
