/* Shared libraries opened at run time, so that one binary starts anywhere. */
#pragma once

#include "base/error.h"

#include <stddef.h>

typedef struct {
    const char *name;
    size_t offset; /* of its function pointer in the caller's table */
    bool optional; /* left NULL where the library lacks it */
} library_symbol;

/* Opens the first of `names` (ended by NULL) that loads, for the life of the process.
 * Fails with ERROR_UNAVAILABLE and the loader's reason. */
void *library_open(const char *const *names, tl_error *err);
/* Fills `table`. A missing required symbol is ERROR_UNAVAILABLE. */
bool library_bind(void *library, const library_symbol *symbols, size_t count, void *table,
                  tl_error *err);
