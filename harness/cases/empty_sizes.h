/* A source that compares a size with 0 expects that size to be 0 at times. */
#pragma once

#include "harness/model/kernel.h"

/* The sizes that it so compares, other than to refuse them. */
unsigned empty_sizes_find(const kernel *k);
