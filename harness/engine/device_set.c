#include "harness/engine/device_set.h"

#include "base/threads.h"
#include "harness/model/job.h"
#include "harness/worker/peaks.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_TOOLS = 4 };

/* One backend being listed, by a worker that then serves its first device. */
typedef struct {
    runner *scout;
    device_info devices[MAX_DEVICES];
    size_t count;
    bool ok;
    tl_error why;
} listing;

typedef struct {
    runner *on;
    bool ok, matters;
    tl_error why;
} opening;

typedef ARRAY(opening) opening_list;

void backend_names(string_list *names) {
    for (const backend *const *api = BACKENDS; *api; api++)
        ARRAY_PUSH(names, (*api)->name);
}

bool device_choice_check(arena *pool, device_choice *choice, tl_error *err) {
    if (choice->automatic && (choice->backends.count || choice->devices.count))
        return error_set(err, "--backend auto cannot be combined with other backends or --device");
    for (size_t i = 0; i < choice->backends.count; i++)
        if (!backend_find(choice->backends.items[i], err))
            return false;
    for (size_t i = 0; i < choice->devices.count; i++) {
        const char *id = choice->devices.items[i], *colon = strchrnul(id, ':');
        const backend *api = backend_find(arena_copy(pool, id, (size_t)(colon - id)), err);
        char *end = NULL;
        long index = *colon ? strtol(colon + 1, &end, 10) : 0;
        if (!api)
            return false;
        if (*colon && (end == colon + 1 || *end || index < 0 || index > 1000000))
            return error_set(err, "a device is written BACKEND:INDEX, such as %s:0, not '%s'",
                             api->name, id);
        choice->devices.items[i] = arena_format(pool, "%s:%ld", api->name, index);
    }
    return true;
}

static bool is_device_of(const char *id, const char *backend_name) {
    return string_starts_with(id, backend_name) && id[strlen(backend_name)] == ':';
}

static bool names_device_of(const device_choice *choice, const char *backend_name) {
    for (size_t i = 0; i < choice->devices.count; i++)
        if (is_device_of(choice->devices.items[i], backend_name))
            return true;
    return false;
}

bool device_choice_names(const device_choice *choice, const char *backend_name) {
    return string_list_find(&choice->backends, backend_name) >= 0 ||
           names_device_of(choice, backend_name);
}

static bool is_simulator(const backend *api) {
    return api->describe != NULL;
}

bool backend_may_run(const backend *api, const kernel *k) {
    device_info any = {.languages = api->languages, .is_simulated = is_simulator(api)};
    string_copy(any.backend, sizeof(any.backend), api->name);
    return kernel_runs_on(k, &any);
}

bool device_choice_names_simulator(const device_choice *choice) {
    for (const backend *const *api = BACKENDS; *api; api++)
        if (is_simulator(*api) && device_choice_names(choice, (*api)->name))
            return true;
    return false;
}

bool device_choice_simulates(const device_choice *choice, const kernel *k) {
    for (const backend *const *api = BACKENDS; *api && choice->adds_simulator; api++)
        if (is_simulator(*api) && backend_may_run(*api, k))
            return true;
    return false;
}

static bool has_other_devices(const kernel *k, const backend *layer) {
    for (const backend *const *api = BACKENDS; *api; api++)
        if (*api != layer && !is_simulator(*api) && backend_may_run(*api, k))
            return true;
    return false;
}

static bool is_wanted(const device_choice *choice, const backend *api) {
    if (device_choice_names(choice, api->name))
        return true;
    if (is_simulator(api) ? !choice->adds_simulator
                          : choice->backends.count || choice->devices.count)
        return false;
    for (size_t i = 0; choice->kernels && i < choice->kernels->count; i++)
        if (backend_may_run(api, choice->kernels->items[i]) &&
            !(api->is_layer && has_other_devices(choice->kernels->items[i], api)))
            return true;
    return !choice->kernels;
}

