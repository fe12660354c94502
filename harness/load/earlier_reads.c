#include "harness/load/earlier_reads.h"

#include "base/cache.h"
#include "base/file.h"
#include "harness/load/header.h"
#include "harness/load/includes.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_NAMED = 3, LARGEST_LOG = 256 << 20 };

static void add_once(string_list *names, const char *name) {
    if (string_list_find(names, name) < 0)
        ARRAY_PUSH(names, name);
}

static const char *join_first(arena *pool, const string_list *names) {
    text out = {0};
    for (size_t i = 0; i < MIN(names->count, MOST_NAMED); i++)
        text_printf(&out, "%s%s", i ? ", " : "", names->items[i]);
    if (names->count > MOST_NAMED)
        text_printf(&out, " and %zu more", names->count - MOST_NAMED);
    return text_finish(&out, pool);
}

static void list_read_files(arena *pool, const kernel *old, string_list *paths) {
    text log = {0};
    tl_error absent; /* only host code has workers of its own */
    includes_list(pool, old, paths);
    file_read(old->source.tree->log, LARGEST_LOG, &log, &absent);
    for (char *rest = text_finish(&log, pool); rest;)
        add_once(paths, strsep(&rest, "\n"));
}

/* tlbench's own files and installed packages may lie in the work tree, and are no part of it. */
static bool is_foreign(arena *pool, const char *path) {
    const char *cache = cache_root(pool);
    return strstr(path, "/site-packages/") || strstr(path, "/dist-packages/") ||
           path_is_same(path, "/proc/self/exe") || (cache && path_is_within(cache, path));
}

/* Whether a path is the copy's counterpart of a changed file, or lies in a changed submodule. */
static bool is_changed_copy(arena *pool, const checkout *from, const string_list *changed,
                            const char *path) {
    bool found = false;
    for (size_t i = 0; i < changed->count && !found; i++)
        found = path_is_within(path_join(pool, from->folder, changed->items[i]), path);
    return found;
}

static bool have_same_bytes(const char *a, const char *b) {
    text first = {0}, second = {0};
    tl_error ignored;
    bool same = file_read(a, SIZE_MAX / 2, &first, &ignored) &&
                file_read(b, SIZE_MAX / 2, &second, &ignored) && first.length == second.length &&
                memcmp(text_string(&first), text_string(&second), first.length) == 0;
    text_free(&first);
    text_free(&second);
    return same;
}

/* git also lists the files that were only touched. */
static void list_changes(arena *pool, const checkout *from, string_list *changed) {
    string_list names = {0};
    tl_error ignored; /* then the bytes of what was read still decide */
    checkout_list_changes(pool, from, &names, &ignored);
    for (size_t i = 0; i < names.count; i++)
        if (!have_same_bytes(path_join(pool, from->folder, names.items[i]),
                             path_join(pool, from->root, names.items[i])))
            ARRAY_PUSH(changed, names.items[i]);
    free(names.items);
}

earlier_reads earlier_reads_survey(arena *pool, const earlier_versions *all, const lineage *line) {
    const tree_copy *tree = line->earlier->source.tree;
    const checkout *from = &all->checkouts.items[line->checkout];
    string_list paths = {0}, changed = {0}, todays = {0}, shared = {0};
    list_changes(pool, from, &changed);
    list_read_files(pool, line->earlier, &paths);
    bool differs = !header_equal(line->earlier, line->current);
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i], *name = tree_copy_name(pool, tree, path);
        if (!file_exists(path))
            continue;
        if (!name) {
            differs = differs || is_changed_copy(pool, from, &changed, path);
            continue;
        }
        const char *copy = path_join(pool, from->folder, name);
        if (file_exists(copy) ? !have_same_bytes(copy, path)
                              : string_list_find(&changed, name) >= 0)
            add_once(&todays, name);
        else if (!file_exists(copy) && !is_foreign(pool, path))
            add_once(&shared, name);
    }
    earlier_reads found = {join_first(pool, &todays), join_first(pool, &shared),
                           differs || todays.count ? "" : join_first(pool, &changed)};
    free(paths.items);
    free(changed.items);
    free(todays.items);
    free(shared.items);
    return found;
}
