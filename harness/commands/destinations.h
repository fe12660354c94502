/* Where a command writes, and whether it may. */
#pragma once

#include "harness/model/kernel.h"

typedef struct {
    const char *database;
    const char *output, *dump; /* or NULL */
    bool stores_results;
    bool output_is_new; /* the command creates it, and so replaces nothing */
    string_list inputs; /* what the request names that may be a file to read */
} destinations;

/* Takes "file#name" too, and passes over NULL. */
void destinations_add_input(arena *pool, destinations *places, const char *name);
void destinations_add_inputs(arena *pool, destinations *places, const string_list *names);

/* Rejects a destination that cannot be written or would destroy something. Files that other files
 * name count once they have been read, so call it again then. No database may be open. */
bool destinations_check(const destinations *places, tl_error *err);
/* The same once kernels are loaded, with the files that their compilers' options name. */
bool destinations_check_kernels(const destinations *places, const kernel_list *kernels,
                                tl_error *err);
