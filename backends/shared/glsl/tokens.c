#include "backends/shared/glsl/tokens.h"

#include <stdlib.h>
#include <string.h>

enum { DEEPEST_NAME = 8 };

void glsl_tokenize(arena *pool, const glsl_lines *lines, token_list *tokens) {
    for (size_t line = 0; line < lines->count; line++) {
        const glsl_line *from = &lines->items[line];
        size_t first = tokens->count;
        tokens_add_file(pool, &(source_file){from->file, from->code, 0}, tokens);
        if (tokens_have_at(tokens, first, "#") && !tokens_have_at(tokens, first + 1, "define"))
            tokens->count = first;
        for (size_t i = first; i < tokens->count; i++)
            tokens->items[i].line = (int)line;
    }
}

void glsl_untokenize(arena *pool, const token_list *tokens, glsl_lines *lines) {
    for (size_t first = 0, end = 0; first < tokens->count; first = end) {
        const token *start = &tokens->items[first];
        while (end < tokens->count && tokens->items[end].line == start->line)
            end++;
        lines->items[start->line].code = tokens_spell(pool, start, tokens->items + end);
    }
}

static bool is_one_of(const token_list *tokens, size_t at, const char *characters) {
    const char *word = tokens_text_at(tokens, at);
    return word[0] && !word[1] && strchr(characters, word[0]);
}

size_t glsl_token_seek(const token_list *tokens, size_t at, const char *stops) {
    for (int depth = 0; at < tokens->count; at++) {
        if (depth <= 0 && is_one_of(tokens, at, stops))
            return at;
        depth += is_one_of(tokens, at, "([{") - is_one_of(tokens, at, ")]}");
    }
    return tokens->count;
}

static bool evaluate(const token_list *tokens, size_t first, size_t end, int depth, int64_t *value);

/* Takes the last definition before the use. */
static bool evaluate_name(const token_list *tokens, size_t use, int depth, int64_t *value) {
    for (size_t at = use; at-- > 0 && depth < DEEPEST_NAME;) {
        if (!tokens_have_at(tokens, at, tokens->items[use].text))
            continue;
        if (tokens_have_at(tokens, at - 2, "const") && tokens_have_at(tokens, at + 1, "="))
            return evaluate(tokens, at + 2, glsl_token_seek(tokens, at, ",;"), depth + 1, value);
        if (tokens_have_at(tokens, at - 1, "const")) /* as WGSL has it */
            return evaluate(tokens, glsl_token_seek(tokens, at, "=") + 1,
                            glsl_token_seek(tokens, at, ";"), depth + 1, value);
        if (tokens->items[at].directive && tokens_have_at(tokens, at - 1, "define")) {
            size_t end = at;
            while (end < tokens->count && tokens->items[end].line == tokens->items[at].line)
                end++;
            return evaluate(tokens, at + 1, end, depth + 1, value);
        }
    }
    return false;
}

static bool evaluate_factor(const token_list *tokens, size_t first, size_t end, int depth,
                            int64_t *value) {
    if (tokens_have_at(tokens, first, "(") && glsl_token_seek(tokens, first + 1, ")") + 1 == end)
        return evaluate(tokens, first + 1, end - 1, depth, value);
    if (first + 1 != end || first >= tokens->count)
        return false;
    const char *word = tokens->items[first].text;
    if (tokens->items[first].kind != TOKEN_NUMBER)
        return evaluate_name(tokens, first, depth, value);
    char *suffix = NULL;
    *value = strtoll(word, &suffix, 0);
    return !suffix[strspn(suffix, "uUi")];
}

static bool evaluate(const token_list *tokens, size_t first, size_t end, int depth,
                     int64_t *value) {
    size_t plus = glsl_token_seek(tokens, first, "+;");
    size_t split = plus < end ? plus : glsl_token_seek(tokens, first, "*;");
    if (split >= end)
        return evaluate_factor(tokens, first, end, depth, value) && *value <= INT32_MAX;
    int64_t left = 0, right = 0;
    if (!evaluate(tokens, first, split, depth, &left) ||
        !evaluate(tokens, split + 1, end, depth, &right))
        return false;
    *value = plus < end ? left + right : left * right;
    return *value <= INT32_MAX;
}

bool glsl_token_integer(const token_list *tokens, size_t first, size_t end, int64_t *value) {
    return evaluate(tokens, first, end, 0, value);
}
