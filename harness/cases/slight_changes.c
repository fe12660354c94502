#include "harness/cases/slight_changes.h"

#include "harness/cases/input_traits.h"

#include <stdlib.h>
#include <string.h>

enum { STRETCH = 1024 };
/* Far past the limits of f32, and under the tolerances that people compare with. */
static const double LEAST_SCALING = 0x1p-12, LAST_PLACES = 2;

bool slight_changes_fit(const test_case *c) {
    return OP_PLAIN_PATTERNS >> c->pattern & 1 && !inputs_depend_on_each_other(c) &&
           !inputs_have_structure(c) && !(c->op->own && c->op->def->adjust_input);
}

/* The values of one input. Changed ones stay between its least and its most, for an op may have
 * promised a range. */
typedef struct {
    dtype type;
    char *data;
    int64_t count;
    double least, most;
} floats;

static floats floats_of(const tensor_shape *shape, char *data) {
    floats all = {shape->dtype, data, shape->count, INFINITY, -INFINITY};
    double values[STRETCH];
    for (int64_t first = 0; first < all.count; first += STRETCH) {
        int64_t length = MIN(STRETCH, all.count - first);
        dtype_load(all.type, data, first, length, values);
        for (int64_t i = 0; i < length; i++) {
            all.least = MIN(all.least, values[i]);
            all.most = MAX(all.most, values[i]);
        }
    }
    return all;
}

static double changed_value(dtype type, double value, slight_change change) {
    double shrinking = MAX(LEAST_SCALING, ldexp(LAST_PLACES, -DTYPES[type].mantissa_bits));
    return change == SLIGHT_SIGN    ? -value
           : change == SLIGHT_SCALE ? value * (1 - shrinking)
                                    : dtype_round(DTYPE_F16, value);
}

/* Changes the elements from `first` on that stay in range, until `wanted` have changed. */
static bool change_values(floats all, int64_t first, slight_change change, int64_t wanted) {
    double values[STRETCH];
    int64_t changed = 0;
    for (; first < all.count && changed < wanted; first += STRETCH) {
        int64_t length = MIN(STRETCH, all.count - first);
        dtype_load(all.type, all.data, first, length, values);
        for (int64_t i = 0; i < length && changed < wanted; i++) {
            double value = changed_value(all.type, values[i], change);
            if (value != values[i] && value >= all.least && value <= all.most) {
                values[i] = value;
                changed++;
            }
        }
        dtype_store(all.type, all.data, first, length, values);
    }
    return changed > 0;
}

/* Swaps the first two neighbouring pieces that differ, from the piece `first` on. */
static bool swap(char *data, size_t pieces, size_t piece_bytes, size_t first) {
    for (; first + 1 < pieces; first++) {
        char *one = data + first * piece_bytes, *next = one + piece_bytes;
        if (memcmp(one, next, piece_bytes) == 0)
            continue;
        char *kept = memcpy(xmalloc(piece_bytes), one, piece_bytes);
        memcpy(one, next, piece_bytes);
        memcpy(next, kept, piece_bytes);
        free(kept);
        return true;
    }
    return false;
}

/* 0 for a tensor without rows, or whose rows may share a byte. */
static size_t whole_row_bytes(const tensor_shape *shape) {
    return shape->rank > 1 && !dtype_shares_bytes(shape->dtype)
               ? dtype_bytes(shape->dtype, shape->dims[shape->rank - 1])
               : 0;
}

bool slight_change_apply(const test_case *c, const input_pins *pins, int tensor,
                         slight_change change, void *memory) {
    const tensor_shape *shape = &c->tensors[tensor];
    const dtype_info *type = &DTYPES[shape->dtype];
    char *data = (char *)memory + shape->input_offset;
    bool is_real = type->is_float && !dtype_is_coarse(shape->dtype);
    if (shape->is_strided || pins->pinned >> tensor & 1 || !shape->count ||
        input_must_stay_whole(c, tensor))
        return false;
    /* Each case has another place, so that no sample of the elements covers them all. */
    uint64_t place = op_mix(op_mix(c->seed, (uint64_t)c->elements), (uint64_t)change);
    if (change == SLIGHT_SWAP || change == SLIGHT_ROW_SWAP) {
        size_t piece_bytes = change == SLIGHT_ROW_SWAP ? whole_row_bytes(shape)
                             : is_real                 ? type->size
                                                       : inputs_shift_step(c, tensor, memory);
        size_t pieces = piece_bytes ? shape->bytes / piece_bytes : 0;
        return pieces > 1 && swap(data, pieces, piece_bytes, place % (pieces - 1));
    }
    if (!is_real || (change == SLIGHT_ROUND && type->bits <= DTYPES[DTYPE_F16].bits))
        return false;
    floats all = floats_of(shape, data);
    return change == SLIGHT_SIGN
               ? change_values(all, (int64_t)(place % (uint64_t)all.count), change, 1)
               : change_values(all, 0, change, all.count);
}
