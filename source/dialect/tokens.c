#include "source/dialect/tokens.h"

#include "base/embedded.h"
#include "base/file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FILE_BYTES = 16 << 20, MAX_FILES = 1000, MAX_CONDITIONALS = 64 };

typedef struct {
    const kernel_source *source;
    arena *pool;
    token_list *tokens;
    bool built_in;     /* includes come from the binary */
    int files;         /* read so far */
    string_list open;  /* files being read: including one of them again does nothing */
    string_list spent; /* files that said #pragma once */
} reader;

typedef struct {
    const char *at, *line_start;
    const char *path;
    int file, line;
    bool fresh_line;
} cursor;

bool token_is(const token *at, const char *spelling) {
    return string_equal(at->text, spelling);
}

bool token_among(const token *at, const char *words) {
    size_t length = strlen(at->text);
    for (const char *p = words; length && (p = strstr(p, at->text)); p++)
        if ((p == words || p[-1] == ' ') && (p[length] == ' ' || !p[length]))
            return true;
    return false;
}

const token *token_next(const token *at) {
    return at->kind == TOKEN_END ? at : at + 1;
}

/* Scanning */

static void advance(cursor *c, const char *to) {
    for (; c->at < to; c->at++)
        if (*c->at == '\n') {
            c->line++;
            c->line_start = c->at + 1;
        }
}

/* Stops at a token, at the end, or at a comment that is never closed. */
static void skip_space(cursor *c) {
    for (;;) {
        const char *p = c->at, *close = NULL;
        if (isspace((unsigned char)*p)) {
            c->fresh_line |= *p == '\n';
            advance(c, p + 1);
        } else if (p[0] == '\\' && p[1] == '\n') {
            advance(c, p + 2);
        } else if (p[0] == '/' && p[1] == '/') {
            advance(c, p + strcspn(p, "\n"));
        } else if (p[0] == '/' && p[1] == '*' && (close = strstr(p + 2, "*/"))) {
            advance(c, close + 2);
        } else {
            return;
        }
    }
}

