/* SPIR-V to PTX. */
#pragma once

#include "backends/shared/glsl/source.h"
#include "backends/sim/languages/front_end.h"

/* Fills in `binary`, `symbol` and what `info` tells of the shader. `lines` are the GLSL that the
 * module was compiled from, or NULL. Any bytes are safe to pass. */
bool spirv_to_ptx(const translation_request *request, const void *bytes, size_t size,
                  const glsl_lines *lines, compiled_kernel *out, tl_error *err);
