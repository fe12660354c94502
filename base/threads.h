#pragma once

#include <stddef.h>

/* Calls `body` on each of `count` items of `size` bytes, all at once, and waits. For work that
 * mostly waits; parallel_for is for work that computes. */
void threads_for_each(void *items, size_t count, size_t size, void *(*body)(void *item));
