#include "harness/engine/runner.h"

#include "harness/worker/build_message.h"
#include "harness/worker/card_lock.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { START_SECONDS = 120, BUILD_SECONDS = 600, MOST_FAILED_STARTS = 3 };
enum { TURN_SECONDS = 600 }; /* to wait until others leave the card */

runner *runner_new(const char *backend_name, int index, open_options options,
                   const sanitizer_tool *tool) {
    runner *on = xcalloc(1, sizeof(*on));
    string_copy(on->info.backend, sizeof(on->info.backend), backend_name);
    on->info.index = index;
    on->options = options;
    on->tool = tool;
    snprintf(on->id, sizeof(on->id), "%s:%d", backend_name, index);
    return on;
}

void runner_free(runner *on) {
    if (!on)
        return;
    for (size_t i = 0; i < on->private_runners.count; i++)
        runner_free(on->private_runners.items[i]);
    free(on->private_runners.items);
    runner_free(on->other_width);
    runner_stop(on, false);
    worker_free(&on->worker);
    shared_memory_free(&on->outputs);
    for (size_t i = 0; i < on->functions.count; i++) {
        text_free(&on->functions.items[i]->log);
        free(on->functions.items[i]);
    }
    free(on->functions.items);
    free(on);
}

void runner_stop(runner *on, bool gently) {
    if (on->opened && on->worker.pid) { /* ending a context takes time from the card */
        card_lock lock = card_lock_take(&on->info, CARD_TO_LEAVE);
        worker_stop(&on->worker, gently);
        card_lock_release(lock);
    }
    worker_stop(&on->worker, gently);
    on->opened = on->probed = on->holds_much = false;
    memset(on->mapped, 0, sizeof(on->mapped));
    for (size_t i = 0; i < on->functions.count; i++)
        on->functions.items[i]->loaded = false;
}

static bool call(runner *on, message_type type, const void *body, size_t length, int fd,
                 double seconds, void *reply, size_t reply_bytes, tl_error *err) {
    if (worker_call(&on->worker, type, body, length, fd, seconds, reply, reply_bytes, err))
        return true;
    if (err->kind == ERROR_LOST || err->kind == ERROR_NO_MEMORY)
        runner_stop(on, on->tool != NULL);
    return false;
}

bool runner_call(runner *on, message_type type, const void *body, size_t length, double seconds,
                 void *reply, size_t reply_bytes, tl_error *err) {
    return call(on, type, body, length, -1, seconds, reply, reply_bytes, err);
}

bool runner_list(runner *on, device_info *devices, size_t *count, tl_error *err) {
    list_request request = {.options = on->options};
    string_copy(request.backend, sizeof(request.backend), on->info.backend);
    runner_stop(on, false);
    if (!worker_start(&on->worker, on->tool, err) ||
        !runner_call(on, REQUEST_LIST, &request, sizeof(request), START_SECONDS, NULL, 0, err))
        return false;
    *count = MIN(on->worker.reply.body.length / sizeof(device_info), MAX_DEVICES);
    if (devices)
        memcpy(devices, on->worker.reply.body.data, *count * sizeof(device_info));
    return true;
}

static bool open_device(runner *on, bool chooses_context, tl_error *err) {
    const open_request request = {on->info.index, chooses_context};
    size_t count = 0;
    on->opened = (on->worker.pid || runner_list(on, NULL, &count, err)) &&
                 runner_call(on, REQUEST_OPEN, &request, sizeof(request),
                             chooses_context ? TURN_SECONDS : START_SECONDS, &on->info,
                             sizeof(on->info), err);
    if (!on->opened)
        runner_stop(on, false);
    return on->opened;
}

bool runner_open(runner *on, tl_error *err) {
    if (on->opened)
        return true;
    if (on->failed_starts >= MOST_FAILED_STARTS)
        return error_set(err, "the device no longer opens");
    if (on->keeps_times && on->info.contexts_differ && !on->takes_any_context)
        on->takes_any_context = !open_device(on, true, err);
    on->failed_starts = on->opened || open_device(on, false, err) ? 0 : on->failed_starts + 1;
    return on->opened;
}

