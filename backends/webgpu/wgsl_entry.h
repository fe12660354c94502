/* The entry that the device runs in place of a WGSL kernel's own, which it calls.
 *
 * Before that it zeroes the workgroup's variables, which WGSL promises and wgpu-native leaves out.
 * After it, where the driver caps loops, it runs the watch of loop_cap.h. */
#pragma once

#include "backends/shared/glsl/spirv_module.h"
#include "backends/shared/wgsl/compiler.h"

#define WGSL_OUTER_ENTRY "tlbench_entry"

typedef struct {
    const wgsl_shader *shader;
    const spirv_module *module; /* its SPIR-V */
    uint32_t threads;           /* in a group */
    bool is_watched;
    uint32_t watch_binding;
} wgsl_entry_request;

/* Appends the kernel's code, with its entry made a plain function, and then the new entry. */
void wgsl_entry_write(const wgsl_entry_request *request, text *out);
