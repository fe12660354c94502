#include "harness/cases/drawing.h"

#include "base/parallel.h"
#include "base/pcg.h"
#include "harness/cases/input_traits.h"
#include "harness/cases/narrow_values.h"
#include "harness/cases/range_values.h"
#include "harness/cases/tie_values.h"
#include "harness/model/tolerance.h"
#include "reference/far_end.h"

enum { STRETCH = 1024, GRAIN = 32 * STRETCH, BLOCK = 32 };

/* One tensor being drawn. Element i is made from the stream's i-th output alone. */
typedef struct {
    const test_case *c;
    op_case view;
    int tensor;
    op_pattern pattern;
    pcg stream;
    uint64_t key; /* for what a row or a block has in common */
    int64_t row_length;
    double density, largest_integer; /* of PATTERN_EXACT */
    const double *pin;
    char *data;
    bool is_narrow;    /* see narrow_values.h */
    bool reaches_far;  /* it may hold indices into a vast tensor */
    int64_t start;     /* the first element to draw */
    bool reaches_ends; /* see range_values.h */
    range_ends ends;
} drawing;

static double draw_signed(uint64_t random) {
    return 2 * op_uniform(random) - 1;
}

/* Three kinds of row: scattered survivors, as after top-k; one run of them; a masked tail. */
static bool is_masked(const drawing *d, int64_t row, int64_t column, uint64_t random) {
    uint64_t bits = op_mix(d->key, (uint64_t)row);
    int64_t kept = (int64_t)((bits >> 8) % (uint64_t)d->row_length);
    switch (bits % 3) {
    case 0: return column != kept && op_mix(random, 0) % 16 != 0;
    case 1: return column < kept || column > kept + d->row_length / 16;
    default: return column > kept;
    }
}

static bool is_rare(const drawing *d, int64_t index, uint64_t random) {
    uint64_t count = (uint64_t)d->c->tensors[d->tensor].count;
    return (uint64_t)index == d->key % count || op_mix(random, 0) % MAX(count / 3, 8) == 0;
}

/* A built-in op moves its rows as far as suits it. A user's gets turns at where exp() underflows,
 * and at where a mean swamps a variance. */
static double shift_of(const drawing *d) {
    static const double SHIFTS[] = {8, 200, 200, 1e4};
    const op_origin *own = d->c->op->own;
    double shift = SHIFTS[d->view.seed % COUNT_OF(SHIFTS)];
    return own && own->default_patterns & OP_PATTERN(SHIFTED) && 2 * shift < d->view.huge ? shift
                                                                                          : 8;
}

/* A user's op may work down the columns, as a batch norm does. */
static bool is_zero_column(const drawing *d, int64_t column) {
    const op_origin *own = d->c->op->own;
    return own && own->default_patterns & OP_PATTERN(ZEROS) && d->row_length > 2 &&
           (uint64_t)column == d->key % (uint64_t)d->row_length;
}

static double draw_by_row(const drawing *d, int64_t index, uint64_t random) {
    int64_t row = index / d->row_length, column = index % d->row_length;
    bool odd_row = ((uint64_t)row + d->key) % 2;
    switch (d->pattern) {
    case PATTERN_SHIFTED: return op_normal(random) + (odd_row ? 1 : -1) * shift_of(d);
    case PATTERN_TINY: return draw_signed(random) * (odd_row ? 3e-3 : 1e-4);
    case PATTERN_ZEROS:
        return row % 2 || is_zero_column(d, column) ||
                       ((uint64_t)(row / 2 + column / BLOCK) + d->key) % 2
                   ? 0
                   : draw_signed(random);
    default:
        if ((d->pattern == PATTERN_MASKED_ROWS && row % 2 == 0) ||
            is_masked(d, row, column, random))
            return -INFINITY;
        return op_normal(random);
    }
}

static double draw_exact(const drawing *d, uint64_t random) {
    double magnitude = 1 + (double)((random >> 1 & 0xFF) % (unsigned)d->largest_integer);
    return op_uniform(random) >= d->density ? 0 : random & 1 ? -magnitude : magnitude;
}

static double draw_in_range(const tensor_shape *shape, uint64_t random) {
    double span = shape->high - shape->low, share = op_uniform(random);
    if (DTYPES[shape->dtype].is_float)
        return shape->low + span * share;
    return MIN(shape->low + floor((span + 1) * share), shape->high);
}

