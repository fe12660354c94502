/* From GLSL or SPIR-V to a compute pipeline. */
#include "backends/shared/glsl/compiler.h"
#include "backends/shared/glsl/loop_cap.h"
#include "backends/shared/glsl/spirv.h"
#include "backends/shared/glsl/uniforms.h"
#include "backends/vulkan/device.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    arena pool;
    glsl_lines lines;
    text compiled, patched;
    spirv_module module;
    spirv_settings settings;
    spirv_layout layout;
    uint32_t subgroup_size; /* as in kernel_source */
} build_state;

static bool load_module(const vulkan_device *dev, const kernel_source *source, build_state *state,
                        function_info *info, text *log, tl_error *err) {
    if (source->language == LANGUAGE_SPIRV)
        return spirv_parse(&state->pool, source->text, source->size, source->entry, &state->module,
                           err);
    glsl_target target = {.vulkan_minor = (int)VK_API_VERSION_MINOR(dev->adapter.version),
                          .debug = dev->sanitize,
                          .key = source->cacheable ? &source->key : NULL};
    return glsl_source_read(&state->pool, source, &state->lines, err) &&
           glsl_compile(&state->lines, &target, &state->compiled, &info->from_cache, log, err) &&
           spirv_parse(&state->pool, state->compiled.data, state->compiled.length, NULL,
                       &state->module, err);
}

static bool within(int64_t needed, int64_t limit, const char *what, tl_error *err) {
    return needed <= limit ||
           error_set_kind(err, ERROR_UNSUPPORTED,
                          "the shader needs %" PRId64 " %s and the device has %" PRId64, needed,
                          what, limit);
}

static int64_t group_threads(const shader_interface *shader) {
    return (int64_t)shader->local[0] * shader->local[1] * shader->local[2];
}

static bool check_limits(const vulkan_device *dev, const build_state *state, tl_error *err) {
    const device_info *info = &dev->base.info;
    const shader_interface *shader = &state->layout.shader;
    const VkPhysicalDeviceLimits *limits = &dev->adapter.limits;
    uint32_t minor = state->module.version >> 8 & 0xFF;
    if (minor > (dev->adapter.version >= VK_API_VERSION_1_3 ? 6 : 5))
        return error_set_kind(err, ERROR_UNSUPPORTED, "the device lacks SPIR-V 1.%u", minor);
    for (int i = 0; i < 3; i++)
        if (!within(shader->local[i], info->max_local_size[i], "threads along a group's side", err))
            return false;
    return within(group_threads(shader), info->max_local, "threads in a group", err) &&
           within(state->layout.shared_bytes, info->max_shared, "bytes of shared memory", err) &&
           (state->layout.uniform_block
                ? within(shader->scalar_bytes, MIN(limits->maxUniformBufferRange, 65536),
                         "bytes of uniforms", err)
                : within(shader->scalar_bytes, limits->maxPushConstantsSize,
                         "bytes of push constants", err));
}

static bool examine(const vulkan_device *dev, const kernel_source *source, build_state *state,
                    function_info *info, tl_error *err) {
    shader_interface *shader = &state->layout.shader;
    if (!vulkan_features_check(&dev->adapter.features, dev->adapter.subgroup_ops, &state->module,
                               err) ||
        !spirv_specialize(&state->module, source, &state->settings, shader->local, err) ||
        !spirv_reflect(&state->module, &state->layout, err) || !check_limits(dev, state, err) ||
        !vulkan_matrices_check(dev, &state->module, err))
        return false;
    if (state->layout.has_plain_uniforms &&
        !glsl_uniforms_order(&state->pool, &state->lines, shader, err))
        return false;
    string_copy(info->entry, sizeof(info->entry), state->module.entry_name);
    info->shared_bytes = state->layout.shared_bytes;
    info->watches_loops = dev->watch != NULL;
    return interface_describe(shader, info, err);
}

