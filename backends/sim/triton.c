#include "backends/sim/triton.h"

#include "backends/shared/host/host.h"
#include "backends/sim/batch.h"
#include "backends/sim/function.h"
#include "base/json.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    digest key;
    device_function *function;
} loaded_kernel;

/* What the Python function gets as its stream. It has one address for the life of the process. */
typedef struct {
    bool (*submit)(const char *ptx, const char *request); /* false: the function should end */
    ARRAY(loaded_kernel) kernels;
    /* Of the call in progress */
    sim_device *dev;
    const launch *call;
    simulation_terms terms;
    batch_result total;
    bool has_failed;
    tl_error failure;
} launch_queue;

/* The arguments of one launch, with the buffers that stand for the function's own tensors. */
typedef struct {
    arena pool;
    launch_arg args[MAX_ARGS];
    device_buffer borrowed[MAX_ARGS];
    size_t borrowed_count;
} triton_args;

static launch_queue queue;

static device_function *load_kernel(const char *ptx, const json_t *request, tl_error *err) {
    digest key = {0};
    digest_add_string(&key, ptx);
    FOR_EACH (known, queue.kernels)
        if (digest_equal(known.key, key))
            return known.function;
    device_function *function = xcalloc(1, sizeof(*function));
    const char *name = arena_string(&function->pool, json_get_text(request, "name"));
    function->front = &ptx_front_end;
    string_copy(function->info.entry, sizeof(function->info.entry), name);
    function->info.registers = json_get_integer(request, "registers");
    function->info.spill_bytes = json_get_integer(request, "spill_bytes");
    function->optimised =
        program_load(&(program_request){arena_string(&function->pool, ptx), name, name,
                                        .subgroup_size = (int)queue.dev->base.info.subgroup_size},
                     err);
    if (function->optimised) {
        ARRAY_PUSH(&queue.kernels, (loaded_kernel){key, function});
        return function;
    }
    err->kind = ERROR_UNSUPPORTED; /* Triton's ptxas has taken it */
    function_free(function);
    return NULL;
}

static unsigned char *start_of(buffer_range range) {
    return range.buffer->data + range.offset;
}

static unsigned char *address_in(const json_t *arg, const char *key) {
    return (unsigned char *)(uintptr_t)json_get_integer(arg, key); // NOLINT(*-int-to-ptr)
}

static dtype type_in(const json_t *arg) {
    dtype type = DTYPE_U8;
    tl_error then_bytes;
    return dtype_parse(json_get_text(arg, "dtype"), &type, &then_bytes) ? type : DTYPE_U8;
}

/* A tensor lies in one of the call's buffers, or in memory that the function has allocated. */
static buffer_range range_of(triton_args *made, const json_t *arg) {
    unsigned char *storage = address_in(arg, "storage");
    for (const launch_arg *own = queue.call->args; own < queue.call->args + queue.call->arg_count;
         own++)
        if (own->kind == ARG_BUFFER && storage == start_of(own->range) + own->displacement)
            return own->range;
    device_buffer *buffer = made->borrowed;
    while (buffer < made->borrowed + made->borrowed_count && buffer->data != storage)
        buffer++;
    if (buffer == made->borrowed + made->borrowed_count) {
        made->borrowed[made->borrowed_count++] =
            (device_buffer){storage, (size_t)json_get_integer(arg, "bytes"), queue.dev};
        const buffer_facts facts = {json_get_text(arg, "name"), type_in(arg), .is_result = true};
        regions_describe(&queue.dev->regions, (buffer_range){buffer, 0, buffer->bytes}, &facts);
    }
    return (buffer_range){buffer, 0, buffer->bytes};
}

static uint64_t entry_in(const json_t *map, const char *key, int index) {
    return (uint64_t)json_integer_value(json_array_get(json_object_get(map, key), (size_t)index));
}

static launch_arg describe_tensor(arena *pool, launch_arg pointer, dtype type,
                                  const json_t *given) {
    tensor_map *map = arena_alloc(pool, 1, sizeof(*map));
    *map = (tensor_map){
        .element = type,
        .rank = (int)MIN(json_array_size(json_object_get(given, "dims")), TENSOR_MAP_MAX_RANK),
        .swizzle_bytes = (uint32_t)json_get_integer(given, "swizzle"),
        .fills_nan = json_get_flag(given, "fills_nan")};
    for (int d = 0; d < map->rank; d++) {
        map->dims[d] = entry_in(given, "dims", d);
        map->box[d] = (uint32_t)entry_in(given, "box", d);
        map->element_strides[d] = 1;
        if (d)
            map->strides[d - 1] = entry_in(given, "strides", d);
    }
    arg_patch *patch = arena_alloc(pool, 1, sizeof(*patch));
    arg_block *block = arena_alloc(pool, 1, sizeof(*block));
    *patch = (arg_patch){0, pointer.range, pointer.displacement, map};
    *block = (arg_block){arena_alloc(pool, TENSOR_MAP_BYTES, 1), TENSOR_MAP_BYTES, patch, 1};
    return (launch_arg){ARG_BLOCK, .block = block};
}

