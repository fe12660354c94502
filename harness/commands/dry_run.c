#include "harness/commands/dry_run.h"

/* On the middle one of the cases that it will run, which is neither trivial nor huge. */
static bool find_launch(arena *pool, const plan *p, const kernel *k, planned_launch *out) {
    for (size_t step = 0; step < p->items.count; step++) {
        const plan_item *item = p->items.items[(step + p->items.count / 2) % p->items.count];
        for (const task *t = item->tasks.items; t < item->tasks.items + item->tasks.count; t++) {
            tl_error ignored; /* planning has bound it before */
            if (t->k == k && !t->skip &&
                kernel_bind(pool, k, &item->c, &t->on->info, &out->bound, &ignored)) {
                out->k = k;
                out->c = item->c;
                return true;
            }
        }
    }
    return false;
}

static void add_case(arena *pool, const plan_item *item, plan_preview *preview) {
    planned_task *tasks = arena_alloc(pool, item->tasks.count, sizeof(*tasks));
    for (size_t i = 0; i < item->tasks.count; i++) {
        const task *t = &item->tasks.items[i];
        tasks[i] = (planned_task){.kernel_name = arena_string(pool, t->k->name),
                                  .device = arena_string(pool, t->on->id),
                                  .skip = t->skip ? arena_string(pool, t->skip) : NULL,
                                  .device_bytes = t->device_bytes};
        *(t->skip ? &preview->skips : &preview->runs) += 1;
    }
    preview->cases[preview->case_count++] = (planned_case){.c = item->c,
                                                           .host_bytes = item->host_bytes,
                                                           .task_count = item->tasks.count,
                                                           .tasks = tasks};
}

plan_preview dry_run_preview(arena *pool, const plan *p, const kernel_list *named) {
    plan_preview preview = {.cases = arena_alloc(pool, p->items.count, sizeof(planned_case)),
                            .launches = arena_alloc(pool, named->count, sizeof(planned_launch))};
    for (size_t i = 0; i < p->items.count; i++)
        add_case(pool, p->items.items[i], &preview);
    for (size_t i = 0; i < named->count; i++)
        if (find_launch(pool, p, named->items[i], &preview.launches[preview.launch_count]))
            preview.launch_count++;
    FOR_EACH (line, p->settings->uncovered)
        ARENA_PUSH(pool, &preview.uncovered, arena_string(pool, line));
    return preview;
}
