#include "harness/load/suite.h"

#include "base/embedded.h"
#include "base/file.h"
#include "base/text_file.h"
#include "harness/load/document.h"
#include "harness/load/input_files.h"
#include "harness/load/op_lookup.h"
#include "harness/load/types_key.h"
#include "harness/model/case_files.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_FILES = 256, MOST_LAUNCHES = 100000000, MOST_WORKERS = 16, MOST_COUNTS = 2000 };
enum { MOST_SETTINGS = OP_MAX_PARAMS + MAX_TENSORS * OP_MAX_RANK }; /* parameters and strides */

typedef struct {
    arena *pool;
    uint64_t seed;
    suite *out;
    int files;
    size_t bytes; /* of those files */
    tl_error *err;
} loader;

static const char *const SUITE_KEYS[] = {"description", "include", "cases", "uncovered"};
static const char *const CASE_KEYS[] = {"op",   "dtype",     "params", "pattern",  "seed",
                                        "name", "large",     "time",   "launches", "workers",
                                        "fit",  "tolerance", "inputs", "types",    "counts"};
static const char *const TOLERANCE_KEYS[] = {"error", "correlation"};

/* Leaves `out` alone where the key is absent. */
static bool read_number(const node *map, const char *key, double least, double most, bool whole,
                        double *out, tl_error *err) {
    const node *value = node_get(map, key);
    number n;
    if (!value)
        return true;
    if (!node_text(value, key, err))
        return false;
    if (!expr_constant(value->text, &n, err))
        return error_prefix(err, "%s: %s", value->where, key);
    *out = number_value(n);
    return (*out >= least && *out <= most && (!whole || *out == floor(*out))) ||
           error_set(err, "%s: %s must be a %snumber from %.16g to %.16g, not %s", value->where,
                     key, whole ? "whole " : "", least, most, value->text);
}

static bool read_tolerance(const node *map, case_options *options, tl_error *err) {
    if (!map)
        return true;
    options->has_error = node_get(map, "error");
    options->has_correlation = node_get(map, "correlation");
    return node_expect_map(map, "tolerance", err) &&
           node_expect_keys(map, TOLERANCE_KEYS, COUNT_OF(TOLERANCE_KEYS), err) &&
           read_number(map, "error", 0, 1e6, false, &options->tolerance.error, err) &&
           read_number(map, "correlation", -1, 1, false, &options->tolerance.correlation, err);
}

static bool read_options(const node *entry, test_case *c, tl_error *err) {
    double large = 0, timed = 1, launches = 0, workers = 0, seed = (double)c->seed;
    const node *name = node_get(entry, "name"), *fit = node_get(entry, "fit");
    if (!read_number(entry, "large", 0, 1, true, &large, err) ||
        !read_number(entry, "time", 0, 1, true, &timed, err) ||
        !read_number(entry, "launches", 1, MOST_LAUNCHES, true, &launches, err) ||
        !read_number(entry, "workers", 1, MOST_WORKERS, true, &workers, err) ||
        !read_number(entry, "seed", 0, 0x1p53 - 1, true, &seed, err) ||
        (name && !node_text(name, "name", err)))
        return false;
    c->seed = node_get(entry, "seed") ? (uint64_t)seed : c->seed;
    c->options = (case_options){.name = name ? name->text : NULL,
                                .large = large != 0,
                                .untimed = timed == 0,
                                .launches = (int64_t)launches,
                                .workers = (int64_t)workers};
    if (fit) {
        int param = op_param_index(c->op, fit->text);
        if (param < 0 || !(c->op->sizes & PARAM_BIT(param)))
            return error_set(err, "%s: fit must name a size of %s", fit->where, c->op->name);
        c->options.fit = PARAM_BIT(param);
        case_set(c, param, number_integer(1));
    }
    return read_tolerance(node_get(entry, "tolerance"), &c->options, err);
}

/* One key whose list multiplies the cases. */
typedef struct {
    const char *name;
    const node *values;
    bool is_param;
} axis;

/* `dtype: f32, f16` is a list, as in a kernel's header. Not so for numbers, where 1,536 may be one.
 */
static const node *as_list(arena *pool, const node *value) {
    if (value->kind != NODE_SCALAR)
        return value;
    string_list words = {0};
    string_split(pool, value->text, ',', &words);
    node *list = arena_alloc(pool, words.count + 1, sizeof(node));
    *list = (node){NODE_LIST, value->where, "", words.count,
                   .items = arena_alloc(pool, words.count, sizeof(const node *))};
    for (size_t i = 0; i < words.count; i++) {
        list[i + 1] = (node){NODE_SCALAR, value->where, .text = words.items[i]};
        list->items[i] = &list[i + 1];
    }
    free(words.items);
    return list;
}

