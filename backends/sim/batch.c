#include "backends/sim/batch.h"

#include "backends/shared/blocks/blocks.h"
#include "backends/sim/counting/tally.h"
#include "backends/sim/function.h"
#include "backends/sim/instructions/descriptor.h"
#include "backends/sim/machine/attempts.h"
#include "backends/sim/machine/schedule.h"
#include "backends/sim/machine/undo.h"
#include "backends/sim/program/places.h"
#include "base/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A launch with its arguments as bytes. */
typedef struct {
    grid grid;
    const unsigned char *params[MAX_ARGS];
} ready_launch;

typedef struct {
    sim_device *dev;
    const batch *work;
    ready_launch **launches; /* for each command; NULL for a fill or a copy */
    size_t last_launch;      /* from 1 */
    arena pool;
} ready_batch;

static void *pointer_of(buffer_range range, tl_error *err) {
    (void)err;
    return (void *)(uintptr_t)regions_address(&range.buffer->owner->regions, range);
}

static bool encode_map(const tensor_map *map, void *address, void *out, tl_error *err) {
    (void)err;
    tensor_descriptor descriptor = descriptor_of(map, (uintptr_t)address);
    memcpy(out, &descriptor, sizeof(descriptor));
    return true;
}

void sim_copy_block(const arg_block *block, unsigned char *out) {
    static const patch_makers MAKERS = {pointer_of, encode_map};
    block_room room;
    room.used = 0;
    memcpy(out, block_finish(block, &MAKERS, &room, NULL), block->size);
}

static uint64_t add_shared_argument(ready_batch *ready, grid *launched, const char *name,
                                    size_t bytes) {
    enum { ALIGN = 128 };
    uint32_t offset = ROUND_UP(launched->shared_end, ALIGN);
    uint64_t address = shared_address((uint32_t)launched->shared.count, offset);
    ARENA_PUSH(&ready->pool, &launched->shared,
               (program_array){*name ? name : NULL, SPACE_SHARED, address, .bytes = bytes});
    launched->shared_end = (uint32_t)MIN(offset + bytes, 1 << 30);
    return address;
}

static const unsigned char *bytes_of(ready_batch *ready, grid *launched, const launch_arg *arg,
                                     const char *name, size_t size) {
    uint64_t value = 0;
    unsigned char *bytes = arena_alloc(
        &ready->pool, size + (arg->kind == ARG_BLOCK ? arg->block->size : sizeof(value)), 1);
    switch (arg->kind) {
    case ARG_BLOCK: sim_copy_block(arg->block, bytes); return bytes;
    case ARG_BUFFER:
        value = regions_address(&ready->dev->regions, arg->range) + (uint64_t)arg->displacement;
        break;
    case ARG_NULL: break;
    case ARG_SHARED: value = add_shared_argument(ready, launched, name, arg->shared_bytes); break;
    case ARG_I32: value = (uint64_t)(int64_t)arg->i32; break;
    case ARG_I64: value = (uint64_t)arg->i64; break;
    case ARG_F16: value = arg->f16; break;
    case ARG_F32: memcpy(&value, &arg->f32, sizeof(arg->f32)); break;
    case ARG_F64: memcpy(&value, &arg->f64, sizeof(arg->f64)); break;
    }
    return memcpy(bytes, &value, sizeof(value));
}

/* A shader takes its buffers first, and then its scalars. It may leave out the last of either. */
static void bind_arguments(ready_batch *ready, const launch *work, ready_launch *out) {
    const function_info *info = &work->function->info;
    const program *p = out->grid.program;
    size_t bindings = (size_t)info->binding_count, next[] = {0, bindings};
    for (size_t i = 0; i < work->arg_count; i++) {
        bool is_scalar = work->args[i].kind != ARG_BUFFER && work->args[i].kind != ARG_NULL;
        size_t position = info->binds_by_kind ? next[is_scalar]++ : i;
        if (position < MIN(p->param_count, MAX_ARGS) &&
            (!info->binds_by_kind || is_scalar || position < bindings))
            out->params[position] =
                bytes_of(ready, &out->grid, &work->args[i], info->params[position].name,
                         p->variables.items[position].bytes);
    }
}

