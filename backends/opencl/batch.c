/* Queueing, holding and timing a batch. */
#include "backends/opencl/opencl.h"

static bool set_argument(cl_kernel kernel, cl_uint index, const launch_arg *arg, tl_error *err) {
    cl_mem memory = NULL;
    const void *value = &arg->i64; /* all scalars start at the union's start */
    size_t size = 0;
    if (arg->kind == ARG_BUFFER && opencl_address(arg->range))
        return opencl_check(usm.SetKernelArgMemPointer(kernel, index, opencl_address(arg->range)),
                            ERROR_FAILED, "cannot pass a pointer", err);
    switch (arg->kind) {
    case ARG_BUFFER:
    case ARG_NULL:
        if (arg->kind == ARG_BUFFER && !opencl_view(arg->range, &memory, err))
            return false;
        value = &memory;
        size = sizeof(cl_mem);
        break;
    case ARG_SHARED:
        value = NULL;
        size = MAX(arg->shared_bytes, 4); /* 0 is not allowed */
        break;
    case ARG_BLOCK:
        value = arg->block->bytes;
        size = arg->block->size;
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
} queue_place;

/* Left to itself, PoCL would pick a new group size for nearly every shape, and compile for each.
 * Its code for all sizes is no way out: that takes three times as long to compile, and can only be
 * asked for by a whole process. */
static size_t usual_group_size(size_t threads, size_t limit) {
    size_t size = 64;
    while (size > 1 && (threads % size || size > limit))
        size /= 8;
    return size;
}

static bool enqueue_launch(const launch *work, queue_place place, tl_error *err) {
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
        cl.EnqueueNDRangeKernel(place.queue, function->kernel, axes, NULL, global,
                                has_local ? local : NULL, !!place.after, place.after, place.event);
    size_t threads = local[0] * local[1] * local[2];
    if ((status == CL_INVALID_WORK_GROUP_SIZE || status == CL_OUT_OF_RESOURCES) &&
        threads > function->group_limit)
        return error_set_kind(err, ERROR_UNSUPPORTED,
                              "groups of %zu threads exceed this kernel's limit of %zu", threads,
                              function->group_limit);
    return opencl_check(status, ERROR_FAILED, "cannot launch the kernel", err);
}

static cl_int enqueue_fill(buffer_range to, const uint32_t *word, queue_place place) {
    char *address = opencl_address(to);
    if (address)
        return usm.EnqueueMemFill(place.queue, address, word, sizeof(*word), to.bytes,
                                  !!place.after, place.after, place.event);
    return cl.EnqueueFillBuffer(place.queue, opencl_memory(to), word, sizeof(*word), to.offset,
                                to.bytes, !!place.after, place.after, place.event);
}

static cl_int enqueue_copy(buffer_range to, buffer_range from, queue_place place) {
    if (opencl_address(to))
        return usm.EnqueueMemcpy(place.queue, CL_FALSE, opencl_address(to), opencl_address(from),
                                 to.bytes, !!place.after, place.after, place.event);
    return cl.EnqueueCopyBuffer(place.queue, opencl_memory(from), opencl_memory(to), from.offset,
                                to.offset, to.bytes, !!place.after, place.after, place.event);
}

static bool enqueue(const command *step, queue_place place, tl_error *err) {
    if (step->kind == COMMAND_LAUNCH)
        return enqueue_launch(&step->launch, place, err);
    if (step->kind == COMMAND_FILL)
        return opencl_check(enqueue_fill(step->fill.range, &step->fill.word, place), ERROR_FAILED,
                            "cannot fill a buffer", err);
    return opencl_check(enqueue_copy(step->copy.to, step->copy.from, place), ERROR_FAILED,
                        "cannot copy a buffer", err);
}

/* OpenCL rejects these. */
static bool is_empty(const command *step) {
    if (step->kind == COMMAND_LAUNCH)
        return !step->launch.groups[0] || !step->launch.groups[1] || !step->launch.groups[2];
    return !(step->kind == COMMAND_FILL ? step->fill.range.bytes : step->copy.to.bytes);
}

typedef struct {
    cl_event gate;    /* holds the first command back */
    cl_event lead_in; /* of that first command, if it is a lead-in; else NULL */
    cl_event first;   /* the first timed command */
    cl_event last;    /* the last one, unless that is the first */
    bool are_ticks;   /* those two stand around the timed commands instead */
    cl_int opened;    /* the status of opening the gate */
} batch_events;

static void *pointer_of(buffer_range range, tl_error *err) {
    cl_mem memory = NULL;
    if (opencl_address(range))
        return opencl_address(range);
    return opencl_view(range, &memory, err) ? memory : NULL;
}

/* A host function gives no events, so fills of one word stand on either side of it. Markers would
 * do, but not every driver gives them times. */
static bool enqueue_tick(opencl_device *dev, const cl_event *after, cl_event *event,
                         tl_error *err) {
    const cl_uint word = 0;
    cl_int status = CL_SUCCESS;
    if (!dev->tick)
        dev->tick = cl.CreateBuffer(dev->context, CL_MEM_READ_WRITE, sizeof(word), NULL, &status);
    if (status == CL_SUCCESS)
        status = cl.EnqueueFillBuffer(dev->queue, dev->tick, &word, sizeof(word), 0, sizeof(word),
                                      !!after, after, event);
    return opencl_check(status, ERROR_FAILED, "cannot mark the queue", err);
}

/* Some drivers let a read wait for the work of any queue on its buffer. There, work that a function
 * has left in a queue of its own must end before the clock does. Elsewhere its output is seen to be
 * unwritten. */
static bool enqueue_wait_for_buffers(opencl_device *dev, const launch *call, tl_error *err) {
    for (size_t i = 0; dev->tick && i < call->arg_count; i++) {
        cl_mem memory = NULL;
        if (call->args[i].kind == ARG_BUFFER &&
            (!opencl_view(call->args[i].range, &memory, err) ||
             !opencl_check(cl.EnqueueCopyBuffer(dev->queue, memory, dev->tick, 0, 0,
                                                sizeof(cl_uint), 0, NULL, NULL),
                           ERROR_FAILED, "cannot copy a buffer", err)))
            return false;
    }
    return true;
}

/* Unless the batch is held, a function's own queues must find the earlier commands done. */
static bool call_function(opencl_device *dev, const command *step, bool is_held, tl_error *err) {
    bool waits = !is_held && (dev->hosts_sycl || host_function_of(step)->holds.broken);
    if (waits && !opencl_check(cl.Finish(dev->queue), ERROR_LOST, "the launch faulted", err))
        return false;
    return host_call(&dev->base, &step->launch, &(patch_makers){.pointer_of = pointer_of},
                     dev->queue, err) &&
           (!waits || sycl_wait(dev, &(batch){step, .count = 1}, err));
}

static bool enqueue_with_calls(opencl_device *dev, const batch *work, batch_events *events,
                               tl_error *err) {
    bool ok = !events->gate || events->lead_in || enqueue_tick(dev, &events->gate, NULL, err);
    events->are_ticks = true;
    for (size_t i = 0; ok && i < work->count; i++) {
        const command *step = &work->commands[i];
        if (i == work->first_timed)
            ok = enqueue_tick(dev, NULL, &events->first, err);
        if (ok && host_function_of(step))
            ok = call_function(dev, step, events->gate != NULL, err);
        else if (ok && !is_empty(step))
            ok = enqueue(step, (queue_place){.queue = dev->queue}, err);
    }
    const command *last = &work->commands[work->count - 1];
    if (ok && !events->gate && !dev->hosts_sycl && host_function_of(last) &&
        host_function_of(last)->holds.broken)
        ok = enqueue_wait_for_buffers(dev, &last->launch, err);
    return ok && enqueue_tick(dev, NULL, &events->last, err);
}

static bool enqueue_all(cl_command_queue queue, const batch *work, batch_events *events,
                        tl_error *err) {
    size_t end = work->count;
    while (end && is_empty(&work->commands[end - 1]))
        end--;
    queue_place place = {.queue = queue,
                         .after = events->gate && !events->lead_in ? &events->gate : NULL};
    for (size_t i = 0; i < end; i++) {
        if (is_empty(&work->commands[i]))
            continue;
        place.event = i + 1 == end ? &events->last : NULL;
        if (i >= work->first_timed && !events->first)
            place.event = &events->first;
        if (!enqueue(&work->commands[i], place, err))
            return false;
        place.after = NULL;
    }
    return true;
}

static bool read_clock(const batch_events *events, cl_event last, bool needs_clock,
                       double *elapsed_ns, tl_error *err) {
    enum { LEAST_REAL_NS = 1000 }; /* early rusticl gives every command the times 0, 1, 2 and 3 */
    cl_ulong start = 0, end = 0;
    cl_int status = cl.GetEventProfilingInfo(
        events->first, events->are_ticks ? CL_PROFILING_COMMAND_END : CL_PROFILING_COMMAND_START,
        sizeof(start), &start, NULL);
    if (status == CL_SUCCESS)
        status = cl.GetEventProfilingInfo(
            last, events->are_ticks ? CL_PROFILING_COMMAND_START : CL_PROFILING_COMMAND_END,
            sizeof(end), &end, NULL);
    *elapsed_ns = end > start ? (double)(end - start) : 0;
    return opencl_check(status, ERROR_FAILED, "cannot read the device's clock", err) &&
           (!needs_clock || end >= LEAST_REAL_NS ||
            error_set_kind(err, ERROR_UNSUPPORTED, "the driver's profiling clock does not run"));
}

/* NVIDIA's driver may give the ticks no times while another queue still has work. */
static bool blame_own_queue(tl_error *err) {
    return error_prefix(err, "the function seems to leave work in a queue of its own; use "
                             "call->stream, or call clFinish on that queue before returning");
}

static bool read_events(const batch_events *events, bool needs_clock, double *elapsed_ns,
                        tl_error *err) {
    cl_event last = events->last ? events->last : events->first;
    cl_int outcome = CL_COMPLETE, status = CL_SUCCESS;
    if (last)
        status = cl.GetEventInfo(last, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(outcome), &outcome,
                                 NULL);
    if (!opencl_check(MIN(status, outcome), ERROR_LOST, "the launch faulted", err))
        return false;
    return !events->first || read_clock(events, last, needs_clock, elapsed_ns, err) ||
           (events->are_ticks && blame_own_queue(err));
}

static void open_gate(void *context) {
    batch_events *events = context;
    events->opened = events->gate ? cl.SetUserEventStatus(events->gate, CL_COMPLETE) : CL_SUCCESS;
}

bool opencl_run(device *handle, const batch *work, batch_result *result, tl_error *err) {
    opencl_device *dev = (opencl_device *)handle;
    host_function *called = host_function_in(work);
    batch_events events = {0};
    hold state = {
        .let_go = open_gate, .context = &events, .record = called ? &called->holds : &dev->holds};
    if (called && sycl_has_other_queues(dev))
        called->holds.broken = MOST_BROKEN_HOLDS;
    if (work->hold && state.record->broken < MOST_BROKEN_HOLDS && lead_in_prepare(dev))
        events.gate = cl.CreateUserEvent(dev->context, NULL); /* NULL: the batch runs unheld */
    bool holding = events.gate && hold_begin(&state);
    if (!holding)
        open_gate(&events);
    bool ok = !holding || !dev->lead_in ||
              lead_in_enqueue(dev, work->count, events.gate, &events.lead_in, err);
    ok = ok && (called ? enqueue_with_calls(dev, work, &events, err)
                       : enqueue_all(dev->queue, work, &events, err));
    *result = (batch_result){.held = holding && hold_end(&state) &&
                                     !(called && sycl_has_other_queues(dev))};
    cl_int status = events.opened == CL_SUCCESS ? cl.Finish(dev->queue) : events.opened;
    tl_error later; /* a call that failed may have left work too */
    tl_error *first = ok ? err : &later;
    ok = (called && dev->hosts_sycl ? sycl_wait(dev, work, first) : host_finish(work, first)) && ok;
    /* A fault explains a failure to queue, so it comes first. */
    ok = opencl_check(status, ERROR_LOST, "the launch faulted", err) && ok &&
         read_events(&events, work->hold, &result->elapsed_ns, err);
    if (ok && result->held && events.lead_in && events.last)
        result->held = lead_in_adjust(dev, events.lead_in, events.last);
    const cl_event all[] = {events.gate, events.lead_in, events.first, events.last};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (all[i])
            cl.ReleaseEvent(all[i]);
    return ok;
}
