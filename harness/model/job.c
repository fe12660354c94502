#include "harness/model/job.h"

#include "harness/model/bind_args.h"
#include "harness/model/case_strides.h"
#include "source/tokens.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

bool kernel_runs_on(const kernel *k, const device_info *device) {
    static const char *CPU[] = {"cpu"};
    string_list backends = {.items = k->backends, .count = k->backend_count};
    if (!backends.count && PLAIN_HOST_LANGUAGES & LANGUAGE_BIT(k->source.language))
        backends = (string_list){.items = CPU, .count = 1};
    return device->languages & LANGUAGE_BIT(k->source.language) &&
           (!backends.count || device->is_simulated ||
            string_list_find(&backends, device->backend) >= 0);
}

/* A user's kernel gets any size that the user asks for. */
static bool admits_sizes(const kernel *k, const test_case *c, tl_error *err) {
    for (unsigned left = k->builtin ? c->op->sizes & ~k->empty_sizes : 0; left; left &= left - 1)
        if (!c->params[__builtin_ctz(left)].integer)
            return error_set_kind(err, ERROR_UNSUPPORTED, "its header does not let %s be 0",
                                  op_variable_name(c->op, __builtin_ctz(left)));
    return true;
}

static bool admits_strides(const kernel *k, const test_case *c, tl_error *err) {
    for (int i = 0; i < c->op->tensor_count; i++) {
        unsigned unnamed = case_changed_strides(c, i) & ~k->named_strides[i];
        if (unnamed && k->buffers[i].role != ROLE_LEFT_OUT)
            return error_set_kind(
                err, ERROR_UNSUPPORTED, "its header does not name %s",
                stride_format(c->op, (stride_id){i, __builtin_ctz(unnamed)}).text);
        if (case_distinct_share(c, i) < 1 && kernel_writes(k, i))
            return error_set_kind(err, ERROR_UNSUPPORTED, "it overwrites %s, which is broadcast",
                                  k->buffers[i].name);
    }
    return true;
}

bool kernel_admits(const kernel *k, const test_case *c, const device_info *device, tl_error *err) {
    if (!(k->dtypes & 1U << c->dtype))
        return error_set_kind(err, ERROR_UNSUPPORTED, "its header does not list the dtype %s",
                              DTYPES[c->dtype].name);
    unsigned unnamed = case_changed_options(c) & ~k->named_options;
    if (unnamed)
        return error_set_kind(err, ERROR_UNSUPPORTED, "its header does not name the option %s",
                              op_variable_name(c->op, __builtin_ctz(unnamed)));
    if (!admits_sizes(k, c, err) || !admits_strides(k, c, err))
        return false;
    number variables[VARIABLE_COUNT], holds;
    case_variables(c, device, variables);
    for (size_t i = 0; i < k->clause_count; i++) {
        if (!device && k->clauses[i]->variables >> VARIABLE_SUBGROUP_SIZE)
            continue;
        if (!expr_eval(k->clauses[i], variables, &holds, err))
            return false;
        if (number_value(holds) == 0)
            return error_set_kind(err, ERROR_UNSUPPORTED, "requires %s", k->clauses[i]->source);
    }
    unsigned unlike = tensor_types_differ(c->op, &k->types, &c->types, c->dtype);
    return !unlike || error_set_kind(err, ERROR_UNSUPPORTED, "its header gives %s another type",
                                     c->op->tensors[__builtin_ctz(unlike)].def->name);
}

bool kernel_pins(const kernel *k, const test_case *c, input_pins *pins, tl_error *err) {
    number variables[VARIABLE_COUNT], value;
    case_variables(c, NULL, variables);
    memset(pins, 0, sizeof(*pins));
    pins->added_to = kernel_tensors(k, ROLE_ADDED_TO);
    pins->left_out = kernel_tensors(k, ROLE_LEFT_OUT);
    FOR_EACH_TENSOR (i, c->op->inputs) {
        if (!k->buffers[i].fill)
            continue;
        if (!expr_eval(k->buffers[i].fill, variables, &value, err))
            return false;
        pins->pinned |= 1U << i;
        pins->values[i] = number_value(value);
    }
    return true;
}

static const buffer_role BUFFER_ROLES[] = {[ROLE_READ] = BUFFER_INPUT,
                                           [ROLE_WRITTEN] = BUFFER_OUTPUT,
                                           [ROLE_UPDATED] = BUFFER_INPLACE,
                                           [ROLE_ADDED_TO] = BUFFER_INPLACE,
                                           [ROLE_LEFT_OUT] = BUFFER_UNUSED};