static double draw(const drawing *d, int64_t index, uint64_t random) {
    if (d->pattern == PATTERN_TIES && DTYPES[d->c->tensors[d->tensor].dtype].is_float)
        return tie_value_draw(d->c, d->tensor, d->view.seed, random);
    const tensor_shape *shape = &d->c->tensors[d->tensor];
    if (d->reaches_ends)
        return range_values_draw(d->ends, d->pattern, draw_by_row(d, index, random), random);
    if (d->c->op->tensors[d->tensor].low)
        return d->reaches_far && is_near_an_end(index, shape->count) ? shape->high
                                                                     : draw_in_range(shape, random);
    switch (d->pattern) {
    case PATTERN_TIES:
    case PATTERN_SIGNED: return draw_signed(random);
    case PATTERN_POSITIVE: return 1 - op_uniform(random);
    case PATTERN_NORMAL: return op_normal(random);
    case PATTERN_EXACT: return draw_exact(d, random);
    case PATTERN_PEAKED: return 8 * op_normal(random);
    case PATTERN_OUTLIERS: return op_normal(random) * (op_mix(random, 0) % 64 ? 1 : 300);
    case PATTERN_LARGE: return 120 * draw_signed(random);
    case PATTERN_SATURATED: return 1;
    case PATTERN_HUGE: return draw_signed(random) * d->view.huge;
    case PATTERN_INF:
        return is_rare(d, index, random) ? copysign(INFINITY, draw_signed(random))
                                         : draw_signed(random);
    case PATTERN_NAN: return is_rare(d, index, random) ? NAN : draw_signed(random);
    default: return draw_by_row(d, index, random);
    }
}

/* op_uniform leaves out a random number's last 11 bits, and a double those of a large integer. */
static void fill_low_bits(uint64_t *data, const op_stretch *stretch) {
    for (int64_t i = 0; i < stretch->count; i++)
        if (fabs(stretch->values[i]) >= LEAST_INEXACT_INTEGER)
            data[stretch->first + i] ^= stretch->random[i] & 0x7FF;
}

/* Counts from the even element at or before `start`, so that no two threads share a byte. */
static void draw_range(void *context, int64_t first, int64_t end) {
    const drawing *d = context;
    pcg stream = d->stream;
    double values[STRETCH];
    uint64_t random[STRETCH];
    dtype type = d->c->tensors[d->tensor].dtype;
    first = MAX(first + d->start / 2 * 2, d->start), end += d->start / 2 * 2;
    pcg_advance(&stream, (uint64_t)first);
    for (; first < end; first += STRETCH) {
        int64_t count = MIN(STRETCH, end - first);
        for (int64_t i = 0; i < count; i++) {
            random[i] = pcg_next(&stream);
            values[i] = d->pin ? *d->pin : draw(d, first + i, random[i]);
        }
        const op_stretch stretch = {d->tensor, first, count, values, random};
        if (!d->pin && d->is_narrow && !d->c->op->tensors[d->tensor].low)
            narrow_values_spread(type, d->pattern, &stretch);
        if (!d->pin && d->c->op->def->adjust_input)
            d->c->op->def->adjust_input(&d->view, &stretch);
        if (d->is_narrow)
            narrow_values_saturate(type, &stretch);
        dtype_store(type, d->data, first, count, values);
        if (!d->pin && dtype_is_wide_integer(type))
            fill_low_bits((uint64_t *)d->data, &stretch);
    }
}

/* The coarsest float that a sum may be kept in: the case's, or that of an output. */
static dtype summing_type(const test_case *c) {
    dtype coarsest = dtype_computed_in(c->dtype);
    FOR_EACH_TENSOR (i, c->op->outputs) {
        dtype type = dtype_computed_in(c->tensors[i].dtype);
        if (c->retyped & TENSOR_BIT(i) && DTYPES[type].roundoff > DTYPES[coarsest].roundoff)
            coarsest = type;
    }
    return coarsest;
}

/* Keeps the expected sum of |terms| to a quarter of where the type stops holding every integer. */
static void plan_exact(drawing *d, op_role role) {
    bool is_narrow = dtype_is_narrow_float(summing_type(d->c));
    double capacity = is_narrow ? 1 / DTYPES[summing_type(d->c)].roundoff : 0x1p24;
    double mean_square = is_narrow ? 2.5 : 7.5;
    d->largest_integer = is_narrow ? 2 : 4;
    d->density = role == OP_WEIGHT ? 1 : capacity / 4 / (mean_square * (double)MAX(d->c->terms, 1));
}

unsigned drawing_maskable_inputs(const test_case *c) {
    const op_spec *op = c->op;
    unsigned set = 0;
    FOR_EACH_TENSOR (i, op->own && op->own->default_patterns & OP_PATTERN(MASKED) ? op->inputs : 0)
        if (op->tensors[i].def->role == OP_DATA && DTYPES[c->tensors[i].dtype].is_float &&
            !op->tensors[i].low && !op->tensors[i].structure && !c->files[i])
            set |= TENSOR_BIT(i);
    return set & (set - 1) ? set : 0;
}

