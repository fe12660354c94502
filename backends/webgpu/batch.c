/* A batch is one submission, with a compute pass before the clock is read and one while it runs. */
#include "backends/shared/glsl/host.h"
#include "backends/webgpu/device.h"

#include <stdlib.h>

enum { LARGEST_SCALAR_BLOCK = 65536 + 16 };
/* WebGPU does not say where its counter wraps round. Vulkan promises this many bits: a minute. */
enum { LEAST_TIMESTAMP_BITS = 36 };

/* As it is copied to the staging buffer. */
typedef struct {
    uint64_t ticks[2];
    loop_watch watch;
} batch_report;

typedef struct {
    webgpu_device *dev;
    arena pool;
    wgpu_encoder encoder;
    size_t uniform_offset;
    void *scalars; /* room for any block of them */
} recording;

static const webgpu_function *function_of(const launch *call) {
    return (const webgpu_function *)call->function;
}

static size_t uniform_room(const webgpu_device *dev, const webgpu_function *function) {
    size_t bytes = function->has_uniform_block ? MAX(function->shader.scalar_bytes, 1) : 0;
    return ROUND_UP(bytes, dev->card.limits.uniform_alignment);
}

/* A binding must cover the padding after a block's last member, which @size can make any length. */
static size_t uniform_range(const webgpu_device *dev) {
    return MIN(dev->card.limits.uniform_range, 65536);
}

static bool reserve_uniforms(webgpu_device *dev, const batch *work, tl_error *err) {
    size_t bytes = 0;
    for (const command *step = work->commands; step < work->commands + work->count; step++)
        bytes += step->kind == COMMAND_LAUNCH ? uniform_room(dev, function_of(&step->launch)) : 0;
    if (bytes <= dev->uniform_bytes)
        return true;
    webgpu_buffer_release(dev->uniforms);
    dev->uniforms = webgpu_buffer_create(dev, 2 * bytes + uniform_range(dev),
                                         WGPU_USE_UNIFORM | WGPU_USE_COPY_TO, err);
    dev->uniform_bytes = dev->uniforms ? 2 * bytes : 0;
    return dev->uniforms != NULL;
}

static wgpu_group_entry describe_binding(const recording *state, const launch *call,
                                         webgpu_binding binding) {
    const webgpu_device *dev = state->dev;
    const buffer_range *tensor = launch_binding(call, binding.tensor);
    wgpu_group_entry entry = {.binding = binding.number};
    if (binding.content == HOLDS_SCALARS) {
        entry.buffer = dev->uniforms;
        entry.offset = state->uniform_offset;
        entry.size = uniform_range(dev);
    } else if (binding.content == HOLDS_WATCH) {
        entry.buffer = dev->watched;
        entry.size = sizeof(loop_watch);
    } else if (tensor) {
        entry.buffer = (wgpu_buffer)tensor->buffer;
        entry.offset = tensor->offset;
        entry.size = tensor->bytes;
    } else {
        entry.buffer = dev->placeholders[binding.type == WGPU_BINDING_STORAGE];
        entry.size = PLACEHOLDER_BYTES;
    }
    return entry;
}

static void bind_groups(recording *state, wgpu_pass pass, const launch *call) {
    const webgpu_function *function = function_of(call);
    wgpu_group_entry *entries = xcalloc(function->bindings.count, sizeof(*entries));
    for (uint32_t index = 0; index < function->group_count; index++) {
        wgpu_group_descriptor descriptor = {.layout = function->groups[index], .entries = entries};
        FOR_EACH (binding, function->bindings)
            if (binding.group == index)
                entries[descriptor.count++] = describe_binding(state, call, binding);
        wgpu_group group = wgpu.DeviceCreateBindGroup(state->dev->context.device, &descriptor);
        wgpu.ComputePassEncoderSetBindGroup(pass, index, group, 0, NULL);
        wgpu.BindGroupRelease(group);
    }
    free(entries);
}

/* What is written through the queue arrives before the submission starts, and so is not timed. */
static void record_launch(recording *state, wgpu_pass pass, const launch *call) {
    const webgpu_function *function = function_of(call);
    size_t bytes = function->shader.scalar_bytes;
    wgpu.ComputePassEncoderSetPipeline(pass, function->pipeline);
    bind_groups(state, pass, call);
    interface_pack_scalars(&function->shader, call, state->scalars);
    if (function->has_uniform_block)
        wgpu.QueueWriteBuffer(state->dev->context.queue, state->dev->uniforms,
                              state->uniform_offset, state->scalars, bytes);
    else if (bytes)
        wgpu.ComputePassEncoderSetImmediates(pass, 0, state->scalars, bytes);
    state->uniform_offset += uniform_room(state->dev, function);
    wgpu.ComputePassEncoderDispatchWorkgroups(pass, (uint32_t)call->groups[0],
                                              (uint32_t)call->groups[1], (uint32_t)call->groups[2]);
}

