/* A portable source as tokens: comments dropped, includes resolved, macros not expanded. */
#pragma once

#include "base/text.h"
#include "source/kernel_source.h"

typedef enum { TOKEN_NAME, TOKEN_NUMBER, TOKEN_OTHER, TOKEN_END } token_kind;

typedef struct {
    token_kind kind;
    const char *text; /* operators come one character at a time */
    const char *path;
    int file; /* 0 for the source itself */
    int line, column;
    bool spaced;           /* white space precedes it */
    const char *directive; /* the one that it is part of ("define", "if"), or NULL */
    bool opens_directive;  /* it is that directive's # */
    int depth;             /* of braces; a brace itself counts as outside */
} token;

/* Ends in a TOKEN_END. */
typedef ARRAY(token) token_list;

/* Reads source->macros, as directives, and then the source. The caller frees tokens->items. */
bool tokens_read(const kernel_source *source, arena *pool, token_list *tokens, tl_error *err);

bool token_is(const token *at, const char *spelling);
/* Whether its text is one of `words`, which are separated by single spaces. */
bool token_among(const token *at, const char *words);
/* The token after `at`, or the end again. */
const token *token_next(const token *at);

/* Sets an ERROR_BUILD that names the token's file and line, and gives false. */
#define token_error(at, err, ...)                                                                  \
    (error_record(err, ERROR_BUILD, __VA_ARGS__),                                                  \
     error_prefix(err, "%s:%d", (at)->path, (at)->line))