static uint32_t add_binding(vulkan_function *function, uint32_t number, VkDescriptorType type) {
    function->bindings[function->binding_count++] =
        (VkDescriptorSetLayoutBinding){number, type, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    return number;
}

/* The uniform block moves behind the tensors: OpenGL numbers the two apart, so they may clash. */
static void assign_bindings(const vulkan_device *dev, build_state *state,
                            vulkan_function *function) {
    spirv_changes changes = {.uniform_block = state->layout.uniform_block,
                             .watch_loops =
                                 dev->watch &&
                                 loop_cap_needs_watch(&dev->base, spirv_has_loops(&state->module))};
    uint32_t next = 0;
    function->shader = state->layout.shader;
    for (uint32_t i = 0; i < MAX_ARGS; i++)
        if (function->shader.declared[i])
            next = add_binding(function, i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER) + 1;
    function->tensor_count = function->binding_count;
    function->has_uniform_block = changes.uniform_block != 0;
    if (changes.uniform_block)
        changes.uniform_binding = add_binding(function, next++, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER);
    if (changes.watch_loops)
        changes.watch_binding = add_binding(function, next, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
    spirv_patch(&state->module, &changes, &state->patched);
}

static bool create_layout(const vulkan_device *dev, vulkan_function *function, tl_error *err) {
    VkDescriptorSetLayoutCreateInfo set = {.sType =
                                               VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                           .bindingCount = function->binding_count,
                                           .pBindings = function->bindings};
    VkPushConstantRange pushed = {VK_SHADER_STAGE_COMPUTE_BIT, 0, function->shader.scalar_bytes};
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .setLayoutCount = 1,
                                         .pSetLayouts = &function->set_layout,
                                         .pushConstantRangeCount =
                                             pushed.size && !function->has_uniform_block,
                                         .pPushConstantRanges = &pushed};
    return within(function->binding_count - function->has_uniform_block,
                  dev->adapter.limits.maxPerStageDescriptorStorageBuffers, "buffers", err) &&
           VK_TRY(err, CreateDescriptorSetLayout, dev->handle, &set, NULL, &function->set_layout) &&
           VK_TRY(err, CreatePipelineLayout, dev->handle, &layout, NULL, &function->layout);
}

static VkSpecializationInfo specialization(build_state *state) {
    const spirv_settings *settings = &state->settings;
    VkSpecializationMapEntry *entries =
        arena_alloc(&state->pool, settings->count + 1, sizeof(*entries));
    for (size_t i = 0; i < settings->count; i++)
        entries[i] = (VkSpecializationMapEntry){
            settings->items[i].id,
            (uint32_t)(i * sizeof(spirv_setting) + offsetof(spirv_setting, bits)),
            settings->items[i].size};
    return (VkSpecializationInfo){(uint32_t)settings->count, entries,
                                  settings->count * sizeof(spirv_setting), settings->items};
}

/* Makes subgroups as wide as the source or else device_info says, and full where the group's shape
 * allows. */
static bool control_subgroups(const vulkan_device *dev, const build_state *state,
                              VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *required,
                              VkPipelineShaderStageCreateInfo *stage, tl_error *err) {
    enum { COMPUTE_FULL_SUBGROUPS = 1 };
    const vulkan_adapter *adapter = &dev->adapter;
    const shader_interface *shader = &state->layout.shader;
    uint32_t size = adapter->subgroup_sizes.maxSubgroupSize;
    if (!state->subgroup_size && !vulkan_module_uses_subgroups(&state->module))
        return true;
    if (adapter->pins_subgroup_size) {
        size = state->subgroup_size ? state->subgroup_size : (uint32_t)dev->base.info.subgroup_size;
        required->requiredSubgroupSize = size;
        stage->pNext = required;
        if (!within(CEIL_DIV(group_threads(shader), size),
                    adapter->subgroup_sizes.maxComputeWorkgroupSubgroups, "subgroups in a group",
                    err))
            return false;
    }
    if (adapter->features.groups[FEATURES_SIZE_CONTROL].flags[COMPUTE_FULL_SUBGROUPS] && size &&
        shader->local[0] % size == 0)
        stage->flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    return true;
}

static bool create_pipeline(const vulkan_device *dev, build_state *state, vulkan_function *function,
                            tl_error *err) {
    VkShaderModuleCreateInfo module = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                       .codeSize = state->patched.length,
                                       .pCode = (const uint32_t *)(void *)state->patched.data};
    VkSpecializationInfo constants = specialization(state);
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo required = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO};
    VkComputePipelineCreateInfo create = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .flags = vulkan_has_statistics(dev) ? VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR : 0,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = state->module.entry_name,
                  .pSpecializationInfo = constants.mapEntryCount ? &constants : NULL},
        .layout = function->layout};
    if (!control_subgroups(dev, state, &required, &create.stage, err))
        return false;
    bool made = VK_TRY(err, CreateShaderModule, dev->handle, &module, NULL, &create.stage.module);
    if (made) {
        made = VK_TRY(err, CreateComputePipelines, dev->handle, VK_NULL_HANDLE, 1, &create, NULL,
                      &function->pipeline);
        vk.DestroyShaderModule(dev->handle, create.stage.module, NULL);
    }
    if (made || err->kind != ERROR_FAILED)
        return made;
    err->kind = ERROR_BUILD;
    return error_prefix(err, "the driver rejects the shader");
}

/* lavapipe compiles at the first dispatch, for longer than a launch may take if the shader is
 * large. A dispatch of no groups makes that part of the build. */
static bool finish_compiling(vulkan_device *dev, vulkan_function *function, tl_error *err) {
    command empty = {COMMAND_LAUNCH, .launch = {.function = (device_function *)function}};
    return !dev->base.info.on_cpu || vulkan_run_one(dev, empty, err);
}

device_function *vulkan_build(device *base, const kernel_source *source, function_info *info,
                              text *log, tl_error *err) {
    vulkan_device *dev = (vulkan_device *)base;
    vulkan_function *function = xcalloc(1, sizeof(*function));
    build_state state = {.subgroup_size = source->subgroup_size};
    bool ok =
        load_module(dev, source, &state, info, log, err) && examine(dev, source, &state, info, err);
    if (ok)
        assign_bindings(dev, &state, function);
    ok = ok && create_layout(dev, function, err) && create_pipeline(dev, &state, function, err) &&
         finish_compiling(dev, function, err);
    if (ok)
        vulkan_read_statistics(dev, function->pipeline, info);
    free(state.lines.items);
    free(state.settings.items);
    text_free(&state.compiled);
    text_free(&state.patched);
    arena_free(&state.pool);
    if (ok)
        return (device_function *)function;
    vulkan_unload(base, (device_function *)function);
    return NULL;
}

void vulkan_unload(device *base, device_function *handle) {
    vulkan_function *function = (vulkan_function *)handle;
    if (!function)
        return;
    VkDevice owner = ((vulkan_device *)base)->handle;
    vk.DestroyPipeline(owner, function->pipeline, NULL);
    vk.DestroyPipelineLayout(owner, function->layout, NULL);
    vk.DestroyDescriptorSetLayout(owner, function->set_layout, NULL);
    free(function);
}
