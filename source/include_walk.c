#include "source/include_walk.h"

#include "base/file.h"
#include "base/json.h"
#include "source/includes.h"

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
    if (w->search->embedded) {
        const embedded_file *file = include_find_embedded(&w->pool, folder, name);
        return file ? file->path : NULL;
    }
    char resolved[PATH_MAX];
    const char *path = include_find_on_disk(&w->pool, folder, name);
    return path && realpath(path_folder(&w->pool, path), resolved)
               ? path_join(&w->pool, resolved, path_name(path))
               : NULL;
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

typedef enum {
    READS_NOTHING,
    READS_CODE,          /* from the file whose name follows */
    READS_CODE_IF_NAMED, /* #import, whose spelling is also that of a comment in Python */
    READS_DATA,
} reading;

/* In any of its spellings. */
static bool accept_hash(lexer *in) {
    if (lexer_accept(in, "%"))
        return lexer_accept(in, ":");
    if (lexer_accept(in, "?"))
        return lexer_accept(in, "?") && lexer_accept(in, "=");
    return lexer_accept(in, "#");
}

/* Takes a directive or a test that makes a compiler look for a file, up to the file's name. */
static reading accept_reading(lexer *in) {
    if (lexer_accept(in, "__has_include") || lexer_accept(in, "__has_include_next"))
        return lexer_accept(in, "(") ? READS_CODE : READS_NOTHING;
    if (lexer_accept(in, "__has_embed"))
        return READS_DATA;
    if (!accept_hash(in))
        return READS_NOTHING;
    lexeme word = lexer_next(in);
    return lexeme_is(word, "include") || lexeme_is(word, "include_next") ? READS_CODE
           : lexeme_is(word, "import")                                   ? READS_CODE_IF_NAMED
           : lexeme_is(word, "embed")                                    ? READS_DATA
                                                                         : READS_NOTHING;
}

static void scan(walk *w, const char *contents, const char *path, bool installed) {
    digest_add_string(&w->found.hash, contents);
    if (w->search->visit)
        w->search->visit(w->search->context, path, contents);
    const char *code = code_without_splices(&w->pool, contents);
    bool followed = installed || !code_has_assembler_input(code);
    for (const char *c = code; (c = strpbrk(c, "#%?_")); c++) {
        if (*c == '_' && (c[1] != '_' || c[2] != 'h'))
            continue;
        lexer in = lexer_open(c);
        reading what = accept_reading(&in);
        bool angled, reads_code = what == READS_CODE || what == READS_CODE_IF_NAMED;
        const char *name = reads_code ? lexer_file_name(&in, &w->pool, &angled) : NULL;
        if (name)
            follow(w, name, path, installed);
        else if (what == READS_CODE || what == READS_DATA)
            followed = false;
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