bool runner_probe(runner *on, tl_error *err) {
    on->probed = on->probed || runner_call(on, REQUEST_PROBES, NULL, 0, TURN_SECONDS, NULL, 0, err);
    return on->probed;
}

static built_function *find_or_add(runner *on, digest key) {
    for (size_t i = on->functions.count; i-- > 0;)
        if (digest_equal(on->functions.items[i]->key, key))
            return on->functions.items[i];
    built_function *f = xcalloc(1, sizeof(*f));
    f->key = key;
    ARRAY_PUSH(&on->functions, f);
    return f;
}

/* The worker is not trusted to end its strings: a wild kernel may have run in it. */
static void terminate_names(function_info *info) {
    info->entry[sizeof(info->entry) - 1] = '\0';
    info->compiler[sizeof(info->compiler) - 1] = '\0';
    for (function_param *param = info->params; param < info->params + MAX_ARGS; param++) {
        param->name[sizeof(param->name) - 1] = '\0';
        param->has_element &= (unsigned)param->element < DTYPE_COUNT;
    }
}

static void tell_figures(const function_info *info, text *out) {
    if (info->registers >= 0)
        text_printf(out, "%s: %" PRId64 " registers, %" PRId64 " bytes spilt\n", info->entry,
                    info->registers, MAX(info->spill_bytes, 0));
}

/* A worker that dies may have been killed, or have met a damaged entry of its driver's cache. So
 * there is a second try without that cache, which stays off if it helps. */
static bool request_build(runner *on, const text *request, built_function *f) {
    bool was_open = on->opened, avoided = on->options.avoids_cache;
    for (int attempt = 0; attempt < 2; attempt++) {
        if (was_open ? !runner_open(on, &f->error)
                     : !on->worker.pid && !worker_start(&on->worker, NULL, &f->error))
            break;
        if (runner_call(on, REQUEST_BUILD, request->data, request->length, BUILD_SECONDS, &f->reply,
                        sizeof(f->reply), &f->error))
            return true;
        if (f->error.kind != ERROR_LOST || on->worker.timed_out)
            break;
        on->options.avoids_cache = true;
    }
    on->options.avoids_cache = avoided;
    return false;
}

built_function *runner_build(runner *on, const kernel *k, const build_spec *build, dtype type,
                             double *compile_ns) {
    built_function *f = find_or_add(on, build->key);
    if (f->loaded || f->failed)
        return f;
    text request = {0};
    build_message_pack(&k->source, build, type, on->opened ? NULL : &on->info, &request);
    f->loaded = request_build(on, &request, f);
    f->failed = !f->loaded;
    text_free(&request);
    text_clear(&f->log);
    text_append(&f->log, worker_reply_text(&on->worker, sizeof(f->reply)));
    if (f->failed && f->error.kind == ERROR_LOST && on->worker.timed_out) {
        error_record(&f->error, ERROR_UNAVAILABLE, "the compiler did not finish in %d s",
                     BUILD_SECONDS);
    } else if (f->failed && f->error.kind == ERROR_LOST) {
        error_prefix(&f->error, "while compiling");
        text_append(&f->log, text_string(&on->worker.output));
    }
    terminate_names(&f->reply.info);
    if (f->loaded)
        tell_figures(&f->reply.info, &on->worker.output);
    *compile_ns += f->loaded ? f->reply.compile_ns : 0;
    return f;
}

bool runner_mend_cache(runner *on) {
    tl_error ignored;
    const backend *api = backend_find(on->info.backend, &ignored);
    if (!api || !api->mend_cache || !on->info.emulated || !api->mend_cache())
        return false;
    runner_stop(on, false);
    for (size_t i = 0; i < on->functions.count; i++)
        on->functions.items[i]->failed = on->functions.items[i]->reported = false;
    return true;
}

bool runner_share(runner *on, tensor_set role, const shared_memory *memory, tl_error *err) {
    map_request request = {role, memory->bytes};
    if (on->mapped[role] == memory->serial)
        return true;
    bool ok =
        call(on, REQUEST_MAP, &request, sizeof(request), memory->fd, START_SECONDS, NULL, 0, err);
    on->mapped[role] = ok ? memory->serial : 0;
    return ok;
}
