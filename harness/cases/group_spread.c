#include "harness/cases/group_spread.h"

#include <stdlib.h>

int64_t stage_local_size(const job_stage *stage, int axis) {
    enum { USUAL_GROUP = 128 };
    return stage->local[0] ? stage->local[axis] : axis ? 1 : USUAL_GROUP;
}

int64_t stage_groups(const job_stage *stage, int axis) {
    return stage->counts_threads ? CEIL_DIV(stage->grid[axis], stage_local_size(stage, axis))
                                 : stage->grid[axis];
}

group_spread group_spread_of(const kernel *k, const test_case *c, const device_info *device) {
    group_spread spread = {0};
    arena pool = {0};
    tl_error ignored; /* the plan says why it cannot run */
    bound_kernel *bound = xmalloc(sizeof(*bound));
    bool can_run = kernel_bind(&pool, k, c, device, bound, &ignored);
    bool is_plain = (OP_PLAIN_PATTERNS | OP_PATTERN(EXACT)) >> c->pattern & 1;
    for (size_t i = 0; can_run && i < 3 * bound->job.stage_count; i++) {
        int64_t groups = stage_groups(&bound->job.stages[i / 3], (int)(i % 3));
        spread.merits[i] = groups < 2 ? 0 : 1 + (groups > 2) + 2 * is_plain;
    }
    free(bound);
    arena_free(&pool);
    return spread;
}

bool group_spread_raise(group_spread *best, const group_spread *other) {
    bool was_lower = false;
    for (int i = 0; i < GRID_AXES; i++) {
        was_lower |= best->merits[i] < other->merits[i];
        best->merits[i] = MAX(best->merits[i], other->merits[i]);
    }
    return was_lower;
}
