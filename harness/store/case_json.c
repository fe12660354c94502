#include "harness/store/case_json.h"

#include "base/file.h"
#include "base/shareable.h"
#include "harness/load/input_files.h"
#include "harness/load/op_lookup.h"
#include "harness/load/own_op.h"
#include "harness/load/tensor_read.h"
#include "harness/model/case_files.h"

#include <string.h>

json_t *case_params_json(const test_case *c) {
    json_t *params = json_object();
    for (int i = 0; i < c->op->param_count; i++) {
        number n = c->params[i];
        if ((c->op->sizes | c->op->options) & PARAM_BIT(i))
            json_object_set_new(params, op_variable_name(c->op, i),
                                n.is_real ? json_real(n.real) : json_integer(n.integer));
    }
    return params;
}

static json_t *path_json(const char *path) {
    arena pool = {0};
    json_t *value = json_text(shareable_path(&pool, path));
    arena_free(&pool);
    return value;
}

static json_t *files_json(const test_case *c) {
    json_t *files = json_object();
    for (int i = 0; i < c->op->input_count; i++)
        if (c->files[i])
            json_object_set_new(files, c->op->tensors[i].def->name,
                                json_pack("{so ss}", "file", path_json(c->files[i]->source), "hash",
                                          digest_hex(c->files[i]->hash).hex));
    return files;
}

json_t *case_options_json(const test_case *c) {
    const case_options *o = &c->options;
    json_t *options = json_object();
    if (o->name)
        json_object_set_new(options, "name", json_text(o->name));
    if (o->large)
        json_object_set_new(options, "large", json_true());
    if (o->unaligned)
        json_object_set_new(options, "unaligned", json_true());
    if (o->launches)
        json_object_set_new(options, "launches", json_integer(o->launches));
    if (o->workers)
        json_object_set_new(options, "workers", json_integer(o->workers));
    if (o->has_error)
        json_object_set_new(options, "error_limit", json_real(o->tolerance.error));
    if (o->has_correlation)
        json_object_set_new(options, "correlation_limit", json_real(o->tolerance.correlation));
    if (case_has_files(c))
        json_object_set_new(options, "inputs", files_json(c));
    if (c->op->own) {
        json_object_set_new(options, "op_file", path_json(c->op->own->source));
        json_object_set_new(options, "op_hash", json_string(digest_hex(c->op->own->hash).hex));
    }
    return options;
}

static case_options read_options(const json_t *options) {
    enum { MOST_WORKERS = 16 };
    double error = json_get_number(options, "error_limit");
    double correlation = json_get_number(options, "correlation_limit");
    return (case_options){
        .name = json_string_value(json_object_get(options, "name")),
        .large = json_get_flag(options, "large"),
        .unaligned = json_get_flag(options, "unaligned"),
        .launches = MAX(json_get_integer(options, "launches"), 0),
        .workers = MIN(MAX(json_get_integer(options, "workers"), 0), MOST_WORKERS),
        .has_error = !isnan(error),
        .has_correlation = !isnan(correlation),
        .tolerance = {isnan(correlation) ? 0 : correlation, isnan(error) ? 0 : error}};
}

/* Each from here, if it is the same tensor; else from the run's folder, if it is still there. */
static bool read_files(json_t *files, const char *folder, test_case *c, tl_error *err) {
    arena pool = {0};
    const char *name;
    json_t *stored;
    bool ok = true;
    json_object_foreach (files, name, stored) {
        if (!ok)
            break;
        const char *source = json_get_text(stored, "file"),
                   *path = path_join(&pool, folder, source);
        const tensor_file *here = tensor_file_open(source, err);
        bool same = here && string_equal(digest_hex(here->hash).hex, json_get_text(stored, "hash"));
        ok = case_set_file(c, name, same || !tensor_file_open(path, err) ? source : path, err);
    }
    arena_free(&pool);
    return ok;
}

void case_find_changes(const json_t *stored, const test_case *c, string_list *sources) {
    const json_t *options = json_object_get(stored, "case_options");
    const op_origin *own = c->op->own;
    if (own && !string_equal(digest_hex(own->hash).hex, json_get_text(options, "op_hash")) &&
        string_list_find(sources, own->source) < 0)
        ARRAY_PUSH(sources, own->source);
    for (int i = 0; i < c->op->input_count; i++) {
        const json_t *was =
            json_object_get(json_object_get(options, "inputs"), c->op->tensors[i].def->name);
        const tensor_file *file = c->files[i];
        if (file && !string_equal(digest_hex(file->hash).hex, json_get_text(was, "hash")) &&
            string_list_find(sources, file->source) < 0)
            ARRAY_PUSH(sources, file->source);
    }
}

bool case_from_json(const json_t *stored, const char *folder, test_case *out, tl_error *err) {
    const json_t *options = json_object_get(stored, "case_options");
    const char *op_name = json_get_text(stored, "op");
    if (strpbrk(op_name, "./")) /* op_find would run that file */
        return error_set(err, "'%s' is not the name of an op", op_name);
    const op_spec *op =
        (json_object_get(options, "op_file") ? own_op_find_loaded : op_find)(op_name, err);
    if (!op)
        return false;
    *out = case_new(op, (uint64_t)json_get_integer(stored, "seed"));
    out->options = read_options(options);
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(stored, "params"), name, value) {
        text digits = {0};
        if (json_is_number(value))
            number_format(json_is_real(value) ? number_real(json_real_value(value))
                                              : number_integer(json_integer_value(value)),
                          &digits);
        bool ok = case_set_text(out, name, text_string(&digits), err);
        text_free(&digits);
        if (!ok)
            return false;
    }
    return read_files(json_object_get(options, "inputs"), folder, out, err) &&
           op_parse_dtype(op, json_get_text(stored, "dtype"), &out->dtype, err) &&
           pattern_parse(json_get_text(stored, "pattern"), &out->pattern, err) &&
           case_complete(out, err);
}
