#include "harness/cases/inputs.h"

#include "harness/cases/input_traits.h"
#include "harness/cases/own_calls.h"
#include "harness/cases/saved_inputs.h"
#include "harness/cases/structured.h"
#include "harness/load/tensor_read.h"
#include "harness/model/case_strides.h"

#include <stdlib.h>
#include <string.h>

enum { STRETCH = 1024 };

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

/* Whether an input's change is made of other random numbers, rather than of its own values. */
static bool is_redrawn(const order *wanted, int tensor) {
    const test_case *c = wanted->c;
    bool splices = wanted->changes->for_splicing;
    if (c->files[tensor])
        return !c->op->own && !splices;
    return !splices || (!inputs_are_adjusted(c) && !input_must_stay_whole(c, tensor));
}

static void draw_stretch(const order *wanted, int tensor, bool other_stream, int64_t first,
                         int64_t end) {
    const double *pin = is_pinned(wanted, tensor) ? &wanted->pins->values[tensor] : NULL;
    drawing_fill(wanted->c, tensor, pin, other_stream, first, end, wanted->memory);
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
        is_pinned(wanted, tensor) || input_must_stay_whole(wanted->c, tensor))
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
        uint64_t key = op_mix(inputs_view(c, NULL).seed, 2 * (uint64_t)i + changes);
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

/* Then what a file holds of that pass no longer fits the other inputs. */
static bool redraws_forward_pass(const order *wanted) {
    bool redraws = false;
    FOR_EACH_TENSOR (i, wanted->c->op->inputs)
        redraws |= wanted->c->op->tensors[i].def->forward && wanted->changes->stretches[i].end &&
                   is_redrawn(wanted, i);
    return redraws;
}

void inputs_generate_part(const test_case *c, const input_pins *pins, int tensor, int64_t first,
                          int64_t end, void *memory) {
    const input_changes none = {0};
    const order wanted = {c, pins, &none, memory, NULL};
    const tensor_spec *spec = &c->op->tensors[tensor];
    if (!spec->structure || is_pinned(&wanted, tensor)) {
        draw_stretch(&wanted, tensor, false, first, end);
        return;
    }
    if (spec->structure == STRUCTURE_RUNNING_SUMS)
        inputs_generate_part(c, pins, spec->summed, 0, c->tensors[spec->summed].count, memory);
    draw_structures(&wanted, ~TENSOR_BIT(tensor));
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
    return saved_inputs_compute(c, redraws_forward_pass(&wanted) ? pins->pinned : fixed, memory,
                                err);
}

bool inputs_can_amend(const test_case *c, const input_changes *held, const input_changes *changes) {
    bool can = !inputs_depend_on_each_other(c) && !inputs_have_structure(c);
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
