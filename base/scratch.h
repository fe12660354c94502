/* A temporary folder that goes away with this process, however that ends. */
#pragma once

#include "base/text.h"

#include <sys/types.h>

typedef struct {
    const char *path; /* NULL until it is opened */
    int line;         /* whose end tells the keeper to remove it */
    pid_t keeper;
} scratch_folder;

bool scratch_open(arena *pool, scratch_folder *out, tl_error *err);
void scratch_close(scratch_folder *folder);
