#include "source/includes.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/text_file.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_INCLUDES = 5000, DEEPEST_INCLUDE = 200, MOST_TOKENS = 1 << 22 };

typedef struct {
    const include_rules *rules;
    arena *pool;
    token_list *out;
    int last_number;
    string_list open;  /* the identities of the files being read, outermost first */
    string_list spent; /* those of the files that said #pragma once */
} follower;

typedef struct {
    const char *name; /* NULL if what follows the directive is no file's name */
    bool angled;
} include_directive;

/* Takes the start of the line, up to the end of the name, if it is an #include. */
static bool accept_include(lexer *in, arena *pool, include_directive *out) {
    lexer ahead = *in;
    if (!lexer_accept(&ahead, "#") || !lexer_accept(&ahead, "include"))
        return false;
    out->name = lexer_file_name(&ahead, pool, &out->angled);
    *in = ahead;
    return true;
}

/* Finding files */

/* The binary's paths hold no "..". */
const embedded_file *include_find_embedded(arena *pool, const char *folder, const char *name) {
    for (; string_starts_with(name, "../"); name += strlen("../"))
        folder = path_folder(pool, folder);
    return embedded_find(path_join(pool, folder, name));
}

const char *include_find_on_disk(arena *pool, const char *folder, const char *name) {
    const char *path = path_join(pool, folder, name);
    return file_exists(path) ? path : NULL;
}

/* Fills in the path, and also the contents of an embedded file. */
static bool find(const follower *f, const char *includer, include_directive wanted,
                 source_file *out) {
    const char *folder = path_folder(f->pool, includer);
    const embedded_file *own =
        f->rules->embedded ? include_find_embedded(f->pool, folder, wanted.name) : NULL;
    if (own) {
        *out = (source_file){.path = own->path, .contents = own->data};
        return true;
    }
    const char *beside = include_find_on_disk(f->pool, folder, wanted.name);
    const char *path = wanted.angled ? NULL : beside;
    for (size_t i = 0; !path && i < f->rules->folder_count; i++)
        path = include_find_on_disk(f->pool, f->rules->folders[i], wanted.name);
    *out = (source_file){.path = path ? path : beside};
    return out->path != NULL;
}

/* One name for all the ways to spell a file's path. */
static const char *identity_of(const follower *f, const char *path) {
    return f->rules->embedded && embedded_find(path) ? path : path_resolve(f->pool, path);
}

/* Following */

static void read_file(follower *f, const source_file *file, const char *identity);

static bool include(follower *f, const char *includer, include_directive wanted, tl_error *err) {
    source_file file;
    if (!wanted.name || !*wanted.name || (wanted.angled && !f->rules->takes_angled))
        return error_set(err, "expected #include \"file\"; there are no system headers");
    if (!find(f, includer, wanted, &file))
        return error_set(err, "cannot find the included file '%s'", wanted.name);
    const char *identity = identity_of(f, file.path);
    if (string_list_find(&f->open, identity) >= 0 || string_list_find(&f->spent, identity) >= 0)
        return true;
    if (f->last_number >= MOST_INCLUDES || f->open.count >= DEEPEST_INCLUDE ||
        f->out->count >= MOST_TOKENS)
        return error_set(err, "too many includes");
    if (!file.contents && !(file.contents = text_file_read(f->pool, file.path, err)))
        return false;
    file.number = ++f->last_number;
    read_file(f, &file, identity);
    return true;
}

/* Puts the included file, or else a fault, in the place of the line that starts at token `first`.
 */
static void replace_include(follower *f, size_t first, include_directive wanted) {
    token hash = f->out->items[first], last = f->out->items[f->out->count - 1];
    tl_error err;
    f->out->count = first;
    if (!include(f, hash.path, wanted, &err))
        ARRAY_PUSH(f->out, (token){TOKEN_FAULT, arena_string(f->pool, err.message),
                                   .path = hash.path, .file = hash.file, .line = hash.line});
    if (last.kind == TOKEN_FAULT)
        ARRAY_PUSH(f->out, last);
}

/* Appends directives that the file does not have. */
static void add_directives(follower *f, const source_file *file, int line, const char *code) {
    size_t first = f->out->count;
    tokens_add_file(f->pool, &(source_file){file->path, code, file->number}, f->out);
    for (size_t i = first; i < f->out->count; i++)
        f->out->items[i].line = line;
}

static void open_guard(follower *f, const source_file *file, int line, const char *identity) {
    digest sum = {0};
    digest_add_string(&sum, identity);
    const char *macro = arena_format(f->pool, "TL_ONCE_%s", digest_hex(sum).hex);
    add_directives(f, file, line, arena_format(f->pool, "#ifndef %s\n#define %s", macro, macro));
}

static bool says_pragma_once(const token_list *tokens, size_t first) {
    return tokens->count == first + 3 && tokens_have_at(tokens, first, "#") &&
           tokens_have_at(tokens, first + 1, "pragma") && tokens_have_at(tokens, first + 2, "once");
}

static void read_file(follower *f, const source_file *file, const char *identity) {
    int guard_line = 0;
    ARRAY_PUSH(&f->open, identity);
    for (lexer in = lexer_open(file->contents);;) {
        lexer ahead = in;
        size_t first = f->out->count;
        include_directive wanted;
        if (!tokens_add_line(f->pool, file, &in, f->out))
            break;
        if (accept_include(&ahead, f->pool, &wanted)) {
            replace_include(f, first, wanted);
        } else if (says_pragma_once(f->out, first)) {
            int line = f->out->items[first].line;
            f->out->count = first;
            if (!f->rules->guards_once)
                ARRAY_PUSH(&f->spent, identity);
            else if (!guard_line)
                open_guard(f, file, guard_line = line, identity);
        }
    }
    if (guard_line)
        add_directives(f, file, guard_line, "#endif");
    f->open.count--;
}

void includes_follow(const include_rules *rules, arena *pool, const source_file *file,
                     token_list *out) {
    follower f = {rules, pool, out, .last_number = file->number};
    read_file(&f, file, identity_of(&f, file->path));
    free(f.open.items);
    free(f.spent.items);
}

/* Pasting */

static void paste(arena *pool, const embedded_file *file, string_list *seen, text *out) {
    const char *folder = path_folder(pool, file->path);
    for (lexer in = lexer_open(file->data); *in.at;) {
        const char *line = in.at;
        include_directive wanted = {0};
        const embedded_file *included = accept_include(&in, pool, &wanted) && wanted.name
                                            ? include_find_embedded(pool, folder, wanted.name)
                                            : NULL;
        lexer_skip_line(&in);
        if (!included) {
            text_append_bytes(out, line, (size_t)(in.at - line));
        } else if (string_list_find(seen, included->path) >= 0) {
            text_append(out, "\n");
        } else {
            ARRAY_PUSH(seen, included->path);
            text_printf(out, "#line 1 \"%s\"\n", included->path);
            paste(pool, included, seen, out);
            text_printf(out, "#line %d \"%s\"\n", in.line, file->path);
        }
    }
    if (!string_ends_with(text_string(out), "\n"))
        text_append(out, "\n");
}

void includes_paste_embedded(const embedded_file *file, text *out) {
    arena pool = {0};
    string_list seen = {0};
    paste(&pool, file, &seen, out);
    free(seen.items);
    arena_free(&pool);
}
