#include "harness/engine/runner.h"

#include "harness/worker/build_message.h"
#include "harness/worker/card_lock.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { START_SECONDS = 120, BUILD_SECONDS = 600, MOST_FAILED_STARTS = 3 };
enum { TURN_SECONDS = 600 }; /* to wait until others leave the card */

lane *lane_new(const char *backend_name, int index, open_options options,
               const sanitizer_tool *tool) {
    lane *l = xcalloc(1, sizeof(*l));
    string_copy(l->info.backend, sizeof(l->info.backend), backend_name);
    l->info.index = index;
    l->options = options;
    l->tool = tool;
    snprintf(l->id, sizeof(l->id), "%s:%d", backend_name, index);
    return l;
}

void lane_free(lane *l) {
    if (!l)
        return;
    for (size_t i = 0; i < l->private_lanes.count; i++)
        lane_free(l->private_lanes.items[i]);
    free(l->private_lanes.items);
    lane_stop(l, false);
    worker_free(&l->worker);
    shared_region_free(&l->outputs);
    for (size_t i = 0; i < l->functions.count; i++) {
        text_free(&l->functions.items[i]->log);
        free(l->functions.items[i]);
    }
    free(l->functions.items);
    free(l);
}

void lane_stop(lane *l, bool gently) {
    if (l->opened && l->worker.pid) { /* ending a context takes time from the card */
        card_lock lock = card_lock_take(&l->info, CARD_SHARED);
        worker_stop(&l->worker, gently);
        card_lock_release(lock);
    }
    worker_stop(&l->worker, gently);
    l->opened = l->probed = l->holds_much = false;
    memset(l->mapped, 0, sizeof(l->mapped));
    for (size_t i = 0; i < l->functions.count; i++)
        l->functions.items[i]->loaded = false;
}

static bool call(lane *l, message_type type, const void *body, size_t length, int fd,
                 double seconds, void *reply, size_t reply_bytes, tl_error *err) {
    if (worker_call(&l->worker, type, body, length, fd, seconds, reply, reply_bytes, err))
        return true;
    if (err->kind == ERROR_LOST || err->kind == ERROR_NO_MEMORY)
        lane_stop(l, l->tool != NULL);
    return false;
}

bool lane_call(lane *l, message_type type, const void *body, size_t length, double seconds,
               void *reply, size_t reply_bytes, tl_error *err) {
    return call(l, type, body, length, -1, seconds, reply, reply_bytes, err);
}

bool lane_list(lane *l, device_info *devices, size_t *count, tl_error *err) {
    list_request request = {.options = l->options};
    string_copy(request.backend, sizeof(request.backend), l->info.backend);
    lane_stop(l, false);
    if (!worker_start(&l->worker, l->tool, err) ||
        !lane_call(l, REQUEST_LIST, &request, sizeof(request), START_SECONDS, NULL, 0, err))
        return false;
    *count = MIN(l->worker.reply.body.length / sizeof(device_info), MAX_DEVICES);
    if (devices)
        memcpy(devices, l->worker.reply.body.data, *count * sizeof(device_info));
    return true;
}

static bool open_device(lane *l, bool chooses_context, tl_error *err) {
    const open_request request = {l->info.index, chooses_context};
    size_t count = 0;
    l->opened =
        (l->worker.pid || lane_list(l, NULL, &count, err)) &&
        lane_call(l, REQUEST_OPEN, &request, sizeof(request),
                  chooses_context ? TURN_SECONDS : START_SECONDS, &l->info, sizeof(l->info), err);
    if (!l->opened)
        lane_stop(l, false);
    return l->opened;
}

bool lane_open(lane *l, tl_error *err) {
    if (l->opened)
        return true;
    if (l->failed_starts >= MOST_FAILED_STARTS)
        return error_set(err, "the device no longer opens");
    if (l->keeps_times && l->info.contexts_differ && !l->takes_any_context)
        l->takes_any_context = !open_device(l, true, err);
    l->failed_starts = l->opened || open_device(l, false, err) ? 0 : l->failed_starts + 1;
    return l->opened;
}

bool lane_probe(lane *l, tl_error *err) {
    l->probed = l->probed || lane_call(l, REQUEST_PROBES, NULL, 0, TURN_SECONDS, NULL, 0, err);
    return l->probed;
}

static built_function *find_or_add(lane *l, digest key) {
    for (size_t i = l->functions.count; i-- > 0;)
        if (digest_equal(l->functions.items[i]->key, key))
            return l->functions.items[i];
    built_function *f = xcalloc(1, sizeof(*f));
    f->key = key;
    ARRAY_PUSH(&l->functions, f);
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
static bool request_build(lane *l, const text *request, built_function *f) {
    bool was_open = l->opened, avoided = l->options.avoids_cache;
    for (int attempt = 0; attempt < 2; attempt++) {
        if (was_open ? !lane_open(l, &f->error)
                     : !l->worker.pid && !worker_start(&l->worker, NULL, &f->error))
            break;
        if (lane_call(l, REQUEST_BUILD, request->data, request->length, BUILD_SECONDS, &f->reply,
                      sizeof(f->reply), &f->error))
            return true;
        if (f->error.kind != ERROR_LOST || l->worker.timed_out)
            break;
        l->options.avoids_cache = true;
    }
    l->options.avoids_cache = avoided;
    return false;
}

built_function *lane_build(lane *l, const kernel *k, const build_spec *build, dtype type,
                           double *compile_ns) {
    built_function *f = find_or_add(l, build->key);
    if (f->loaded || f->failed)
        return f;
    text request = {0};
    build_message_pack(&k->source, build, type, l->opened ? NULL : &l->info, &request);
    f->loaded = request_build(l, &request, f);
    f->failed = !f->loaded;
    text_free(&request);
    text_clear(&f->log);
    text_append(&f->log, worker_reply_text(&l->worker, sizeof(f->reply)));
    if (f->failed && f->error.kind == ERROR_LOST) {
        error_prefix(&f->error, "while compiling");
        text_append(&f->log, text_string(&l->worker.output));
    }
    terminate_names(&f->reply.info);
    if (f->loaded)
        tell_figures(&f->reply.info, &l->worker.output);
    *compile_ns += f->loaded ? f->reply.compile_ns : 0;
    return f;
}

bool lane_mend_cache(lane *l) {
    tl_error ignored;
    const backend *api = backend_find(l->info.backend, &ignored);
    if (!api || !api->mend_cache || !l->info.emulated || !api->mend_cache())
        return false;
    lane_stop(l, false);
    for (size_t i = 0; i < l->functions.count; i++)
        l->functions.items[i]->failed = l->functions.items[i]->reported = false;
    return true;
}

bool lane_share(lane *l, region_role role, const shared_region *memory, tl_error *err) {
    map_request request = {role, memory->bytes};
    if (l->mapped[role] == memory->serial)
        return true;
    bool ok =
        call(l, REQUEST_MAP, &request, sizeof(request), memory->fd, START_SECONDS, NULL, 0, err);
    l->mapped[role] = ok ? memory->serial : 0;
    return ok;
}
