/* C-like text as a list of tokens, without its comments and line ends. */
#pragma once

#include "source/lexer.h"

typedef struct {
    const char *path, *contents;
    int number; /* tells apart the files of one list, and two inclusions of one file */
} source_file;

typedef struct {
    token_kind kind;
    const char *text;        /* of a TOKEN_FAULT, what is wrong */
    const char *start, *end; /* where it stands in its file's contents */
    const char *path;
    int file; /* that file's number */
    int line, column;
    bool spaced;           /* white space precedes it */
    const char *directive; /* the one that it is part of ("define", "if"), or NULL */
    bool opens_directive;  /* it is that directive's # */
    int depth;             /* of braces, once measured; a brace itself counts as outside */
} token;

/* Starts as {0}, and the caller frees `items`. Strings come from the pool that it was read with.
 * A finished list ends in a TOKEN_END, which what walks it by pointer relies on. */
typedef ARRAY(token) token_list;

/* A finished list of one text, whose includes are not followed. */
token_list tokens_of(arena *pool, const char *code);
/* The same without directives and faults. */
token_list tokens_outside_directives(const token_list *all);

/* Appends the next logical line of `file`, which may be empty. False if the text has ended. */
bool tokens_add_line(arena *pool, const source_file *file, lexer *in, token_list *out);
void tokens_add_file(arena *pool, const source_file *file, token_list *out);
/* Appends the TOKEN_END, which stands in the last line of `file` that has a token. */
void tokens_finish(const source_file *file, token_list *tokens);
/* Sets each `depth`, as far as it can. Every branch of an #if starts at the same depth, so each may
 * open a brace of its own. */
bool tokens_measure_depths(token_list *tokens, tl_error *err);

bool token_is(const token *at, const char *spelling);
/* Whether its text is one of `words`, which are separated by single spaces. */
bool token_among(const token *at, const char *words);
/* The token after `at`, or the end again. */
const token *token_next(const token *at);
/* The first token among `stops` outside brackets, from `at` on; or an unmatched closing bracket. */
const token *tokens_seek(const token *at, const char *stops);
/* The tokens up to `end` in one line, with one space wherever they had any. */
const char *tokens_spell(arena *pool, const token *first, const token *end);

/* By position, in any list: "" beyond either end. */
const char *tokens_text_at(const token_list *tokens, size_t at);
bool tokens_have_at(const token_list *tokens, size_t at, const char *spelling);

/* Sets an ERROR_BUILD that names the token's file and line, and gives false. */
#define token_error(at, err, ...)                                                                  \
    (error_record(err, ERROR_BUILD, __VA_ARGS__),                                                  \
     error_prefix(err, "%s:%d", (at)->path, (at)->line))
