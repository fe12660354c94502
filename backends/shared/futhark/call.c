/* Calling an entry point. It reads tlbench's buffers where they are, but allocates its results. A
 * program would go on to use those, so copying them to the outputs waits until the clock stops. */
#include "backends/shared/futhark/parts.h"

#include <stdlib.h>
#include <string.h>

static size_t bytes_of(const tlbench_shape *shape) {
    int64_t count = 1;
    for (int d = 0; d < shape->rank; d++)
        count *= shape->dims[d];
    return dtype_bytes((dtype)shape->dtype, count);
}

/* The place in `call` of the output that this result goes to. */
static size_t output_of(const futhark_kernel *k, size_t result) {
    return k->entry.params.count + 1 + result;
}

static void drop_results(const futhark_kernel *k, futhark_slot *slot) {
    for (size_t i = 0; slot->has_results && i < k->entry.results.count; i++)
        if (k->adapter->result_arrays[i])
            k->adapter->result_arrays[i]->drop(slot->results[i].value.array);
    slot->has_results = false;
}

static void release_spare(const futhark_kernel *k, void **spare) {
    if (*spare)
        k->adapter->release(*spare);
    *spare = NULL;
}

/* Gives back all memory, so that the cases of a run do not add up. */
static void reset(futhark_kernel *k) {
    for (futhark_slot *slot = k->slots.items; slot < k->slots.items + k->slots.count; slot++)
        drop_results(k, slot);
    k->adapter->reset();
    for (futhark_slot *slot = k->slots.items; slot < k->slots.items + k->slots.count; slot++) {
        for (size_t i = 0; i < k->entry.params.count; i++)
            release_spare(k, &slot->copies[i]);
        for (size_t i = 0; i < k->entry.results.count; i++)
            release_spare(k, &slot->results[i].spare);
    }
    k->busy_slots = 0;
}

/* True for the status 0. `call` is NULL once the calls have returned. */
static bool check_status(const futhark_kernel *k, const tlbench_call *call, int status,
                         tl_error *err) {
    if (!status)
        return true;
    char *taken = k->adapter->take_error();
    text message = {0};
    text_append(&message, taken ? taken : "the program fails, and does not say why");
    futhark_restore_paths(k->path, &message);
    if (status == ADAPTER_OUT_OF_MEMORY)
        error_record(err, ERROR_UNSUPPORTED, "the device has no room for the program's arrays");
    else if (call && strstr(text_string(&message), "entry point arguments have invalid sizes"))
        futhark_blame_sizes(&k->entry, call, err);
    else
        futhark_run_error(&k->entry, text_string(&message), err);
    text_free(&message);
    free(taken);
    return false;
}

/* A call for the same outputs as an earlier one takes its place. */
static futhark_slot *take_slot(futhark_kernel *k, const tlbench_call *call) {
    size_t count = k->entry.results.count;
    for (futhark_slot *slot = k->slots.items; slot < k->slots.items + k->busy_slots; slot++) {
        size_t same = 0;
        while (same < count && slot->results[same].to == call->args[output_of(k, same)].pointer)
            same++;
        if (same == count) {
            drop_results(k, slot);
            return slot;
        }
    }
    if (k->busy_slots == k->slots.count) {
        futhark_slot slot = {.copies = arena_alloc(&k->pool, k->entry.params.count, sizeof(void *)),
                             .results = arena_alloc(&k->pool, count, sizeof(futhark_result))};
        ARENA_PUSH(&k->pool, &k->slots, slot);
    }
    return &k->slots.items[k->busy_slots++];
}

/* Points `*memory` to a copy of itself. A spare keeps its size until the next reset. */
static bool copy_to_spare(const futhark_kernel *k, void **spare, void **memory, size_t bytes,
                          tl_error *err) {
    if (!bytes)
        return true;
    if (!*spare && !(*spare = k->adapter->allocate(bytes)))
        return error_set_kind(err, ERROR_UNSUPPORTED, "the device has no room to copy an input");
    void *from = *memory;
    *memory = *spare;
    return !k->adapter->copy(*spare, from, bytes) || error_set(err, "cannot copy an input");
}

/* How many of the tensors in [first, end) of `call` are `memory`. */
static size_t count_uses(const tlbench_call *call, size_t first, size_t end, const void *memory) {
    size_t uses = 0;
    for (size_t i = first; i < end; i++)
        uses += call->shapes[i].rank > 0 && call->args[i].pointer == memory;
    return uses;
}

