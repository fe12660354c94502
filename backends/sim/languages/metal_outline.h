/* The declarations of a Metal source that has been preprocessed, as far as finding its kernels and
 * rewriting it need them. It takes any text, and leaves what it cannot follow to the compiler. */
#pragma once

#include "source/tokens.h"

/* From `first` up to `end`. Both are NULL for none. */
typedef struct {
    token *first, *end;
} token_span;

typedef struct {
    token_span all;
    token_span name;   /* of a function, with any template arguments */
    token_span params; /* between the parentheses */
    token *body;       /* its first brace, or NULL */
    const char *scope; /* "" or "outer::inner::" */
    bool is_template, is_instantiation;
    bool is_kernel, is_other_stage; /* the second is a vertex function or the like */
} metal_declaration;

/* Its strings live in `pool`. Rewriting changes the tokens' `text`. */
typedef struct {
    arena *pool;
    const char *code;
    token_list tokens;                     /* without directives */
    ARRAY(metal_declaration) declarations; /* those outside functions and classes */
} metal_outline;

metal_outline metal_outline_read(arena *pool, const char *code);
void metal_outline_free(metal_outline *outline);

/* The token after the bracket that closes the one at `open`, or the end of the list. */
token *metal_after_brackets(token *open);
/* The token after the declaration or member that starts at `first`, which is before `limit`. */
token *metal_declaration_end(token *first, const token *limit);
/* The token after `at`, or after the brackets of any kind that open there. */
token *metal_step(token *at, const token *limit);

bool metal_opens_attributes(const token *at);
/* The name of the first attribute of a span that stands outside brackets and is among `names`, or
 * that is not among them. Else NULL. */
token *metal_attribute(token_span span, const char *names);
token *metal_other_attribute(token_span span, const char *names);
/* What an attribute has in parentheses. */
token_span metal_attribute_value(token *name);
/* The name that a variable or a parameter declares, or NULL. */
token *metal_declared_name(token_span span);
const char *metal_spell(arena *pool, token_span span);

/* Changing tokens */

/* Text for a token, which makes clang report this in its place. */
#define METAL_ERROR(message) " _Pragma(\"GCC error \\\"" message "\\\"\") "
#define METAL_LACKS(what) METAL_ERROR("the simulator lacks " what)

/* Takes tokens out, with the pragmas between them. */
void metal_drop(token_span span);
bool metal_is_dropped(const token *at);
