/* Gives the compiler's SPIR-V the user's files and lines, the bindings of wgsl_shader, and
 * workgroup variables that start as zeros. `out` must be empty. */
#pragma once

#include "backends/shared/glsl/spirv_module.h"
#include "backends/shared/wgsl/outline.h"

void wgsl_relabel(const spirv_module *module, const wgsl_text *source, const wgsl_outline *outline,
                  text *out);
/* What a global variable of the module was declared as, or NULL if it is no buffer. */
const wgsl_resource *wgsl_resource_of(const wgsl_outline *outline, const spirv_id *variable);
