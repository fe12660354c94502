/* Cases at the ends of a launch's range: past the cap on its grid, and past 32-bit offsets. */
#include "harness/cases/generator.h"

#include "harness/cases/group_spread.h"
#include "harness/cases/sizes.h"
#include "harness/model/job.h"

#include <stdlib.h>

enum { RAGGED = 4099 };
static const int64_t FARTHEST = (int64_t)1 << 30;
/* An element-wise op on 65535 groups of 256 threads. */
static const double MOST_CAP_COST = 1.75e9;

typedef struct {
    test_case c;
    int64_t axes[GRID_AXES]; /* of each stage's grid */
} launch;

/* The case in which only `param` is large, and the grids that the header gives it. */
static bool launch_at(generator *g, int param, int64_t size, launch *out) {
    *out = (launch){.c = generator_uniform_case(g, 1)};
    out->c.pattern = (op_pattern)__builtin_ctz(g->plain_patterns);
    case_set(&out->c, param, number_integer(size));
    arena pool = {0};
    tl_error ignored;
    bound_kernel *bound = xmalloc(sizeof(*bound));
    bool ok = repair_case(&g->repair, &out->c, PARAM_BIT(param)) &&
              out->c.params[param].integer > size / 2 &&
              kernel_bind(&pool, g->request->k, &out->c, g->request->device, bound, &ignored);
    for (size_t i = 0; ok && i < 3 * bound->job.stage_count; i++)
        out->axes[i] = bound->job.stages[i / 3].grid[i % 3];
    free(bound);
    arena_free(&pool);
    return ok;
}

/* For each axis that grows with `param` only so far, a case just beyond that, if it is cheaper
 * than the one in `beyond`. */
static void find_caps(generator *g, int param, test_case *beyond) {
    launch least, far, farthest, step, past;
    /* Other cases pass a low cap too, but a quick check or the simulator's budget may lack those.
     */
    bool finds_low_caps = g->request->device->is_simulated || g->request->effort == EFFORT_QUICK;
    if (!launch_at(g, param, 1, &least) || !launch_at(g, param, FARTHEST / 2, &far) ||
        !launch_at(g, param, FARTHEST, &farthest))
        return;
    for (int axis = 0; axis < GRID_AXES; axis++) {
        int64_t cap = farthest.axes[axis], size = finds_low_caps ? 1 : PAST_16_BITS - 1;
        if (cap != far.axes[axis] || cap <= least.axes[axis])
            continue;
        while (size < FARTHEST && (launch_at(g, param, size, &step) ? step.axes[axis] != cap
                                                                    : size < PAST_16_BITS - 1))
            size *= 2;
        if ((size >= PAST_16_BITS || finds_low_caps) &&
            launch_at(g, param, size + MIN(size + 1, RAGGED), &past) &&
            generator_spare_long_sum(g, &past.c) &&
            (!beyond[axis].op || case_cost(&past.c) < case_cost(&beyond[axis])))
            beyond[axis] = past.c;
    }
}

/* A grid such as min(cdiv(n, 256), 65535) needs a loop in the kernel, which no sweep reaches. The
 * first case that costs more than is left of the budget is named in the notes instead. */
static void add_past_caps(generator *g, double budget, text *notes) {
    test_case *beyond = xcalloc(GRID_AXES, sizeof(test_case));
    bool left_out = false;
    for (unsigned left = g->sizes; left; left &= left - 1)
        find_caps(g, __builtin_ctz(left), beyond);
    for (const test_case *c = beyond; c < beyond + GRID_AXES; c++) {
        bool known = !c->op;
        for (const test_case *other = beyond; !known && other < c; other++)
            known = other->op && digest_equal(case_digest(other), case_digest(c));
        if (known)
            continue;
        if (case_cost(c) <= budget) {
            if (g->request->past_caps)
                ARRAY_PUSH(g->request->past_caps, *c);
            ARRAY_PUSH(&g->cases, *c);
            budget -= case_cost(c);
        } else if (!left_out && c->elements < FARTHEST) {
            text_append(notes, "sizes past the cap on its grid, such as --set ");
            case_format_params(c, ",", notes);
            text_append(notes, "\n");
            left_out = true;
        }
    }
    free(beyond);
}

/* The first cheap shape, from one or two large sizes, that takes each tensor past 2^31 elements. */
static void add_past_32_bits(generator *g) {
    enum { MOST_WORK_PER_ELEMENT = 16 };
    unsigned reached = 0;
    for (int a = 0; a < g->op->param_count; a++) {
        for (int b = a; b < g->op->param_count; b++) {
            unsigned pair = PARAM_BIT(a) | PARAM_BIT(b), over = 0;
            if ((pair & g->sizes) != pair || (a == b && g->sizes != pair))
                continue;
            test_case c = generator_uniform_case(g, 1);
            c.pattern = (op_pattern)__builtin_ctz(g->plain_patterns);
            case_set(&c, a, number_integer(a == b ? (1LL << 31) + 4099 : 524311));
            if (a != b)
                case_set(&c, b, number_integer(4099));
            if (!repair_case(&g->repair, &c, pair) || c.elements > 5 * (1LL << 31) ||
                c.flops > MOST_WORK_PER_ELEMENT * (double)c.elements ||
                !generator_spare_long_sum(g, &c))
                continue;
            for (int t = 0; t < g->op->tensor_count; t++)
                over |= (unsigned)(c.tensors[t].count > 1LL << 31) << t;
            if (over & ~reached)
                ARRAY_PUSH(&g->cases, c);
            reached |= over;
        }
    }
}

void generator_add_extremes(generator *g, text *notes) {
    check_effort effort = g->request->effort;
    if (effort == EFFORT_NORMAL || effort == EFFORT_THOROUGH)
        add_past_caps(g, MAX(MOST_CAP_COST, g->level.total / 8), notes);
    else if (effort == EFFORT_QUICK)
        add_past_caps(g, g->level.large, notes);
    if (g->request->device->is_simulated && effort != EFFORT_RANDOM)
        generator_add_several_groups(g, notes);
    if (g->request->device->is_simulated && (effort == EFFORT_NORMAL || effort == EFFORT_THOROUGH))
        generator_add_far_cases(g);
    else if (effort == EFFORT_THOROUGH)
        add_past_32_bits(g);
    if (effort == EFFORT_NORMAL || effort == EFFORT_THOROUGH)
        generator_add_wide_indices(g);
}
