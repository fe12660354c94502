#include "harness/load/header_comment.h"

#include "source/lexer.h"

#include <string.h>

static const char *next_line(const char *line) {
    line += strcspn(line, "\n");
    return *line ? line + 1 : line;
}

static const char *skip_blanks(const char *c) {
    return c + strspn(c, " \t");
}

static bool is_block(lexeme comment) {
    return comment.start[1] == '*';
}

/* Of the lines from `start` on that all begin with `mark`. */
static const char *end_of_run(const char *start, const char *mark) {
    const char *end = next_line(start);
    while (string_starts_with(skip_blanks(end), mark))
        end = next_line(end);
    return end;
}

/* Where a comment's words end; neighbouring // lines are one comment. */
static const char *comment_end(lexeme comment) {
    const char *start = comment.start;
    if (comment.kind == TOKEN_FAULT)
        return comment.end;
    if (is_block(comment)) {
        const char *close = comment.end - strlen("*/");
        while (close > start + strlen("/*") && close[-1] == '*') /* a banner's last line */
            close--;
        return close;
    }
    return end_of_run(start, "//");
}

/* The line after the one that says "tlbench", or NULL. */
static const char *after_marker(const char *comment, const char *margin) {
    for (const char *line = comment; *line; line = next_line(line)) {
        const char *word = line + strspn(line, *margin == '-' ? " \t-" : " \t/*!#\"'");
        if (!string_starts_with(word, "tlbench"))
            continue;
        word += strlen("tlbench");
        word = skip_blanks(word + (*word == ':'));
        if (*word == '\n' || !*word)
            return next_line(line);
    }
    return NULL;
}

static bool every_line_starts_with(const char *body, char mark) {
    for (const char *line = body; *line; line = next_line(line)) {
        char first = *skip_blanks(line);
        if (first && first != '\n' && first != mark)
            return false;
    }
    return true;
}

static const char *strip_margin(arena *pool, const char *body, const char *mark) {
    if (!every_line_starts_with(body, *mark))
        return body;
    text out = {0};
    for (const char *line = body; *line; line = next_line(line)) {
        const char *start = skip_blanks(line);
        start += strspn(start, mark);
        text_append_bytes(&out, start, (size_t)(next_line(line) - start));
    }
    return text_finish(&out, pool);
}

/* Python's comment is a run of # lines, or a docstring. */
static const char *python_comment_end(const char *start) {
    if (*start != '#') {
        const char *close = strstr(start + 3, *start == '"' ? "\"\"\"" : "'''");
        return close ? close : start + strlen(start);
    }
    return end_of_run(start, "#");
}

static const char *body_of(arena *pool, const char *source, const char *start, const char *end,
                           const char *margin, int *first_line) {
    bool marked = memmem(start, (size_t)(end - start), "tlbench", strlen("tlbench"));
    const char *comment = marked ? arena_copy(pool, start, (size_t)(end - start)) : "";
    const char *body = after_marker(comment, margin);
    if (!body)
        return NULL;
    *first_line = 1;
    for (const char *before = source; before < start + (body - comment); before++)
        *first_line += *before == '\n';
    return strip_margin(pool, body, margin);
}

const char *header_comment_find_python(arena *pool, const char *source, int *first_line) {
    for (const char *line = source; *line;) {
        const char *end = line, *body = NULL;
        if (*line == '#' || string_starts_with(line, "\"\"\"") || string_starts_with(line, "'''")) {
            end = python_comment_end(line);
            if ((body = body_of(pool, source, line, end, "#", first_line)))
                return body;
        }
        line = *line == '#' ? end : next_line(end);
    }
    return NULL;
}

const char *header_comment_find_futhark(arena *pool, const char *source, int *first_line) {
    const char *body = NULL;
    for (const char *line = source, *end; *line && !body; line = end) {
        bool is_comment = string_starts_with(skip_blanks(line), "--");
        end = is_comment ? end_of_run(line, "--") : next_line(line);
        body = is_comment ? body_of(pool, source, line, end, "-", first_line) : NULL;
    }
    return body;
}

const char *header_comment_find(arena *pool, const char *source, int *first_line) {
    lexer in = lexer_open(source);
    const char *end = source, *body = NULL;
    for (lexeme piece; !body && (piece = lexer_next_or_comment(&in)).kind != TOKEN_END;) {
        if ((piece.kind != TOKEN_COMMENT && piece.kind != TOKEN_FAULT) || piece.start < end)
            continue;
        end = comment_end(piece);
        body = body_of(pool, source, piece.start, end, is_block(piece) ? "*" : "/", first_line);
    }
    return body;
}
