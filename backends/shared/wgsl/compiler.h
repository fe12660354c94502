/* WGSL to SPIR-V, by the compiler inside wgpu-native, on any machine. It needs no device. */
#pragma once

#include "backends/shared/wgsl/outline.h"

/* Starts as {0}. Free `spirv`; the rest lives in the pool. */
typedef struct {
    wgsl_text source;
    wgsl_outline outline;
    /* No index is clamped and no loop is bounded. Its lines are those of the user's files, and its
     * buffers are bound as those of GLSL: the n-th tensor is binding n of set 0. */
    text spirv;
} wgsl_shader;

/* What the compiler lacks is ERROR_UNSUPPORTED, and any other fault is ERROR_BUILD. */
bool wgsl_compile(arena *pool, const kernel_source *source, wgsl_shader *out, text *log,
                  tl_error *err);