static launch_arg make_arg(triton_args *made, const json_t *arg) {
    if (json_is_integer(arg)) /* a scalar's bits */
        return (launch_arg){ARG_I64, .i64 = json_integer_value(arg)};
    buffer_range range = range_of(made, arg);
    launch_arg pointer = {ARG_BUFFER, .range = range,
                          .displacement = address_in(arg, "address") - start_of(range)};
    const json_t *map = json_object_get(arg, "map");
    return map ? describe_tensor(&made->pool, pointer, type_in(arg), map) : pointer;
}

static void add_to_total(const batch_result *one) {
    batch_result *total = &queue.total;
    total->elapsed_ns += one->elapsed_ns;
    total->steps += one->steps;
    total->thread_steps += one->thread_steps;
    total->groups += one->groups;
    total->groups_run += one->groups_run;
    total->has_signalled |= one->has_signalled;
    total->found = one->found;
    total->loop_place = one->loop_place;
    total->cut_short = one->cut_short;
}

static bool run_launch(device_function *function, const json_t *request, tl_error *err) {
    const json_t *args = json_object_get(request, "args");
    if (json_array_size(args) > MAX_ARGS)
        return error_set_kind(err, ERROR_UNSUPPORTED, "a kernel has over %d arguments", MAX_ARGS);
    triton_args *made = xcalloc(1, sizeof(*made));
    command step = {COMMAND_LAUNCH,
                    .launch = {.function = function,
                               .local = {(uint32_t)json_get_integer(request, "threads"), 1, 1},
                               .shared_bytes = (size_t)json_get_integer(request, "shared"),
                               .args = made->args,
                               .arg_count = json_array_size(args)}};
    for (int axis = 0; axis < 3; axis++)
        step.launch.groups[axis] = entry_in(request, "groups", axis);
    for (size_t i = 0; i < step.launch.arg_count; i++)
        made->args[i] = make_arg(made, json_array_get(args, i));
    batch work = {&step, 1, .simulation = queue.terms};
    if (queue.terms.most_steps)
        work.simulation.most_steps -= MIN(queue.total.steps, queue.terms.most_steps - 1);
    batch_result result;
    bool ok = sim_run(&queue.dev->base, &work, &result, err);
    if (ok)
        add_to_total(&result);
    for (size_t i = 0; i < made->borrowed_count; i++)
        regions_forget(&queue.dev->regions, &made->borrowed[i]);
    arena_free(&made->pool);
    free(made);
    return ok;
}

static bool has_ended(void) {
    return queue.has_failed || queue.total.found || queue.total.cut_short;
}

static bool submit(const char *ptx, const char *line) {
    if (!queue.call || has_ended())
        return false;
    json_t *request = json_loads(line, 0, NULL);
    device_function *function = load_kernel(ptx, request, &queue.failure);
    queue.has_failed = !function || !run_launch(function, request, &queue.failure);
    json_decref(request);
    return !has_ended();
}

static void *pointer_of(buffer_range range, tl_error *err) {
    (void)err;
    return start_of(range);
}

/* Once a launch has ended the call, what the function makes of that does not count. */
static bool call_function(const command *step, tl_error *err) {
    command own = *step;
    own.launch.function = step->launch.function->host;
    queue.call = &own.launch;
    bool ok = host_call(&queue.dev->base, &own.launch, &(patch_makers){.pointer_of = pointer_of},
                        &queue, err) &&
              host_finish(&(batch){.commands = &own, .count = 1}, err);
    queue.call = NULL;
    if (queue.has_failed)
        *err = queue.failure;
    return has_ended() ? !queue.has_failed : ok;
}

device_function *triton_build(const device_info *target, const kernel_source *source,
                              function_info *info, text *log, tl_error *err) {
    device_function *host = host_build(target, source, NULL, info, log, err);
    if (!host)
        return NULL;
    device_function *function = xcalloc(1, sizeof(*function));
    function->host = host;
    info->watches_loops = true;
    return function;
}

bool triton_is_called(const batch *work) {
    return host_function_in(work);
}

bool triton_run(device *dev, const batch *work, batch_result *result, tl_error *err) {
    queue = (launch_queue){submit, queue.kernels, (sim_device *)dev, .terms = work->simulation};
    bool ok = true;
    for (const command *step = work->commands;
         ok && !has_ended() && step < work->commands + work->count; step++) {
        batch_result of_a_fill;
        ok = host_function_of(step)
                 ? call_function(step, err)
                 : sim_run(dev, &(batch){.commands = step, .count = 1}, &of_a_fill, err);
    }
    *result = queue.total;
    return ok;
}
