/* From a shader and its bindings to a compute pipeline. */
#include "backends/webgpu/device.h"

#include <stdlib.h>

enum { NO_RUNTIME_CHECKS = 0 };

uint32_t webgpu_bind_watch(webgpu_function *function) {
    uint32_t number = 0;
    FOR_EACH (binding, function->bindings)
        number = binding.group ? number : MAX(number, binding.number + 1);
    ARRAY_PUSH(&function->bindings,
               (webgpu_binding){0, number, WGPU_BINDING_STORAGE, .content = HOLDS_WATCH});
    return number;
}

static wgpu_layout create_layout(const webgpu_device *dev, webgpu_function *function) {
    wgpu_layout_entry *entries = xcalloc(function->bindings.count, sizeof(*entries));
    FOR_EACH (binding, function->bindings)
        function->group_count = MAX(function->group_count, binding.group + 1);
    for (uint32_t group = 0; group < function->group_count; group++) {
        wgpu_group_layout_descriptor descriptor = {.entries = entries};
        FOR_EACH (binding, function->bindings)
            if (binding.group == group)
                entries[descriptor.count++] = (wgpu_layout_entry){.binding = binding.number,
                                                                  .stages = WGPU_STAGE_COMPUTE,
                                                                  .buffer.type = binding.type};
        function->groups[group] =
            wgpu.DeviceCreateBindGroupLayout(dev->context.device, &descriptor);
    }
    free(entries);
    return wgpu.DeviceCreatePipelineLayout(
        dev->context.device,
        &(wgpu_layout_descriptor){
            .count = function->group_count,
            .groups = function->groups,
            .immediate_bytes = function->has_uniform_block ? 0 : function->shader.scalar_bytes});
}

bool webgpu_pipeline_create(webgpu_device *dev, const webgpu_program *program,
                            webgpu_function *function, tl_error *err) {
    wgpu_device owner = dev->context.device;
    wgpu_head shader = {.chain = program->code};
    wgpu_module module =
        program->is_trusted
            ? wgpu.DeviceCreateShaderModuleTrusted(owner, &shader, NO_RUNTIME_CHECKS)
            : wgpu.DeviceCreateShaderModule(owner, &shader);
    wgpu_layout layout = create_layout(dev, function);
    if (!dev->context.complaint.length) /* an invalid module would end the process */
        function->pipeline = wgpu.DeviceCreateComputePipeline(
            owner, &(wgpu_pipeline_descriptor){.layout = layout,
                                               .module = module,
                                               .entry = wgpu_string_of(program->entry),
                                               .constant_count = program->override_count,
                                               .constants = program->overrides});
    wgpu.PipelineLayoutRelease(layout);
    wgpu.ShaderModuleRelease(module);
    return wgpu_context_check(&dev->context, ERROR_UNSUPPORTED, err);
}

void webgpu_unload(device *base, device_function *handle) {
    webgpu_function *function = (webgpu_function *)handle;
    (void)base;
    if (!function)
        return;
    if (function->pipeline)
        wgpu.ComputePipelineRelease(function->pipeline);
    for (uint32_t group = 0; group < function->group_count; group++)
        wgpu.BindGroupLayoutRelease(function->groups[group]);
    free(function->bindings.items);
    text_free(&function->spirv);
    free(function);
}

bool webgpu_examine(arena *pool, const text *spirv, const kernel_source *source,
                    spirv_module *module, webgpu_function *function, function_info *info,
                    tl_error *err) {
    kernel_source specialized = *source; /* overrides are no longer in the SPIR-V */
    specialized.constant_count = 0;
    spirv_layout *layout = arena_alloc(pool, 1, sizeof(*layout));
    spirv_settings none = {0};
    bool ok = spirv_parse(pool, spirv->data, spirv->length, NULL, module, err) &&
              spirv_specialize(module, &specialized, &none, layout->shader.local, err) &&
              spirv_reflect(module, layout, err) && interface_describe(&layout->shader, info, err);
    free(none.items);
    if (!ok)
        return false;
    function->shader = layout->shader;
    function->has_uniform_block = layout->uniform_block != 0;
    string_copy(info->entry, sizeof(info->entry), module->entry_name);
    info->shared_bytes = layout->shared_bytes;
    return true;
}
