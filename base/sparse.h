/* Zeroed memory of any size, of which only the pages that are touched take room. */
#pragma once

#include <stddef.h>

/* NULL if there are too few addresses. */
void *sparse_try(size_t bytes);
/* Ends the process instead, as xmalloc does. */
void *sparse_alloc(size_t bytes) __attribute__((returns_nonnull));
/* `block` may be NULL. */
void sparse_free(void *block, size_t bytes);
