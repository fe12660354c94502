/* The cases that a header asks for, by naming strides and with `empty`, or a source by its tests
 * for 0. They are added after the others have been sampled, so that even a quick check has them. */
#include "harness/cases/empty_sizes.h"
#include "harness/cases/generator.h"

#include "harness/cases/layouts.h"
#include "harness/model/job.h"

enum { MOST_DRAWS = 8, LEAST_MIXTURES = 8 };

/* A small case in which the stride matters, because its dimension is longer than 1. */
static bool draw_case_for(generator *g, stride_id id, test_case *c) {
    bool found = false;
    for (int i = 0; i < MOST_DRAWS && !(found && c->tensors[id.tensor].dims[id.dim] > 1); i++) {
        test_case drawn = generator_small_case(g);
        unsigned inexact = g->plain_patterns & OP_PLAIN_PATTERNS;
        drawn.pattern = inexact ? generator_next_pattern(g, inexact) : drawn.pattern;
        generator_draw_options(g, &drawn);
        if (repair_case(&g->repair, &drawn, 0)) {
            repair_cost(&g->repair, &drawn, 0, g->level.small);
            *c = drawn, found = true;
        }
    }
    return found;
}

static bool change(generator *g, stride_id id, layout_kind kind, test_case *c) {
    return layout_change(g->request->k, g->request->device, id, kind, &g->random, c);
}

/* Each stride on its own, in each way. A kernel that mixes two of them up then fails. */
static void add_each_stride(generator *g) {
    const kernel *k = g->request->k;
    FOR_EACH_TENSOR (tensor, kernel_strided_tensors(k)) {
        for (unsigned left = k->named_strides[tensor]; left; left &= left - 1) {
            stride_id id = {tensor, __builtin_ctz(left)};
            for (layout_kind kind = 0; kind < LAYOUT_COUNT; kind++) {
                test_case c;
                if (draw_case_for(g, id, &c) && change(g, id, kind, &c))
                    ARRAY_PUSH(&g->cases, c);
            }
        }
    }
}

/* Changes every stride in the way `kind`, or with LAYOUT_COUNT about half of them, each its way. */
static void add_mixture(generator *g, test_case c, layout_kind kind) {
    const kernel *k = g->request->k;
    bool changed = false;
    FOR_EACH_TENSOR (tensor, kernel_strided_tensors(k)) {
        for (unsigned left = k->named_strides[tensor]; left; left &= left - 1) {
            bool is_drawn = kind == LAYOUT_COUNT;
            if (is_drawn && changed && generator_below(g, 2))
                continue;
            changed |= change(g, (stride_id){tensor, __builtin_ctz(left)},
                              is_drawn ? (layout_kind)generator_below(g, LAYOUT_COUNT) : kind, &c);
            if (kind == LAYOUT_TRANSPOSED) /* a second swap could undo the first */
                break;
        }
    }
    if (changed)
        ARRAY_PUSH(&g->cases, c);
}

/* Where each layout costs a build or a process of its own. */
static void add_few_layouts(generator *g, layout_kind kinds) {
    int tensor = tensor_from(kernel_strided_tensors(g->request->k), 0);
    stride_id first = {tensor, __builtin_ctz(g->request->k->named_strides[tensor])};
    for (layout_kind kind = 0; kind < kinds; kind++) {
        test_case c;
        if (draw_case_for(g, first, &c))
            add_mixture(g, c, kind);
    }
}

static void add_layouts(generator *g) {
    size_t count = g->cases.count, step = count > 3 * (size_t)LEAST_MIXTURES ? 3 : 1;
    if (g->request->effort == EFFORT_SANITIZE) {
        add_few_layouts(g, LAYOUT_SLICED + 1);
    } else if (kernel_builds_per_stride(g->request->k, g->request->device)) {
        add_few_layouts(g, LAYOUT_COUNT + 1);
    } else {
        add_each_stride(g);
        for (size_t i = 0; i < count; i += step)
            if (case_cost(&g->cases.items[i]) <= g->level.large / 8 + g->level.small)
                add_mixture(g, g->cases.items[i], LAYOUT_COUNT);
    }
}

/* False if the op or the kernel rules such a case out. */
static bool add_empty(generator *g, unsigned sizes, int64_t others) {
    test_case c = others ? generator_uniform_case(g, others) : generator_small_case(g);
    unsigned free = g->repair.free;
    if (!others)
        generator_draw_options(g, &c);
    for (unsigned left = sizes; left; left &= left - 1)
        case_set(&c, __builtin_ctz(left), number_integer(0));
    g->repair.free &= ~sizes;
    bool is_allowed = repair_case(&g->repair, &c, 0);
    if (is_allowed) {
        repair_cost(&g->repair, &c, 0, g->level.small);
        ARRAY_PUSH(&g->cases, c);
    }
    g->repair.free = free;
    return is_allowed;
}

static void add_empties(generator *g, text *notes) {
    static const int64_t OTHER_SIZES[] = {0, 1, 256, 131}; /* 0 draws them */
    unsigned sizes = g->request->k->empty_sizes & g->sizes;
    size_t count = g->request->effort == EFFORT_SANITIZE ? 1 : COUNT_OF(OTHER_SIZES);
    for (unsigned left = sizes; left; left &= left - 1) {
        bool tried = false;
        for (size_t i = 0; i < count; i++)
            tried |= add_empty(g, PARAM_BIT(__builtin_ctz(left)), OTHER_SIZES[i]);
        if (!tried && notes)
            text_printf(notes, "%s = 0, which `empty` names, but the op or `require` rules out\n",
                        op_variable_name(g->op, __builtin_ctz(left)));
    }
    if (sizes & (sizes - 1))
        add_empty(g, sizes, 0);
}

/* An early return is right only where nothing is left to write. Nobody has asked for these cases,
 * so one that a user's reference cannot take is unfit. */
static void add_expected_empties(generator *g) {
    const kernel *k = g->request->k;
    unsigned sizes = k->builtin ? 0 : empty_sizes_find(k) & g->sizes & ~k->empty_sizes;
    for (; sizes; sizes &= sizes - 1) {
        if (!add_empty(g, PARAM_BIT(__builtin_ctz(sizes)), 0))
            continue;
        test_case *c = &g->cases.items[g->cases.count - 1];
        c->tentative_patterns |= g->op->own ? 1U << c->pattern : 0;
        g->cases.count -= !case_has_output(c);
    }
}

void generator_add_declared(generator *g, text *notes) {
    bool is_one_case = !g->sizes && g->request->patterns;
    if (!g->cases.count || is_one_case)
        return;
    if (kernel_strided_tensors(g->request->k))
        add_layouts(g);
    add_empties(g, notes);
    add_expected_empties(g);
}
