/* A WebGPU device on the driver of driver/recorder.h. */
#pragma once

#include "backends/shared/glsl/spirv_module.h"
#include "backends/shared/wgpu/context.h"

/* One for the process. Else NULL, with ERROR_UNAVAILABLE. */
wgpu_context *recording_context(tl_error *err);
/* The module of the pipeline that was made on it last. */
bool recording_parse_last(arena *pool, spirv_module *module, tl_error *err);
