#include "backends/shared/glsl/tokens.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_NAME = 8 };

void glsl_tokenize(arena *pool, const glsl_lines *lines, glsl_tokens *tokens) {
    for (size_t line = 0; line < lines->count; line++) {
        const char *code = lines->items[line].code;
        bool in_macro = glsl_directive(code, "define") != NULL;
        if (glsl_is_directive(code) && !in_macro)
            continue;
        for (bool spaced = false; *code;) {
            bool blank = isspace((unsigned char)*code);
            size_t length = MAX(glsl_word_length(code), 1);
            if (!blank)
                ARRAY_PUSH(tokens,
                           (glsl_token){arena_copy(pool, code, length), line, spaced, in_macro});
            spaced = blank;
            code += length;
        }
    }
}

void glsl_untokenize(arena *pool, const glsl_tokens *tokens, glsl_lines *lines) {
    text code = {0};
    for (size_t i = 0; i < tokens->count; i++) {
        const glsl_token *token = &tokens->items[i];
        text_printf(&code, "%s%s", token->spaced ? " " : "", token->text);
        if (i + 1 == tokens->count || token[1].line != token->line) {
            lines->items[token->line].code = arena_string(pool, text_string(&code));
            text_clear(&code);
        }
    }
    text_free(&code);
}

const char *glsl_token_text(const glsl_tokens *tokens, size_t at) {
    return at < tokens->count ? tokens->items[at].text : "";
}

bool glsl_token_is(const glsl_tokens *tokens, size_t at, const char *word) {
    return string_equal(glsl_token_text(tokens, at), word);
}

static bool is_one_of(const glsl_tokens *tokens, size_t at, const char *characters) {
    const char *word = glsl_token_text(tokens, at);
    return word[0] && !word[1] && strchr(characters, word[0]);
}

size_t glsl_token_seek(const glsl_tokens *tokens, size_t at, const char *stops) {
    for (int depth = 0; at < tokens->count; at++) {
        if (depth <= 0 && is_one_of(tokens, at, stops))
            return at;
        depth += is_one_of(tokens, at, "([{") - is_one_of(tokens, at, ")]}");
    }
    return tokens->count;
}

static bool evaluate(const glsl_tokens *tokens, size_t first, size_t end, int depth,
                     int64_t *value);

/* Takes the last definition before the use. */
static bool evaluate_name(const glsl_tokens *tokens, size_t use, int depth, int64_t *value) {
    for (size_t at = use; at-- > 0 && depth < DEEPEST_NAME;) {
        if (!glsl_token_is(tokens, at, tokens->items[use].text))
            continue;
        if (glsl_token_is(tokens, at - 2, "const") && glsl_token_is(tokens, at + 1, "="))
            return evaluate(tokens, at + 2, glsl_token_seek(tokens, at, ",;"), depth + 1, value);
        if (tokens->items[at].in_macro && glsl_token_is(tokens, at - 1, "define")) {
            size_t end = at;
            while (end < tokens->count && tokens->items[end].line == tokens->items[at].line)
                end++;
            return evaluate(tokens, at + 1, end, depth + 1, value);
        }
    }
    return false;
}

static bool evaluate_factor(const glsl_tokens *tokens, size_t first, size_t end, int depth,
                            int64_t *value) {
    if (glsl_token_is(tokens, first, "(") && glsl_token_seek(tokens, first + 1, ")") + 1 == end)
        return evaluate(tokens, first + 1, end - 1, depth, value);
    if (first + 1 != end || first >= tokens->count)
        return false;
    const char *word = tokens->items[first].text;
    if (!isdigit((unsigned char)*word))
        return evaluate_name(tokens, first, depth, value);
    char *suffix = NULL;
    *value = strtoll(word, &suffix, 0);
    return !suffix[strspn(suffix, "uU")];
}

static bool evaluate(const glsl_tokens *tokens, size_t first, size_t end, int depth,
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

bool glsl_token_integer(const glsl_tokens *tokens, size_t first, size_t end, int64_t *value) {
    return evaluate(tokens, first, end, 0, value);
}
