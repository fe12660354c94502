#include "harness/worker/loaded_job.h"

#include "harness/worker/strided_buffer.h"

#include <stdlib.h>
#include <string.h>

/* Whether repeating one word over the buffer fills it as the header asks. */
static bool fill_word(const job_buffer *spec, uint32_t *word) {
    _Alignas(8) uint32_t words[2] = {0};
    for (int64_t i = 0; i < dtype_count(spec->dtype, sizeof(words)); i++)
        dtype_store(spec->dtype, words, i, 1, &spec->fill);
    *word = words[0];
    return words[0] == words[1] && spec->bytes % 4 == 0 && spec->skew % 4 == 0 && !spec->is_strided;
}

static buffer_range template_range(const loaded_job *s, size_t index) {
    return (buffer_range){s->templates[index].buffer, 0, s->job.buffers[index].bytes};
}

static bool make_template(loaded_job *s, size_t index, tl_error *err) {
    const job_buffer *spec = &s->job.buffers[index];
    device *dev = s->bench->dev;
    uint32_t word = 0;
    if (!spec->bytes || s->is_sparse ||
        (!job_buffer_is_restored(spec) && (!spec->filled || fill_word(spec, &word))))
        return true;
    if (!pool_take(&s->bench->pool, ROUND_UP(spec->bytes, 4), &s->templates[index], err))
        return false;
    if (!spec->filled || spec->is_strided)
        return true;
    void *contents = xcalloc(spec->bytes, 1);
    for (int64_t i = 0; i < dtype_count(spec->dtype, spec->bytes); i++)
        dtype_store(spec->dtype, contents, i, 1, &spec->fill);
    bool ok = dev->api->write(dev, template_range(s, index), contents, err);
    free(contents);
    return ok;
}

static tlbench_shape shape_of(const job *j, const job_arg *arg, tlbench_strides strides) {
    _Static_assert((int)OP_MAX_RANK <= (int)TLBENCH_MAX_RANK,
                   "a host function sees every dimension");
    if (arg->kind == HEADER_ARG_STRUCT)
        return (tlbench_shape){TLBENCH_DTYPE_U8, 1, {arg->size}};
    if (arg->kind != HEADER_ARG_BUFFER)
        return (tlbench_shape){.dtype = (tlbench_dtype)arg->type,
                               .rank = arg->kind == HEADER_ARG_NULL ? -1 : 0};
    const job_buffer *buffer = &j->buffers[arg->buffer];
    tlbench_shape shape = {.dtype = (tlbench_dtype)buffer->dtype, .rank = buffer->rank};
    if (arg->has_offset) { /* all that follows, as one row */
        int64_t left = MAX((int64_t)buffer->bytes - arg->displacement, 0);
        strides[0] = 1;
        return (tlbench_shape){shape.dtype, 1, {dtype_count(buffer->dtype, (size_t)left)}};
    }
    memcpy(shape.dims, buffer->dims, (size_t)buffer->rank * sizeof(int64_t));
    memcpy(strides, buffer->strides, (size_t)buffer->rank * sizeof(int64_t));
    return shape;
}

void loaded_job_release(loaded_job *s) {
    /* A backend may keep an object for every range that was ever bound, so these must not pile up.
     */
    enum { MOST_REUSED_COPIES = 4 };
    for (size_t i = 0; s->bench && i < MAX_BUFFERS; i++) {
        (s->copies > MOST_REUSED_COPIES ? pool_discard : pool_give_back)(&s->bench->pool,
                                                                         &s->buffers[i].memory);
        pool_give_back(&s->bench->pool, &s->templates[i]);
    }
    if (s->bench)
        launch_args_free(&s->bench->pool, &s->args);
    free(s->shapes);
    free(s->strides);
    s->shapes = NULL;
    s->strides = NULL;
    s->copies = s->last_copy = 0;
    s->uploaded = s->cut_short = false;
}

bool loaded_job_allocate(loaded_job *s, size_t copies, tl_error *err) {
    loaded_job_release(s);
    for (size_t i = 0; i < s->job.buffer_count; i++) {
        const job_buffer *spec = &s->job.buffers[i];
        if (spec->role != BUFFER_UNUSED &&
            (!guarded_create(&s->bench->pool, spec, copies, &s->buffers[i], err) ||
             !make_template(s, i, err)))
            return false;
    }
    if (!launch_args_make(&s->bench->pool, &s->job, s->buffers, copies, &s->args, err))
        return false;
    tlbench_strides *strides = s->strides = xcalloc(s->args.per_copy + 1, sizeof(*strides));
    tlbench_shape *shape = s->shapes = xcalloc(s->args.per_copy + 1, sizeof(*shape));
    for (const job_stage *stage = s->job.stages; stage < s->job.stages + s->job.stage_count;
         stage++)
        for (size_t i = 0; i < stage->arg_count; i++)
            *shape++ = shape_of(&s->job, &stage->args[i], *strides++);
    s->copies = copies;
    return true;
}

static void add_template_copy(const loaded_job *s, size_t index, size_t copy,
                              command_list *commands) {
    ARRAY_PUSH(commands, (command){.kind = COMMAND_COPY,
                                   .copy = {guarded_zone(&s->buffers[index], copy, ZONE_INSIDE),
                                            template_range(s, index)}});
}

static bool add_poison(loaded_job *s, size_t index, size_t copy, command_list *commands,
                       tl_error *err) {
    guarded_buffer *g = &s->buffers[index];
    if (!g->spec->is_strided)
        return guarded_paint(s->bench->dev, g, copy, ZONE_INSIDE, g->words[ZONE_INSIDE], commands,
                             err);
    add_template_copy(s, index, copy, commands);
    return true;
}

