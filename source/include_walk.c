#include "source/include_walk.h"

#include "base/embedded.h"
#include "base/file.h"
#include "base/json.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FILES = 5000, LARGEST_FILE = 64 << 20 };

typedef struct {
    const include_search *search;
    arena pool;
    const char *top_folder;
    json_t *seen;   /* a set of paths */
    json_t *sought; /* the names that were looked for in the search's folders: whether one had it */
    include_findings found;
} walk;

static void scan(walk *w, const char *contents, const char *path, bool installed);

/* The file's one name, or NULL if it is not there. A link to a file keeps its own folder, for the
 * compiler looks there for what the file includes. */
static const char *locate(walk *w, const char *folder, const char *name) {
    char resolved[PATH_MAX];
    if (!w->search->embedded) {
        const char *path = path_join(&w->pool, folder, name);
        return file_exists(path) && realpath(path_folder(&w->pool, path), resolved)
                   ? path_join(&w->pool, resolved, path_name(path))
                   : NULL;
    }
    for (; string_starts_with(name, "../"); name += strlen("../"))
        folder = path_folder(&w->pool, folder);
    const embedded_file *file = embedded_find(path_join(&w->pool, folder, name));
    return file ? file->path : NULL;
}

/* NULL also for a file with a NUL, which would hide the rest from the scan. */
static const char *read_file(walk *w, const char *path) {
    tl_error ignored;
    if (w->search->embedded)
        return embedded_find(path)->data;
    if (w->search->read)
        return w->search->read(&w->pool, path, &ignored);
    text bytes = {0};
    bool ok = file_read(path, LARGEST_FILE, &bytes, &ignored) &&
              strlen(text_string(&bytes)) == bytes.length;
    const char *contents = text_finish(&bytes, &w->pool);
    return ok ? contents : NULL;
}

static bool follow_in(walk *w, const char *folder, const char *name, bool installed) {
    const char *path = locate(w, folder, name);
    if (!path || json_object_get(w->seen, path))
        return path != NULL;
    json_object_set_new_nocheck(w->seen, path, json_true());
    const char *contents = json_object_size(w->seen) <= MOST_FILES ? read_file(w, path) : NULL;
    if (contents)
        scan(w, contents, path, installed);
    else
        w->found.complete = false;
    return true;
}

static void follow(walk *w, const char *name, const char *includer, bool installed) {
    const include_search *search = w->search;
    bool beside = follow_in(w, path_folder(&w->pool, includer), name, installed);
    if (!json_object_get(w->sought, name)) {
        bool there = follow_in(w, w->top_folder, name, false);
        for (size_t i = 0; i < search->folders.count; i++)
            there |= follow_in(w, search->folders.items[i], name, false);
        for (size_t i = 0; i < search->installed.count; i++)
            there |= follow_in(w, search->installed.items[i], name, true);
        json_object_set_new_nocheck(w->sought, name, json_boolean(there));
    }
    w->found.all_found &= beside || json_is_true(json_object_get(w->sought, name));
}

static const char *without_splices(arena *pool, const char *code) {
    char *joined = arena_string(pool, code), *out = joined;
    for (const char *c = code; *c; c++) {
        size_t blanks = *c == '\\' ? strspn(c + 1, " \t\r") : 0;
        if (*c == '\\' && c[1 + blanks] == '\n')
            c += 1 + blanks;
        else
            *out++ = *c;
    }
    *out = '\0';
    return joined;
}

static const char *skip_blanks(const char *c) {
    for (const char *end;; c = end + strlen("*/")) {
        c += strspn(c, " \t\f\v");
        if (!string_starts_with(c, "/*") || !(end = strstr(c + strlen("/*"), "*/")))
            return c;
    }
}

static const char *skip_word(const char *c, const char *word) {
    return string_starts_with(c, word) ? c + strlen(word) : NULL;
}

/* What follows the # that is at `c`, in any of its spellings, or NULL. */
static const char *directive_at(const char *c) {
    const char *rest = *c == '#' ? c + 1 : skip_word(c, *c == '%' ? "%:" : "?\?=");
    return rest ? skip_blanks(rest) : NULL;
}

/* Where a file's name should stand, if `c` starts a directive or a test that takes one. */
static const char *operand_at(const char *c) {
    const char *directive = directive_at(c), *rest = NULL;
    if (directive && (rest = skip_word(directive, "import")))
        return strchr("\"<", *skip_blanks(rest)) ? skip_blanks(rest) : NULL;
    if (!(rest = directive ? skip_word(directive, "include") : skip_word(c, "__has_include")))
        return NULL;
    rest = skip_blanks(skip_word(rest, "_next") ? rest + strlen("_next") : rest);
    return directive ? rest : *rest == '(' ? skip_blanks(rest + 1) : NULL;
}

static bool embeds_at(const char *c) {
    const char *directive = directive_at(c);
    return directive ? skip_word(directive, "embed") : skip_word(c, "__has_embed");
}

static void scan(walk *w, const char *contents, const char *path, bool installed) {
    digest_add_string(&w->found.hash, contents);
    if (w->search->visit)
        w->search->visit(w->search->context, path, contents);
    const char *code = without_splices(&w->pool, contents);
    bool followed = installed || !code_has_assembler_input(code);
    for (const char *c = code; (c = strpbrk(c, "#%?_")); c++) {
        if (*c == '_' && (c[1] != '_' || c[2] != 'h'))
            continue;
        const char *operand = operand_at(c);
        if (operand && (*operand == '"' || *operand == '<')) {
            size_t length = strcspn(operand + 1, *operand == '"' ? "\"\n" : ">\n");
            follow(w, arena_copy(&w->pool, operand + 1, length), path, installed);
        } else if (operand || embeds_at(c)) {
            followed = false;
        }
    }
    w->found.complete &= followed || installed;
}

include_findings include_walk(const include_search *search, const char *path,
                              const char *contents) {
    walk w = {.search = search,
              .seen = json_object(),
              .sought = json_object(),
              .found = {.complete = true, .all_found = true}};
    w.top_folder = path_folder(&w.pool, path);
    scan(&w, contents, path, false);
    json_decref(w.seen);
    json_decref(w.sought);
    arena_free(&w.pool);
    return w.found;
}

bool code_has_assembler_input(const char *code) {
    static const char INCLUDE[] = ".include";
    for (const char *at = code; (at = strstr(at, INCLUDE));) {
        at += strlen(INCLUDE);
        at += strspn(at, " \t");
        if (*at == '\\' || *at == '"')
            return true;
    }
    return strcasestr(code, "incbin") != NULL;
}