static const unsigned char *count_threads(ready_batch *ready, const launch *work) {
    uint64_t *threads = arena_alloc(&ready->pool, 3, sizeof(*threads));
    for (int axis = 0; axis < 3; axis++)
        threads[axis] =
            work->threads[axis] ? work->threads[axis] : work->groups[axis] * work->local[axis];
    return (const unsigned char *)threads;
}

/* OpenCL may leave the size of a group to the device. */
static void shape_grid(const launch *work, grid *out) {
    enum { USUAL_GROUP = 64 };
    for (int axis = 0; axis < 3; axis++) {
        out->groups[axis] = work->groups[axis];
        out->local[axis] = work->local[axis];
        if (work->local[0])
            continue;
        for (out->local[axis] = axis ? 1 : USUAL_GROUP; work->groups[axis] % out->local[axis];)
            out->local[axis]--;
        out->groups[axis] /= out->local[axis];
    }
}

static bool check_grid(const grid *launched, tl_error *err) {
    const uint32_t *shape = launched->program->cluster;
    uint64_t size = 1;
    if (launched->shared_end >> SHARED_OFFSET_BITS || launched->shared.count > MOST_SHARED_ARRAYS)
        return error_set_kind(err, ERROR_UNSUPPORTED, "it has more shared memory than any GPU");
    for (int axis = 0; axis < 3; axis++) {
        if ((size *= shape[axis]) > LARGEST_CLUSTER)
            return error_set(err, "a cluster has at most %d groups", LARGEST_CLUSTER);
        if (launched->groups[axis] % shape[axis] || launched->groups[axis] > UINT32_MAX)
            return error_set_kind(err, shape[axis] > 1 ? ERROR_FAILED : ERROR_UNSUPPORTED,
                                  "the grid is no multiple of the cluster's size, or is too large");
    }
    return true;
}

static bool prepare_launch(ready_batch *ready, const launch *work, ready_launch *out,
                           tl_error *err) {
    program *p = function_program(work->function, &ready->dev->base.info,
                                  ready->work->simulation.literal, err);
    if (!p)
        return false;
    grid *launched = &out->grid;
    launched->program = p;
    FOR_EACH (array, p->shared)
        ARENA_PUSH(&ready->pool, &launched->shared, array);
    launched->shared.items[DYNAMIC_SHARED_ARRAY].bytes = work->shared_bytes;
    launched->shared_end = (uint32_t)MIN(p->dynamic_shared_start + work->shared_bytes, 1 << 30);
    shape_grid(work, launched);
    bind_arguments(ready, work, out);
    if (work->function->front->takes_grid)
        out->params[work->function->info.param_count] = count_threads(ready, work);
    return check_grid(launched, err);
}

static bool prepare(ready_batch *ready, tl_error *err) {
    ready->launches = arena_alloc(&ready->pool, ready->work->count + 1, sizeof(ready_launch *));
    for (size_t i = 0; i < ready->work->count; i++) {
        if (ready->work->commands[i].kind != COMMAND_LAUNCH)
            continue;
        ready->last_launch = i + 1;
        ready->launches[i] = arena_alloc(&ready->pool, 1, sizeof(ready_launch));
        if (!prepare_launch(ready, &ready->work->commands[i].launch, ready->launches[i], err))
            return false;
    }
    return true;
}

static void fill_or_copy(machine *m, const command *step, bool may_be_undone) {
    buffer_range to = step->kind == COMMAND_FILL ? step->fill.range : step->copy.to;
    unsigned char *place = to.buffer->data + to.offset;
    if (may_be_undone)
        undo_save(m, place, to.bytes);
    if (step->kind == COMMAND_COPY)
        memcpy(place, step->copy.from.buffer->data + step->copy.from.offset, to.bytes);
    for (size_t at = 0; step->kind == COMMAND_FILL && at < to.bytes; at += sizeof(uint32_t))
        memcpy(place + at, &step->fill.word, sizeof(uint32_t));
}

static bool launch_counting(machine *m, const grid *launched, const device_function *function) {
    tally_begin_launch(m, launched, &function->info, function->front->has_unoptimised_arrays);
    bool ok = machine_launch(m, launched);
    tally_end_launch(m);
    return ok;
}

