/* The OpenCL backend: buffers and batches. */
#include "backends/opencl/opencl.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { MOAT = 1 << 20 }; /* inaccessible bytes on each side of a buffer in host memory */

/* A sub-buffer: the only way to give a kernel a pointer into the middle of a buffer. */
typedef struct {
    cl_mem memory;
    cl_buffer_region region;
} buffer_view;

typedef struct {
    cl_mem memory;
    size_t bytes;
    char *mapping; /* or NULL where the driver owns the memory */
    /* Kept as long as the buffer: NVIDIA's driver (580) crashes once one is released before it. */
    ARRAY(buffer_view) views;
} opencl_buffer;

static cl_command_queue queue_of(device *dev) {
    return ((opencl_device *)dev)->queue;
}

static cl_mem memory_of(buffer_range range) {
    return ((opencl_buffer *)range.buffer)->memory;
}

static void opencl_release(device *dev, device_buffer *handle) {
    (void)dev;
    opencl_buffer *buffer = (opencl_buffer *)handle;
    if (!buffer)
        return;
    for (size_t i = buffer->views.count; i-- > 0;)
        cl.ReleaseMemObject(buffer->views.items[i].memory);
    free(buffer->views.items);
    if (buffer->memory)
        cl.ReleaseMemObject(buffer->memory);
    if (buffer->mapping)
        munmap(buffer->mapping, buffer->bytes + 2 * MOAT);
    free(buffer);
}

/* PoCL takes buffers from malloc, aligned to only 128 bytes, where a wild write would damage the
 * heap and bring down some later kernel instead. */
