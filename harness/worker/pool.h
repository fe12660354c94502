/* Device buffers, reused from case to case. */
#pragma once

#include "harness/worker/protocol.h"

typedef struct {
    device_buffer *buffer;
    size_t bytes;
} pooled_buffer;

typedef struct {
    device *dev;
    bool exact; /* no rounding up and no reuse, so that a sanitizer knows each buffer's end */
    ARRAY(pooled_buffer) idle; /* oldest first */
    size_t idle_bytes, held_bytes;
    pool_figures figures;
} buffer_pool;

bool pool_take(buffer_pool *pool, size_t bytes, pooled_buffer *out, tl_error *err);
/* Both accept an empty one. The second frees it rather than keep it for reuse. */
void pool_give_back(buffer_pool *pool, pooled_buffer *buffer);
void pool_discard(buffer_pool *pool, pooled_buffer *buffer);
/* Frees the oldest idle buffers until the rest take at most so many bytes. */
void pool_trim(buffer_pool *pool, size_t most_idle);
