/* The names that a kernel's header defines with `define`, `let` and `tune`, or -D overrides. */
#pragma once

#include "harness/load/document.h"
#include "harness/model/kernel.h"

typedef struct {
    const char *name, *source, *where;
    bool is_macro;
    enum { NAME_UNREAD, NAME_READING, NAME_READ } state;
    const expr *value; /* NULL for plain text */
} header_name;

typedef struct {
    arena *pool;
    kernel *k;
    header_name *names;
    size_t count;
    uint64_t variables_read; /* by any expression so far */
    bool fatal;              /* the last error is one even in a macro, which may be plain text */
    integer_list landmarks;
} header_scope;

/* Collects and parses the names, and fills in the kernel's macros and overrides. */
bool header_scope_open(header_scope *scope, const node *header, const string_list *overrides,
                       tl_error *err);
/* Parses an expression over the op's, the device's and the header's names. */
const expr *header_expr(header_scope *scope, const char *source, const char *where, tl_error *err);
/* Gives the kernel its named options and landmarks, and frees the scope. */
void header_scope_close(header_scope *scope);

bool is_identifier(const char *word);
/* Whether a header must leave the name to the op. It may have those of extra tensors and options.
 */
bool header_name_is_taken(const op_spec *op, const char *name);
