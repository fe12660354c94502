/* A batch is one command buffer and one submission. */
#include "backends/shared/glsl/host.h"
#include "backends/shared/glsl/loop_cap.h"
#include "backends/vulkan/device.h"

#include <stdio.h>
#include <stdlib.h>

enum { LARGEST_SCALAR_BLOCK = 65536 + 16, FEWEST_SETS = 512 };

static const VkPipelineStageFlags WORK_STAGES =
    VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;

static VkBuffer handle_of(buffer_range range) {
    return ((const vulkan_buffer *)range.buffer)->handle;
}

static const vulkan_function *function_of(const launch *call) {
    return (const vulkan_function *)call->function;
}

/* A block's size counts the padding after its last member. */
static size_t uniform_range(const vulkan_function *function) {
    return function->has_uniform_block ? ROUND_UP(MAX(function->shader.scalar_bytes, 1), 16) : 0;
}

static size_t uniform_room(const vulkan_device *dev, const vulkan_function *function) {
    return ROUND_UP(uniform_range(function), dev->adapter.limits.minUniformBufferOffsetAlignment);
}

static bool reserve_descriptors(vulkan_device *dev, uint32_t sets, uint32_t buffers,
                                tl_error *err) {
    if (!sets)
        return true;
    if (sets <= dev->set_room && buffers <= dev->buffer_room)
        return VK_TRY(err, ResetDescriptorPool, dev->handle, dev->descriptors, 0);
    sets = MAX(2 * sets, FEWEST_SETS);
    buffers = MAX(2 * buffers, 8 * FEWEST_SETS);
    vk.DestroyDescriptorPool(dev->handle, dev->descriptors, NULL);
    dev->descriptors = VK_NULL_HANDLE;
    dev->set_room = 0;
    VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, buffers},
                                    {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, sets}};
    VkDescriptorPoolCreateInfo create = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                         .maxSets = sets,
                                         .poolSizeCount = COUNT_OF(sizes),
                                         .pPoolSizes = sizes};
    if (!VK_TRY(err, CreateDescriptorPool, dev->handle, &create, NULL, &dev->descriptors))
        return false;
    dev->set_room = sets;
    dev->buffer_room = buffers;
    return true;
}

static bool reserve(vulkan_device *dev, const batch *work, tl_error *err) {
    uint32_t sets = 0, buffers = 0;
    size_t uniform_bytes = 0;
    for (size_t i = 0; i < work->count; i++) {
        if (work->commands[i].kind != COMMAND_LAUNCH)
            continue;
        const vulkan_function *function = function_of(&work->commands[i].launch);
        sets++;
        buffers += function->binding_count;
        uniform_bytes += uniform_room(dev, function);
    }
    if (uniform_bytes > (dev->uniforms ? dev->uniforms->bytes : 0)) {
        vulkan_buffer_destroy(dev, dev->uniforms);
        dev->uniforms = vulkan_buffer_create(dev, 2 * uniform_bytes, MEMORY_DEVICE, err);
        if (!dev->uniforms)
            return false;
    }
    return reserve_descriptors(dev, sets, buffers, err);
}

static void record_barrier(const vulkan_device *dev, bool for_host) {
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT,
        .dstAccessMask = for_host ? VK_ACCESS_HOST_READ_BIT
                                  : VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT |
                                        VK_ACCESS_UNIFORM_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT |
                                        VK_ACCESS_TRANSFER_WRITE_BIT};
    vk.CmdPipelineBarrier(dev->commands, WORK_STAGES,
                          for_host ? VK_PIPELINE_STAGE_HOST_BIT : WORK_STAGES, 0, 1, &barrier, 0,
                          NULL, 0, NULL);
}

