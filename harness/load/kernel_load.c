#include "harness/load/kernel_load.h"

#include "base/file.h"
#include "base/text_file.h"
#include "harness/load/header.h"
#include "harness/load/header_comment.h"
#include "harness/load/includes.h"
#include "harness/load/kernel_files.h"
#include "source/compiler/compiler_options.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

static bool unknown_language(const char *path, tl_error *err) {
    return error_set(err,
                     "%s: a kernel's file ends in .cu, .hip, .cl, .comp, .metal, .tl, .c, .cpp, "
                     ".py, .fut or .yaml",
                     path);
}

/* A worker loads a library by its path, so its hash stands for its contents. */
static bool read_binary(const char *path, language which, text *out, tl_error *err) {
    if (which != LANGUAGE_LIBRARY)
        return file_read(path, LARGEST_TEXT_FILE, out, err);
    digest sum = {0};
    bool ok = file_read(path, (size_t)1 << 32, out, err);
    digest_add(&sum, text_string(out), out->length);
    text_free(out);
    text_append(out, digest_hex(sum).hex);
    return ok;
}

static bool join_sources(arena *pool, const string_list *paths, kernel_text *source,
                         string_list *folders, tl_error *err) {
    bool known = false, ok = true;
    for (size_t i = 0; i < paths->count; i++) {
        known |= language_of_path(paths->items[i], &source->language);
        source->path = paths->items[i];
    }
    if (!known)
        return unknown_language(source->path ? source->path : "source", err);
    if (source->language == LANGUAGE_FUTHARK && paths->count > 1)
        return error_set(err, "a Futhark program is one file, which may import others");
    text joined = {0};
    for (size_t i = 0; ok && i < paths->count; i++) {
        const char *path = paths->items[i];
        if (language_is_binary(source->language)) {
            ok = paths->count == 1 ? read_binary(path, source->language, &joined, err)
                                   : error_set(err, "a binary cannot be joined to other sources");
            continue;
        }
        const char *contents = text_file_read(pool, path, err);
        if (paths->count > 1 && source->language != LANGUAGE_GLSL && !strpbrk(path, "\"\\\n"))
            text_printf(&joined, "\n#line 1 \"%s\"\n", path);
        else if (i > 0)
            text_append(&joined, "\n#line 1\n");
        if (i + 1 < paths->count)
            ARRAY_PUSH(folders, path_folder(pool, path));
        if ((ok = contents != NULL))
            text_append(&joined, contents);
    }
    source->size = joined.length;
    source->text = text_finish(&joined, pool);
    return ok;
}

/* A .yaml file, and how the user asked for it. */
typedef struct {
    const char *path;
    const char *source; /* the file beside it that the user named instead, or NULL */
    const char *only;   /* picks one kernel of a list, or NULL */
} yaml_request;

static bool has_same_file(const string_list *paths, const char *path) {
    struct stat wanted, other;
    for (size_t i = 0; i < paths->count; i++)
        if (stat(path, &wanted) == 0 && stat(paths->items[i], &other) == 0 &&
            wanted.st_dev == other.st_dev && wanted.st_ino == other.st_ino)
            return true;
    return false;
}

static bool holds_op(arena *pool, const node *header, const char *yaml_path, const char *path) {
    const node *op = node_get(header, "op");
    if (!op || !op->text)
        return false;
    const char *file = arena_format(pool, "%.*s", (int)strcspn(op->text, "#"), op->text);
    file = path_join(pool, path_folder(pool, yaml_path), file);
    return has_same_file(&(string_list){.items = &file, .count = 1}, path);
}

