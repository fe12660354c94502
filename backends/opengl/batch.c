/* Running a batch. */
#include "backends/opengl/device.h"
#include "backends/shared/glsl/host.h"
#include "backends/shared/glsl/loop_cap.h"

#include <stdlib.h>

static size_t block_room(const opengl_device *dev, const command *step) {
    if (step->kind != COMMAND_LAUNCH)
        return 0;
    return ROUND_UP(((const opengl_function *)step->launch.function)->block_bytes,
                    dev->uniform_align);
}

/* Uniform blocks are all written first, outside the timed part. */
static bool upload_blocks(opengl_device *dev, const batch *work, tl_error *err) {
    size_t bytes = 0, offset = 0;
    for (size_t i = 0; i < work->count; i++)
        bytes += block_room(dev, &work->commands[i]);
    if (!bytes)
        return true;
    if (!dev->uniforms || bytes > dev->uniforms->bytes) {
        opengl_buffer_destroy(dev, dev->uniforms);
        if (!(dev->uniforms = opengl_buffer_create(dev, 2 * bytes, BUFFER_UPDATED, err)))
            return false;
    }
    char *blocks = xcalloc(bytes, 1);
    for (size_t i = 0; i < work->count; i++) {
        const launch *call = &work->commands[i].launch;
        size_t room = block_room(dev, &work->commands[i]);
        if (room)
            interface_pack_scalars(&((const opengl_function *)call->function)->shader, call,
                                   blocks + offset);
        offset += room;
    }
    gl.BindBuffer(GL_UNIFORM_BUFFER, dev->uniforms->name);
    gl.BufferSubData(GL_UNIFORM_BUFFER, 0, (GLsizeiptr)bytes, blocks);
    free(blocks);
    return true;
}

static void set_uniform(const opengl_uniform *uniform, const void *values) {
#define BY_LANES(suffix)                                                                           \
    (uniform->lanes == 1   ? gl.Uniform1##suffix                                                   \
     : uniform->lanes == 2 ? gl.Uniform2##suffix                                                   \
     : uniform->lanes == 3 ? gl.Uniform3##suffix                                                   \
                           : gl.Uniform4##suffix)
    GLint at = uniform->location;
    switch (uniform->scalar_type) {
    case GL_FLOAT: BY_LANES(fv)(at, uniform->count, values); break;
    case GL_DOUBLE: BY_LANES(dv)(at, uniform->count, values); break;
    case GL_UNSIGNED_INT: BY_LANES(uiv)(at, uniform->count, values); break;
    case GL_INT64_ARB: gl.Uniform1i64vARB(at, uniform->count, values); break;
    case GL_UNSIGNED_INT64_ARB: gl.Uniform1ui64vARB(at, uniform->count, values); break;
    default: BY_LANES(iv)(at, uniform->count, values); break;
    }
#undef BY_LANES
}

static void set_scalars(const opengl_device *dev, const launch *call, size_t block_offset) {
    const opengl_function *function = (const opengl_function *)call->function;
    uint64_t packed[MAX_ARGS];
    if (function->block_bytes)
        gl.BindBufferRange(GL_UNIFORM_BUFFER, 0, dev->uniforms->name, (GLintptr)block_offset,
                           (GLsizeiptr)function->block_bytes);
    if (function->uniform_count)
        interface_pack_scalars(&function->shader, call, packed);
    for (size_t i = 0; i < function->uniform_count; i++)
        set_uniform(&function->uniforms[i], (const char *)packed + function->uniforms[i].offset);
}

static void bind_tensors(const opengl_device *dev, const launch *call) {
    const opengl_function *function = (const opengl_function *)call->function;
    const buffer_range placeholder = {(device_buffer *)dev->placeholder, 0, PLACEHOLDER_BYTES};
    for (GLuint binding = 0; binding < MAX_ARGS; binding++) {
        if (!function->shader.declared[binding])
            continue;
        const buffer_range *range = launch_binding(call, binding);
        range = range ? range : &placeholder;
        gl.BindBufferRange(GL_SHADER_STORAGE_BUFFER, binding,
                           ((const opengl_buffer *)range->buffer)->name, (GLintptr)range->offset,
                           (GLsizeiptr)range->bytes);
    }
}

typedef struct {
    GLuint program;
    size_t block_offset;
} queue_state;

static void queue_launch(const opengl_device *dev, const launch *call, queue_state *state) {
    GLuint program = ((const opengl_function *)call->function)->program;
    if (state->program != program)
        gl.UseProgram(program);
    state->program = program;
    bind_tensors(dev, call);
    set_scalars(dev, call, state->block_offset);
    gl.DispatchCompute((GLuint)call->groups[0], (GLuint)call->groups[1], (GLuint)call->groups[2]);
    /* Fills and copies are ordered without one. */
    gl.MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
}

static void queue_commands(const opengl_device *dev, const batch *work) {
    queue_state state = {0};
    for (size_t i = 0; i < work->count; i++) {
        const command *step = &work->commands[i];
        if (i == work->first_timed)
            gl.QueryCounter(dev->timestamps[0], GL_TIMESTAMP);
        if (step->kind == COMMAND_LAUNCH)
            queue_launch(dev, &step->launch, &state);
        else if (step->kind == COMMAND_FILL)
            opengl_queue_fill(dev, step->fill.range, step->fill.word);
        else
            opengl_queue_copy(dev, step->copy.to, step->copy.from);
        if (step->kind != COMMAND_LAUNCH)
            state.program = 0;
        state.block_offset += block_room(dev, step);
    }
    if (work->first_timed < work->count)
        gl.QueryCounter(dev->timestamps[1], GL_TIMESTAMP);
}

bool opengl_run(device *base, const batch *work, batch_result *result, tl_error *err) {
    opengl_device *dev = (opengl_device *)base;
    volatile loop_watch *watch = dev->watch ? dev->watch->mapped : NULL;
    if (!opengl_context_enter(&dev->context, err) || !upload_blocks(dev, work, err))
        return false;
    loop_watch_reset(watch, base);
    bool holding = work->hold && opengl_hold(dev);
    queue_commands(dev, work);
    if (holding)
        opengl_let_go(dev);
    if (!opengl_finish(dev, "running a batch", err))
        return false;
    /* GL_TIME_ELAPSED would read 0 on llvmpipe. */
    GLuint64 times[2] = {0};
    for (int i = 0; i < 2 && work->first_timed < work->count; i++)
        gl.GetQueryObjectui64v(dev->timestamps[i], GL_QUERY_RESULT, &times[i]);
    uint64_t elapsed_ns = ticks_between(times[0], times[1], dev->timestamp_bits);
    *result = (batch_result){.elapsed_ns = (double)elapsed_ns,
                             .held = holding && opengl_hold_lasted(dev),
                             .cut_short = watch && watch->mark};
    return opengl_check("reading the device's clock", err);
}