static bool map_host_memory(opencl_buffer *buffer, tl_error *err) {
    char *mapping =
        mmap(NULL, buffer->bytes + 2 * MOAT, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    buffer->mapping = mapping == MAP_FAILED ? NULL : mapping;
    if (!buffer->mapping || mprotect(mapping + MOAT, buffer->bytes, PROT_READ | PROT_WRITE) != 0)
        return error_set_kind(err, ERROR_UNSUPPORTED, "%s", strerror(errno));
    madvise(mapping + MOAT, buffer->bytes, MADV_HUGEPAGE); /* only a hint */
    return true;
}

static bool create_memory(opencl_device *dev, opencl_buffer *buffer, tl_error *err) {
    if (buffer->bytes > (size_t)dev->base.info.max_buffer)
        return error_set_kind(err, ERROR_UNSUPPORTED, "the device's limit for one is %zu MiB",
                              (size_t)dev->base.info.max_buffer >> 20);
    bool in_host = dev->driver == DRIVER_POCL && dev->base.info.on_cpu;
    if (in_host && !map_host_memory(buffer, err))
        return false;
    cl_int status = CL_SUCCESS;
    buffer->memory =
        cl.CreateBuffer(dev->context, CL_MEM_READ_WRITE | (in_host ? CL_MEM_USE_HOST_PTR : 0),
                        buffer->bytes, in_host ? buffer->mapping + MOAT : NULL, &status);
    /* Drivers allocate at first use, so only a write shows whether there is room. */
    if (status == CL_SUCCESS)
        status =
            cl.EnqueueWriteBuffer(dev->queue, buffer->memory, CL_TRUE, 0, 1, "", 0, NULL, NULL);
    bool no_room = status == CL_OUT_OF_RESOURCES || status == CL_OUT_OF_HOST_MEMORY ||
                   status == CL_INVALID_BUFFER_SIZE;
    return opencl_check(status, no_room ? ERROR_UNSUPPORTED : ERROR_FAILED, "clCreateBuffer", err);
}

static device_buffer *opencl_allocate(device *dev, size_t bytes, tl_error *err) {
    opencl_buffer *buffer = xcalloc(1, sizeof(*buffer));
    buffer->bytes = MAX(bytes, 4);
    if (create_memory((opencl_device *)dev, buffer, err))
        return (device_buffer *)buffer;
    error_prefix(err, "cannot allocate a buffer of %zu MiB", bytes >> 20);
    opencl_release(dev, (device_buffer *)buffer);
    return NULL;
}

static bool opencl_write(device *dev, buffer_range to, const void *from, tl_error *err) {
    return !to.bytes ||
           opencl_check(cl.EnqueueWriteBuffer(queue_of(dev), memory_of(to), CL_TRUE, to.offset,
                                              to.bytes, from, 0, NULL, NULL),
                        ERROR_FAILED, "cannot write to the device", err);
}

static bool opencl_read(device *dev, buffer_range from, void *to, tl_error *err) {
    return !from.bytes ||
           opencl_check(cl.EnqueueReadBuffer(queue_of(dev), memory_of(from), CL_TRUE, from.offset,
                                             from.bytes, to, 0, NULL, NULL),
                        ERROR_FAILED, "cannot read from the device", err);
}

static bool find_view(buffer_range range, cl_mem *memory, tl_error *err) {
    opencl_buffer *buffer = (opencl_buffer *)range.buffer;
    cl_buffer_region region = {range.offset, MAX(range.bytes, 1)};
    *memory = buffer->memory;
    if (region.size == buffer->bytes || region.origin == buffer->bytes)
        return true;
    for (size_t i = buffer->views.count; i-- > 0;) {
        const buffer_view *view = &buffer->views.items[i];
        *memory = view->memory;
        if (view->region.origin == region.origin && view->region.size == region.size)
            return true;
    }
    cl_int status = CL_SUCCESS;
    *memory = cl.CreateSubBuffer(buffer->memory, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION,
                                 &region, &status);
    if (status == CL_SUCCESS)
        ARRAY_PUSH(&buffer->views, (buffer_view){*memory, region});
    return opencl_check(status, ERROR_FAILED, "cannot create a sub-buffer", err);
}

static bool set_argument(cl_kernel kernel, cl_uint index, const launch_arg *arg, tl_error *err) {
    cl_mem memory = NULL;
    const void *value = &arg->i64; /* all scalars start at the union's start */
    size_t size = 0;
    switch (arg->kind) {
    case ARG_BUFFER:
    case ARG_NULL:
        if (arg->kind == ARG_BUFFER && !find_view(arg->range, &memory, err))
            return false;
        value = &memory;
        size = sizeof(cl_mem);
        break;
    case ARG_SHARED:
        value = NULL;
        size = MAX(arg->shared_bytes, 4); /* 0 is not allowed */
        break;
    case ARG_F16: size = 2; break;
    case ARG_I32:
    case ARG_F32: size = 4; break;
    case ARG_I64:
    case ARG_F64: size = 8; break;
    }
    return opencl_check(cl.SetKernelArg(kernel, index, size, value), ERROR_BUILD,
                        "it does not fit the kernel's parameter", err) ||
           error_prefix(err, "argument %u", index + 1);
}

/* Where a command goes, what it waits for and where its event goes. Both may be NULL. */
typedef struct {
    cl_command_queue queue;
    const cl_event *after;
    cl_event *event;
} queue_slot;

/* Left to itself, PoCL would pick a new group size for nearly every shape, and compile for each.
 * Its code for all sizes is no way out: that takes three times as long to compile, and can only be
 * asked for by a whole process. */
static size_t usual_group_size(size_t threads, size_t limit) {
    size_t size = 64;
    while (size > 1 && (threads % size || size > limit))
        size /= 8;
    return size;
}

static bool enqueue_launch(const launch *work, queue_slot slot, tl_error *err) {
    const opencl_function *function = (const opencl_function *)work->function;
    for (size_t i = 0; i < work->arg_count; i++)
        if (!set_argument(function->kernel, (cl_uint)i, &work->args[i], err))
            return false;
    size_t global[3], local[3];
    cl_uint axes = 1;
    for (cl_uint axis = 0; axis < 3; axis++) {
        local[axis] = MAX(work->local[axis], 1);
        global[axis] = work->groups[axis] * local[axis];
        axes = global[axis] > 1 ? axis + 1 : axes;
    }
    if (!work->local[0] && function->spare_compiles)
        local[0] = usual_group_size(global[0], function->group_limit);
    bool has_local = work->local[0] || function->spare_compiles;
    cl_int status =
        cl.EnqueueNDRangeKernel(slot.queue, function->kernel, axes, NULL, global,
                                has_local ? local : NULL, !!slot.after, slot.after, slot.event);
    size_t threads = local[0] * local[1] * local[2];
    if ((status == CL_INVALID_WORK_GROUP_SIZE || status == CL_OUT_OF_RESOURCES) &&
        threads > function->group_limit)
        return error_set_kind(err, ERROR_UNSUPPORTED,
                              "groups of %zu threads exceed this kernel's limit of %zu", threads,
                              function->group_limit);
    return opencl_check(status, ERROR_FAILED, "cannot launch the kernel", err);
}

static bool enqueue(const command *step, queue_slot slot, tl_error *err) {
    if (step->kind == COMMAND_LAUNCH)
        return enqueue_launch(&step->launch, slot, err);
    if (step->kind == COMMAND_FILL) {
        buffer_range to = step->fill.range;
        return opencl_check(cl.EnqueueFillBuffer(slot.queue, memory_of(to), &step->fill.word,
                                                 sizeof(step->fill.word), to.offset, to.bytes,
                                                 !!slot.after, slot.after, slot.event),
                            ERROR_FAILED, "cannot fill a buffer", err);
    }
    buffer_range to = step->copy.to, from = step->copy.from;
    return opencl_check(cl.EnqueueCopyBuffer(slot.queue, memory_of(from), memory_of(to),
                                             from.offset, to.offset, to.bytes, !!slot.after,
                                             slot.after, slot.event),
                        ERROR_FAILED, "cannot copy a buffer", err);
}

/* OpenCL rejects these. */
static bool is_empty(const command *step) {
    if (step->kind == COMMAND_LAUNCH)
        return !step->launch.groups[0] || !step->launch.groups[1] || !step->launch.groups[2];
    return !(step->kind == COMMAND_FILL ? step->fill.range.bytes : step->copy.to.bytes);
}

typedef struct {
    cl_event gate;  /* holds the first command back */
    cl_event first; /* the first timed command */
    cl_event last;  /* the last one, unless that is the first */
} batch_events;

static bool enqueue_all(cl_command_queue queue, const batch *work, batch_events *events,
                        tl_error *err) {
    size_t end = work->count;
    while (end && is_empty(&work->commands[end - 1]))
        end--;
    queue_slot slot = {.queue = queue, .after = events->gate ? &events->gate : NULL};
    for (size_t i = 0; i < end; i++) {
        if (is_empty(&work->commands[i]))
            continue;
        slot.event = i + 1 == end ? &events->last : NULL;
        if (i >= work->first_timed && !events->first)
            slot.event = &events->first;
        if (!enqueue(&work->commands[i], slot, err))
            return false;
        slot.after = NULL;
    }
    return true;
}

static bool read_events(const batch_events *events, double *elapsed_ns, tl_error *err) {
    cl_event last = events->last ? events->last : events->first;
    cl_int outcome = CL_COMPLETE, status = CL_SUCCESS;
    if (last)
        status = cl.GetEventInfo(last, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(outcome), &outcome,
                                 NULL);
    if (!opencl_check(MIN(status, outcome), ERROR_LOST, "the launch faulted", err))
        return false;
    if (!events->first)
        return true;
    cl_ulong start = 0, end = 0;
    status = cl.GetEventProfilingInfo(events->first, CL_PROFILING_COMMAND_START, sizeof(start),
                                      &start, NULL);
    if (status == CL_SUCCESS)
        status = cl.GetEventProfilingInfo(last, CL_PROFILING_COMMAND_END, sizeof(end), &end, NULL);
    *elapsed_ns = end > start ? (double)(end - start) : 0;
    return opencl_check(status, ERROR_FAILED, "cannot read the device's clock", err);
}

static bool opencl_run(device *handle, const batch *work, batch_result *result, tl_error *err) {
    opencl_device *dev = (opencl_device *)handle;
    batch_events events = {0};
    if (work->hold)
        events.gate = cl.CreateUserEvent(dev->context, NULL); /* NULL: the batch runs unheld */
    *result = (batch_result){.held = events.gate != NULL};
    bool ok = enqueue_all(dev->queue, work, &events, err);
    cl_int status = events.gate ? cl.SetUserEventStatus(events.gate, CL_COMPLETE) : CL_SUCCESS;
    if (status == CL_SUCCESS)
        status = cl.Finish(dev->queue);
    /* A fault explains a failure to queue, so it comes first. */
    ok = opencl_check(status, ERROR_LOST, "the launch faulted", err) && ok &&
         read_events(&events, &result->elapsed_ns, err);
    const cl_event all[] = {events.gate, events.first, events.last};
    for (size_t i = 0; i < 3; i++)
        if (all[i])
            cl.ReleaseEvent(all[i]);
    return ok;
}

const backend opencl_backend = {
    .name = "opencl",
    .languages = LANGUAGE_BIT(LANGUAGE_PORTABLE) | LANGUAGE_BIT(LANGUAGE_OPENCL),
    .enumerate = opencl_enumerate,
    .open = opencl_open,
    .close = opencl_close,
    .allocate = opencl_allocate,
    .release = opencl_release,
    .write = opencl_write,
    .read = opencl_read,
    .build = opencl_build,
    .unload = opencl_unload,
    .run = opencl_run,
    .advise = opencl_advise,
    .sanitizer = &opencl_sanitizer,
};
