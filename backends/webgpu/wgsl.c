/* A WGSL kernel. The device gets its text, with all of WebGPU's checks; its SPIR-V only tells what
 * it takes. */
#include "backends/shared/wgsl/compiler.h"
#include "backends/shared/wgsl/relabel.h"
#include "backends/webgpu/device.h"
#include "backends/webgpu/wgsl_entry.h"

static void bind_resources(const spirv_module *module, const wgsl_outline *outline,
                           webgpu_function *function) {
    for (uint32_t id = 1; id < module->bound; id++) {
        const wgsl_resource *found = wgsl_resource_of(outline, &module->ids[id]);
        if (found)
            ARRAY_PUSH(
                &function->bindings,
                (webgpu_binding){found->group, found->binding, found->type,
                                 found->type == WGPU_BINDING_UNIFORM ? HOLDS_SCALARS : HOLDS_TENSOR,
                                 found->tensor});
    }
}

bool webgpu_build_wgsl(webgpu_device *dev, const kernel_source *source, webgpu_function *function,
                       function_info *info, text *log, tl_error *err) {
    arena pool = {0};
    wgsl_shader shader = {0};
    spirv_module module;
    text code = {0};
    bool ok = wgsl_compile(&pool, source, &shader, log, err) &&
              webgpu_examine(&pool, &shader.spirv, source, &module, function, info, err);
    if (ok) {
        bind_resources(&module, &shader.outline, function);
        const uint32_t *local = function->shader.local;
        bool is_watched =
            dev->watches_loops && loop_cap_needs_watch(&dev->base, spirv_has_loops(&module));
        wgsl_entry_write(&(wgsl_entry_request){&shader, &module, local[0] * local[1] * local[2],
                                               is_watched, webgpu_bind_watch(function)},
                         &code);
        webgpu_program program = {
            .code = &(wgpu_wgsl_source){{.type = WGPU_SOURCE_WGSL}, wgpu_string_of(code.data)},
            .entry = WGSL_OUTER_ENTRY,
            .overrides = shader.outline.overrides.items,
            .override_count = shader.outline.overrides.count};
        ok = webgpu_pipeline_create(dev, &program, function, err);
    }
    text_free(&code);
    text_free(&shader.spirv);
    arena_free(&pool);
    return ok;
}
