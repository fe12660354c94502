#include "harness/engine/precompile.h"

#include "base/cache.h"
#include "base/parallel.h"
#include "base/threads.h"
#include "base/version.h"

#include <stdatomic.h>
#include <stdlib.h>

/* A spare worker opens the device, which takes as long as a few builds, and some of its memory. */
enum { LEAST_CORES = 4, LEAST_BUILDS = 4, MOST_SPARES_A_RUNNER = 8 };
static const char MARKS[] = "built"; /* the cache's section for what spares have built */

typedef struct {
    const kernel *k;
    const test_case *c;
    size_t stage;
    digest key;
    bool cached;
} wanted_build;

typedef struct {
    const runner *on;
    ARRAY(wanted_build) builds;
    size_t missing;
    atomic_size_t next;
} backlog;

typedef ARRAY(backlog *) backlog_list;

static backlog *backlog_of(backlog_list *all, const runner *on) {
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i]->on == on)
            return all->items[i];
    backlog *added = xcalloc(1, sizeof(*added));
    added->on = on;
    ARRAY_PUSH(all, added);
    return added;
}

static bool is_known(const backlog *todo, digest key) {
    for (size_t i = todo->builds.count; i-- > 0;)
        if (digest_equal(todo->builds.items[i].key, key))
            return true;
    return false;
}

static bool is_built(const runner *on, digest key, digest mark) {
    for (size_t i = 0; i < on->functions.count; i++)
        if (digest_equal(on->functions.items[i]->key, key))
            return true;
    text contents = {0};
    bool marked = cache_get(MARKS, mark, &contents);
    text_free(&contents);
    return marked;
}

static void add_task(backlog *todo, const kernel *k, const test_case *c, bound_kernel *bound) {
    const device_info *info = &todo->on->info;
    const char *const identity[] = {TLBENCH_VERSION, info->backend, info->name, info->driver};
    arena pool = {0};
    tl_error ignored;
    size_t stages = kernel_bind(&pool, k, c, info, bound, &ignored) ? k->stage_count : 0;
    for (size_t stage = 0; stage < stages; stage++) {
        wanted_build build = {k, c, stage, .key = bound->builds[stage].key};
        for (size_t i = 0; i < COUNT_OF(identity); i++)
            digest_add_string(&build.key, identity[i]);
        if (is_known(todo, build.key))
            continue;
        build.cached = is_built(todo->on, bound->builds[stage].key, build.key);
        todo->missing += !build.cached;
        ARRAY_PUSH(&todo->builds, build);
    }
    arena_free(&pool);
}

static void *work_off(void *item) {
    backlog *todo = *(backlog **)item;
    runner *spare =
        runner_new(todo->on->info.backend, todo->on->info.index, todo->on->options, NULL);
    bound_kernel *bound = xmalloc(sizeof(*bound));
    tl_error ignored;
    for (size_t i = todo->next++; i < todo->builds.count; i = todo->next++) {
        const wanted_build *build = &todo->builds.items[i];
        arena pool = {0};
        double compile_ns = 0;
        if (!build->cached && runner_open(spare, &ignored) &&
            kernel_bind(&pool, build->k, build->c, &spare->info, bound, &ignored)) {
            runner_build(spare, build->k, &bound->builds[build->stage], build->c->dtype,
                         &compile_ns);
            cache_put(MARKS, build->key, "1", 1);
        }
        arena_free(&pool);
    }
    free(bound);
    runner_free(spare);
    return NULL;
}

void precompile(const plan *p, size_t first) {
    size_t cores = (size_t)parallel_thread_count(), missing = 0;
    backlog_list all = {0}, spares = {0};
    if (cores < (p->compiles_early ? 2 : LEAST_CORES) || !cache_is_usable(MARKS))
        return;
    for (size_t i = first; i < p->items.count; i++) {
        const plan_item *item = p->items.items[i];
        for (const task *t = item->tasks.items; t < item->tasks.items + item->tasks.count; t++)
            if (!t->skip && !t->on->tool && !t->on->info.is_simulated && t->k->source.cacheable &&
                LANGUAGES[t->k->source.language].is_precompiled)
                add_task(backlog_of(&all, t->on), t->k, &item->c, p->scratch);
    }
    for (size_t i = 0; i < all.count; i++)
        missing += all.items[i]->missing;
    for (size_t i = 0; i < all.count; i++) {
        size_t own = all.items[i]->missing;
        size_t share = own < LEAST_BUILDS ? 0 : MIN(CEIL_DIV(cores * own, missing), own / 2);
        for (size_t n = 0; n < MIN(share, MOST_SPARES_A_RUNNER); n++)
            ARRAY_PUSH(&spares, all.items[i]);
    }
    threads_for_each(spares.items, spares.count, sizeof(backlog *), work_off);
    for (size_t i = 0; i < all.count; i++) {
        free(all.items[i]->builds.items);
        free(all.items[i]);
    }
    free(all.items);
    free(spares.items);
}
