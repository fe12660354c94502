#include "harness/spec/header_comment.h"

#include "base/text.h"

#include <string.h>

static const char *next_line(const char *line) {
    line += strcspn(line, "\n");
    return *line ? line + 1 : line;
}

static const char *skip_blanks(const char *c) {
    return c + strspn(c, " \t");
}

/* The end of the comment that starts at `start`; neighbouring // lines are one comment. */
static const char *comment_end(const char *start) {
    if (start[1] == '*') {
        const char *close = strstr(start + 2, "*/");
        while (close && close > start + 2 && close[-1] == '*') /* a banner's last line */
            close--;
        return close ? close : start + strlen(start);
    }
    const char *end = next_line(start);
    while (string_starts_with(skip_blanks(end), "//"))
        end = next_line(end);
    return end;
}

/* The line after the one that says "tlbench", or NULL. */
static const char *after_marker(const char *comment) {
    for (const char *line = comment; *line; line = next_line(line)) {
        const char *word = line + strspn(line, " \t/*!");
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

const char *header_comment_find(arena *pool, const char *source, int *first_line) {
    for (const char *c = source; (c = strchr(c, '/'));) {
        if (c[1] != '/' && c[1] != '*') {
            c++;
            continue;
        }
        const char *end = comment_end(c);
        bool marked = memmem(c, (size_t)(end - c), "tlbench", strlen("tlbench"));
        const char *comment = marked ? arena_copy(pool, c, (size_t)(end - c)) : "";
        const char *body = after_marker(comment);
        if (body) {
            *first_line = 1;
            for (const char *before = source; before < c + (body - comment); before++)
                *first_line += *before == '\n';
            return strip_margin(pool, body, c[1] == '*' ? "*" : "/");
        }
        c = *end && c[1] == '*' ? strchr(end, '/') + 1 : end;
    }
    return NULL;
}
