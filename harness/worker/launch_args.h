/* A job's arguments as a backend takes them, for each copy of its buffers. */
#pragma once

#include "harness/worker/guarded.h"

/* Starts as {0}. */
typedef struct {
    launch_arg *items; /* for each copy, for each stage */
    size_t per_copy;
    pooled_buffer pointed_at; /* holds the structs that are passed by pointer */
    arena memory;
} launch_args;

/* `buffers` are the job's, with `copies` copies each. */
bool launch_args_make(buffer_pool *pool, const job *j, const guarded_buffer *buffers, size_t copies,
                      launch_args *out, tl_error *err);
void launch_args_free(buffer_pool *pool, launch_args *args);