/* Fills and copies before the first launch need no undoing, for they are done again. */
static bool play(machine *m, const void *context) {
    const ready_batch *ready = context;
    bool has_launched = false;
    if (m->tally)
        m->tally->launches.count = m->tally->kept;
    for (size_t i = 0; i < ready->work->count; i++) {
        const ready_launch *next = ready->launches[i];
        if (!next) {
            fill_or_copy(m, &ready->work->commands[i],
                         has_launched ||
                             (ready->last_launch && ready->work->commands[i].kind == COMMAND_COPY));
            continue;
        }
        const program *p = next->grid.program;
        for (size_t k = 0; k < MIN(p->param_count, MAX_ARGS); k++)
            if (next->params[k])
                memcpy(p->variables.items[k].data, next->params[k], p->variables.items[k].bytes);
        has_launched = true;
        if (m->tally ? !launch_counting(m, &next->grid, ready->work->commands[i].launch.function)
                     : !machine_launch(m, &next->grid))
            return false;
    }
    return true;
}

static bool borrow_shapes(const void *context) {
    const ready_batch *ready = context;
    bool has_changed = false;
    for (size_t i = 0; i < ready->work->count; i++) {
        if (!ready->launches[i])
            continue;
        const grid *launched = &ready->launches[i]->grid;
        has_changed |= function_borrow_shapes(ready->work->commands[i].launch.function,
                                              &ready->dev->base.info);
        for (size_t k = DYNAMIC_SHARED_ARRAY + 1; k < launched->program->shared.count; k++)
            launched->shared.items[k] = launched->program->shared.items[k];
    }
    return has_changed;
}

static const char *place_of(const program *p, const instruction *in, text *storage) {
    text_clear(storage);
    if (!in)
        return NULL;
    place_format(p, in->place, storage);
    return text_string(storage);
}

static void tell_extent(sim_device *dev, const machine *m, batch_result *result) {
    dev->pages.count = 0;
    FOR_EACH (page, m->pages)
        ARRAY_PUSH(&dev->pages, (touched_page){dev->regions.items[page.window].range.buffer,
                                               page.index, page.is_written});
    result->pages = dev->pages.items;
    result->page_count = dev->pages.count;
    result->groups = m->groups;
    result->groups_run = m->groups_run;
    result->atomic_reads = m->most_atomic_reads;
    result->has_signalled = m->has_signalled;
    result->loop_place = place_of(m->program, m->last_loop, &dev->loop_place);
    result->subgroup_place =
        place_of(m->exchanging_program, m->first_exchange, &dev->subgroup_place);
    result->contended_place =
        place_of(m->contending_program, m->contended_atomic, &dev->contended_place);
    result->signal_place = place_of(m->contending_program, m->early_signal, &dev->signal_place);
}

static bool judge(const ready_batch *ready, batch_result *result, tl_error *err) {
    machine *m = xcalloc(1, sizeof(*m));
    double start = clock_cpu_ns();
    m->terms = ready->work->simulation;
    m->tally = ready->dev->tally;
    if (m->tally)
        m->tally->kept = m->tally->launches.count;
    regions_lend(&ready->dev->regions, m);
    machine_judge(m, play, borrow_shapes, ready);
    ready->dev->found = m->found;
    *result = (batch_result){.elapsed_ns = clock_cpu_ns() - start,
                             .cut_short = m->stop == STOP_STEPS,
                             .found = m->stop == STOP_FOUND ? &ready->dev->found : NULL,
                             .steps = m->steps,
                             .thread_steps = m->thread_steps};
    tell_extent(ready->dev, m, result);
    bool ok = m->stop != STOP_LACKING;
    if (!ok)
        *err = m->lack;
    fputs(text_string(&m->printed), stdout);
    fflush(stdout);
    text_free(&m->printed);
    free(m->pages.items);
    free(m->buffers.items);
    free(m);
    return ok;
}

bool sim_run(device *dev, const batch *work, batch_result *result, tl_error *err) {
    ready_batch ready = {(sim_device *)dev, .work = work};
    bool ok = prepare(&ready, err) && judge(&ready, result, err);
    arena_free(&ready.pool);
    return ok;
}