/* The files that `source` names, or else the one beside the .yaml file. */
static bool find_sources(arena *pool, const node *header, const yaml_request *request,
                         string_list *paths, tl_error *err) {
    const node *named = node_get(header, "source");
    const char *yaml_path = request->path;
    if (!named && request->source) {
        ARRAY_PUSH(paths, request->source);
        return true;
    }
    for (size_t i = 0; i < node_length(named); i++) {
        if (!node_text(node_at(named, i), "source", err))
            return false;
        ARRAY_PUSH(paths, path_join(pool, path_folder(pool, yaml_path), node_at(named, i)->text));
    }
    const char *stem = path_without_extension(pool, yaml_path);
    if (!named && file_exists(stem))
        ARRAY_PUSH(paths, stem);
    for (language which = 0; !named && which < LANGUAGE_COUNT; which++) {
        const char *const *extensions = LANGUAGES[which].extensions;
        for (size_t i = 0; i < MOST_EXTENSIONS && extensions[i]; i++) {
            const char *path = arena_format(pool, "%s%s", stem, extensions[i]);
            if (file_exists(path) && !holds_op(pool, header, yaml_path, path))
                ARRAY_PUSH(paths, path);
        }
    }
    return (named ? paths->count > 0 : paths->count == 1) ||
           error_set(err, "%s: say which file holds the kernel, with 'source: FILE'",
                     header->where);
}

/* Adds nothing if the user named a source file and this header is for another. */
static bool add_described(const kernel_loader *loader, const node *header,
                          const yaml_request *request, const char *name, kernel_list *out,
                          tl_error *err) {
    kernel *k = arena_alloc(loader->pool, 1, sizeof(*k));
    string_list paths = {0}, folders = {0};
    k->name = name;
    bool ok = find_sources(loader->pool, header, request, &paths, err);
    if (ok && request->source && !has_same_file(&paths, request->source)) {
        free(paths.items);
        return true;
    }
    if (ok && !join_sources(loader->pool, &paths, &k->source, &folders, err))
        ok = error_prefix(
            err, "%s", (node_get(header, "source") ? node_get(header, "source") : header)->where);
    free(paths.items);
    if (ok)
        return kernel_add(loader, header, request->path, &folders, k, out, err);
    free(folders.items);
    return false;
}

/* What follows # in the name of a listed kernel: its name, else its entry, else its place. */
static const char *listed_name(arena *pool, const node *list, size_t index) {
    const node *own = node_at(list, index);
    const node *name = node_get(own, node_get(own, "name") ? "name" : "entry");
    bool repeated = !name || !*name->text;
    for (size_t i = 0; i < node_length(list) && !repeated; i++) {
        const node *other = node_at(list, i);
        other = node_get(other, node_get(other, "name") ? "name" : "entry");
        repeated = i != index && other && string_equal(other->text, name->text);
    }
    return repeated ? arena_format(pool, "%zu", index + 1) : name->text;
}

/* A listed kernel's own keys over the shared ones, where `groups` and `global` are one key. */
static const node *listed_header(arena *pool, const node *shared, const node *own) {
    if (node_get(own, "groups") || node_get(own, "global"))
        shared = node_without(pool, node_without(pool, shared, "groups"), "global");
    return node_merge(pool, shared, own);
}

static bool load_yaml(const kernel_loader *loader, const yaml_request *request, kernel_list *out,
                      tl_error *err) {
    arena *pool = loader->pool;
    const char *path = request->path, *only = request->only;
    const char *given = request->source ? request->source : path;
    const char *contents = text_file_read(pool, path, err);
    const node *root = contents ? document_parse(pool, contents, path, 1, err) : NULL;
    if (root && node_get(root, "cases"))
        return error_set(err, "%s is a suite: run it with `tlbench run --suite %s`", path, path);
    if (!root || !header_check_keys(root, true, err))
        return false;
    const node *list = node_get(root, "kernels");
    if (!list && !only)
        return add_described(loader, root, request, given, out, err);
    string_list names = {0};
    bool ok = node_length(list) || error_set(err, "%s: there is no list of kernels", root->where);
    for (size_t i = 0; ok && i < node_length(list); i++) {
        const char *name = listed_name(pool, list, i);
        ARRAY_PUSH(&names, name);
        const node *own = node_at(list, i);
        ok = header_check_keys(own, true, err) &&
             (!node_get(own, "kernels") ||
              error_set(err, "%s: a listed kernel cannot list kernels", own->where));
        if (ok && (!only || string_equal(only, name)))
            ok = add_described(loader, listed_header(pool, root, own), request,
                               arena_format(pool, "%s#%s", given, name), out, err);
    }
    if (ok && only && string_list_find(&names, only) < 0)
        ok = error_unknown_name(err, "kernel", only, names.items, names.count);
    free(names.items);
    return ok;
}

