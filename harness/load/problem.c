#include "harness/load/problem.h"

#include "base/file.h"
#include "base/text_file.h"
#include "harness/load/kernel_files.h"
#include "harness/load/python_op.h"
#include "source/torch_extension.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static problem_settings settings_in(arena *pool, json_t *map) {
    problem_settings all = {0};
    for (void *at = json_object_iter(map); at; at = json_object_iter_next(map, at))
        ARENA_PUSH(pool, &all,
                   (problem_setting){json_object_iter_key(at),
                                     json_string_value(json_object_iter_value(at))});
    return all;
}

problem_facts problem_facts_of(arena *pool, const op_spec *op) {
    const json_t *told = python_op_problem(op->own->host);
    const json_t *shapes = json_object_get(told, "shapes");
    problem_facts facts = {.needs_files = json_get_flag(told, "needs_files"),
                           .uncovered = json_get_text(told, "uncovered")};
    for (size_t i = 0; i < json_array_size(shapes); i++) {
        const json_t *shape = json_array_get(shapes, i);
        ARENA_PUSH(pool, &facts.shapes,
                   (problem_shape){settings_in(pool, json_object_get(shape, "params")),
                                   settings_in(pool, json_object_get(shape, "files"))});
    }
    return facts;
}

static const char *header_for(arena *pool, const answer_request *request, const json_t *told) {
    const char *declared =
        request->precision ? request->precision : json_get_text(told, "precision");
    text header = {0};
    text_printf(&header, "{op: ./problem, entry: answer, args: '%s', ",
                json_get_text(told, "args"));
    if (*declared)
        text_printf(&header, "precision: [%s], ", declared);
    text_append(&header, "dtype: [");
    text listed = {0};
    dtypes_format(request->dtypes, &listed);
    text_printf(&header, "%s]}\n", text_finish(&listed, pool));
    return text_finish(&header, pool);
}

/* A definition and a solution have their code in strings. */
static void look_into_json(kernel_text *source) {
    json_t *root = json_loads(source->text, 0, NULL);
    const json_t *spec = json_object_get(root, "spec");
    text languages = {0};
    json_append(&languages, json_object_get(spec, "languages"), JSON_ENCODE_ANY);
    json_append(&languages, json_object_get(spec, "language"), JSON_ENCODE_ANY);
    source->imports_triton =
        strstr(source->text, "import triton") || strstr(text_string(&languages), "\"triton\"");
    source->usual_backend = source->imports_triton ? "cuda" : NULL;
    text_free(&languages);
    json_decref(root);
}

static bool read_answer(arena *pool, const char *path, kernel_text *source, tl_error *err) {
    *source = (kernel_text){.language = LANGUAGE_PYTHON, .path = path};
    bool is_known = strcasecmp(path_extension(path), ".json") == 0 ||
                    (language_of_path(path, &source->language) &&
                     LANGUAGE_BIT(source->language) &
                         (LANGUAGE_BIT(LANGUAGE_PYTHON) | LANGUAGE_BIT(LANGUAGE_CUDA) |
                          LANGUAGE_BIT(LANGUAGE_CPP)));
    if (!is_known)
        return error_set(err, "%s: an answer's file ends in .py, .json, .cu or .cpp", path);
    if (!(source->text = text_file_read(pool, path, err)))
        return false;
    source->size = strlen(source->text);
    return source->language == LANGUAGE_PYTHON || source_is_torch_extension(source->text) ||
           error_set(err, "%s: an answer in C++ or CUDA includes <torch/extension.h>", path);
}

kernel *answer_load(arena *pool, const answer_request *request, tl_error *err) {
    const json_t *told = python_op_problem(request->problem->own->host);
    const kernel_loader loader = {
        .pool = pool, .overrides = request->overrides, .own_op = request->problem};
    kernel *k = arena_alloc(pool, 1, sizeof(*k));
    kernel_list loaded = {0};
    k->name = request->path;
    const char *granted = request->precision ? request->precision : "";
    if (granted[strspn(granted,
                       "abcdefghijklmnopqrstuvwxyz0123456789_, ")]) { /* it enters a header */
        error_set(err, "--precision takes a name such as tf32, not '%s'", granted);
        return NULL;
    }
    bool ok = read_answer(pool, request->path, &k->source, err) &&
              kernel_add_commented(&loader, k, header_for(pool, request, told), 1, &loaded, err);
    free(loaded.items);
    if (!ok)
        return NULL;
    if (strcasecmp(path_extension(request->path), ".json") == 0)
        look_into_json(&k->source);
    k->source.options = arena_alloc(pool, 1, sizeof(const char *));
    k->source.options[k->source.option_count++] =
        arena_format(pool, "--problem=%s", json_get_text(told, "call"));
    k->hash = k->source.hash; /* whichever dtypes were asked for */
    digest_add_string(&k->hash, k->precision ? k->precision->name : "");
    return k;
}