static void note_absence(device_set *f, const char *name, bool matters, const tl_error *why) {
    absence entry = {.matters = matters || why->kind != ERROR_UNAVAILABLE, .why = *why};
    string_copy(entry.name, sizeof(entry.name), name);
    ARRAY_PUSH(&f->absent, entry);
}

/* Drivers that start at once on a card divide its memory differently each time, and a time depends
 * on where the buffers lie. So those that will be timed start in turn. */
static void start_each(void *items, size_t count, size_t size, void *(*start)(void *item),
                       bool timed) {
    if (!timed)
        threads_for_each(items, count, size, start);
    for (size_t i = 0; timed && i < count; i++)
        start((char *)items + i * size);
}

static void *list_backend(void *item) {
    listing *list = item;
    list->ok = runner_list(list->scout, list->devices, &list->count, &list->why);
    return NULL;
}

static void *open_device(void *item) {
    opening *o = item;
    o->ok = runner_open(o->on, &o->why);
    return NULL;
}

static void want_device(listing *list, size_t index, bool named, open_options options,
                        opening_list *out) {
    runner *on = runner_new(list->devices[index].backend, (int)index, options, list->scout->tool);
    on->info.on_cpu = list->devices[index].on_cpu;
    on->info.contexts_differ = list->devices[index].contexts_differ;
    on->worker = list->scout->worker;
    list->scout->worker = (worker_client){0};
    /* A card that is there but does not open must not be hidden by results on the CPU. */
    ARRAY_PUSH(out, (opening){.on = on, .matters = named || !list->devices[index].on_cpu});
}

static void pick_named(const device_choice *choice, listing *list, opening_list *out,
                       device_set *f) {
    const char *name = list->scout->info.backend;
    if (!names_device_of(choice, name)) {
        for (size_t i = 0; i < list->count; i++)
            want_device(list, i, false, choice->options, out);
        return;
    }
    for (size_t i = 0; i < choice->devices.count; i++) {
        const char *id = choice->devices.items[i];
        if (!is_device_of(id, name) || string_list_find(&choice->devices, id) != (int)i)
            continue;
        size_t index = strtoul(id + strlen(name) + 1, NULL, 10);
        tl_error why;
        error_set_kind(&why, ERROR_UNAVAILABLE, "there is no such device: %s has %zu", name,
                       list->count);
        if (index < list->count)
            want_device(list, index, true, choice->options, out);
        else
            note_absence(f, id, true, &why);
    }
}

/* Hardware, then GPU APIs in software, then cpu; within each, the backends' order. */
static void pick_best(const device_choice *choice, listing *lists, size_t count, opening_list *out,
                      device_set *f) {
    for (int tier = 0; tier < 3; tier++) {
        for (listing *list = lists; list < lists + count; list++) {
            for (size_t i = 0; list->ok && i < list->count; i++) {
                const device_info *info = &list->devices[i];
                bool is_api = info->languages & LANGUAGE_BIT(LANGUAGE_PORTABLE);
                if (info->is_simulated || tier != (!info->on_cpu ? 0 : is_api ? 1 : 2))
                    continue;
                f->fell_back = !is_api;
                want_device(list, i, true, choice->options, out);
                return;
            }
        }
    }
}

static int rank_of(const device_info *info) {
    return info->is_simulated ? 2 : (info->languages & LANGUAGE_BIT(LANGUAGE_PORTABLE)) != 0;
}

static void open_all(opening_list *wanted, device_set *f) {
    size_t timed_cards = 0;
    for (size_t i = 0; i < wanted->count; i++)
        timed_cards += wanted->items[i].on->keeps_times && !wanted->items[i].on->info.on_cpu;
    start_each(wanted->items, wanted->count, sizeof(opening), open_device, timed_cards > 1);
    for (int rank = 0; rank < 3; rank++)
        for (opening *o = wanted->items; o < wanted->items + wanted->count; o++)
            if (o->ok && rank == rank_of(&o->on->info))
                ARRAY_PUSH(&f->runners, o->on);
    for (opening *o = wanted->items; o < wanted->items + wanted->count; o++) {
        if (!o->ok) {
            note_absence(f, o->on->id, o->matters, &o->why);
            runner_free(o->on);
        }
    }
    free(wanted->items);
}

