#include "backends/shared/wgsl/compiler.h"

#include "backends/shared/wgsl/messages.h"
#include "backends/shared/wgsl/recording.h"
#include "backends/shared/wgsl/relabel.h"

enum { NO_RUNTIME_CHECKS = 0 };

static bool check(wgpu_context *context, const wgsl_text *source, text *log, tl_error *err) {
    if (!context->complaint.length)
        return true;
    wgsl_messages_fail(source, context->complaint.data, log, err);
    text_clear(&context->complaint);
    return false;
}

/* wgpu-native writes SPIR-V only for a pipeline, once the entry and the overrides are known. */
static bool record(arena *pool, wgpu_context *context, wgpu_module module, wgsl_shader *out,
                   text *log, tl_error *err) {
    wgpu_pipeline pipeline = wgpu.DeviceCreateComputePipeline(
        context->device, &(wgpu_pipeline_descriptor){.module = module,
                                                     .entry = wgpu_string_of(out->outline.entry),
                                                     .constant_count = out->outline.overrides.count,
                                                     .constants = out->outline.overrides.items});
    wgpu.ComputePipelineRelease(pipeline);
    spirv_module recorded;
    if (!check(context, &out->source, log, err) || !recording_parse_last(pool, &recorded, err))
        return false;
    wgsl_relabel(&recorded, &out->source, &out->outline, &out->spirv);
    return true;
}

bool wgsl_compile(arena *pool, const kernel_source *source, wgsl_shader *out, text *log,
                  tl_error *err) {
    wgpu_context *context = recording_context(err);
    if (!context || !wgsl_source_read(pool, source, &out->source, log, err))
        return false;
    wgpu_wgsl_source code = {{.type = WGPU_SOURCE_WGSL}, wgpu_string_of(out->source.code)};
    wgpu_module module = wgpu.DeviceCreateShaderModuleTrusted(
        context->device, &(wgpu_head){&code, wgpu_string_of(WGSL_UNIT_NAME)}, NO_RUNTIME_CHECKS);
    bool ok = check(context, &out->source, log, err) &&
              wgsl_outline_read(pool, &out->source, source, &out->outline, err) &&
              record(pool, context, module, out, log, err);
    wgpu.ShaderModuleRelease(module);
    return ok;
}