static const struct {
    const char *opening;
    const char *(*find)(arena *pool, const char *source, int *first_line);
} COMMENTS[] = {[FORM_C_TEXT] = {"/*", header_comment_find},
                [FORM_PYTHON_TEXT] = {"#", header_comment_find_python},
                [FORM_FUTHARK_TEXT] = {"--", header_comment_find_futhark},
                [FORM_BINARY] = {"/*", header_comment_find}};

static bool load_source(const kernel_loader *loader, const char *name, const char *path,
                        const char *only, kernel_list *out, tl_error *err) {
    arena *pool = loader->pool;
    kernel *k = arena_alloc(pool, 1, sizeof(*k));
    *k = (kernel){.name = name, .source = {.path = path, .text = ""}};
    if (!language_of_path(path, &k->source.language))
        return unknown_language(path, err);
    if (!language_is_binary(k->source.language) &&
        !(k->source.text = text_file_read(pool, path, err)))
        return false;
    k->source.size = strlen(k->source.text);
    int first_line = 0;
    language_form form = LANGUAGES[k->source.language].form;
    const char *yaml = COMMENTS[form].find(pool, k->source.text, &first_line);
    if (yaml && !only)
        return kernel_add_commented(loader, k, yaml, first_line, out, err);
    const char *beside[] = {arena_format(pool, "%s.yaml", path),
                            arena_format(pool, "%s.yaml", path_without_extension(pool, path)),
                            arena_format(pool, "%s.yml", path),
                            arena_format(pool, "%s.yml", path_without_extension(pool, path))};
    size_t before = out->count;
    for (size_t i = 0; i < COUNT_OF(beside); i++)
        if (file_exists(beside[i]))
            return load_yaml(loader, &(yaml_request){beside[i], path, only}, out, err) &&
                   (out->count > before ||
                    error_set(err, "%s:1: no header, and %s describes another source", path,
                              beside[i]));
    if (k->source.language == LANGUAGE_LIBRARY)
        return error_set(err, "%s: a built library has its header beside it: write %s", path,
                         beside[1]);
    if (language_is_host(k->source.language))
        return error_set(
            err, "%s:1: no header: add a comment that starts with '%s tlbench', or write %s", path,
            COMMENTS[form].opening, beside[1]);
    return error_set(err,
                     "%s:1: no header: add a comment that starts with '/* tlbench', or write %s; "
                     "`tlbench new --from %s` drafts one",
                     path, beside[1], path);
}

/* The Python module writes NAME.py for a function, into a new folder each time. Its results go by
 * NAME(), so that runs can be compared. */
static bool load_function(const kernel_loader *loader, const char *folder, const char *name,
                          kernel_list *out, tl_error *err) {
    int length = (int)(strlen(name) - strlen("()"));
    const char *path = arena_format(loader->pool, "%s/%.*s.py", folder, length, name);
    return load_source(loader, name, path, NULL, out, err);
}

bool kernels_load(const kernel_loader *loader, const char *path, kernel_list *out, tl_error *err) {
    const char *functions = getenv("TLBENCH_FUNCTIONS");
    if (functions && string_ends_with(path, "()"))
        return load_function(loader, functions, path, out, err);
    const char *mark = strrchr(path, '#'), *only = NULL;
    if (mark && !file_exists(path)) {
        only = mark + 1;
        path = arena_copy(loader->pool, path, (size_t)(mark - path));
    }
    if (!*path_extension(path) && !file_exists(path))
        return kernels_load_named(loader, path, out, err);
    if (strcasecmp(path_extension(path), ".yaml") == 0 ||
        strcasecmp(path_extension(path), ".yml") == 0)
        return load_yaml(loader, &(yaml_request){path, NULL, only}, out, err);
    return load_source(loader, path, path, only, out, err);
}
