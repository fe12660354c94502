#include "harness/load/earlier_reads.h"

#include "base/file.h"
#include "base/numbering.h"
#include "base/preload/read_log.h"
#include "harness/load/foreign_files.h"
#include "harness/load/header.h"
#include "harness/load/includes.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_NAMED = 3, LARGEST_LOG = 256 << 20 };

typedef struct {
    arena *pool;
    const checkout *from;
    const tree_copy *tree;
    string_list changed; /* the tracked files that differ from the revision's */
    string_list todays, shared;
    bool differs; /* the two versions are not the same code */
} survey;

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

/* False if workers have run and logged nothing themselves. Only host code has workers of its own.
 */
static bool list_logged(arena *pool, const char *file, string_list *paths) {
    text log = {0};
    numbering seen = {0};
    tl_error unread;
    bool is_watched = !file_exists(file);
    file_read(file, LARGEST_LOG, &log, &unread);
    for (char *rest = text_finish(&log, pool); rest;) {
        const char *line = strsep(&rest, "\n");
        size_t known = seen.count;
        is_watched |= string_equal(line, READ_LOG_MARK);
        if (*line == '/' && numbering_add(&seen, line, strlen(line)) == known)
            ARRAY_PUSH(paths, line);
    }
    numbering_free(&seen);
    return is_watched;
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

/* Python reads "pkg/__pycache__/work.cpython-311.pyc" in place of "pkg/work.py". */
static const char *source_of(arena *pool, const char *path) {
    const char *cache = strstr(path, "/__pycache__/"), *name = path_name(path);
    return cache && string_ends_with(name, ".pyc")
               ? arena_format(pool, "%.*s/%.*s.py", (int)(cache - path), path,
                              (int)strcspn(name, "."), name)
               : path;
}

/* As `pip install .` or `make install` leaves one. */
static void look_for_installed_copy(survey *s, const char *path) {
    struct stat info;
    FOR_EACH (name, s->changed)
        if (string_equal(path_name(name), path_name(path)) && stat(path, &info) == 0 &&
            info.st_size > 0 && !foreign_is_cached(s->pool, s->from->root, path) &&
            have_same_bytes(path, path_join(s->pool, s->from->root, name)))
            add_once(&s->todays, arena_format(s->pool, "%s through an installed copy", name));
}

/* Code that misses a built file may go on without it, and is then not what it was. */
static void read_in_copy(survey *s, const char *path) {
    const char *name = path_relative(s->pool, s->from->folder, path_resolve(s->pool, path));
    const char *original = path_join(s->pool, s->from->root, name);
    if (file_exists(path))
        s->differs = s->differs || is_changed_copy(s->pool, s->from, &s->changed, path);
    else if (file_exists(original) && string_list_find(&s->changed, name) < 0 &&
             !foreign_is_installed(s->pool, s->from->root, original) &&
             !foreign_is_cached(s->pool, s->from->root, original))
        add_once(&s->shared, name);
}

static void read_in_work_tree(survey *s, const char *path, const char *name) {
    const char *copy = path_join(s->pool, s->from->folder, name);
    if (file_exists(copy) ? !have_same_bytes(copy, path)
                          : file_exists(path) && string_list_find(&s->changed, name) >= 0)
        add_once(&s->todays, name);
    else if (file_exists(copy) || !file_exists(path))
        return;
    else if (foreign_is_installed(s->pool, s->from->root, path))
        look_for_installed_copy(s, path);
    else if (!foreign_is_cached(s->pool, s->from->root, path))
        add_once(&s->shared, name);
}

/* False if it lies neither in the work tree nor in the copy. Links may lead from either of those to
 * the other, or out of both, as to a folder of builds. */
static bool survey_read(survey *s, const char *path) {
    path = source_of(s->pool, path);
    const char *name = tree_copy_name(s->pool, s->tree, path);
    if (!name && path_is_within(s->from->folder, path)) {
        read_in_copy(s, path);
        return path_is_within(s->from->folder, path_resolve(s->pool, path));
    }
    if (!name && path_is_within(s->from->root, path))
        name = path_relative(s->pool, s->from->root, path_absolute(s->pool, path));
    if (name)
        read_in_work_tree(s, path, name);
    else
        look_for_installed_copy(s, path);
    return name != NULL;
}

static bool is_library(const char *path) {
    const char *kind = path_extension(path);
    return string_equal(kind, ".so") || string_equal(kind, ".a") || string_equal(kind, ".o") ||
           strstr(path_name(path), ".so.");
}

/* Whether a library outside the repository is recent enough to have been built from the changes. */
static bool may_hold_changes(const survey *s, const char *path) {
    struct stat built, edited;
    bool is_recent = false;
    if (!is_library(path) || stat(path, &built) != 0)
        return false;
    FOR_EACH (name, s->changed)
        is_recent |= stat(path_join(s->pool, s->from->root, name), &edited) == 0 &&
                     edited.st_mtime <= built.st_mtime;
    return is_recent && !foreign_is_installed(s->pool, s->from->root, path);
}

/* The earlier version may have looked for these unseen, as in a folder's listing, and then gone on
 * without them. */
static void list_built_files(survey *s, const kernel *today) {
    string_list paths = {0};
    includes_list(s->pool, today, &paths);
    list_logged(s->pool, today->read_log, &paths);
    FOR_EACH (read, paths) {
        const char *path = source_of(s->pool, read), *name = tree_copy_name(s->pool, s->tree, path);
        if (name && file_exists(path) && !file_exists(path_join(s->pool, s->from->folder, name)) &&
            string_list_find(&s->changed, name) < 0 &&
            !foreign_is_installed(s->pool, s->from->root, path) &&
            !foreign_is_cached(s->pool, s->from->root, path) &&
            (is_library(path) || checkout_ignores(s->from, name)))
            add_once(&s->shared, name);
    }
    free(paths.items);
}

earlier_reads earlier_reads_survey(arena *pool, const earlier_versions *all, const lineage *line) {
    survey s = {pool, &all->checkouts.items[line->checkout], line->earlier->source.tree,
                .differs = !header_equal(line->earlier, line->current)};
    string_list named = {0}, logged = {0};
    list_changes(pool, s.from, &s.changed);
    includes_list(pool, line->earlier, &named);
    bool is_watched = list_logged(pool, s.tree->log, &logged);
    FOR_EACH (path, named)
        if (!survey_read(&s, path) && may_hold_changes(&s, path))
            add_once(&s.shared, path_name(path));
    FOR_EACH (path, logged)
        survey_read(&s, path);
    list_built_files(&s, line->current);
    earlier_reads found = {join_first(pool, &s.todays), join_first(pool, &s.shared),
                           s.differs || s.todays.count ? "" : join_first(pool, &s.changed),
                           !is_watched};
    free(named.items);
    free(logged.items);
    free(s.changed.items);
    free(s.todays.items);
    free(s.shared.items);
    return found;
}
