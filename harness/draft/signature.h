/* What can be read of a file's kernels without compiling it. Includes are not followed, and only
 * macros that name a type or a number are understood. */
#pragma once

#include "source/kernel_source.h"
#include "source/tokens.h"

typedef enum {
    FORMAL_BUFFER,
    FORMAL_SHARED, /* an OpenCL __local pointer */
    FORMAL_SCALAR,
    FORMAL_UNBOUND, /* a binding that the shader does not declare */
    FORMAL_TYPE,    /* the last two are parameters of a template */
    FORMAL_CONSTANT,
} formal_kind;

/* A parameter, as declared. */
typedef struct {
    formal_kind kind;
    const char *name, *declaration;
    const char *preset; /* a template parameter's default, or NULL */
    bool read_only, write_only;
    bool has_type;
    dtype type; /* of a scalar, or of a buffer's elements */
    int64_t order;
    /* Of a value inside a struct or a vector, whose `declaration` is that of the whole parameter */
    bool is_member, is_lane;
    const char *opens; /* "struct(", if it is the first of one; else NULL */
    int closes;        /* how many end with it */
    bool is_map;       /* a buffer that comes as a tensor map */
} formal;

typedef ARRAY(formal) formal_list;

typedef struct {
    const char *name, *scope; /* "ops::" or "" */
    formal_list params, template_params;
    const char *local[3]; /* what the source says of its group size; NULL where nothing */
    bool fixes_local;     /* else `local` is only a bound or a default */
    const token *body, *body_end;
    /* Metal: the name of a parameter that is the thread's or the group's place in the grid */
    const token *position;
    bool positions_threads;
} signature;

typedef struct {
    arena *pool;
    language language;
    token_list all, code; /* the second lacks directives */
    ARRAY(signature) kernels;
} signature_file;

void signatures_read(arena *pool, language source, const char *path, const char *contents,
                     signature_file *out);
void signatures_free(signature_file *file);

/* For the readers. */

void signatures_read_shader(signature_file *file);
void signatures_read_wgsl(signature_file *file);
/* By `order`, and behind its equals. */
void signature_insert_in_order(formal_list *list, formal f);
/* The number that a macro or a constant stands for; else the token's own text. */
const char *signature_constant(const signature_file *file, const token *name);
formal signature_formal(const signature_file *file, const token *first, const token *end);
/* Appends a kernel's parameter, or all the values that it is made of. */
void signature_add_param(const signature_file *file, const token *first, const token *end,
                         formal_list *out);
/* Like tokens_seek, where < and > are brackets too. */
const token *signature_seek(const token *at, const char *stops);
