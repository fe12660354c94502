/* From preprocessed Metal to the C++ that clang compiles with prelude/metal.inc. Every token keeps
 * its file and its line. */
#pragma once

#include "base/text.h"
#include "source/kernel_source.h"

typedef struct {
    const char *unit;  /* all that clang is given */
    const char *entry; /* the kernel's name */
    bool has_coherent; /* some memory is declared coherent between groups */
} metal_rewriting;

/* Takes any text. The strings live in `pool`, and the errors are those of metal_entry_choose. */
bool metal_rewrite(arena *pool, const char *code, const kernel_source *source, metal_rewriting *out,
                   tl_error *err);
