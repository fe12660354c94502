#include "source/futhark_imports.h"

#include "base/file.h"
#include "base/text_file.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const include_search *search;
    arena pool;
    string_list seen;
    include_findings found;
} walk;

char *futhark_path(arena *pool, const char *path) {
    return path_join(pool, path_resolve(pool, path_folder(pool, path)), path_name(path));
}

static const char *skip_blanks_and_comments(const char *c) {
    c += strspn(c, " \t\r\n\f\v");
    while (string_starts_with(c, "--")) {
        c += strcspn(c, "\n");
        c += strspn(c, " \t\r\n\f\v");
    }
    return c;
}

/* The compiler takes a leading ".." off the importer's path, even if that leads through a link. */
static const char *find_import(arena *pool, const char *importer, const char *name) {
    const char *folder = path_folder(pool, importer);
    for (; string_starts_with(name, "../"); name += strlen("../"))
        folder = path_folder(pool, folder);
    while (string_starts_with(name, "./"))
        name += strlen("./");
    return path_join(pool, folder, arena_format(pool, "%s.fut", name));
}

static void scan(walk *w, const char *path, const char *contents);

static void follow(walk *w, const char *importer, const char *name) {
    enum { MOST_FILES = 10000 };
    const char *path = find_import(&w->pool, importer, name);
    if (string_starts_with(name, "/prelude/") || string_list_find(&w->seen, path) >= 0)
        return;
    ARRAY_PUSH(&w->seen, path);
    text contents = {0};
    tl_error ignored;
    bool exists = file_exists(path);
    w->found.all_found &= exists;
    /* An escape may name any file. A name that goes down and up again may never repeat a path. */
    w->found.complete &= !strchr(name, '\\') && !strstr(path, "/../") &&
                         w->seen.count < MOST_FILES &&
                         (!exists || file_read(path, LARGEST_TEXT_FILE, &contents, &ignored));
    digest_add_string(&w->found.hash, exists ? name : NULL);
    if (contents.length)
        scan(w, path, text_finish(&contents, &w->pool));
    text_free(&contents);
}

static void scan(walk *w, const char *path, const char *contents) {
    digest_add_string(&w->found.hash, contents);
    if (w->search->visit)
        w->search->visit(w->search->context, path, contents);
    for (const char *at = contents; (at = strstr(at, "import"));) {
        at += strlen("import");
        const char *quote = skip_blanks_and_comments(at);
        if (*quote == '"')
            follow(w, path, arena_copy(&w->pool, quote + 1, strcspn(quote + 1, "\"\n")));
    }
}

include_findings futhark_imports_walk(const include_search *search, const char *path,
                                      const char *contents) {
    walk w = {search, .found = {.complete = true, .all_found = true}};
    scan(&w, futhark_path(&w.pool, path), contents);
    free(w.seen.items);
    arena_free(&w.pool);
    return w.found;
}