static void bind_layout(const test_case *c, int index, job_buffer *buffer) {
    const tensor_shape *shape = &c->tensors[index];
    memcpy(buffer->strides, shape->strides, sizeof(buffer->strides));
    buffer->packed_bytes = shape->bytes;
    buffer->partly_used = shape->is_strided || shape->role == ROLE_UPDATED;
    buffer->is_strided = shape->is_strided;
    if (!shape->is_strided)
        return;
    buffer->layout = case_strided(c, index);
    buffer->bytes = strided_image_bytes(&buffer->layout);
    size_t row_step = (size_t)buffer->layout.strides[MAX(shape->rank - 2, 0)] * buffer->layout.size;
    buffer->row_bytes = MAX(buffer->row_bytes, row_step);
}

static bool bind_tensor(const kernel *k, const test_case *c, int index, job *out, tl_error *err) {
    const tensor_shape *shape = &c->tensors[index];
    job_buffer *buffer = &out->buffers[index];
    buffer->role = BUFFER_ROLES[k->buffers[index].role];
    buffer->dtype = shape->dtype;
    buffer->rank = shape->rank;
    memcpy(buffer->dims, shape->dims, sizeof(buffer->dims));
    buffer->bytes = shape->bytes;
    buffer->row_bytes = dtype_bytes(shape->dtype, shape->dims[shape->rank - 1]);
    buffer->input_offset = shape->input_offset;
    buffer->output_offset = shape->output_offset;
    if (k->buffers[index].role == ROLE_ADDED_TO)
        buffer->input_offset = starting_values_offset(c) + shape->output_offset;
    bind_layout(c, index, buffer);
    if (!buffer->bytes && buffer->measured)
        return error_set_kind(err, ERROR_UNSUPPORTED,
                              "the source uses .length(), and no empty buffer can be bound");
    if (k->source.language == LANGUAGE_PORTABLE &&
        MAX(shape->count, dtype_count(shape->dtype, buffer->bytes)) > INT32_MAX)
        return error_set_kind(err, ERROR_UNSUPPORTED,
                              "the portable dialect's indices end at 2^31 elements");
    if (k->buffers[index].same_as == index)
        return true;
    job_buffer *input = &out->buffers[k->buffers[index].same_as];
    if (input->packed_bytes != buffer->packed_bytes || input->dtype != buffer->dtype)
        return error_set(err, "%s: inplace: %s and %s differ in size or type", k->stages[0].where,
                         buffer->name, input->name);
    buffer->role = BUFFER_UNUSED;
    input->role = BUFFER_INPLACE;
    input->output_offset = shape->output_offset;
    return true;
}

static bool bind_scratch(const kernel_buffer *spec, const test_case *c, const number *variables,
                         job_buffer *buffer, tl_error *err) {
    int64_t count = 0;
    if (!expr_eval_integer(spec->count, variables, 0, &count, err))
        return false;
    if (count > MOST_ELEMENTS)
        return error_set_kind(err, ERROR_UNSUPPORTED, "%s would pass the limit of 2^40 elements",
                              spec->name);
    dtype real = c->dtype == DTYPE_F64 ? DTYPE_F64 : DTYPE_F32;
    buffer->role = BUFFER_SCRATCH;
    buffer->dtype = spec->typing == SCRATCH_FIXED  ? spec->dtype
                    : spec->typing == SCRATCH_REAL ? real
                                                   : c->dtype;
    buffer->rank = 1;
    buffer->strides[0] = 1;
    buffer->dims[0] = MAX(count, 1);
    buffer->bytes = dtype_bytes(buffer->dtype, MAX(count, 1));
    return true;
}

static bool bind_spare(const kernel_buffer *spec, const number *variables, job_buffer *buffer,
                       tl_error *err) {
    enum { MOST_SPARE_BYTES = 1 << 20 };
    int64_t count = 0;
    if (spec->spare && !expr_eval_integer(spec->spare, variables, 0, &count, err))
        return false;
    if (count > dtype_count(buffer->dtype, MOST_SPARE_BYTES))
        return error_set_kind(err, ERROR_UNSUPPORTED,
                              "the spare room of %s would pass the limit of 1 MiB", spec->name);
    buffer->spare_bytes = MAX(buffer->spare_bytes, dtype_bytes(buffer->dtype, count));
    return true;
}

static void skew_buffer(const kernel *k, const device_info *device, job_buffer *buffer) {
    /* The dialect's vectors are four elements, or four words of bytes. */
    size_t size = DTYPES[buffer->dtype].size;
    size_t natural = k->source.language == LANGUAGE_PORTABLE ? MAX(16, 4 * size) : size;
    size_t needed = MAX((size_t)k->align, natural);
    buffer->skew = MAX(needed, (size_t)device->offset_align) % 256;
    buffer->is_overaligned = needed < (size_t)device->offset_align;
}

