#include "harness/load/python_imports.h"

#include "base/file.h"
#include "base/text_file.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_MODULES = 500 };
static const char BETWEEN_NAMES[] = " \t\n,()\\*";

typedef struct {
    arena pool;
    string_list folders, seen;
    digest *sum;
    bool finds_triton;
} walk;

static void scan(walk *w, const char *code, const char *path);

static void read_module(walk *w, const char *path) {
    char real[PATH_MAX];
    tl_error ignored;
    if (w->seen.count == MOST_MODULES || !realpath(path, real) ||
        string_list_find(&w->seen, real) >= 0)
        return;
    ARRAY_PUSH(&w->seen, arena_string(&w->pool, real));
    const char *code = text_file_read(&w->pool, path, &ignored);
    digest_add_string(w->sum, code);
    if (code)
        scan(w, code, path);
}

/* "a.b" runs a and then a/b, each a file or a package. */
static void follow_in(walk *w, const char *folder, const char *dotted) {
    for (char *rest = arena_string(&w->pool, dotted); rest;) {
        folder = path_join(&w->pool, folder, strsep(&rest, "."));
        read_module(w, arena_format(&w->pool, "%s.py", folder));
        read_module(w, arena_format(&w->pool, "%s/__init__.py", folder));
    }
}

static void follow(walk *w, const char *dotted, const char *importer) {
    size_t dots = strspn(dotted, ".");
    w->finds_triton |= string_equal(dotted, "triton") || string_starts_with(dotted, "triton.");
    const char *folder = path_folder(&w->pool, importer);
    for (size_t i = 1; i < dots; i++)
        folder = path_join(&w->pool, folder, "..");
    if (dots)
        follow_in(w, folder, dotted + dots);
    for (size_t i = 0; !dots && i < w->folders.count; i++)
        follow_in(w, w->folders.items[i], dotted);
}

/* In `from a import b`, b may be a module too. */
static void follow_statement(walk *w, char *statement, const char *path) {
    char *place = NULL;
    const char *package = "";
    if (string_equal(strtok_r(statement, BETWEEN_NAMES, &place), "from")) {
        const char *name = strtok_r(NULL, BETWEEN_NAMES, &place);
        if (!name || !string_equal(strtok_r(NULL, BETWEEN_NAMES, &place), "import"))
            return;
        follow(w, name, path);
        package = string_ends_with(name, ".") ? name : arena_format(&w->pool, "%s.", name);
    }
    for (const char *name; (name = strtok_r(NULL, BETWEEN_NAMES, &place));)
        if (string_equal(name, "as"))
            strtok_r(NULL, BETWEEN_NAMES, &place);
        else
            follow(w, arena_format(&w->pool, "%s%s", package, name), path);
}

static void scan(walk *w, const char *code, const char *path) {
    for (const char *at = code; *at; at += *at != '\0') {
        at += strspn(at, " \t");
        size_t length = strcspn(at, "\n;:#");
        if (string_starts_with(at, "import ") || string_starts_with(at, "from ")) {
            length = memchr(at, '(', length) ? strcspn(at, ")") : length;
            follow_statement(w, arena_copy(&w->pool, at, length), path);
        }
        at += length;
        at += *at == '#' ? strcspn(at, "\n") : 0;
    }
}

void python_imports_add(kernel_text *source) {
    walk w = {.sum = &source->hash};
    const char *variable = getenv("PYTHONPATH");
    ARRAY_PUSH(&w.folders, path_folder(&w.pool, source->path));
    for (size_t i = 0; i < source->include_count; i++)
        ARRAY_PUSH(&w.folders, source->include_folders[i]);
    if (variable && *variable)
        string_split(&w.pool, variable, ':', &w.folders);
    for (size_t i = 0; source->tree && i < w.folders.count; i++)
        w.folders.items[i] = tree_copy_path(&w.pool, source->tree, w.folders.items[i]);
    scan(&w, source->text, source->path);
    source->imports_triton = w.finds_triton;
    source->usual_backend = w.finds_triton ? "cuda" : NULL;
    free(w.folders.items);
    free(w.seen.items);
    arena_free(&w.pool);
}
