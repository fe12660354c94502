#include "source/tokens.h"

#include <string.h>

enum { MAX_CONDITIONALS = 64 };

/* Making lists */

static token token_of(arena *pool, const source_file *file, lexeme piece) {
    bool is_fault = piece.kind == TOKEN_FAULT;
    return (token){.kind = piece.kind,
                   .text = is_fault ? "this comment is never closed" : lexeme_text(pool, piece),
                   .start = piece.start,
                   .end = piece.end,
                   .path = file->path,
                   .file = file->number,
                   .line = piece.line,
                   .column = piece.column,
                   .spaced = piece.spaced};
}

static void mark_directive(token *line, size_t count) {
    line->opens_directive = true;
    for (size_t i = 0; i < count && line[i].kind != TOKEN_FAULT; i++)
        line[i].directive = count > 1 ? line[1].text : "";
}

bool tokens_add_line(arena *pool, const source_file *file, lexer *in, token_list *out) {
    size_t first = out->count;
    lexeme piece;
    while ((piece = lexer_next(in)).kind != TOKEN_LINE_END && piece.kind != TOKEN_END)
        ARRAY_PUSH(out, token_of(pool, file, piece));
    if (tokens_have_at(out, first, "#"))
        mark_directive(&out->items[first], out->count - first);
    return piece.kind != TOKEN_END || out->count > first;
}

void tokens_add_file(arena *pool, const source_file *file, token_list *out) {
    lexer in = lexer_open(file->contents);
    while (tokens_add_line(pool, file, &in, out))
        continue;
}

void tokens_finish(const source_file *file, token_list *tokens) {
    const token *last = tokens->count ? &tokens->items[tokens->count - 1] : NULL;
    token end = {TOKEN_END, "", .path = file->path, .file = file->number,
                 .line = last && last->file == file->number ? last->line : 1};
    ARRAY_PUSH(tokens, end);
}

token_list tokens_of(arena *pool, const char *code) {
    source_file file = {.path = "", .contents = code};
    token_list tokens = {0};
    tokens_add_file(pool, &file, &tokens);
    tokens_finish(&file, &tokens);
    return tokens;
}

token_list tokens_outside_directives(const token_list *all) {
    token_list code = {0};
    const token *at = all->items;
    for (; at->kind != TOKEN_END; at++)
        if (!at->directive && at->kind != TOKEN_FAULT)
            ARRAY_PUSH(&code, *at);
    ARRAY_PUSH(&code, *at);
    return code;
}

bool tokens_measure_depths(token_list *tokens, tl_error *err) {
    int depth = 0, saved[MAX_CONDITIONALS], conditionals = 0;
    for (token *at = tokens->items; at->kind != TOKEN_END; at++) {
        if (at->opens_directive && string_starts_with(at->directive, "if")) {
            if (conditionals == MAX_CONDITIONALS)
                return token_error(at, err, "#if is nested too deeply");
            saved[conditionals++] = depth;
        } else if (at->opens_directive && at[1].directive &&
                   token_among(at + 1, "elif else endif")) {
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

/* Reading them */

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

const token *tokens_seek(const token *at, const char *stops) {
    for (int depth = 0; at->kind != TOKEN_END; at++) {
        if (!depth && token_among(at, stops))
            break;
        depth += token_among(at, "( [ {") - token_among(at, ") ] }");
        if (depth < 0)
            break;
    }
    return at;
}

const char *tokens_spell(arena *pool, const token *first, const token *end) {
    text out = {0};
    for (const token *at = first; at < end; at++) {
        text_append(&out, at > first && at->spaced ? " " : "");
        text_append(&out, at->text);
    }
    return text_finish(&out, pool);
}

const char *tokens_text_at(const token_list *tokens, size_t at) {
    return at < tokens->count ? tokens->items[at].text : "";
}

bool tokens_have_at(const token_list *tokens, size_t at, const char *spelling) {
    return string_equal(tokens_text_at(tokens, at), spelling);
}
