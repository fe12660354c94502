/* GLSL as tokens, for the few declarations that are read or rewritten before compiling. Macros
 * are not expanded. */
#pragma once

#include "backends/shared/glsl/source.h"

typedef struct {
    const char *text; /* a name, a number or one other character; may be replaced */
    size_t line;
    bool spaced;   /* white space precedes it */
    bool in_macro; /* part of a #define */
} glsl_token;

typedef ARRAY(glsl_token) glsl_tokens;

/* Reads the code and the #define lines. */
void glsl_tokenize(arena *pool, const glsl_lines *lines, glsl_tokens *tokens);
/* Writes the tokens back into their lines. */
void glsl_untokenize(arena *pool, const glsl_tokens *tokens, glsl_lines *lines);

/* "" beyond either end. */
const char *glsl_token_text(const glsl_tokens *tokens, size_t at);
bool glsl_token_is(const glsl_tokens *tokens, size_t at, const char *word);
/* The first of the characters in `stops` outside any bracket opened from `at` on, or the end. */
size_t glsl_token_seek(const glsl_tokens *tokens, size_t at, const char *stops);
/* The value of tokens [first, end): sums and products of numbers, macros and constants. */
bool glsl_token_integer(const glsl_tokens *tokens, size_t first, size_t end, int64_t *value);