/* An entry point may overwrite what it consumes. Unless that is an output, it gets a copy. */
static bool wrap_param(const futhark_kernel *k, const tlbench_call *call, futhark_slot *slot,
                       size_t index, const int64_t *dims, adapter_value *out, tl_error *err) {
    size_t count = k->entry.params.count;
    void *memory = call->args[index].pointer;
    bool may_overwrite =
        count_uses(call, count, call->arg_count, memory) && count_uses(call, 0, count, memory) == 1;
    if (k->entry.params.items[index].is_consumed && !may_overwrite &&
        !copy_to_spare(k, &slot->copies[index], &memory, bytes_of(&call->shapes[index]), err))
        return false;
    out->array = k->adapter->param_arrays[index]->wrap(memory, dims);
    return out->array || error_set_kind(err, ERROR_NO_MEMORY, "Futhark cannot make an array");
}

static bool enter(const futhark_kernel *k, const tlbench_call *call, futhark_args *args,
                  futhark_slot *slot, tl_error *err) {
    adapter_value *params = args->values, results[MAX_ARGS];
    const adapter_array *const *arrays = k->adapter->param_arrays;
    size_t ready = 0, count = k->entry.params.count;
    while (ready < count && (!arrays[ready] || wrap_param(k, call, slot, ready, args->dims[ready],
                                                          &params[ready], err)))
        ready++;
    slot->has_results =
        ready == count && check_status(k, call, k->adapter->enter(results, params), err);
    for (size_t i = 0; i < ready; i++)
        if (arrays[i])
            arrays[i]->drop(params[i].array);
    for (size_t i = 0; slot->has_results && i < k->entry.results.count; i++)
        slot->results[i].value = results[i];
    return slot->has_results;
}

/* An input that is returned as it is has yet to be copied, and that is the kernel's work. */
static bool note_result(const futhark_kernel *k, const tlbench_call *call, size_t index,
                        futhark_result *result, tl_error *err) {
    const adapter_array *array = k->adapter->result_arrays[index];
    const tlbench_shape *output = &call->shapes[output_of(k, index)];
    result->from = array ? array->memory_of(result->value.array) : NULL;
    result->to = call->args[output_of(k, index)].pointer;
    result->bytes = bytes_of(output);
    return futhark_fit_result(&k->entry, index, array ? array->dims_of(result->value.array) : NULL,
                              output, err) &&
           (result->from == result->to || !count_uses(call, 0, call->arg_count, result->from) ||
            copy_to_spare(k, &result->spare, &result->from, result->bytes, err));
}

bool futhark_call(futhark_kernel *k, const tlbench_call *call, tl_error *err) {
    digest shapes = {0};
    digest_add(&shapes, call->shapes, call->arg_count * sizeof(*call->shapes));
    if (!digest_equal(shapes, k->shapes))
        reset(k);
    k->shapes = shapes;
    futhark_slot *slot = NULL;
    futhark_args args;
    bool ok =
        futhark_fit_call(&k->entry, call, &args, err) &&
        check_status(k, call, k->adapter->open(call->stream, call->device, call->threads), err) &&
        enter(k, call, &args, slot = take_slot(k, call), err);
    for (size_t i = 0; ok && i < k->entry.results.count; i++)
        ok = note_result(k, call, i, &slot->results[i], err);
    if (!ok)
        reset(k);
    return ok;
}

static bool deliver(const futhark_kernel *k, const futhark_slot *slot, tl_error *err) {
    for (size_t i = 0; i < k->entry.results.count; i++) {
        const futhark_result *r = &slot->results[i];
        if (r->bytes && r->from != r->to &&
            (k->adapter->result_arrays[i] ? k->adapter->copy(r->to, r->from, r->bytes)
                                          : k->adapter->write(r->to, &r->value, r->bytes)))
            return error_set(err, "cannot copy a result to its output");
    }
    return true;
}

bool futhark_finish(futhark_kernel *k, tl_error *err) {
    if (!k->busy_slots)
        return true;
    bool ok = check_status(k, NULL, k->adapter->wait(), err);
    for (size_t i = 0; ok && i < k->busy_slots; i++)
        ok = deliver(k, &k->slots.items[i], err);
    ok = ok && check_status(k, NULL, k->adapter->wait(), err);
    if (!ok)
        reset(k);
    for (; k->busy_slots; k->busy_slots--)
        drop_results(k, &k->slots.items[k->busy_slots - 1]);
    return ok;
}
