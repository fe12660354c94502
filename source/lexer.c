#include "source/lexer.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_RAW_DELIMITER = 16 };

/* Characters */

static bool is_name_character(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

/* Compilers allow blanks between the backslash and the line's end. */
static const char *skip_splices(const char *at) {
    while (*at == '\\') {
        const char *end = at + 1 + strspn(at + 1, " \t\r");
        if (*end != '\n')
            break;
        at = end + 1;
    }
    return at;
}

/* The character after the one at `at`, which is not the final NUL. */
static const char *following(const char *at) {
    return skip_splices(at + 1);
}

/* Each of these gets a lexeme's first character, and gives the place just after its last. */

static const char *name_end(const char *last) {
    while (is_name_character(*following(last)))
        last = following(last);
    return last + 1;
}

static const char *number_end(const char *last) {
    char exponent = *last == '0' && tolower((unsigned char)*following(last)) == 'x' ? 'p' : 'e';
    for (;;) {
        const char *next = following(last);
        bool is_sign = (*next == '+' || *next == '-') && tolower((unsigned char)*last) == exponent;
        bool is_separator = *next == '\'' && isxdigit((unsigned char)*following(next));
        if (!is_name_character(*next) && *next != '.' && !is_sign && !is_separator)
            return last + 1;
        last = next;
    }
}

/* NULL if `close` does not come in this line. */
static const char *quoted_end(const char *open, char close, bool has_escapes) {
    bool escaped = false;
    for (const char *at = following(open); *at && *at != '\n'; at = following(at)) {
        if (*at == close && !escaped)
            return at + 1;
        escaped = has_escapes && !escaped && *at == '\\';
    }
    return NULL;
}

/* Of C++'s R"mark(...)mark", or NULL if that is not what starts here. */
static const char *raw_string_end(const char *start) {
    const char *letter = start + (string_starts_with(start, "u8") ? 2 : !!strchr("uUL", *start));
    if (!string_starts_with(letter, "R\""))
        return NULL;
    const char *mark = letter + strlen("R\"");
    size_t length = strcspn(mark, "() \\\t\n");
    if (length > LONGEST_RAW_DELIMITER || mark[length] != '(')
        return NULL;
    for (const char *close = mark + length; (close = strchr(close, ')')); close++)
        if (strncmp(close + 1, mark, length) == 0 && close[1 + length] == '"')
            return close + length + 2;
    return NULL;
}

static const char *line_comment_end(const char *at) {
    while (*at && *at != '\n')
        at = following(at);
    return at;
}

/* NULL if it is never closed. */
static const char *block_comment_end(const char *start) {
    for (const char *star = following(start); (star = strchr(star + 1, '*'));)
        if (*following(star) == '/')
            return following(star) + 1;
    return NULL;
}

static lexeme span(token_kind kind, const char *start, const char *end) {
    return (lexeme){.kind = kind, .start = start, .end = end};
}

static lexeme recognise(const char *at) {
    if (!*at)
        return span(TOKEN_END, at, at);
    const char *end = NULL;
    char second = *following(at);
    if (*at == '\n')
        return span(TOKEN_LINE_END, at, at + 1);
    if (*at == '/' && second == '/')
        return span(TOKEN_COMMENT, at, line_comment_end(at));
    if (*at == '/' && second == '*')
        return (end = block_comment_end(at)) ? span(TOKEN_COMMENT, at, end)
                                             : span(TOKEN_FAULT, at, at + strlen(at));
    if (isdigit((unsigned char)*at) || (*at == '.' && isdigit((unsigned char)second)))
        return span(TOKEN_NUMBER, at, number_end(at));
    if ((end = *at == '"' || *at == '\'' ? quoted_end(at, *at, true) : raw_string_end(at)))
        return span(TOKEN_LITERAL, at, end);
    return is_name_character(*at) ? span(TOKEN_NAME, at, name_end(at))
                                  : span(TOKEN_OTHER, at, at + 1);
}

/* The lexer */

static void advance(lexer *in, const char *to) {
    for (; in->at < to; in->at++) {
        if (*in->at == '\n') {
            in->line++;
            in->line_start = in->at + 1;
        }
    }
}

lexer lexer_open(const char *code) {
    static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";
    code += string_starts_with(code, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    return (lexer){.at = code, .line_start = code, .line = 1, .spaced = true};
}

lexeme lexer_next_or_comment(lexer *in) {
    const char *start = skip_splices(in->at);
    for (; *start != '\n' && isspace((unsigned char)*start); start = following(start))
        in->spaced = true;
    advance(in, start);
    lexeme found = recognise(start);
    found.line = in->line;
    found.column = (int)(start - in->line_start);
    found.spaced = in->spaced;
    advance(in, found.end);
    in->spaced = found.kind == TOKEN_COMMENT || found.kind == TOKEN_LINE_END;
    return found;
}

lexeme lexer_next(lexer *in) {
    lexeme found = lexer_next_or_comment(in);
    while (found.kind == TOKEN_COMMENT)
        found = lexer_next_or_comment(in);
    return found;
}

bool lexer_accept(lexer *in, const char *spelling) {
    lexer ahead = *in;
    if (!lexeme_is(lexer_next(&ahead), spelling))
        return false;
    *in = ahead;
    return true;
}

char *lexer_file_name(lexer *in, arena *pool, bool *angled) {
    lexer ahead = *in;
    const char *open = lexer_next(&ahead).start;
    *angled = *open == '<';
    const char *end = *angled || *open == '"' ? quoted_end(open, *angled ? '>' : '"', false) : NULL;
    if (!end)
        return NULL;
    advance(in, end);
    in->spaced = false;
    return lexeme_text(pool, span(TOKEN_LITERAL, following(open), end - 1));
}

void lexer_skip_line(lexer *in) {
    for (token_kind kind = TOKEN_OTHER; kind != TOKEN_LINE_END && kind != TOKEN_END;)
        kind = lexer_next(in).kind;
}

bool lexeme_is(lexeme piece, const char *spelling) {
    for (const char *at = piece.start; at < piece.end; at = following(at))
        if (*at != *spelling++)
            return false;
    return !*spelling;
}

char *lexeme_text(arena *pool, lexeme piece) {
    char *copy = arena_alloc(pool, (size_t)(piece.end - piece.start) + 1, 1), *out = copy;
    for (const char *at = piece.start; at < piece.end; at = following(at))
        *out++ = *at;
    *out = '\0';
    return copy;
}

/* Whole texts */

size_t name_length(const char *at) {
    size_t length = 0;
    while (is_name_character(at[length]))
        length++;
    return length;
}

bool code_has_name(const char *code, const char *name) {
    lexer in = lexer_open(code);
    for (lexeme piece; (piece = lexer_next(&in)).kind != TOKEN_END;)
        if (lexeme_is(piece, name))
            return true;
    return false;
}

char *code_without_comments(arena *pool, const char *code) {
    char *copy = arena_string(pool, code);
    lexer in = lexer_open(code);
    for (lexeme piece; (piece = lexer_next_or_comment(&in)).kind != TOKEN_END;) {
        if (piece.kind != TOKEN_COMMENT && piece.kind != TOKEN_FAULT)
            continue;
        for (const char *at = piece.start; at < piece.end; at++)
            copy[at - code] = *at == '\n' ? '\n' : ' ';
    }
    return copy;
}

char *code_without_splices(arena *pool, const char *code) {
    const char *start = skip_splices(code);
    return lexeme_text(pool, span(TOKEN_OTHER, start, start + strlen(start)));
}
