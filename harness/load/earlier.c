#include "harness/load/earlier.h"

#include "base/file.h"
#include "harness/load/kernel_load.h"

#include <stdlib.h>
#include <string.h>

/* Writes paths into the checkout as git does: "main:kernels/my.cu". */
static void hide_folder(text *words, const char *folder, const char *revision) {
    text out = {0};
    const char *rest = text_string(words);
    for (const char *at; (at = strstr(rest, folder)); rest += *rest == '/') {
        text_printf(&out, "%.*s%s:", (int)(at - rest), rest, revision);
        rest = at + strlen(folder);
    }
    text_append(&out, rest);
    text_free(words);
    *words = out;
}

static const checkout *checkout_for(arena *pool, earlier_versions *all, const char *path,
                                    tl_error *err) {
    const char *root = checkout_find_root(pool, path, err);
    if (!root)
        return NULL;
    for (size_t i = 0; i < all->checkouts.count; i++)
        if (string_equal(all->checkouts.items[i].root, root))
            return &all->checkouts.items[i];
    if (!all->scratch.path && !scratch_open(pool, &all->scratch, err))
        return NULL;
    const char *folder = arena_format(pool, "%s/%zu", all->scratch.path, all->checkouts.count);
    checkout made;
    if (!folder_create(folder, 0700, err) ||
        !checkout_make(pool, root, all->revision, folder, &made, err))
        return NULL;
    ARRAY_PUSH(&all->checkouts, made);
    return &all->checkouts.items[all->checkouts.count - 1];
}

/* The kernel that `member` ("#name" or "") picks from the file, or else the file's only one. Leaves
 * `out` alone if the file lists others. */
static bool load_member(const kernel_loader *loader, const char *path, const char *member,
                        const kernel **out, tl_error *err) {
    kernel_list found = {0};
    bool ok = *member &&
              kernels_load(loader, arena_format(loader->pool, "%s%s", path, member), &found, err);
    ok = ok || kernels_load(loader, path, &found, err);
    if (ok && found.count == 1)
        *out = found.items[0];
    else if (ok && !*member)
        ok = error_set(err, "it listed %zu kernels then", found.count);
    free(found.items);
    return ok;
}

static void find_vanished(const kernel_loader *today, const char *path,
                          const kernel_loader *earlier, const char *copy, string_list *vanished) {
    kernel_list now = {0}, then = {0};
    tl_error told_elsewhere;
    bool ok = kernels_load(today, path, &now, &told_elsewhere) &&
              kernels_load(earlier, copy, &then, &told_elsewhere);
    for (size_t i = 0; ok && then.count > 1 && i < then.count; i++) {
        const char *name =
            arena_format(today->pool, "%s%s", path, then.items[i]->name + strlen(copy));
        bool is_known = string_list_find(vanished, name) >= 0;
        for (size_t j = 0; j < now.count; j++)
            is_known |= string_equal(now.items[j]->name, name);
        if (!is_known)
            ARRAY_PUSH(vanished, name);
    }
    free(now.items);
    free(then.items);
}

static bool trace(const kernel_loader *given, const string_list *files, earlier_versions *all,
                  lineage *line, tl_error *err) {
    arena *pool = given->pool;
    const kernel *k = line->current, *found = NULL;
    if (k->builtin)
        return error_set(err, "%s is built in, so git has no version of it", k->name);
    const char *member =
                   file_exists(k->name) || !strrchr(k->name, '#') ? "" : strrchr(k->name, '#'),
               *path = arena_copy(pool, k->name, strlen(k->name) - strlen(member)), *copy = NULL;
    const checkout *from = checkout_for(pool, all, path, err);
    if (!from || !checkout_locate(pool, from, path, &copy, err))
        return false;
    line->commit = from->commit;
    line->checkout = (size_t)(from - all->checkouts.items);
    tree_copy *tree = arena_alloc(pool, 1, sizeof(*tree));
    *tree = (tree_copy){from->root, from->folder,
                        arena_format(pool, "%s-reads-%zu", from->folder, all->lines.count)};
    kernel_loader loader = *given;
    loader.tree = tree;
    loader.own_op = k->op->own ? k->op : NULL;
    if (copy && *member && string_list_find(files, path) >= 0)
        find_vanished(given, path, &loader, copy, &all->vanished);
    tl_error why;
    if (copy && (!load_member(&loader, copy, member, &found, &why) ||
                 (found && found->op != k->op &&
                  !error_set(&why, "it was a kernel for %s", found->op->name)))) {
        text words = {0};
        text_append(&words, why.message);
        hide_folder(&words, from->folder, all->revision);
        line->trouble = text_finish(&words, pool);
    } else if (found) {
        kernel *old = memcpy(arena_alloc(pool, 1, sizeof(*old)), found, sizeof(*old));
        old->name = arena_format(pool, "%s@%s", k->name, all->revision);
        old->revision = all->revision;
        line->earlier = old;
        ((kernel *)k)->read_log = arena_format(pool, "%s-today", tree->log);
    }
    return true;
}

bool earlier_load(const kernel_loader *loader, const char *revision, const string_list *files,
                  const kernel_list *current, earlier_versions *out, tl_error *err) {
    out->revision = revision;
    for (size_t i = 0; i < current->count; i++) {
        lineage line = {.current = current->items[i]};
        if (!trace(loader, files, out, &line, err))
            return false;
        ARRAY_PUSH(&out->lines, line);
    }
    return true;
}

void earlier_free(earlier_versions *all) {
    scratch_close(&all->scratch);
    free(all->checkouts.items);
    free(all->lines.items);
    free(all->vanished.items);
}

void earlier_excuse(result *r) {
    if (!r->k->revision)
        return;
    text *const parts[] = {&r->reason, &r->detail, &r->warnings};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hide_folder(parts[i], r->k->source.tree->copy, r->k->revision);
    if (status_is_failure(r->status))
        result_set(r, STATUS_SKIP,
                   r->status == STATUS_BUILD_ERROR ? CAUSE_WAS_UNBUILT : CAUSE_WAS_WRONG, "%s: %s",
                   STATUS_NAMES[r->status], text_string(&r->reason));
}
