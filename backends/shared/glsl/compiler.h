/* GLSL to SPIR-V: libshaderc where it loads, else glslang or glslc as a child process. */
#pragma once

#include "backends/shared/glsl/source.h"

typedef struct {
    int vulkan_minor;  /* the target is Vulkan 1.this */
    bool debug;        /* keep files and lines in the module, for the validation layers */
    const digest *key; /* for the cache; NULL leaves the cache alone */
} glsl_target;

/* With its version. NULL, with ERROR_UNAVAILABLE, where there is none. */
const char *glsl_compiler_name(tl_error *err);

/* Replaces the contents of `spirv`. Plain uniforms are gathered into a uniform block. An extension
 * or a limit that the compiler lacks is ERROR_UNSUPPORTED; any other fault is ERROR_BUILD. */
bool glsl_compile(const glsl_lines *lines, const glsl_target *target, text *spirv, bool *from_cache,
                  text *log, tl_error *err);