/* Uniform blocks are all written first, outside the timed part. */
static void record_uniforms(const vulkan_device *dev, const batch *work, void *block) {
    size_t offset = 0;
    for (size_t i = 0; i < work->count; i++) {
        const launch *call = &work->commands[i].launch;
        if (work->commands[i].kind != COMMAND_LAUNCH || !function_of(call)->has_uniform_block)
            continue;
        const vulkan_function *function = function_of(call);
        if (!offset)
            record_barrier(dev, false);
        interface_pack_scalars(&function->shader, call, block);
        vk.CmdUpdateBuffer(dev->commands, dev->uniforms->handle, offset, uniform_range(function),
                           block);
        offset += uniform_room(dev, function);
    }
}

static VkDescriptorBufferInfo describe_binding(const vulkan_device *dev, const launch *call,
                                               uint32_t index, size_t uniform_offset) {
    const vulkan_function *function = function_of(call);
    const VkDescriptorSetLayoutBinding *binding = &function->bindings[index];
    if (binding->descriptorType == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER)
        return (VkDescriptorBufferInfo){dev->uniforms->handle, uniform_offset,
                                        uniform_range(function)};
    if (index >= function->tensor_count)
        return (VkDescriptorBufferInfo){dev->watch->handle, 0, VK_WHOLE_SIZE};
    const buffer_range *range = launch_binding(call, binding->binding);
    return range ? (VkDescriptorBufferInfo){handle_of(*range), range->offset, range->bytes}
                 : (VkDescriptorBufferInfo){dev->placeholder->handle, 0, VK_WHOLE_SIZE};
}

static bool bind_descriptors(const vulkan_device *dev, const launch *call, size_t uniform_offset,
                             tl_error *err) {
    const vulkan_function *function = function_of(call);
    VkDescriptorSetAllocateInfo allocate = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                            .descriptorPool = dev->descriptors,
                                            .descriptorSetCount = 1,
                                            .pSetLayouts = &function->set_layout};
    VkDescriptorSet set = VK_NULL_HANDLE;
    if (!VK_TRY(err, AllocateDescriptorSets, dev->handle, &allocate, &set))
        return false;
    VkDescriptorBufferInfo buffers[COUNT_OF(function->bindings)];
    VkWriteDescriptorSet writes[COUNT_OF(function->bindings)];
    for (uint32_t i = 0; i < function->binding_count; i++) {
        buffers[i] = describe_binding(dev, call, i, uniform_offset);
        writes[i] = (VkWriteDescriptorSet){.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                           .dstSet = set,
                                           .dstBinding = function->bindings[i].binding,
                                           .descriptorCount = 1,
                                           .descriptorType = function->bindings[i].descriptorType,
                                           .pBufferInfo = &buffers[i]};
    }
    vk.UpdateDescriptorSets(dev->handle, function->binding_count, writes, 0, NULL);
    vk.CmdBindDescriptorSets(dev->commands, VK_PIPELINE_BIND_POINT_COMPUTE, function->layout, 0, 1,
                             &set, 0, NULL);
    return true;
}

typedef struct {
    VkPipeline bound;
    size_t uniform_offset;
    void *scalars; /* room for any block of them */
} recording;

static bool record_launch(const vulkan_device *dev, const launch *call, recording *state,
                          tl_error *err) {
    const vulkan_function *function = function_of(call);
    if (state->bound != function->pipeline)
        vk.CmdBindPipeline(dev->commands, VK_PIPELINE_BIND_POINT_COMPUTE, function->pipeline);
    state->bound = function->pipeline;
    if (!bind_descriptors(dev, call, state->uniform_offset, err))
        return false;
    state->uniform_offset += uniform_room(dev, function);
    if (!function->has_uniform_block && function->shader.scalar_bytes) {
        interface_pack_scalars(&function->shader, call, state->scalars);
        vk.CmdPushConstants(dev->commands, function->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                            function->shader.scalar_bytes, state->scalars);
    }
    vk.CmdDispatch(dev->commands, (uint32_t)call->groups[0], (uint32_t)call->groups[1],
                   (uint32_t)call->groups[2]);
    return true;
}