static bool upload(loaded_job *s, size_t index, tensor_set inputs, uint32_t gap_word,
                   tl_error *err) {
    device *dev = s->bench->dev;
    guarded_buffer *g = &s->buffers[index];
    const job_buffer *spec = g->spec;
    bool is_current = s->uploaded && s->inputs == inputs && inputs != SET_CHANGED_INPUTS &&
                      (!spec->is_strided || g->words[ZONE_GAPS] == gap_word);
    if (is_current || !spec->bytes)
        return true;
    const char *values = s->bench->mapped[inputs] + spec->input_offset;
    buffer_range to =
        spec->role == BUFFER_INPUT ? guarded_zone(g, 0, ZONE_INSIDE) : template_range(s, index);
    g->words[ZONE_GAPS] = gap_word;
    return spec->is_strided ? strided_buffer_write(dev, g, values, to, err)
                            : dev->api->write(dev, to, values, err);
}

static bool load_buffer(loaded_job *s, size_t index, const launch_request *request,
                        command_list *commands, tl_error *err) {
    device *dev = s->bench->dev;
    guarded_buffer *g = &s->buffers[index];
    const job_buffer *spec = &s->job.buffers[index];
    if (spec->role == BUFFER_UNUSED)
        return true;
    uint32_t words[ZONE_COUNT];
    for (buffer_zone zone = 0; zone < ZONE_COUNT; zone++)
        words[zone] = poison_word(spec, (int)index, zone, request->poison[index][zone]);
    bool ok = guarded_paint(dev, g, 0, ZONE_BEFORE, words[ZONE_BEFORE], commands, err) &&
              guarded_paint(dev, g, 0, ZONE_AFTER, words[ZONE_AFTER], commands, err);
    if (spec->role == BUFFER_INPUT || spec->role == BUFFER_INPLACE) {
        ok = ok && upload(s, index, request->inputs, words[ZONE_GAPS], err);
    } else if (!(spec->role == BUFFER_OUTPUT ? request->keep_outputs : request->keep_scratch)) {
        g->words[ZONE_INSIDE] = words[ZONE_INSIDE];
        g->words[ZONE_GAPS] = words[ZONE_GAPS];
        ok = ok &&
             (!spec->is_strided ||
              strided_buffer_write_blank(dev, g, template_range(s, index), err)) &&
             add_poison(s, index, 0, commands, err);
    }
    guarded_replicate(g, s->copies, commands);
    return ok;
}

bool loaded_job_load(loaded_job *s, const launch_request *request, tl_error *err) {
    command_list commands = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < s->job.buffer_count; i++)
        ok = load_buffer(s, i, request, &commands, err);
    s->uploaded = ok;
    s->inputs = request->inputs;
    s->cut_short = false;
    return bench_finish(s->bench, &commands, ok, err);
}

bool loaded_job_add_poison(loaded_job *s, size_t copy, command_list *commands, tl_error *err) {
    bool ok = true;
    for (size_t i = 0; ok && i < s->job.buffer_count; i++)
        ok = s->job.buffers[i].role != BUFFER_OUTPUT || add_poison(s, i, copy, commands, err);
    return ok;
}

bool loaded_job_repoison(loaded_job *s, size_t copy, tl_error *err) {
    command_list commands = {0};
    return bench_finish(s->bench, &commands, loaded_job_add_poison(s, copy, &commands, err), err);
}

void loaded_job_add_restore(const loaded_job *s, size_t copy, command_list *commands) {
    for (size_t i = 0; i < s->job.buffer_count; i++)
        if (s->job.buffers[i].role == BUFFER_INPLACE && s->job.buffers[i].bytes)
            add_template_copy(s, i, copy, commands);
}

void loaded_job_add_fills(const loaded_job *s, size_t copy, command_list *commands) {
    for (size_t i = 0; i < s->job.buffer_count; i++) {
        uint32_t word = 0;
        if (!s->job.buffers[i].filled || !s->job.buffers[i].bytes)
            continue;
        if (fill_word(&s->job.buffers[i], &word))
            ARRAY_PUSH(commands,
                       (command){.kind = COMMAND_FILL,
                                 .fill = {guarded_zone(&s->buffers[i], copy, ZONE_INSIDE), word}});
        else
            add_template_copy(s, i, copy, commands);
    }
}

void loaded_job_add_run(const loaded_job *s, size_t copy, command_list *commands) {
    const launch_arg *args = s->args.items + copy * s->args.per_copy;
    const tlbench_shape *shapes = s->shapes;
    if (!s->is_sparse)
        loaded_job_add_fills(s, copy, commands);
    for (const job_stage *stage = s->job.stages; stage < s->job.stages + s->job.stage_count;
         stage++) {
        launch work = {.function = s->bench->functions.items[stage->function],
                       .shared_bytes = (size_t)stage->shared,
                       .args = args,
                       .arg_count = stage->arg_count,
                       .shapes = stage->on_host ? shapes : NULL,
                       .strides = s->strides + (shapes - s->shapes)};
        shapes += stage->arg_count;
        args += stage->arg_count;
        for (int d = 0; d < 3; d++) {
            work.groups[d] = (uint64_t)stage->grid[d];
            work.local[d] = (uint32_t)stage->local[d];
            work.threads[d] = (uint64_t)stage->threads[d];
        }
        if (work.groups[0] && work.groups[1] && work.groups[2])
            ARRAY_PUSH(commands, (command){.kind = COMMAND_LAUNCH, .launch = work});
    }
}

size_t loaded_job_runs_per_batch(const loaded_job *s) {
    size_t commands = MAX(s->job.stage_count, 1);
    for (size_t i = 0; i < s->job.buffer_count; i++)
        commands += s->job.buffers[i].filled || s->job.buffers[i].role == BUFFER_INPLACE;
    return MOST_COMMANDS / commands;
}
