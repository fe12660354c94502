#include "harness/cases/inputs.h"

#include "base/parallel.h"
#include "base/pcg.h"
#include "harness/cases/narrow_values.h"
#include "harness/cases/own_calls.h"
#include "harness/cases/structured.h"
#include "harness/cases/tie_values.h"
#include "harness/load/tensor_read.h"
#include "harness/model/case_files.h"
#include "harness/model/case_strides.h"
#include "harness/model/tolerance.h"

#include <stdlib.h>
#include <string.h>

enum { STRETCH = 1024, GRAIN = 32 * STRETCH, DIGEST_GRAIN = 1 << 20, BLOCK = 32 };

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
    bool is_narrow; /* see narrow_values.h */
    int64_t start;  /* the first element to draw */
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

static double draw_by_row(const drawing *d, int64_t index, uint64_t random) {
    int64_t row = index / d->row_length, column = index % d->row_length;
    bool odd_row = ((uint64_t)row + d->key) % 2;
    switch (d->pattern) {
    case PATTERN_SHIFTED: return op_normal(random) + (odd_row ? 1 : -1) * shift_of(d);
    case PATTERN_TINY: return draw_signed(random) * (odd_row ? 3e-3 : 1e-4);
    case PATTERN_ZEROS:
        return row % 2 || ((uint64_t)(row / 2 + column / BLOCK) + d->key) % 2 ? 0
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
    if (d->c->op->tensors[d->tensor].low)
        return draw_in_range(&d->c->tensors[d->tensor], random);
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

static op_pattern pattern_for(op_role role, op_pattern pattern) {
    bool shared =
        pattern == PATTERN_POSITIVE || pattern == PATTERN_NORMAL || pattern == PATTERN_EXACT;
    return role == OP_DATA || shared ? pattern : PATTERN_SIGNED;
}

/* Mixes in the tensors' sizes, so that cases differ, but no parameter as such, so that a new
 * option leaves the inputs of existing cases as they are. */
static uint64_t case_key(const test_case *c) {
    uint64_t key = op_mix(c->seed, 0);
    for (const char *letter = PATTERN_NAMES[c->pattern]; *letter; letter++)
        key = op_mix(key, (uint64_t)*letter);
    for (int i = 0; i < c->op->tensor_count; i++)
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
                       .read = read_input};
    return view;
}

typedef struct {
    const test_case *c;
    const input_pins *pins;
    const input_changes *changes;
    void *memory;
    const input_changes *held; /* what `memory` has already; NULL if it has nothing */
} order;

static bool is_pinned(const order *wanted, int tensor) {
    return wanted->pins->pinned >> tensor & 1;
}

static bool has_python_adjust(const test_case *c) {
    return c->op->own && python_op_has(c->op->own->host, PYTHON_ADJUST);
}

/* Whether the op's integers may say what is used, and how much. */
static bool has_structure(const test_case *c) {
    const struct python_op *host = c->op->own ? c->op->own->host : NULL;
    bool found = c->op->def->unused || c->op->def->count_work ||
                 python_op_has(host, PYTHON_UNUSED) || python_op_has(host, PYTHON_FLOPS) ||
                 python_op_has(host, PYTHON_BYTES);
    FOR_EACH_TENSOR (i, c->op->inputs)
        found |= c->op->tensors[i].structure != STRUCTURE_NONE;
    return found;
}

/* Pieces of two structures make none. */
static bool must_stay_whole(const test_case *c, int tensor) {
    return c->op->tensors[tensor].structure ||
           (has_structure(c) && !DTYPES[c->tensors[tensor].dtype].is_float);
}

/* Whether an input's change is made of other random numbers, rather than of its own values. */
static bool is_redrawn(const order *wanted, int tensor) {
    const test_case *c = wanted->c;
    bool splices = wanted->changes->for_splicing;
    if (c->files[tensor])
        return !c->op->own && !splices;
    return !splices || (!has_python_adjust(c) && !must_stay_whole(c, tensor));
}

/* Draws elements [first, end). The other stream keeps what rows and blocks have in common. */
static void draw_stretch(const order *wanted, int tensor, bool other_stream, int64_t first,
                         int64_t end) {
    const test_case *c = wanted->c;
    const tensor_shape *shape = &c->tensors[tensor];
    op_role role = c->op->tensors[tensor].def->role;
    drawing d = {.c = c,
                 .view = inputs_view(c, NULL),
                 .tensor = tensor,
                 .pattern = pattern_for(role, c->pattern),
                 .row_length = shape->dims[shape->rank - 1],
                 .pin = is_pinned(wanted, tensor) ? &wanted->pins->values[tensor] : NULL,
                 .data = (char *)wanted->memory + shape->input_offset,
                 .is_narrow = narrow_values_apply(c, tensor),
                 .start = first};
    d.key = op_mix(~d.view.seed, (uint64_t)tensor);
    d.stream = pcg_seed(other_stream ? ~d.key : d.key, (pcg_word)tensor);
    plan_exact(&d, role);
    parallel_for(end > first ? end - first / 2 * 2 : 0, GRAIN, draw_range, &d);
}

static void draw_all(void *context) {
    const order *wanted = context;
    FOR_EACH_TENSOR (i, wanted->c->op->inputs) {
        int64_t first = wanted->changes->stretches[i].first,
                end = wanted->changes->stretches[i].end;
        if (!is_redrawn(wanted, i))
            first = end = 0;
        if (wanted->held && wanted->held->stretches[i].first == first &&
            wanted->held->stretches[i].end == end)
            continue;
        if (!wanted->held && (is_pinned(wanted, i) || !wanted->c->files[i])) {
            draw_stretch(wanted, i, false, 0, first);
            draw_stretch(wanted, i, false, end, wanted->c->tensors[i].count);
        }
        draw_stretch(wanted, i, true, first, end);
    }
}

/* Scaling a whole tensor keeps its signs, zeros, order and symmetry, on which an op may rely. */
static void scale(dtype type, char *data, int64_t count, double factor) {
    double values[STRETCH];
    for (int64_t first = 0; first < count; first += STRETCH) {
        int64_t length = MIN(STRETCH, count - first);
        dtype_load(type, data, first, length, values);
        for (int64_t i = 0; i < length; i++)
            values[i] *= factor;
        dtype_store(type, data, first, length, values);
    }
}

/* Whole numbers stay, for they may be masks or indices. */
static void flip_last_bits(dtype type, char *data, int64_t count) {
    double values[STRETCH];
    for (int64_t first = 0; first < count; first += STRETCH) {
        int64_t length = MIN(STRETCH, count - first);
        dtype_load(type, data, first, length, values);
        for (int64_t i = 0; i < length; i++)
            if (isfinite(values[i]) && values[i] != floor(values[i]))
                dtype_set_bits(type, data, first + i, dtype_get_bits(type, data, first + i) ^ 1);
    }
}

/* The same values in other places, so that indices stay in their range. */
static void rotate(char *data, size_t bytes, size_t by) {
    char *start = memcpy(xmalloc(by + 1), data, by);
    memmove(data, data + by, bytes - by);
    memcpy(data + bytes - by, start, by);
    free(start);
}

static void change_own_values(const order *wanted, int tensor) {
    const tensor_shape *shape = &wanted->c->tensors[tensor];
    const dtype_info *type = &DTYPES[shape->dtype];
    char *data = (char *)wanted->memory + shape->input_offset;
    int turn = wanted->changes->turn;
    if (!wanted->changes->stretches[tensor].end || is_redrawn(wanted, tensor) ||
        is_pinned(wanted, tensor) || must_stay_whole(wanted->c, tensor))
        return;
    if (!type->is_float)
        rotate(data, shape->bytes, dtype_bytes(shape->dtype, turn % shape->count));
    else if (wanted->changes->for_splicing)
        flip_last_bits(shape->dtype, data, shape->count);
    else
        scale(shape->dtype, data, shape->count, 0.5 + turn % 509 / 1024.0);
}

/* Any change to such an input is a change of all of it. */
static void draw_structures(const order *wanted, unsigned fixed) {
    const test_case *c = wanted->c;
    FOR_EACH_TENSOR (i, c->op->inputs & ~fixed) {
        bool changes = wanted->changes->stretches[i].end && is_redrawn(wanted, i);
        uint64_t key = op_mix(case_key(c), 2 * (uint64_t)i + changes);
        if (c->op->tensors[i].structure)
            structured_draw(c, i, key, wanted->memory);
    }
}

static bool draw_guarded(order *wanted, tl_error *err) {
    if (wanted->c->op->own && wanted->c->op->def->adjust_input)
        return own_call_isolated(wanted->c, "adjust_input", draw_all, wanted, err);
    draw_all(wanted);
    return true;
}

/* Lets a Python op change the drawn inputs, other than those in the set `fixed`. */
static bool adjust_in_python(const test_case *c, unsigned fixed, void *inputs, tl_error *err) {
    if (!c->op->own || !python_op_has(c->op->own->host, PYTHON_ADJUST))
        return true;
    op_case view = inputs_view(c, inputs);
    python_call call = {.function = PYTHON_ADJUST, .c = c, .view = &view};
    FOR_EACH_TENSOR (i, c->op->inputs & ~fixed) {
        call.tensors[i] = op_alloc(c->tensors[i].count);
        if (dtype_is_wide_integer(c->tensors[i].dtype))
            call.bits[i] = xcalloc((size_t)c->tensors[i].count, sizeof(uint64_t));
    }
    bool ok = own_call_python(&call, err);
    FOR_EACH_TENSOR (i, c->op->inputs & ~fixed) {
        const tensor_shape *shape = &c->tensors[i];
        if (ok)
            dtype_store_exactly(shape->dtype, (char *)inputs + shape->input_offset, shape->count,
                                call.tensors[i], call.bits[i]);
        free(call.tensors[i]);
        free(call.bits[i]);
    }
    return ok;
}

static void repeat_where_broadcast(const test_case *c, char *memory) {
    FOR_EACH_TENSOR (i, c->op->inputs) {
        if (c->tensors[i].is_strided) {
            strided layout = case_strided(c, i);
            strided_repeat(&layout, memory + c->tensors[i].input_offset);
        }
    }
}

bool inputs_generate_changed(const test_case *c, const input_pins *pins,
                             const input_changes *changes, void *memory, tl_error *err) {
    order wanted = {c, pins, changes, memory, NULL};
    unsigned fixed = pins->pinned;
    FOR_EACH_TENSOR (i, c->op->inputs) {
        if (!c->files[i] || is_pinned(&wanted, i))
            continue;
        fixed |= 1U << i;
        if (!tensor_file_copy(c->files[i], c->tensors[i].dtype,
                              (char *)memory + c->tensors[i].input_offset, err))
            return false;
    }
    if (!draw_guarded(&wanted, err))
        return false;
    draw_structures(&wanted, fixed);
    FOR_EACH_TENSOR (i, changes->for_splicing ? 0 : c->op->inputs)
        change_own_values(&wanted, i);
    if (!adjust_in_python(c, fixed, memory, err))
        return false;
    FOR_EACH_TENSOR (i, changes->for_splicing ? c->op->inputs : 0)
        change_own_values(&wanted, i);
    repeat_where_broadcast(c, memory);
    return true;
}

bool inputs_can_amend(const test_case *c, const input_changes *held, const input_changes *changes) {
    bool can = !inputs_depend_on_each_other(c) && !has_structure(c);
    FOR_EACH_TENSOR (i, c->op->inputs)
        can &=
            !held->stretches[i].end || (changes->stretches[i].first <= held->stretches[i].first &&
                                        changes->stretches[i].end >= held->stretches[i].end);
    return can;
}

bool inputs_amend(const test_case *c, const input_pins *pins, const input_changes *held,
                  const input_changes *changes, void *memory, tl_error *err) {
    bool ok = draw_guarded(&(order){c, pins, changes, memory, held}, err);
    repeat_where_broadcast(c, memory);
    return ok;
}

bool inputs_generate(const test_case *c, const input_pins *pins, void *memory, tl_error *err) {
    return inputs_generate_changed(c, pins, &(input_changes){0}, memory, err);
}

static bool is_finite(const tensor_shape *shape, const char *data) {
    double values[STRETCH], sum = 0;
    for (int64_t first = 0; first < shape->count && sum == 0; first += STRETCH) {
        int64_t length = MIN(STRETCH, shape->count - first);
        dtype_load(shape->dtype, data, first, length, values);
        for (int64_t i = 0; i < length; i++)
            sum += isfinite(values[i]) ? 0 : 1;
    }
    return sum == 0;
}

bool inputs_depend_on_each_other(const test_case *c) {
    return has_python_adjust(c) || case_has_files(c);
}

size_t inputs_shift_step(const test_case *c, int tensor, const void *memory) {
    enum { VECTOR_BYTES = 16 };
    const tensor_shape *shape = &c->tensors[tensor];
    bool is_float = DTYPES[shape->dtype].is_float;
    if (has_python_adjust(c) || must_stay_whole(c, tensor) || c->files[tensor] ||
        shape->is_strided || (c->op->own && c->op->def->adjust_input) ||
        (is_float && !is_finite(shape, (const char *)memory + shape->input_offset)))
        return 0;
    /* The built-in ops' integers are packed blocks, which only a row's end surely does not cut. */
    bool elements_are_alike = OP_PLAIN_PATTERNS >> c->pattern & 1 && (is_float || c->op->own);
    if (elements_are_alike)
        return VECTOR_BYTES;
    return shape->rank > 1 ? dtype_bytes(shape->dtype, shape->dims[shape->rank - 1]) : 0;
}

typedef struct {
    const char *bytes;
    digest *pieces;
} digesting;

static void digest_range(void *context, int64_t first, int64_t end) {
    const digesting *d = context;
    digest_add(&d->pieces[first / DIGEST_GRAIN], d->bytes + first, (size_t)(end - first));
}

digest tensor_digest(const void *bytes, size_t length) {
    size_t count = CEIL_DIV(length, DIGEST_GRAIN);
    digesting d = {bytes, xcalloc(count, sizeof(digest))};
    digest sum = {0};
    parallel_for((int64_t)length, DIGEST_GRAIN, digest_range, &d);
    digest_add(&sum, d.pieces, count * sizeof(digest));
    free(d.pieces);
    return sum;
}

digest inputs_digest(const test_case *c, const void *memory) {
    digest sum = {0};
    FOR_EACH_TENSOR (i, c->op->inputs) {
        digest one =
            tensor_digest((const char *)memory + c->tensors[i].input_offset, c->tensors[i].bytes);
        digest_add(&sum, &one, sizeof(one));
    }
    return sum;
}