static bool declares_unsized(const token_list *tokens, const char *name) {
    for (const token *at = tokens->items; at->kind != TOKEN_END; at++)
        if (token_is(at, name) && token_is(at + 1, "[") && token_is(at + 2, "]"))
            return true;
    return false;
}

/* Whether GLSL source has NAME.length() for an array that it declares as NAME[]. */
static bool measures_buffer(const kernel_text *source) {
    if (source->language != LANGUAGE_GLSL || !strstr(source->text, "length"))
        return false;
    arena pool = {0};
    token_list tokens = tokens_of(&pool, source->text);
    bool found = false;
    for (const token *at = tokens.items; !found && at->kind != TOKEN_END; at++)
        found = token_is(at + 1, ".") && token_is(at + 2, "length") && token_is(at + 3, "(") &&
                declares_unsized(&tokens, at->text);
    free(tokens.items);
    arena_free(&pool);
    return found;
}

static bool bind_buffers(const kernel *k, const test_case *c, const device_info *device,
                         const number *variables, job *out, tl_error *err) {
    bool measured = measures_buffer(&k->source);
    out->buffer_count = k->buffer_count;
    for (int i = 0; i < (int)k->buffer_count; i++) {
        job_buffer *buffer = &out->buffers[i];
        string_copy(buffer->name, sizeof(buffer->name), k->buffers[i].name);
        buffer->measured = measured;
        if (i < c->op->tensor_count ? !bind_tensor(k, c, i, out, err)
                                    : !bind_scratch(&k->buffers[i], c, variables, buffer, err))
            return false;
        bool is_skewed = c->options.unaligned || (device->is_simulated && k->align);
        if (is_skewed && buffer->role != BUFFER_SCRATCH)
            skew_buffer(k, device, buffer);
        if (!bind_spare(&k->buffers[i], variables, &out->buffers[k->buffers[i].same_as], err))
            return false;
        number fill;
        if (c->op->inputs & TENSOR_BIT(i) || !k->buffers[i].fill)
            continue;
        if (!expr_eval(k->buffers[i].fill, variables, &fill, err))
            return false;
        buffer->filled = true;
        buffer->fill = number_value(fill);
    }
    return true;
}

static bool bind_stage(const kernel_stage *stage, const number *variables, job_stage *out,
                       tl_error *err) {
    out->counts_threads = stage->counts_threads;
    for (int d = 0; d < 3; d++) {
        out->grid[d] = 1;
        out->local[d] = stage->local[0] != NULL;
        if ((stage->grid[d] &&
             !expr_eval_integer(stage->grid[d], variables, 0, &out->grid[d], err)) ||
            (stage->local[d] &&
             !expr_eval_integer(stage->local[d], variables, 0, &out->local[d], err)))
            return false;
    }
    bool is_launched = out->grid[0] && out->grid[1] && out->grid[2];
    for (int d = 0; d < 3 && stage->local[d]; d++) {
        if (is_launched && !out->local[d])
            return error_set(err, "%s: local is 0 in '%s'; rule such cases out with require",
                             stage->local[d]->where, stage->local[d]->source);
        out->local[d] = MAX(out->local[d], 1);
    }
    return !stage->shared || expr_eval_integer(stage->shared, variables, 0, &out->shared, err);
}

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

/* What all stages of a kernel share. */
static bool bind_build(arena *pool, const kernel *k, dtype type, const number *variables,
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

static bool bind_entry(arena *pool, const kernel_stage *stage, const number *variables, dtype type,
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

bool kernel_bind(arena *pool, const kernel *k, const test_case *c, const device_info *device,
                 bound_kernel *out, tl_error *err) {
    number variables[VARIABLE_COUNT];
    build_spec shared;
    case_variables(c, device, variables);
    memset(&out->job, 0, offsetof(job, stages) + k->stage_count * sizeof(job_stage));
    out->job.stage_count = k->stage_count;
    if (!bind_buffers(k, c, device, variables, &out->job, err) ||
        !bind_build(pool, k, c->dtype, variables, &shared, err))
        return false;
    for (size_t i = 0; i < k->stage_count; i++) {
        build_spec *build = &out->builds[i];
        *build = shared;
        out->job.stages[i].on_host = language_is_host(k->source.language);
        if (!bind_stage(&k->stages[i], variables, &out->job.stages[i], err) ||
            !bind_args(k, &k->stages[i], variables, &out->job, &out->job.stages[i], err) ||
            !bind_entry(pool, &k->stages[i], variables, c->dtype, build, err))
            return false;
        for (int d = 0; d < 3 && LANGUAGES[k->source.language].compiles_local_in; d++)
            build->local[d] = (uint32_t)MIN(out->job.stages[i].local[d], UINT32_MAX);
        digest_add(&build->key, build->local, sizeof(build->local));
    }
    return true;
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