static void record_transfer(const vulkan_device *dev, const command *step) {
    if (step->kind == COMMAND_FILL && step->fill.range.bytes)
        vk.CmdFillBuffer(dev->commands, handle_of(step->fill.range), step->fill.range.offset,
                         step->fill.range.bytes, step->fill.word);
    if (step->kind == COMMAND_COPY && step->copy.to.bytes) {
        VkBufferCopy region = {step->copy.from.offset, step->copy.to.offset, step->copy.to.bytes};
        vk.CmdCopyBuffer(dev->commands, handle_of(step->copy.from), handle_of(step->copy.to), 1,
                         &region);
    }
}

static void record_timestamp(const vulkan_device *dev, uint32_t query) {
    vk.CmdWriteTimestamp(dev->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, dev->timestamps,
                         query);
}

static bool record(vulkan_device *dev, const batch *work, tl_error *err) {
    static char scalars[LARGEST_SCALAR_BLOCK];
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    if (work->serial && work->serial == dev->recorded)
        return true;
    dev->recorded = 0;
    if (!VK_TRY(err, ResetCommandPool, dev->handle, dev->command_pool, 0) ||
        !reserve(dev, work, err) || !VK_TRY(err, BeginCommandBuffer, dev->commands, &begin))
        return false;
    bool timed = work->first_timed < work->count;
    recording state = {.scalars = scalars};
    if (timed)
        vk.CmdResetQueryPool(dev->commands, dev->timestamps, 0, 2);
    record_uniforms(dev, work, scalars);
    for (size_t i = 0; i < work->count; i++) {
        const command *step = &work->commands[i];
        record_barrier(dev, false);
        if (i == work->first_timed)
            record_timestamp(dev, 0);
        if (step->kind != COMMAND_LAUNCH)
            record_transfer(dev, step);
        else if (!record_launch(dev, &step->launch, &state, err))
            return false;
    }
    if (timed)
        record_timestamp(dev, 1);
    record_barrier(dev, true);
    bool ended = VK_TRY(err, EndCommandBuffer, dev->commands);
    dev->recorded = ended ? work->serial : 0;
    return ended;
}

static bool submit(vulkan_device *dev, tl_error *err) {
    VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                         .commandBufferCount = 1,
                         .pCommandBuffers = &dev->commands};
    return VK_TRY(err, ResetFences, dev->handle, 1, &dev->done) &&
           VK_TRY(err, QueueSubmit, dev->queue, 1, &info, dev->done) &&
           VK_TRY(err, WaitForFences, dev->handle, 1, &dev->done, VK_TRUE, UINT64_MAX);
}

static bool read_elapsed(const vulkan_device *dev, double *elapsed_ns, tl_error *err) {
    uint64_t ticks[2];
    if (!VK_TRY(err, GetQueryPoolResults, dev->handle, dev->timestamps, 0, 2, sizeof(ticks), ticks,
                sizeof(ticks[0]), VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT))
        return false;
    *elapsed_ns = (double)ticks_between(ticks[0], ticks[1], dev->adapter.timestamp_bits) *
                  dev->adapter.limits.timestampPeriod;
    return true;
}

bool vulkan_run(device *base, const batch *work, batch_result *result, tl_error *err) {
    vulkan_device *dev = (vulkan_device *)base;
    volatile loop_watch *watch = dev->watch ? dev->watch->mapped : NULL;
    loop_watch_reset(watch, base);
    bool ran = record(dev, work, err) && submit(dev, err);
    if (dev->sanitize) /* the layers print their findings with stdio */
        fflush(stdout);
    *result = (batch_result){.held = work->hold, .cut_short = watch && watch->mark};
    return ran && (work->first_timed >= work->count || read_elapsed(dev, &result->elapsed_ns, err));
}

bool vulkan_run_one(vulkan_device *dev, command one, tl_error *err) {
    batch untimed = {.commands = &one, .count = 1, .first_timed = 1};
    return record(dev, &untimed, err) && submit(dev, err);
}
