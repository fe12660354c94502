/* From an `entry` to the function that the simulator launches. It takes the header's arguments and
 * the size of the grid, works out the thread's positions, and calls the Metal kernel. */
#pragma once

#include "backends/sim/languages/metal_outline.h"
#include "source/kernel_source.h"

/* The function's name. */
#define METAL_ENTRY "__metal_entry"
/* Starts the source's last declaration, which holds an entry with template arguments, so that the
 * preprocessor expands their macros. */
#define METAL_ENTRY_MARK "__metal_named_entry"

typedef struct {
    const char *name;                    /* for results */
    const metal_declaration *chosen;     /* the entry comes after it */
    const metal_declaration *definition; /* of the kernel, which has the parameters' attributes */
    const char *head_and_body;
} metal_entry;

/* Reads the attributes, so it comes before the source is rewritten. An entry that the source lacks
 * is ERROR_BUILD, and a parameter that the simulator lacks is ERROR_UNSUPPORTED. */
bool metal_entry_choose(const metal_outline *outline, const kernel_source *source, metal_entry *out,
                        tl_error *err);
/* Its whole text in one line, once the tokens have been rewritten. */
const char *metal_entry_text(arena *pool, const metal_entry *entry);
