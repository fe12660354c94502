#include "harness/engine/target_builds.h"

#include "base/parallel.h"
#include "base/threads.h"
#include "harness/engine/fit.h"
#include "harness/engine/fit_args.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { MOST_WORKERS = 8 };

bool target_describe(const char *arch, device_info *out, tl_error *err) {
    for (const backend *const *api = BACKENDS; *api; api++)
        if ((*api)->describe_arch && (*api)->describe_arch(arch, out))
            return true;
    return error_set(err, "unknown architecture '%s'; write it like sm_90a, gfx90a, pvc or dg2",
                     arch);
}

static build_status status_of(const tl_error *err) {
    return err->kind == ERROR_UNAVAILABLE || err->kind == ERROR_NO_MEMORY ? BUILD_UNAVAILABLE
           : err->kind == ERROR_UNSUPPORTED                               ? BUILD_SKIPPED
                                                                          : BUILD_BROKEN;
}

/* Adds the case to the builds of its stages, which are among those from `first` on. */
static bool add_case(arena *pool, target_build model, const test_case *c, size_t first,
                     build_list *builds, tl_error *err) {
    bound_kernel *bound = xmalloc(sizeof(*bound));
    bool ok = kernel_bind(pool, model.k, c, model.target, bound, err) &&
              fit_args_to_device(&bound->job, model.target, err);
    for (size_t stage = 0; ok && stage < model.k->stage_count; stage++) {
        size_t at = first;
        while (at < builds->count &&
               !(builds->items[at].stage == stage &&
                 digest_equal(builds->items[at].spec.key, bound->builds[stage].key)))
            at++;
        model.is_build = true;
        model.stage = stage;
        model.type = c->dtype;
        model.spec = bound->builds[stage];
        if (at == builds->count)
            ARRAY_PUSH(builds, model);
        ARRAY_PUSH(&builds->items[at].cases, *c);
    }
    free(bound);
    return ok || err->kind == ERROR_UNSUPPORTED;
}

static int by_dtype(const void *a, const void *b) {
    const target_build *x = a, *y = b;
    double sizes[] = {case_cost(x->cases.items), case_cost(y->cases.items)};
    return x->type != y->type     ? (int)x->type - (int)y->type
           : x->stage != y->stage ? (int)x->stage - (int)y->stage
                                  : (sizes[0] > sizes[1]) - (sizes[0] < sizes[1]);
}

/* The points of a sweep are planned one after another, and share their builds. */
static size_t first_shared(const build_list *builds, const target_build *model) {
    size_t first = builds->count;
    while (first && builds->items[first - 1].is_build && builds->items[first - 1].k == model->k &&
           builds->items[first - 1].target == model->target)
        first--;
    return first;
}

bool target_builds_plan(arena *pool, const shape_request *wanted, build_list *builds,
                        tl_error *err) {
    const kernel *k = wanted->k;
    target_build model = {.k = k, .target = wanted->device, .info = function_info_unknown()};
    case_list cases = {0};
    text notes = {0};
    size_t first = first_shared(builds, &model);
    bool ok = kernel_runs_on(k, model.target)
                  ? shapes_generate(wanted, &cases, &notes, err)
                  : error_set_kind(err, ERROR_UNSUPPORTED, "this %s kernel is not for %s",
                                   LANGUAGES[k->source.language].name, model.target->backend);
    for (size_t i = 0; ok && i < cases.count; i++)
        ok = add_case(pool, model, &cases.items[i], first, builds, err);
    free(cases.items);
    text_free(&notes);
    if (!ok && err->kind != ERROR_UNSUPPORTED)
        return false;
    if (builds->count > first) {
        qsort(builds->items + first, builds->count - first, sizeof(target_build), by_dtype);
        return true;
    }
    model.status = BUILD_SKIPPED;
    model.why = *err;
    ARRAY_PUSH(builds, model);
    return true;
}

/* A misfit in any case is an error. A limit of the target matters only if no case is within it. */
static build_status fit_cases(target_build *b) {
    bound_kernel *bound = xmalloc(sizeof(*bound));
    build_status status = BUILD_SKIPPED;
    for (size_t i = 0; i < b->cases.count && status != BUILD_BROKEN; i++) {
        arena pool = {0};
        if (kernel_bind(&pool, b->k, &b->cases.items[i], b->target, bound, &b->why) &&
            fit_function(b->k, &bound->job, b->stage, &b->info, b->target, &b->why))
            status = BUILD_COMPILED;
        else if (b->why.kind != ERROR_UNSUPPORTED)
            status = BUILD_BROKEN;
        arena_free(&pool);
    }
    free(bound);
    return status;
}

typedef struct {
    build_list *builds;
    atomic_size_t *next;
} build_queue;

static void *compile_from_queue(void *item) {
    build_queue *queue = item;
    runner *on = NULL;
    for (size_t i; (i = atomic_fetch_add(queue->next, 1)) < queue->builds->count;) {
        target_build *b = &queue->builds->items[i];
        double compile_ns = 0;
        if (!b->is_build)
            continue;
        if (!on || !string_equal(on->info.arch, b->target->arch)) {
            runner_free(on);
            on = runner_new(b->target->backend, 0, (open_options){0}, NULL);
            on->info = *b->target;
        }
        const built_function *f = runner_build(on, b->k, &b->spec, b->type, &compile_ns);
        text_append(&b->log, text_string(&f->log));
        if (f->failed)
            b->why = f->error;
        else
            b->info = f->reply.info;
        b->status = f->failed ? status_of(&f->error) : fit_cases(b);
    }
    runner_free(on);
    return NULL;
}

void target_builds_compile(build_list *builds) {
    atomic_size_t next = 0;
    build_queue queues[MOST_WORKERS];
    size_t count = MIN((size_t)MIN(parallel_thread_count(), MOST_WORKERS), builds->count);
    for (size_t i = 0; i < count; i++)
        queues[i] = (build_queue){builds, &next};
    threads_for_each(queues, count, sizeof(build_queue), compile_from_queue);
}

bool target_compile_case(const char *arch, const kernel *k, const test_case *c,
                         function_info *infos, tl_error *err) {
    device_info target;
    arena pool = {0};
    build_list builds = {0};
    bool ok =
        target_describe(arch, &target, err) &&
        (kernel_runs_on(k, &target) || error_set(err, "only a card's driver compiles %s for %s",
                                                 LANGUAGES[k->source.language].name, arch)) &&
        add_case(&pool, (target_build){.k = k, .target = &target}, c, 0, &builds, err) &&
        builds.count;
    if (ok)
        target_builds_compile(&builds);
    FOR_EACH (b, builds) {
        infos[b.stage] = b.info;
        bool has_figures = *b.info.entry; /* even if its launch is beyond the target */
        if (ok && !has_figures)
            *err = b.why;
        ok &= has_figures;
    }
    target_builds_free(&builds);
    arena_free(&pool);
    return ok;
}

void target_builds_free(build_list *builds) {
    for (size_t i = 0; i < builds->count; i++) {
        free(builds->items[i].cases.items);
        text_free(&builds->items[i].log);
    }
    free(builds->items);
}
