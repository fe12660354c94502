/* The constants at which a kernel may change its path: those of its header and of its source. */
#pragma once

#include "harness/model/kernel.h"
#include "source/tokens.h"

typedef struct {
    int64_t value;
    int param; /* the size that the source compares with it, or -1 */
} landmark;

typedef ARRAY(landmark) landmark_list;

/* The caller frees `items`. */
landmark_list landmarks_find(const kernel *k);
/* The source's tokens, with one for each sign of comparison. The caller frees `items`. */
token_list landmarks_words(arena *pool, const kernel *k);
/* The size that has this name in any case, or -1. */
int landmarks_size_named(const op_spec *op, const char *name);
