/* A WGSL source as wgpu-native is to get it, with lines that remember where they came from. */
#pragma once

#include "backends/backend.h"
#include "source/tokens.h"

typedef struct {
    const char *file;
    int number;
} wgsl_place;

/* All of it lives in the pool that it was read with. */
typedef struct {
    char *code;               /* without comments */
    ARRAY(wgsl_place) places; /* of each of its lines */
} wgsl_text;

/* WGSL has no preprocessor, so projects bring one that is like C's. If the source has directives,
 * or mentions a macro that it does not declare as an `override`, it goes through `cpp`. */
bool wgsl_source_read(arena *pool, const kernel_source *source, wgsl_text *out, text *log,
                      tl_error *err);
/* Of a line, counted from 1. Beyond the end it is the last line's. */
wgsl_place wgsl_place_of(const wgsl_text *source, long line);
