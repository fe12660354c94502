#include "harness/store/stored_case.h"

#include "base/file.h"
#include "base/shareable.h"
#include "harness/load/input_files.h"
#include "harness/load/op_lookup.h"
#include "harness/load/own_op.h"
#include "harness/load/tensor_read.h"
#include "harness/model/case_files.h"
#include "harness/model/case_strides.h"

#include <string.h>

static const char *hash_text(arena *pool, digest hash) {
    return arena_string(pool, digest_hex(hash).hex);
}

static void set_options(arena *pool, const test_case *c, stored_options *out) {
    const case_options *o = &c->options;
    out->name = o->name ? o->name : "";
    text types = {0};
    tensor_types_format(c->op, &c->types, c->dtype, &types);
    out->types = text_finish(&types, pool);
    out->large = o->large;
    out->unaligned = o->unaligned;
    out->ends = o->ends;
    out->launches = o->launches;
    out->workers = o->workers;
    out->error_limit = o->has_error ? o->tolerance.error : NAN;
    out->correlation_limit = o->has_correlation ? o->tolerance.correlation : NAN;
    FOR_EACH_TENSOR (i, c->op->inputs)
        if (c->files[i])
            ARENA_PUSH(pool, &out->inputs,
                       (stored_input){c->op->tensors[i].def->name,
                                      {.file = shareable_path(pool, c->files[i]->source),
                                       .hash = hash_text(pool, c->files[i]->hash)}});
    const op_origin *own = c->op->own;
    if (!own)
        return;
    out->op_file = shareable_path(pool, own->source);
    out->op_hash = hash_text(pool, own->hash);
    if (!op_is_problem(c->op))
        return;
    out->problem = out->op_file;
    if (own->workloads)
        out->workloads = shareable_path(pool, own->workloads);
}

static void set_strides(arena *pool, const test_case *c, stored_result *row) {
    for (int i = 0; i < c->op->tensor_count; i++) {
        for (unsigned left = case_changed_strides(c, i); left; left &= left - 1) {
            stride_id id = {i, __builtin_ctz(left)};
            ARENA_PUSH(pool, &row->params,
                       (stored_param){arena_string(pool, stride_format(c->op, id).text),
                                      number_integer(c->tensors[i].strides[id.dim])});
        }
    }
}

void stored_case_set(arena *pool, const test_case *c, stored_result *row) {
    text shape = {0};
    case_format_params(c, ",", &shape);
    row->op = c->op->name;
    row->shape = text_finish(&shape, pool);
    row->dtype = DTYPES[c->dtype].name;
    row->pattern = PATTERN_NAMES[c->pattern];
    row->seed = (int64_t)c->seed;
    row->flops = c->flops;
    row->bytes = c->bytes;
    for (int i = 0; i < c->op->param_count; i++)
        if ((c->op->sizes | c->op->options) & PARAM_BIT(i))
            ARENA_PUSH(pool, &row->params,
                       (stored_param){op_variable_name(c->op, i), c->params[i]});
    set_strides(pool, c, row);
    set_options(pool, c, &row->case_options);
}

static case_options load_options(const stored_options *o) {
    enum { MOST_WORKERS = 16 };
    bool has_error = !isnan(o->error_limit), has_correlation = !isnan(o->correlation_limit);
    return (case_options){.name = *o->name ? o->name : NULL,
                          .large = o->large,
                          .unaligned = o->unaligned,
                          .ends = o->ends,
                          .launches = MAX(o->launches, 0),
                          .workers = MIN(MAX(o->workers, 0), MOST_WORKERS),
                          .has_error = has_error,
                          .has_correlation = has_correlation,
                          .tolerance = {.correlation = has_correlation ? o->correlation_limit : 0,
                                        .error = has_error ? o->error_limit : 0}};
}

static bool load_param(stored_param param, test_case *c, tl_error *err) {
    text digits = {0};
    number_format(param.value, &digits);
    bool ok = case_set_text(c, param.name, text_string(&digits), err);
    text_free(&digits);
    return ok;
}

/* From here, if it is the same tensor; else from the run's folder, if it is still there. */
static bool load_file(stored_input input, const char *folder, test_case *c, tl_error *err) {
    arena pool = {0};
    const char *source = input.value.file, *path = path_join(&pool, folder, source);
    const tensor_file *here = tensor_file_open(source, err);
    bool same = here && string_equal(digest_hex(here->hash).hex, input.value.hash);
    bool ok =
        case_set_file(c, input.name, same || !tensor_file_open(path, err) ? source : path, err);
    arena_free(&pool);
    return ok;
}

bool stored_case_load(const stored_result *row, const char *folder, test_case *out, tl_error *err) {
    if (strpbrk(row->op, "./")) /* op_find would run that file */
        return error_set(err, "'%s' is not the name of an op", row->op);
    const op_spec *op = (*row->case_options.op_file ? own_op_find_loaded : op_find)(row->op, err);
    if (!op)
        return false;
    *out = case_new(op, (uint64_t)row->seed);
    out->options = load_options(&row->case_options);
    out->types.are_fixed = true;
    if (!tensor_types_parse(op, row->case_options.types, &out->types, err))
        return false;
    FOR_EACH (param, row->params)
        if (!load_param(param, out, err))
            return false;
    FOR_EACH (input, row->case_options.inputs)
        if (!load_file(input, folder, out, err))
            return false;
    return op_parse_dtype(op, row->dtype, &out->dtype, err) &&
           pattern_parse(row->pattern, &out->pattern, err) && case_complete(out, err);
}

static const char *stored_hash_of(const stored_result *row, const char *tensor) {
    FOR_EACH (input, row->case_options.inputs)
        if (string_equal(input.name, tensor))
            return input.value.hash;
    return "";
}

static void add_if_changed(const char *source, digest hash, const char *stored_hash,
                           string_list *sources) {
    if (!string_equal(digest_hex(hash).hex, stored_hash) && string_list_find(sources, source) < 0)
        ARRAY_PUSH(sources, source);
}

void stored_case_find_changes(const stored_result *row, const test_case *c, string_list *sources) {
    if (c->op->own)
        add_if_changed(c->op->own->source, c->op->own->hash, row->case_options.op_hash, sources);
    FOR_EACH_TENSOR (i, c->op->inputs)
        if (c->files[i])
            add_if_changed(c->files[i]->source, c->files[i]->hash,
                           stored_hash_of(row, c->op->tensors[i].def->name), sources);
}