/* The seed 1 masks all, and the next ones each in turn. A later launch has the seed's complement,
 * and masks the same. */
static bool is_spared_masks(const test_case *c, int tensor) {
    unsigned set = drawing_maskable_inputs(c);
    uint64_t count = (uint64_t)__builtin_popcount(set);
    uint64_t turn = (MIN(c->seed, ~c->seed) + count) % (count + 1);
    uint64_t place = (uint64_t)__builtin_popcount(set & (TENSOR_BIT(tensor) - 1));
    return c->pattern == PATTERN_MASKED && set & TENSOR_BIT(tensor) && turn && turn != place + 1;
}

static op_pattern pattern_for(const test_case *c, int tensor) {
    bool shared = c->pattern == PATTERN_POSITIVE || c->pattern == PATTERN_NORMAL ||
                  c->pattern == PATTERN_EXACT;
    bool is_data = c->op->tensors[tensor].def->role == OP_DATA && !is_spared_masks(c, tensor);
    return is_data || shared ? c->pattern : PATTERN_SIGNED;
}

/* Mixes in the tensors' sizes, so that cases differ, but no parameter as such, so that a new
 * option leaves the inputs of existing cases as they are. */
static uint64_t case_key(const test_case *c) {
    uint64_t key = op_mix(c->seed, 0);
    for (const char *letter = PATTERN_NAMES[c->pattern]; *letter; letter++)
        key = op_mix(key, (uint64_t)*letter);
    for (int i = 0; i < c->op->tensor_count; i++)
        if (!c->op->tensors[i].def->extra)
            key = op_mix(key, (uint64_t)c->tensors[i].count);
    return key;
}

static void read_input(const op_input *input, int64_t first, int64_t count, double *values) {
    dtype_load((dtype)input->type, input->data, first, count, values);
}

op_case inputs_view(const test_case *c, const void *memory) {
    op_case view = {.dtype = DTYPES[c->dtype].name,
                    .roundoff = DTYPES[c->dtype].roundoff,
                    .pattern = c->pattern,
                    .seed = case_key(c),
                    .floor = dtype_floor(c->dtype),
                    .huge = dtype_huge(c->dtype)};
    int output = c->op->output_order[0];
    view.output_roundoff = c->retyped & TENSOR_BIT(output)
                               ? DTYPES[tolerance_rounding_type(c, output)].roundoff
                               : view.roundoff;
    FOR_EACH_TENSOR (i, c->op->inputs & c->retyped)
        view.huge = MIN(view.huge, dtype_huge(c->tensors[i].dtype));
    for (int i = 0; i < c->op->param_count; i++)
        view.params[i] = (op_value){.integer = c->params[i].is_real ? 0 : c->params[i].integer,
                                    .real = number_value(c->params[i])};
    FOR_EACH_TENSOR (i, c->op->inputs)
        view.inputs[i] =
            (op_input){.data = memory ? (const char *)memory + c->tensors[i].input_offset : NULL,
                       .count = c->tensors[i].count,
                       .type = (int)c->tensors[i].dtype,
                       .read = read_input,
                       .largest = dtype_largest(c->tensors[i].dtype)};
    return view;
}

void drawing_fill(const test_case *c, int tensor, const double *pin, bool other_stream,
                  int64_t first, int64_t end, void *inputs) {
    const tensor_shape *shape = &c->tensors[tensor];
    op_role role = c->op->tensors[tensor].def->role;
    drawing d = {.c = c,
                 .view = inputs_view(c, NULL),
                 .tensor = tensor,
                 .pattern = pattern_for(c, tensor),
                 .row_length = shape->dims[shape->rank - 1],
                 .pin = pin,
                 .data = (char *)inputs + shape->input_offset,
                 .is_narrow = narrow_values_apply(c, tensor),
                 .reaches_far = !DTYPES[shape->dtype].is_float &&
                                shape->high < LEAST_INEXACT_INTEGER && inputs_must_reach_far(c),
                 .start = first};
    d.key = op_mix(~d.view.seed, (uint64_t)tensor);
    d.stream = pcg_seed(other_stream ? ~d.key : d.key, (pcg_word)tensor);
    d.reaches_ends = range_values_apply(c, tensor);
    if (d.reaches_ends)
        d.ends = range_values_ends(shape);
    plan_exact(&d, role);
    parallel_for(end > first ? end - first / 2 * 2 : 0, GRAIN, draw_range, &d);
}
