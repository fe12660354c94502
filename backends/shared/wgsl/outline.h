/* What a WGSL module declares at its top level. A compiler forgets what the entry does not use, but
 * an unused buffer still takes its place among the arguments. */
#pragma once

#include "backends/shared/wgpu/api.h"
#include "backends/shared/wgsl/source.h"

enum { WGSL_MOST_GROUPS = 4 }; /* what every WebGPU device has */

typedef struct {
    const char *name;
    uint32_t group, binding;
    wgpu_binding_type type;
    uint32_t tensor; /* of a storage buffer: which of the tensors among the arguments it gets */
} wgsl_resource;

/* All of it lives in the pool that it was read with. */
typedef struct {
    ARRAY(wgsl_resource) resources; /* by group, and then by binding */
    ARRAY(wgpu_constant) overrides; /* those that the header sets */
    const token *tokens;
    const char *entry;
    const token *entry_start, *entry_name; /* its first attribute, and the token after `fn` */
} wgsl_outline;

/* `code` must be valid WGSL. `source` gives the entry's name, the macros and `spec`. */
bool wgsl_outline_read(arena *pool, const wgsl_text *code, const kernel_source *source,
                       wgsl_outline *out, tl_error *err);
/* Where the top level declares `name` after `before`, a keyword or the > of `var<...>`. Or NULL. */
const token *wgsl_outline_find(const wgsl_outline *outline, const char *before, const char *name);
/* From an @, to the token after that attribute. */
const token *wgsl_attribute_end(const token *at);
