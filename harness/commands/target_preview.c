#include "harness/commands/target_preview.h"

#include "harness/engine/fit.h"
#include "harness/judge/expected.h"

static bool would_run(const target_build *b) {
    return b->is_build && b->stage == 0 && b->status != BUILD_SKIPPED;
}

static void add_cases(arena *pool, const target_build *b, planned_launch *scratch,
                      plan_preview *preview) {
    for (const test_case *c = b->cases.items; c < b->cases.items + b->cases.count; c++) {
        planned_task *t = arena_alloc(pool, 1, sizeof(*t));
        tl_error ignored; /* planning has bound it before */
        kernel_bind(pool, b->k, c, b->target, &scratch->bound, &ignored);
        *t = (planned_task){.kernel_name = b->k->name,
                            .device = b->target->arch,
                            .device_bytes = job_bytes(&scratch->bound.job)};
        preview->cases[preview->case_count++] = (planned_case){
            .c = *c, .host_bytes = c->input_bytes + expected_bytes(c), .task_count = 1, .tasks = t};
        preview->runs++;
    }
}

plan_preview target_preview(arena *pool, const build_list *builds) {
    const target_build *end = builds->items + builds->count, *shown = NULL;
    size_t cases = 0, launches = 0;
    for (const target_build *b = builds->items; b < end; b++) {
        cases += b->cases.count;
        launches += b == builds->items || b->k != b[-1].k || b->target != b[-1].target;
    }
    plan_preview preview = {.cases = arena_alloc(pool, cases, sizeof(planned_case)),
                            .launches = arena_alloc(pool, launches + 1, sizeof(planned_launch)),
                            .is_generated = true};
    for (const target_build *b = builds->items; b < end; b++) {
        if (!would_run(b))
            continue;
        planned_launch *next = &preview.launches[preview.launch_count];
        tl_error ignored;
        add_cases(pool, b, next, &preview);
        if (shown && shown->k == b->k && shown->target == b->target)
            continue;
        shown = b;
        next->k = b->k;
        next->c = b->cases.items[b->cases.count / 2];
        next->arch = b->target->arch;
        preview.launch_count +=
            kernel_bind(pool, b->k, &next->c, b->target, &next->bound, &ignored);
    }
    return preview;
}