static bool is_name_character(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static const char *token_end(const char *p, token_kind *kind) {
    *kind = TOKEN_OTHER;
    if (isdigit((unsigned char)p[0]) || (p[0] == '.' && isdigit((unsigned char)p[1]))) {
        *kind = TOKEN_NUMBER;
        for (p++; is_name_character(*p) || *p == '.' ||
                  ((*p == '+' || *p == '-') && tolower((unsigned char)p[-1]) == 'e');)
            p++;
        return p;
    }
    if (is_name_character(*p)) {
        *kind = TOKEN_NAME;
        while (is_name_character(*p))
            p++;
        return p;
    }
    const char *close = *p == '"' ? p + 1 + strcspn(p + 1, "\"\n") : p;
    return *close == '"' ? close + 1 : p + 1;
}

/* Appends the tokens up to the end of a line, or none at the end of the file. */
static bool scan_line(reader *r, cursor *c, tl_error *err) {
    bool spaced = true;
    for (c->fresh_line = false; *c->at && !c->fresh_line;) {
        token next = {.path = c->path,
                      .file = c->file,
                      .line = c->line,
                      .column = (int)(c->at - c->line_start),
                      .spaced = spaced};
        if (string_starts_with(c->at, "/*"))
            return token_error(&next, err, "this comment is never closed");
        const char *end = token_end(c->at, &next.kind);
        next.text = arena_copy(r->pool, c->at, (size_t)(end - c->at));
        ARRAY_PUSH(r->tokens, next);
        c->at = end;
        skip_space(c);
        spaced = c->at != end;
    }
    return true;
}

/* Includes */

/* The binary's paths hold no "..". */
static const embedded_file *find_built_in(arena *pool, const char *folder, const char *name) {
    for (; string_starts_with(name, "../"); name += 3)
        folder = path_folder(pool, folder);
    return embedded_find(path_join(pool, folder, name));
}

static const char *find_on_disk(const reader *r, const char *folder, const char *name) {
    const char *path = path_join(r->pool, folder, name);
    for (size_t i = 0; !file_exists(path); i++) {
        if (i == r->source->include_count)
            return NULL;
        path = path_join(r->pool, r->source->include_folders[i], name);
    }
    return path;
}

static const char *read_whole(arena *pool, const char *path, tl_error *err) {
    text contents = {0};
    bool ok = file_read(path, MAX_FILE_BYTES, &contents, err);
    text lines = {0};
    for (size_t i = 0; ok && i < contents.length; i++)
        if (contents.data[i] != '\r')
            text_append_bytes(&lines, &contents.data[i], 1);
    text_free(&contents);
    return ok ? text_finish(&lines, pool) : NULL;
}

/* One name for all the ways to spell a file's path. */
static const char *identity_of(const reader *r, const char *path) {
    char *resolved = r->built_in ? NULL : realpath(path, NULL);
    const char *identity = arena_string(r->pool, resolved ? resolved : path);
    free(resolved);
    return identity;
}

static bool read_file(reader *r, const char *path, int file, const char *contents, tl_error *err);

static bool include_file(reader *r, const token *quoted, tl_error *err) {
    size_t length = strlen(quoted->text);
    if (quoted->text[0] != '"' || length < 3)
        return token_error(quoted, err, "expected #include \"file\"; there are no system headers");
    if (r->files > MAX_FILES)
        return token_error(quoted, err, "more than %d includes", MAX_FILES);
    const char *name = arena_copy(r->pool, quoted->text + 1, length - 2);
    const char *folder = path_folder(r->pool, quoted->path);
    const embedded_file *built_in = r->built_in ? find_built_in(r->pool, folder, name) : NULL;
    const char *path = built_in ? built_in->path : find_on_disk(r, folder, name);
    if (!path)
        return token_error(quoted, err, "cannot find the included file '%s'", name);
    const char *identity = identity_of(r, path);
    if (string_list_find(&r->open, identity) >= 0 || string_list_find(&r->spent, identity) >= 0)
        return true;
    const char *contents = built_in ? built_in->data : read_whole(r->pool, path, err);
    if (!contents) {
        err->kind = ERROR_BUILD;
        return error_prefix(err, "%s:%d", quoted->path, quoted->line);
    }
    return read_file(r, path, r->files++, contents, err);
}

/* Marks the line from token `first` on as a directive, or carries it out. */
static bool take_directive(reader *r, size_t first, tl_error *err) {
    token *line = &r->tokens->items[first];
    size_t count = r->tokens->count - first;
    const char *name = count > 1 ? line[1].text : "";
    if (string_equal(name, "include")) {
        token quoted = line[MIN(2, count - 1)];
        r->tokens->count = first;
        return include_file(r, &quoted, err);
    }
    if (string_equal(name, "pragma") && count == 3 && token_is(&line[2], "once")) {
        ARRAY_PUSH(&r->spent, r->open.items[r->open.count - 1]);
        r->tokens->count = first;
        return true;
    }
    line->opens_directive = true;
    for (size_t i = 0; i < count; i++)
        line[i].directive = name;
    return true;
}

static bool read_file(reader *r, const char *path, int file, const char *contents, tl_error *err) {
    if (string_starts_with(contents, "\xEF\xBB\xBF"))
        contents += 3;
    cursor c = {.at = contents, .line_start = contents, .path = path, .file = file, .line = 1};
    ARRAY_PUSH(&r->open, identity_of(r, path));
    for (skip_space(&c); *c.at;) {
        size_t first = r->tokens->count;
        bool directive = *c.at == '#';
        if (!scan_line(r, &c, err) || (directive && !take_directive(r, first, err)))
            return false;
    }
    r->open.count--;
    return true;
}

/* A checkout's own copy of a built-in kernel takes its includes from the checkout. */
static bool is_built_in(const kernel_source *source, arena *pool) {
    tl_error ignored;
    if (!embedded_find(source->path))
        return false;
    const char *on_disk = read_whole(pool, source->path, &ignored);
    return !on_disk || !string_equal(on_disk, source->text);
}

/* Every branch of an #if starts at the same depth, so each may open a brace of its own. */
static bool measure_depths(token_list *tokens, tl_error *err) {
    int depth = 0, saved[MAX_CONDITIONALS], conditionals = 0;
    for (token *at = tokens->items; at->kind != TOKEN_END; at++) {
        if (at->opens_directive && string_starts_with(at->directive, "if")) {
            if (conditionals == MAX_CONDITIONALS)
                return token_error(at, err, "#if is nested too deeply");
            saved[conditionals++] = depth;
        } else if (at->opens_directive && token_among(at + 1, "elif else endif")) {
            if (!conditionals)
                return token_error(at, err, "#%s without #if", at->directive);
            if (token_is(at + 1, "endif"))
                conditionals--;
            else
                depth = saved[conditionals - 1];
        }
        if (!at->directive && token_is(at, "}") && --depth < 0)
            return token_error(at, err, "this '}' closes nothing");
        at->depth = depth;
        depth += !at->directive && token_is(at, "{");
    }
    return true;
}

bool tokens_read(const kernel_source *source, arena *pool, token_list *tokens, tl_error *err) {
    reader r = {source, pool, tokens, .built_in = is_built_in(source, pool), .files = 2};
    text macros = {0};
    for (size_t i = 0; i < source->macro_count; i++)
        text_printf(&macros, "#define %s %s\n", source->macros[i].name, source->macros[i].value);
    bool ok = read_file(&r, "<header>", 1, text_string(&macros), err) &&
              read_file(&r, source->path, 0, source->text, err);
    text_free(&macros);
    free(r.open.items);
    free(r.spent.items);
    token end = tokens->count ? tokens->items[tokens->count - 1] : (token){0};
    ARRAY_PUSH(tokens, (token){TOKEN_END, "", source->path, .line = end.file ? 1 : end.line});
    return ok && measure_depths(tokens, err);
}
