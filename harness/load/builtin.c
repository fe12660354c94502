/* The kernels and baselines inside the binary. */
#include "base/embedded.h"
#include "base/file.h"
#include "harness/load/header.h"
#include "harness/load/header_comment.h"
#include "harness/load/kernel_files.h"
#include "harness/load/kernel_load.h"
#include "harness/load/op_lookup.h"
#include "source/includes.h"

#include <stdlib.h>
#include <string.h>

static kernel_text embedded_text(const embedded_file *file) {
    kernel_text source = {
        .path = file->path, .text = file->data, .size = (size_t)(file->end - file->data)};
    language_of_path(file->path, &source.language);
    return source;
}

/* "softmax/naive" for kernels/softmax/naive.tl; NULL for a file that is no op's kernel. */
static const char *builtin_name(arena *pool, const embedded_file *file, const op_spec **op) {
    language unused;
    tl_error not_an_op;
    if (!string_starts_with(file->path, "kernels/") || !language_of_path(file->path, &unused))
        return NULL;
    const char *name = path_without_extension(pool, file->path + strlen("kernels/"));
    *op = op_find(path_folder(pool, name), &not_an_op);
    return *op ? name : NULL;
}

static bool load_builtin(const kernel_loader *loader, const embedded_file *file, const char *name,
                         kernel_list *out, tl_error *err) {
    kernel *k = arena_alloc(loader->pool, 1, sizeof(*k));
    *k = (kernel){.name = name, .builtin = true, .source = embedded_text(file)};
    if (k->source.language == LANGUAGE_CUDA) {
        text whole = {0};
        includes_paste_embedded(file, &whole);
        k->source.size = whole.length;
        k->source.text = text_finish(&whole, loader->pool);
    }
    int first_line = 0;
    const char *yaml = header_comment_find(loader->pool, file->data, &first_line);
    return yaml ? kernel_add_commented(loader, k, yaml, first_line, out, err)
                : error_set(err, "%s:1: a built-in kernel has no header", file->path);
}

bool kernels_load_builtin(const kernel_loader *loader, const op_spec *op, kernel_list *out,
                          tl_error *err) {
    for (const embedded_file *file = EMBEDDED_FILES; file->path; file++) {
        const op_spec *own = NULL;
        const char *name = builtin_name(loader->pool, file, &own);
        if (name && (!op || own == op) && !load_builtin(loader, file, name, out, err))
            return false;
    }
    return true;
}

/* A baseline is one item of `kernels` in baselines/LIBRARY.yaml. */
typedef struct {
    const char *name; /* OP/LIBRARY, unless the item has a `name` */
    const char *path;
    const node *header;
} baseline;

typedef ARRAY(baseline) baseline_list;

static bool list_baselines(arena *pool, baseline_list *out, tl_error *err) {
    for (const embedded_file *file = EMBEDDED_FILES; file->path; file++) {
        if (!string_starts_with(file->path, "baselines/") || !string_ends_with(file->path, ".yaml"))
            continue;
        const node *root = document_parse(pool, file->data, file->path, 1, err);
        if (!root)
            return false;
        const node *list = node_get(root, "kernels");
        for (size_t i = 0; i < node_length(list); i++) {
            const node *header = node_merge(pool, root, node_at(list, i));
            const node *op = node_get(header, "op"), *own = node_get(header, "name");
            if (!op || !node_get(header, "source"))
                return error_set(err, "%s: a baseline needs 'op' and 'source'", header->where);
            const char *name =
                own ? own->text : path_without_extension(pool, path_name(file->path));
            ARRAY_PUSH(out,
                       (baseline){arena_format(pool, "%s/%s", op->text, name), file->path, header});
        }
    }
    return true;
}

static bool load_baseline(const kernel_loader *loader, const baseline *item, kernel_list *out,
                          tl_error *err) {
    const node *source = node_get(item->header, "source");
    const embedded_file *file = embedded_find(path_join(loader->pool, "baselines", source->text));
    if (!file)
        return error_set(err, "%s: there is no baselines/%s", source->where, source->text);
    kernel *k = arena_alloc(loader->pool, 1, sizeof(*k));
    *k = (kernel){
        .name = item->name, .builtin = true, .baseline = true, .source = embedded_text(file)};
    string_list folders = {0};
    return header_check_keys(item->header, true, err) &&
           kernel_add(loader, item->header, item->path, &folders, k, out, err);
}

bool kernels_load_baselines(const kernel_loader *loader, const op_spec *op, kernel_list *out,
                            tl_error *err) {
    baseline_list all = {0};
    bool ok = list_baselines(loader->pool, &all, err);
    for (size_t i = 0; ok && i < all.count; i++) {
        tl_error not_an_op;
        if (!op || op == op_find(node_get(all.items[i].header, "op")->text, &not_an_op))
            ok = load_baseline(loader, &all.items[i], out, err);
    }
    free(all.items);
    return ok;
}

static bool load_baseline_named(const kernel_loader *loader, const char *wanted, string_list *names,
                                kernel_list *out, tl_error *err) {
    baseline_list all = {0};
    const baseline *found = NULL;
    bool ok = list_baselines(loader->pool, &all, err);
    for (size_t i = 0; i < all.count; i++) {
        ARRAY_PUSH(names, all.items[i].name);
        found = string_equal(all.items[i].name, wanted) ? &all.items[i] : found;
    }
    ok = ok && (found ? load_baseline(loader, found, out, err)
                      : error_unknown_name(err, "file or built-in kernel", wanted, names->items,
                                           names->count));
    free(all.items);
    return ok;
}

bool kernels_load_named(const kernel_loader *loader, const char *wanted, kernel_list *out,
                        tl_error *err) {
    string_list names = {0};
    for (const embedded_file *file = EMBEDDED_FILES; file->path; file++) {
        const op_spec *op = NULL;
        const char *name = builtin_name(loader->pool, file, &op);
        if (string_equal(name, wanted)) {
            free(names.items);
            return load_builtin(loader, file, name, out, err);
        }
        if (name)
            ARRAY_PUSH(&names, name);
    }
    bool ok = load_baseline_named(loader, wanted, &names, out, err);
    free(names.items);
    return ok;
}