static void find_and_open(const device_choice *choice, device_set *out) {
    size_t count = 0, known = 0;
    while (BACKENDS[known])
        known++;
    listing *lists = xcalloc(known, sizeof(listing));
    opening_list wanted = {0};
    *out = (device_set){0};
    for (size_t i = 0; i < known; i++)
        if (is_wanted(choice, BACKENDS[i]))
            lists[count++].scout = runner_new(BACKENDS[i]->name, 0, choice->options, NULL);
    start_each(lists, count, sizeof(listing), list_backend, choice->keeps_times);
    for (listing *list = lists; list < lists + count; list++) {
        const char *name = list->scout->info.backend;
        if (!list->ok)
            note_absence(out, name, device_choice_names(choice, name), &list->why);
        else if (!choice->automatic || (list->count && list->devices[0].is_simulated))
            pick_named(choice, list, &wanted, out);
    }
    if (choice->automatic)
        pick_best(choice, lists, count, &wanted, out);
    for (size_t i = 0; i < wanted.count; i++)
        wanted.items[i].on->keeps_times = choice->keeps_times;
    open_all(&wanted, out);
    for (size_t i = 0; i < count; i++)
        runner_free(lists[i].scout);
    free(lists);
}

/* Whether the cache has gained any. If that fails, the first timing meets the same error. */
static bool measure_new_peaks(const device_set *f) {
    bool gained = false;
    for (size_t i = 0; i < f->runners.count; i++) {
        runner *on = f->runners.items[i];
        tl_error ignored;
        if (on->keeps_times && !on->info.on_cpu && !peaks_are_kept(&on->info))
            gained |= runner_probe(on, &ignored) && peaks_are_kept(&on->info);
    }
    return gained;
}

/* A process that has measured a card's peaks times kernels up to 0.8% slower than others do. */
void device_set_open(const device_choice *choice, device_set *out) {
    find_and_open(choice, out);
    if (!measure_new_peaks(out))
        return;
    device_set_close(out);
    find_and_open(choice, out);
}

/* A tool watches the same device as `model`, or brings a simulated one of its own. */
static void add_sanitizer(device_set *f, const runner *model, const sanitizer_tool *tool,
                          opening_list *wanted) {
    open_options options = {.sanitize = true};
    listing *list = xcalloc(1, sizeof(*list));
    list->scout = runner_new(model->info.backend, 0, options, tool);
    list_backend(list);
    size_t index = (size_t)model->info.index;
    if (index >= list->count || !string_equal(list->devices[index].name, model->info.name))
        index = 0;
    if (list->ok && list->count)
        want_device(list, index, true, options, wanted);
    else
        note_absence(f, tool->name, true, &list->why);
    runner_free(list->scout);
    free(list);
}

void device_set_add_sanitizers(arena *pool, device_set *f) {
    opening_list wanted = {0};
    for (size_t i = 0; i < f->runners.count; i++) {
        const runner *model = f->runners.items[i];
        tl_error why;
        const backend *api = backend_find(model->info.backend, &why);
        if (!api || !api->sanitizer ||
            (i && string_equal(f->runners.items[i - 1]->info.backend, api->name)))
            continue;
        sanitizer_tool *tools = arena_alloc(pool, MOST_TOOLS, sizeof(*tools));
        size_t count = api->sanitizer->find(pool, tools, MOST_TOOLS, &why);
        if (!count)
            note_absence(f, arena_format(pool, "%s sanitizer", api->name), false, &why);
        for (size_t t = 0; t < count; t++)
            add_sanitizer(f, model, &tools[t], &wanted);
    }
    open_all(&wanted, f);
}

void device_set_close(device_set *f) {
    for (size_t i = 0; i < f->runners.count; i++)
        runner_free(f->runners.items[i]);
    free(f->runners.items);
    free(f->absent.items);
    *f = (device_set){0};
}
