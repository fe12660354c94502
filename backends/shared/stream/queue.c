/* Putting commands into the device's stream, and holding it. */
#include "backends/shared/stream/stream.h"

#include <string.h>

static void open_gate(void *context) {
    stream_device *dev = context;
    __atomic_store_n(dev->gate, dev->ticket, __ATOMIC_SEQ_CST);
}

bool stream_hold(stream_device *dev, hold_record *record, hold *state) {
    *state = (hold){.let_go = open_gate, .context = dev, .record = record ? record : &dev->holds};
    dev->ticket++;
    if (!dev->gate || !hold_begin(state))
        return false;
    if (!dev->vendor->wait_value(dev->stream, dev->gate_address, dev->ticket))
        return true;
    hold_end(state);
    state->record->broken = MOST_BROKEN_HOLDS;
    return false;
}

/* The driver reads as many bytes as the parameter has, so each value is widened to 64 bits. */
static uint64_t argument_bits(const launch_arg *arg) {
    uint32_t word = 0;
    switch (arg->kind) {
    case ARG_BUFFER: return stream_address(arg->range) + (uint64_t)arg->displacement;
    case ARG_I32: return (uint64_t)(int64_t)arg->i32;
    case ARG_F16: return arg->f16;
    case ARG_F32: memcpy(&word, &arg->f32, sizeof(word)); return word;
    case ARG_I64:
    case ARG_F64: return (uint64_t)arg->i64;
    default: return 0;
    }
}

/* As the driver takes them. */
typedef struct {
    block_room blocks;
    uint64_t values[MAX_ARGS];
    void *pointers[MAX_ARGS];
} driver_args;

static bool make_args(const stream_device *dev, const launch *work, driver_args *out,
                      tl_error *err) {
    patch_makers makers = stream_patch_makers(dev);
    out->blocks.used = 0;
    for (size_t i = 0; i < work->arg_count; i++) {
        const launch_arg *arg = &work->args[i];
        out->values[i] = argument_bits(arg);
        out->pointers[i] = arg->kind == ARG_BLOCK
                               ? block_finish(arg->block, &makers, &out->blocks, err)
                               : &out->values[i];
        if (!out->pointers[i])
            return error_prefix(err, "argument %zu", i + 1);
    }
    return true;
}

bool stream_check_blocks(const stream_device *dev, const launch *work, tl_error *err) {
    driver_args args;
    return make_args(dev, work, &args, err);
}

static int enqueue_launch(stream_device *dev, const launch *work) {
    const stream_function *function = (const stream_function *)work->function;
    driver_args args;
    tl_error seen_before;
    if (!work->groups[0] || !work->groups[1] || !work->groups[2])
        return 0;
    if (!make_args(dev, work, &args, &seen_before))
        return STATUS_NOT_SUPPORTED;
    /* A grid that cannot be launched so may still be fine: it need not synchronise. */
    if (function->cooperative && dev->vendor->launch_cooperative) {
        int status = dev->vendor->launch_cooperative(dev->stream, work, args.pointers);
        if (status != STATUS_GRID_NOT_RESIDENT && status != STATUS_NOT_SUPPORTED)
            return status;
    }
    return dev->api->launch(function->function, (unsigned)work->groups[0],
                            (unsigned)work->groups[1], (unsigned)work->groups[2], work->local[0],
                            work->local[1], work->local[2], (unsigned)work->shared_bytes,
                            dev->stream, args.pointers, NULL);
}

static int enqueue(stream_device *dev, const command *step) {
    if (step->kind == COMMAND_LAUNCH)
        return enqueue_launch(dev, &step->launch);
    buffer_range to = step->kind == COMMAND_FILL ? step->fill.range : step->copy.to;
    if (!to.bytes)
        return 0;
    if (step->kind == COMMAND_FILL)
        return dev->api->fill(stream_address(to), step->fill.word, to.bytes / 4, dev->stream);
    return dev->api->copy(stream_address(to), stream_address(step->copy.from), to.bytes,
                          dev->stream);
}

int stream_enqueue(stream_device *dev, const batch *work, size_t first, size_t end) {
    int status = 0;
    for (size_t i = first; i < end && !status; i++)
        status = enqueue(dev, &work->commands[i]);
    return status;
}
