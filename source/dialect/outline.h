/* What the translator must know of a source: its kernels and its other file-level definitions. */
#pragma once

#include "source/dialect/tokens.h"

typedef struct {
    const token *name;
    const token *access; /* in, out or inout; NULL for a scalar */
    dtype type;          /* with T resolved */
} outline_param;

typedef struct {
    const token *start, *name, *open, *close; /* `kernel`, its name and its body's braces */
    outline_param *params;
    int param_count;
} outline_kernel;

typedef enum { DEFINITION_FUNCTION, DEFINITION_CONSTANT, DEFINITION_STRUCT } definition_kind;

typedef struct {
    definition_kind kind;
    const token *start, *name;
} outline_definition;

/* Starts as {0}. Both lists are in the order of the source. */
typedef struct {
    ARRAY(outline_kernel) kernels;
    ARRAY(outline_definition) definitions;
    const outline_kernel *entry;
} outline;

/* Also rejects what would compile for some targets only, where tokens alone can tell. */
bool outline_read(const kernel_source *source, const token_list *tokens, arena *pool, outline *out,
                  tl_error *err);
void outline_free(outline *file);

bool outline_starts_shared(const token *at);
/* Whether a name has to be changed to be free in every target language. */
bool outline_name_clashes(const outline *file, const token *name);
