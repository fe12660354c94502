/* From the C of a starter's body to WGSL. */
#pragma once

#include "harness/draft/starter.h"

/* WGSL has no such type, so its elements lie in u32s, behind load_NAME and store_NAME. */
bool wgsl_is_packed(dtype type);
/* With an underscore if WGSL reserves it. */
const char *wgsl_name(arena *pool, const char *name);
/* What `float` becomes. */
const char *wgsl_real(const starter *s);
/* The body has one statement a line, indents by four, and has no `else` and no loop with two
 * counters. Its shared arrays go to `globals`. */
void wgsl_statements_write(const starter *s, const char *body, text *globals, text *out);
