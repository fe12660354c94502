/* From a module as clang made it to the one that is turned into PTX. */
#pragma once

#include "backends/sim/languages/clang_body.h"

/* The files of the preludes have this before their names. */
#define PRELUDE_MARK "<simulator>/"

/* Whether a file is the simulator's, the compiler's or the system's. */
bool is_library_file(const char *path);

/* Writes the entry and what it uses, to be inlined into it. What the simulator lacks is
 * ERROR_UNSUPPORTED, and a function that the source only declares is ERROR_BUILD. */
bool rewrite_module(rewriting *build, const ir_symbol *entry, text *out, tl_error *err);
/* Adds the arrays that the module left to PTX, and the source's names. */
void rewrite_ptx(rewriting *build, const ir_symbol *entry, const char *ptx, text *out);
