#include "harness/model/bind_build.h"

#include "harness/model/case_strides.h"

#include <inttypes.h>
#include <string.h>

/* The value as C and GLSL source. */
static bool format_value(const expr *e, const number *variables, dtype type, text *out,
                         tl_error *err) {
    number value;
    if (!expr_eval(e, variables, &value, err))
        return false;
    double real = number_value(value);
    bool keeps_spelling = e->kind == EXPR_NUMBER && e->source[0] >= '0' && e->source[0] <= '9' &&
                          !strchr(e->source, '_');
    if (keeps_spelling)
        text_append(out, e->source);
    else if (!isfinite(real))
        text_printf(out, "(%s.0f / 0.0f)", isnan(real) ? "0" : real < 0 ? "-1" : "1");
    else if (value.is_real)
        text_printf(out, real < 0 ? "(%#.17g%s)" : "%#.17g%s", real, type == DTYPE_F64 ? "" : "f");
    else
        text_printf(out, real < 0 ? "(%" PRId64 ")" : "%" PRId64, value.integer);
    return true;
}

static void add_macro(build_spec *build, const char *name, const char *value) {
    build->macro_names[build->macro_count] = name;
    build->macro_values[build->macro_count++] = value;
    digest_add_string(&build->key, name);
    digest_add_string(&build->key, value);
}

bool bind_build(arena *pool, const kernel *k, dtype type, const number *variables,
                build_spec *build, tl_error *err) {
    *build = (build_spec){.key = k->source.hash, .constant_count = k->constant_count};
    build->macro_names = arena_alloc(pool, k->macro_count + 2, sizeof(const char *));
    build->macro_values = arena_alloc(pool, k->macro_count + 2, sizeof(const char *));
    build->constants = arena_alloc(pool, k->constant_count, sizeof(bound_constant));
    digest_add_string(&build->key, k->source.path);
    digest_add_string(&build->key, k->source.compiler);
    for (size_t i = 0; i < k->source.option_count; i++)
        digest_add_string(&build->key, k->source.options[i]);
    for (size_t i = 0; i < k->source.include_count; i++)
        digest_add_string(&build->key, k->source.include_folders[i]);
    const char *spelling = dtype_spelled(type, k->source.language).type;
    add_macro(build, DTYPES[type].macro, "1");
    if (spelling && k->source.language != LANGUAGE_PORTABLE)
        add_macro(build, "TLBENCH_T", spelling);
    for (const kernel_macro *macro = k->macros; macro < k->macros + k->macro_count; macro++) {
        text value = {0};
        if (macro->value && !format_value(macro->value, variables, type, &value, err))
            return false;
        add_macro(build, macro->name, macro->value ? text_finish(&value, pool) : macro->source);
    }
    for (size_t i = 0; i < k->constant_count; i++) {
        number value;
        if (!expr_eval(k->constants[i].value, variables, &value, err))
            return false;
        build->constants[i].id = k->constants[i].id;
        build->constants[i].value = number_value(value);
    }
    digest_add(&build->key, build->constants, k->constant_count * sizeof(bound_constant));
    return true;
}

bool bind_entry(arena *pool, const kernel_stage *stage, const number *variables, dtype type,
                build_spec *build, tl_error *err) {
    text entry = {0};
    bool ok = true;
    text_append(&entry, stage->entry ? stage->entry : "");
    for (size_t i = 0; ok && i < stage->template_count; i++) {
        text_append(&entry, i ? ", " : "<");
        if (stage->template_values[i])
            ok = format_value(stage->template_values[i], variables, type, &entry, err);
        else
            text_append(&entry, stage->template_words[i]);
    }
    text_append(&entry, stage->template_count ? ">" : "");
    build->entry = text_finish(&entry, pool);
    digest_add_string(&build->key, build->entry);
    return ok;
}

static uint64_t variables_of(const expr *e) {
    return e ? e->variables : 0;
}

static uint64_t build_variables(const kernel *k, const device_info *device) {
    uint64_t variables = 0;
    bool local_counts = device->builds_per_local || LANGUAGES[k->source.language].compiles_local_in;
    for (size_t i = 0; i < k->macro_count; i++)
        variables |= variables_of(k->macros[i].value);
    for (size_t i = 0; i < k->constant_count; i++)
        variables |= variables_of(k->constants[i].value);
    for (const kernel_stage *stage = k->stages; stage < k->stages + k->stage_count; stage++) {
        for (size_t i = 0; i < stage->template_count; i++)
            variables |= variables_of(stage->template_values[i]);
        for (int d = 0; d < 3 && local_counts; d++)
            variables |= variables_of(stage->local[d]);
    }
    return variables;
}

bool kernel_builds_per_stride(const kernel *k, const device_info *device) {
    return build_variables(k, device) & STRIDE_VARIABLES;
}

unsigned kernel_build_params(const kernel *k, const device_info *device) {
    uint64_t variables = build_variables(k, device);
    FOR_EACH_TENSOR (i, variables & STRIDE_VARIABLES ? kernel_strided_tensors(k) : 0)
        for (int d = __builtin_ctz(k->named_strides[i]) + 1; d < k->op->tensors[i].rank; d++)
            variables |= k->op->tensors[i].dims[d]->variables;
    /* A derived value or a default stands for what it is made from. */
    for (int i = k->op->param_count; i-- > 0;)
        if (variables >> i & 1)
            variables |= variables_of(k->op->params[i].value);
    return (unsigned)variables & (k->op->sizes | k->op->options);
}

digest bound_build_digest(const bound_kernel *bound, const device_info *device) {
    digest sum = {0};
    for (size_t i = 0; i < bound->job.stage_count; i++) {
        digest_add(&sum, &bound->builds[i].key, sizeof(digest));
        if (device->builds_per_local)
            digest_add(&sum, bound->job.stages[i].local, sizeof(bound->job.stages[i].local));
    }
    return sum;
}