static bool set_axis(test_case *c, const axis *along, const node *value, tl_error *err) {
    if (!node_text(value, along->name, err))
        return false;
    bool ok = false;
    if (along->is_param) {
        ok = case_set_text(c, along->name, value->text, err);
    } else if (string_equal(along->name, "dtype")) {
        ok = op_parse_dtype(c->op, value->text, &c->dtype, err);
    } else {
        ok = pattern_parse(value->text, &c->pattern, err);
    }
    return ok || error_prefix(err, "%s", value->where);
}

static bool expand(loader *l, const node *entry, test_case c, const axis *axes, size_t count) {
    if (!count) {
        case_infer_params(&c);
        if (!case_complete(&c, l->err))
            return error_prefix(l->err, "%s", entry->where);
        ARRAY_PUSH(&l->out->cases, c);
        return true;
    }
    for (size_t i = 0; i < node_length(axes->values); i++)
        if (!set_axis(&c, axes, node_at(axes->values, i), l->err) ||
            !expand(l, entry, c, axes + 1, count - 1))
            return false;
    return true;
}

static bool read_files(loader *l, const node *entry, const char *folder, test_case *c) {
    const node *files = node_get(entry, "inputs");
    if (!files)
        return true;
    if (!node_expect_map(files, "inputs", l->err))
        return false;
    if (c->options.fit)
        return error_set(l->err, "%s: fit cannot resize a tensor from a file", files->where);
    for (size_t i = 0; i < files->count; i++) {
        const char *name = files->keys[i]->text, *source = node_text(files->items[i], name, l->err);
        if (!source)
            return false;
        if (!case_set_file(c, name, path_join(l->pool, folder, source), l->err))
            return error_prefix(l->err, "%s", files->items[i]->where);
    }
    unsigned stored = case_stored_dtype(c, c->op->dtypes);
    c->dtype = stored ? (dtype)__builtin_ctz(stored) : c->dtype;
    return true;
}

/* For the entry's cases, which are those from `first` on. Patterns are ways to check one case, so
 * only those with the first pattern count. */
static bool read_counts(loader *l, const node *counts, size_t first) {
    const case_list *cases = &l->out->cases;
    if (!counts)
        return true;
    if (!node_expect_map(counts, "counts", l->err))
        return false;
    for (size_t i = 0; i < counts->count; i++) {
        suite_count one = {.total = node_text(counts->keys[i], "the name of a total", l->err)};
        if (!one.total || !read_number(counts, one.total, 1e-9, 1e9, false, &one.count, l->err))
            return false;
        for (one.index = first; one.index < cases->count; one.index++)
            if (cases->items[one.index].pattern == cases->items[first].pattern)
                ARRAY_PUSH(&l->out->counts, one);
        if (l->out->counts.count > MOST_COUNTS)
            return error_set(l->err, "%s: more than the limit of %d counts in a suite",
                             counts->where, MOST_COUNTS);
    }
    return true;
}

static bool read_entry(loader *l, const node *entry, const char *folder) {
    tl_error *err = l->err;
    if (!node_expect_map(entry, "a case", err) ||
        !node_expect_keys(entry, CASE_KEYS, COUNT_OF(CASE_KEYS), err))
        return false;
    const node *op_name = node_get(entry, "op"), *params = node_get(entry, "params");
    if (!op_name)
        return error_set(err, "%s: this case has no op", entry->where);
    if (!node_text(op_name, "op", err) || (params && !node_expect_map(params, "params", err)))
        return false;
    const op_spec *op = op_find_from(folder, op_name->text, err);
    if (!op)
        return error_prefix(err, "%s", op_name->where);
    if (params && params->count > MOST_SETTINGS)
        return error_set(err, "%s: more parameters than %s has", params->where, op->name);

    axis axes[MOST_SETTINGS + 2];
    size_t count = 0;
    for (; params && count < params->count; count++)
        axes[count] = (axis){params->keys[count]->text, params->items[count], true};
    if (node_get(entry, "pattern"))
        axes[count++] = (axis){"pattern", as_list(l->pool, node_get(entry, "pattern")), false};
    if (node_get(entry, "dtype"))
        axes[count++] = (axis){"dtype", as_list(l->pool, node_get(entry, "dtype")), false};
    double cases = 1;
    for (size_t i = 0; i < count; i++) {
        if (!node_length(axes[i].values))
            return error_set(err, "%s: %s is an empty list", axes[i].values->where, axes[i].name);
        cases *= (double)node_length(axes[i].values);
    }
    if (cases + (double)l->out->cases.count > MOST_SUITE_CASES)
        return error_set(err, "%s: more than the limit of %d cases in a suite", entry->where,
                         MOST_SUITE_CASES);
    test_case c = case_new(op, l->seed);
    size_t first = l->out->cases.count;
    c.types.are_fixed = node_get(entry, "types");
    return types_key_read(node_get(entry, "types"), op, &c.types, err) &&
           read_options(entry, &c, err) && read_files(l, entry, folder, &c) &&
           expand(l, entry, c, axes, count) && read_counts(l, node_get(entry, "counts"), first);
}

