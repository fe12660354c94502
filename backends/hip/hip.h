/* What the files of the HIP backend share. */
#pragma once

#include "backends/shared/stream/stream.h"

extern const backend hip_backend;
extern const cxx_compiler hip_compiler;

/* Opens "libamdhip64" or another library of ROCm 5 or later. */
void *rocm_open(const char *stem, tl_error *err);
void hip_compiler_name(char *out, size_t size);
/* That of the ROCm whose hiprtc is in use, or NULL. */
const char *hip_find_hipcc(arena *pool);
/* Compiles the device code of a source that may have host code too. */
bool hipcc_compile(arena *pool, const char *hipcc, const cxx_request *request, const char *tail,
                   compiled_kernel *out, tl_error *err);
bool code_object_list_kernels(arena *pool, compiled_kernel *compiled, kernel_list *kernels,
                              tl_error *err);
