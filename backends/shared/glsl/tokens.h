/* GLSL as tokens, for the few declarations that are read or rewritten before compiling. Macros
 * are not expanded. */
#pragma once

#include "backends/shared/glsl/source.h"

/* Reads the code and the #define lines. A token's `line` is its line's place in `lines`, its text
 * may be replaced, and the list has no TOKEN_END. */
void glsl_tokenize(arena *pool, const glsl_lines *lines, token_list *tokens);
/* Writes the tokens back into their lines. */
void glsl_untokenize(arena *pool, const token_list *tokens, glsl_lines *lines);

/* The first of the characters in `stops` outside any bracket opened from `at` on, or the end. */
size_t glsl_token_seek(const token_list *tokens, size_t at, const char *stops);
/* The value of tokens [first, end): sums and products of numbers, macros and constants. */
bool glsl_token_integer(const token_list *tokens, size_t first, size_t end, int64_t *value);