static void record_pass(recording *state, const command *steps, size_t count,
                        const wgpu_timestamps *timestamps) {
    launch_list launches = {0};
    for (const command *step = steps; step < steps + count; step++) {
        if (step->kind == COMMAND_LAUNCH)
            ARENA_PUSH(&state->pool, &launches, step->launch);
        else
            webgpu_mover_add(state->dev, step, &state->pool, &launches);
    }
    wgpu_pass pass = wgpu.CommandEncoderBeginComputePass(
        state->encoder, &(wgpu_pass_descriptor){.timestamps = timestamps});
    for (size_t i = 0; i < launches.count; i++)
        record_launch(state, pass, &launches.items[i]);
    wgpu.ComputePassEncoderEnd(pass);
    wgpu.ComputePassEncoderRelease(pass);
}

static wgpu_encoder record(webgpu_device *dev, const batch *work, bool timed) {
    static char scalars[LARGEST_SCALAR_BLOCK];
    recording state = {dev, .encoder = wgpu.DeviceCreateCommandEncoder(dev->context.device, NULL),
                       .scalars = scalars};
    size_t untimed = timed ? work->first_timed : work->count;
    record_pass(&state, work->commands, untimed, NULL);
    if (timed) {
        record_pass(&state, work->commands + untimed, work->count - untimed,
                    &(wgpu_timestamps){.queries = dev->timestamps, .at_end = 1});
        wgpu.CommandEncoderResolveQuerySet(state.encoder, dev->timestamps, 0, 2, dev->ticks, 0);
        wgpu.CommandEncoderCopyBufferToBuffer(state.encoder, dev->ticks, 0, dev->staging, 0,
                                              offsetof(batch_report, watch));
    }
    wgpu.CommandEncoderCopyBufferToBuffer(state.encoder, dev->watched, 0, dev->staging,
                                          offsetof(batch_report, watch), sizeof(loop_watch));
    arena_free(&state.pool);
    return state.encoder;
}

/* WebGPU refuses a buffer that is both read-only and written, in words that name no argument. */
static bool check_sharing(const launch *call, tl_error *err) {
    const webgpu_function *function = function_of(call);
    FOR_EACH (read, function->bindings) {
        const buffer_range *input =
            read.type == WGPU_BINDING_READ_ONLY ? launch_binding(call, read.tensor) : NULL;
        for (size_t i = 0; input && i < function->bindings.count; i++) {
            webgpu_binding written = function->bindings.items[i];
            const buffer_range *output = launch_binding(call, written.tensor);
            if (written.content == HOLDS_TENSOR && written.type == WGPU_BINDING_STORAGE && output &&
                output->buffer == input->buffer)
                return error_set_kind(err, ERROR_BUILD,
                                      "tensors %u and %u of args are one buffer, so WebGPU needs "
                                      "both to be read_write",
                                      read.tensor + 1, written.tensor + 1);
        }
    }
    return true;
}

static bool prepare_launch(webgpu_device *dev, const launch *call, tl_error *err) {
    webgpu_function *function = (webgpu_function *)call->function;
    tl_error shared;
    if (!function->spirv.length)
        return check_sharing(call, err);
    return check_sharing(call, &shared) || webgpu_allow_sharing(dev, function, err);
}

bool webgpu_run(device *base, const batch *work, batch_result *result, tl_error *err) {
    webgpu_device *dev = (webgpu_device *)base;
    bool timed = dev->timestamps && work->first_timed < work->count;
    batch_report report;
    *result = (batch_result){.held = work->hold};
    for (const command *step = work->commands; step < work->commands + work->count; step++)
        if (step->kind == COMMAND_LAUNCH && !prepare_launch(dev, &step->launch, err))
            return false;
    loop_watch_reset(&dev->watch, base);
    wgpu.QueueWriteBuffer(dev->context.queue, dev->watched, 0, &dev->watch, sizeof(dev->watch));
    if (!reserve_uniforms(dev, work, err) || !webgpu_submit(dev, record(dev, work, timed), err) ||
        !webgpu_read_staging(dev, 0, sizeof(report), &report, err))
        return false;
    dev->watch = report.watch;
    result->cut_short = report.watch.mark != 0;
    if (timed)
        result->elapsed_ns =
            (double)ticks_between(report.ticks[0], report.ticks[1], LEAST_TIMESTAMP_BITS) *
            wgpu.QueueGetTimestampPeriod(dev->context.queue);
    return true;
}

bool webgpu_run_untimed(device *dev, command one, tl_error *err) {
    batch_result result;
    return webgpu_run(dev, &(batch){.commands = &one, .count = 1, .first_timed = 1}, &result, err);
}
