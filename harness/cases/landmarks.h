/* The constants at which a kernel may change its path: those of its header and of its source. */
#pragma once

#include "harness/model/kernel.h"

typedef struct {
    int64_t value;
    int param; /* the size that the source compares with it, or -1 */
} landmark;

typedef ARRAY(landmark) landmark_list;

/* The caller frees `items`. */
landmark_list landmarks_find(const kernel *k);
/* The sizes for which the source returns early if they are 0, and so expects them to be. */
unsigned landmarks_find_empty_sizes(const kernel *k);
