/* Cases whose offsets come near 2^31 elements, or pass 2^31 and 2^32. The simulator runs only the
 * first and last groups of these. */
#include "harness/cases/generator.h"

#include "harness/cases/sparse_inputs.h"

#include <stdlib.h>

enum { MOST_AT_A_REACH = 3, TRIAL_SIZE = 1 << 12, MOST_SHRINKINGS = 3 };

typedef struct {
    double elements; /* that the largest tensor is to have */
    double least;    /* that a tensor must have to count as covered */
    bool is_limit;   /* no tensor may have more */
} reach;

/* The first leaves room for the last stride of a loop that counts in an int, and the second leaves
 * none. The others lie so far beyond, that a wrapped offset is far from the tensor's start too. */
static const reach NEAR_31_BITS = {0x1p31 * 0.93, 0x1p29, false},
                   AT_31_BITS = {0x1p31 - 0.5, 0x1p31 * 0.94, true},
                   PAST_31_BITS = {0x1p31 * 1.23, 0x1p31, false},
                   PAST_32_BITS = {0x1p32 * 1.13, 0x1p32, false};

/* A shader's binding holds under 4 GiB on any device. */
static double room_in(const generator *g, dtype type, reach far) {
    bool is_shader = language_is_shader(g->request->k->source.language);
    double bytes = is_shader ? 0x1p32 * 0.93 : (double)g->request->device->max_buffer * 0.93;
    return MIN(far.elements, bytes * 8 / DTYPES[type].bits);
}

/* By how much the case can grow before a tensor, a scratch buffer or the product of the two sizes
 * is too large. */
static double room_to_grow(const generator *g, const test_case *c, const job *j, unsigned pair,
                           reach far) {
    double product = 1;
    for (unsigned left = pair; left; left &= left - 1)
        product *= (double)c->params[__builtin_ctz(left)].integer;
    double factor = far.elements / product;
    for (const job_buffer *b = j->buffers; b < j->buffers + j->buffer_count; b++)
        factor = MIN(factor,
                     room_in(g, b->dtype, far) / (double)MAX(dtype_count(b->dtype, b->bytes), 1));
    return factor;
}

static bool fits_grid(const job *j, const device_info *device) {
    bool fits = true;
    for (size_t i = 0; fits && i < 3 * j->stage_count; i++) {
        const job_stage *stage = &j->stages[i / 3];
        int64_t local = stage->local[i % 3], grid = stage->grid[i % 3];
        fits = local <= device->max_local_size[i % 3] && stage->shared <= device->max_shared &&
               (stage->counts_threads ? !local || CEIL_DIV(grid, local) <= device->max_groups[i % 3]
                                      : grid <= device->max_groups[i % 3]);
    }
    return fits;
}

/* Makes `tall` as large as the reach allows, beside a size `wide` of `width` and others of 1. */
static bool make_case(generator *g, int tall, int wide, int64_t width, reach far, test_case *c) {
    unsigned pair = PARAM_BIT(tall) | PARAM_BIT(wide);
    *c = generator_uniform_case(g, 1);
    c->pattern = (op_pattern)__builtin_ctz(g->plain_patterns);
    case_set(c, wide, number_integer(width));
    case_set(c, tall, number_integer(TRIAL_SIZE));
    arena pool = {0};
    tl_error ignored; /* then there is no such case */
    bound_kernel *bound = xmalloc(sizeof(*bound));
    bool is_made = false;
    for (int turn = 0; turn <= MOST_SHRINKINGS; turn++) {
        if (!repair_case(&g->repair, c, pair) ||
            !kernel_bind(&pool, g->request->k, c, g->request->device, bound, &ignored))
            break;
        double factor = room_to_grow(g, c, &bound->job, pair, far);
        if (turn && factor > (far.is_limit ? 1 : 0.99)) {
            is_made = inputs_can_be_sparse(c) && fits_grid(&bound->job, g->request->device);
            break;
        }
        double size = (double)c->params[tall].integer * factor;
        case_set(c, tall, number_integer((int64_t)size | !far.is_limit));
    }
    free(bound);
    arena_free(&pool);
    return is_made;
}

static unsigned tensors_reached(const generator *g, const test_case *c, reach far) {
    unsigned reached = 0;
    for (int i = 0; i < c->op->tensor_count; i++)
        if ((double)c->tensors[i].count > far.least &&
            g->request->k->buffers[i].role != ROLE_LEFT_OUT)
            reached |= TENSOR_BIT(i);
    return reached;
}

/* One case for each tensor that can be large, unless another has covered it. Rows are as wide as
 * in real models, but narrower where one group would work on many of them. */
static void add_at(generator *g, reach far) {
    static const int64_t WIDTHS[] = {515, 4099, 65539};
    unsigned covered = 0;
    size_t first = g->cases.count;
    unsigned summed = g->op->terms ? (unsigned)g->op->terms->variables : 0; /* by one group */
    for (size_t w = __builtin_popcount(g->op->sizes) <= 2; w < COUNT_OF(WIDTHS); w++) {
        for (unsigned talls = g->sizes & ~summed ? g->sizes & ~summed : g->sizes; talls;
             talls &= talls - 1) {
            unsigned others = g->sizes & ~(talls & -talls);
            for (unsigned wides = others ? others : talls; wides;) {
                int wide = 31 - __builtin_clz(wides); /* the last sizes are the widths */
                test_case c;
                wides &= ~PARAM_BIT(wide);
                if (g->cases.count - first == MOST_AT_A_REACH ||
                    !make_case(g, __builtin_ctz(talls), wide, WIDTHS[w], far, &c) ||
                    !(tensors_reached(g, &c, far) & ~covered))
                    continue;
                covered |= tensors_reached(g, &c, far);
                c.options.ends = true;
                ARRAY_PUSH(&g->cases, c);
            }
        }
    }
}

void generator_add_far_cases(generator *g) {
    if (language_is_host(g->request->k->source.language)) /* it would need whole tensors */
        return;
    add_at(g, NEAR_31_BITS);
    if (g->request->effort != EFFORT_THOROUGH)
        return;
    add_at(g, AT_31_BITS);
    add_at(g, PAST_31_BITS);
    add_at(g, PAST_32_BITS);
}