void suite_builtin_names(arena *pool, string_list *names) {
    for (const embedded_file *file = EMBEDDED_FILES; file->path; file++) {
        const char *name = path_name(file->path);
        if (string_starts_with(file->path, "suites/"))
            ARRAY_PUSH(names, arena_copy(pool, name, strcspn(name, ".")));
    }
}

/* The suite's text. `path` becomes what its errors call it. */
static const char *find_source(loader *l, const char *name, const char *folder, const char **path) {
    const embedded_file *builtin = embedded_find(arena_format(l->pool, "suites/%s.yaml", name));
    *path = builtin ? builtin->path : path_join(l->pool, folder, name);
    if (builtin)
        return builtin->data;
    if (strpbrk(name, "./") || file_exists(*path))
        return text_file_read(l->pool, *path, l->err);
    string_list names = {0};
    suite_builtin_names(l->pool, &names);
    error_unknown_name(l->err, "suite", name, names.items, names.count);
    free(names.items);
    return NULL;
}

static bool read_suite(loader *l, const char *source, const char *path, bool included);

/* `include` is the node that names it, if another suite does. */
static bool load(loader *l, const char *name, const char *folder, const node *include) {
    tl_error *err = l->err;
    if (include && ++l->files > MOST_FILES)
        return error_set(err, "%s: more than %d includes; does a suite include itself?",
                         include->where, MOST_FILES);
    const char *path = NULL, *source = find_source(l, name, folder, &path);
    if (!source)
        return include ? error_prefix(err, "%s", include->where) : false;
    l->bytes += strlen(source);
    if (include && l->bytes > LARGEST_TEXT_FILE)
        return error_set(err, "%s: with its includes, the suite is over the limit of %d MiB",
                         include->where, LARGEST_TEXT_FILE >> 20);
    size_t first = l->out->cases.count;
    bool ok = read_suite(l, source, path, include != NULL);
    const embedded_file *builtin = embedded_find(path);
    for (size_t i = first; i < l->out->cases.count; i++)
        if (l->out->cases.items[i].source == CASE_GENERATED) /* else an include has said it */
            l->out->cases.items[i].source =
                builtin && builtin->data == source ? CASE_SUPPLIED : CASE_WRITTEN;
    return ok;
}

static bool read_suite(loader *l, const char *source, const char *path, bool included) {
    tl_error *err = l->err;
    const char *folder = path_folder(l->pool, path);
    const node *root = document_parse(l->pool, source, path, 1, err);
    if (!root || !node_expect_map(root, "a suite", err) ||
        !node_expect_keys(root, SUITE_KEYS, COUNT_OF(SUITE_KEYS), err))
        return false;
    const node *includes = node_get(root, "include"), *cases = node_get(root, "cases");
    if (!included && node_get(root, "description"))
        l->out->description = node_get(root, "description")->text;
    if (!node_length(includes) && !node_length(cases))
        return error_set(err, "%s: the suite has no cases", root->where);
    for (size_t i = 0; i < node_length(includes); i++) {
        const node *other = node_at(includes, i);
        if (!node_text(other, "include", err) || !load(l, other->text, folder, other))
            return false;
    }
    const node *gaps = node_get(root, "uncovered");
    for (size_t i = 0; i < node_length(gaps); i++) {
        if (!node_text(node_at(gaps, i), "uncovered", err))
            return false;
        ARRAY_PUSH(&l->out->uncovered, node_at(gaps, i)->text);
    }
    for (size_t i = 0; i < node_length(cases); i++)
        if (!read_entry(l, node_at(cases, i), folder))
            return false;
    return true;
}

bool suite_load(arena *pool, const char *name, uint64_t seed, suite *out, tl_error *err) {
    *out = (suite){.description = ""};
    loader l = {.pool = pool, .seed = seed, .out = out, .err = err};
    return load(&l, name, ".", NULL);
}

bool suite_parse(arena *pool, const char *source, const char *path, uint64_t seed, suite *out,
                 tl_error *err) {
    *out = (suite){.description = ""};
    return read_suite(&(loader){.pool = pool, .seed = seed, .out = out, .err = err}, source, path,
                      false);
}

void suite_free(suite *s) {
    free(s->cases.items);
    free(s->uncovered.items);
    free(s->counts.items);
}
