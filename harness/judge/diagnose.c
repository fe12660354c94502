#include "harness/judge/diagnose.h"

#include "harness/judge/coarse.h"
#include "harness/judge/error_location.h"
#include "harness/judge/error_map.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Patterns are tested on the first wrong elements only. */
enum { MOST_SUSPECTS = 1 << 16, LEAST_EVIDENCE = 3 };

typedef struct {
    const output_view *out;
    const expected_tensor *e;
    int64_t columns, rows; /* the last two dimensions */
    error_location where;
    error_map map;
    int64_t unwritten, nans, infinities, zeros;
    double largest_error;
    ARRAY(int64_t) suspects;
} evidence;

static double actual_at(const evidence *v, int64_t index) {
    return dtype_get(v->out->dtype, v->out->actual, index);
}

static bool is_unwritten(const output_view *out, int64_t index, poison_style style) {
    bool is_likely_value = style == POISON_PLAIN && !DTYPES[out->dtype].is_float;
    /* A float of 8 bits has so few NaNs that an overflow makes the poison's. */
    is_likely_value |=
        style == POISON_NAN && out->limits.is_coarse &&
        !(fabs(out->reference->tensors[out->tensor].value[index]) <= dtype_largest(out->dtype));
    return style != POISON_NONE && !is_likely_value &&
           poison_is_at(out->dtype, style, out->actual, index);
}

static evidence gather(const output_view *out, poison_style style) {
    const test_case *c = out->reference->c;
    const tensor_shape *shape = &c->tensors[out->tensor];
    evidence v = {.out = out,
                  .e = &out->reference->tensors[out->tensor],
                  .columns = shape->dims[shape->rank - 1],
                  .rows = shape->rank > 1 ? shape->dims[shape->rank - 2] : 1,
                  .where = error_location_new(c, out->tensor),
                  .map = error_map_new(c, out->tensor)};
    for (int64_t i = 0; i < out->count; i++) {
        double actual = actual_at(&v, i), error = output_error(out, i, actual);
        if (!output_is_wrong(out, i, error))
            continue;
        bool unwritten = is_unwritten(out, i, style);
        error_location_mark(&v.where, i);
        error_map_mark(&v.map, i,
                       unwritten          ? FAULT_UNWRITTEN
                       : isfinite(actual) ? FAULT_WRONG
                                          : FAULT_NOT_FINITE);
        v.unwritten += unwritten;
        v.nans += !unwritten && isnan(actual);
        v.infinities += isinf(actual) != 0;
        v.zeros += actual == 0;
        v.largest_error = MAX(v.largest_error, error);
        if (v.suspects.count < MOST_SUSPECTS)
            ARRAY_PUSH(&v.suspects, i);
    }
    return v;
}

/* Whether `actual` would do for element `index`, with room for the rounding of an estimate. */
static bool would_pass(const evidence *v, int64_t index, double actual) {
    double limit = MAX(tolerance_limit(&v->out->limits, v->e, index), 1e-6);
    return fabs(actual - v->e->value[index]) <
           2 * limit * tolerance_scale(&v->out->limits, v->e, index);
}

/* The factor that makes suspects [first, end) right, or NAN. */
static double common_factor(const evidence *v, size_t first, size_t end) {
    double product = 0, square = 0;
    for (size_t i = first; i < end; i++) {
        double value = v->e->value[v->suspects.items[i]];
        product += value * actual_at(v, v->suspects.items[i]);
        square += value * value;
    }
    double factor = product / square;
    for (size_t i = first; i < end; i++)
        if (!would_pass(v, v->suspects.items[i], actual_at(v, v->suspects.items[i]) / factor))
            return NAN;
    return factor;
}

static bool find_factor(const evidence *v, text *out) {
    double factor = common_factor(v, 0, v->suspects.count);
    if (isnan(factor))
        return false;
    if (fabs(factor + 1) < 1e-3)
        text_append(out, "the sign is flipped");
    else
        text_printf(out, "off by a constant factor of %.6g", factor);
    return true;
}

static bool find_row_factors(const evidence *v, text *out) {
    double least = INFINITY, most = -INFINITY;
    size_t rows = 0;
    for (size_t first = 0, end = 0; first < v->suspects.count; first = end, rows++) {
        int64_t row = v->suspects.items[first] / v->columns;
        while (end < v->suspects.count && v->suspects.items[end] / v->columns == row)
            end++;
        double factor = common_factor(v, first, end);
        if (isnan(factor))
            return false;
        least = MIN(least, factor), most = MAX(most, factor);
    }
    if (v->suspects.count < LEAST_EVIDENCE * rows)
        return false;
    text_printf(out,
                "each row is off by a factor of its own, from %.6g to %.6g: look at what a row "
                "shares, such as its sum",
                least, most);
    return true;
}

static bool find_offset(const evidence *v, text *out) {
    double offset = 0;
    for (size_t i = 0; i < v->suspects.count; i++)
        offset += actual_at(v, v->suspects.items[i]) - v->e->value[v->suspects.items[i]];
    offset /= (double)v->suspects.count;
    for (size_t i = 0; i < v->suspects.count; i++)
        if (!would_pass(v, v->suspects.items[i], actual_at(v, v->suspects.items[i]) - offset))
            return false;
    text_printf(out, "off by a constant %+.6g", offset);
    return true;
}

static bool find_transpose(const evidence *v, text *out) {
    for (size_t i = 0; i < v->suspects.count; i++) {
        int64_t index = v->suspects.items[i], within = index % (v->rows * v->columns);
        int64_t meant = index - within + within % v->rows * v->columns + within / v->rows;
        if (!would_pass(v, meant, actual_at(v, index)))
            return false;
    }
    text_append(out, "the output is transposed");
    return true;
}

static bool find_shift(const evidence *v, text *out) {
    const int64_t shifts[] = {1, -1, 2, -2, 4, -4, v->columns, -v->columns};
    for (size_t s = 0; s < COUNT_OF(shifts); s++) {
        size_t matches = 0;
        for (size_t i = 0; i < v->suspects.count; i++) {
            int64_t meant = v->suspects.items[i] + shifts[s];
            matches += meant >= 0 && meant < v->out->count &&
                       would_pass(v, meant, actual_at(v, v->suspects.items[i]));
        }
        if (matches >= LEAST_EVIDENCE && matches >= v->suspects.count * 0.75 &&
            v->largest_error > 0.1) {
            text_printf(out, "shifted: element i holds what belongs at i%+" PRId64, shifts[s]);
            return true;
        }
    }
    return false;
}

/* Rounding to nearest errs both ways. Errors that follow the values have another cause. */
static bool find_bias(const evidence *v, text *out) {
    enum { LEAST_SUSPECTS = 16 };
    double along = 0, values = 0;
    size_t larger = 0, count = v->suspects.count;
    for (size_t i = 0; i < count; i++) {
        double value = v->e->value[v->suspects.items[i]];
        double product = (actual_at(v, v->suspects.items[i]) - value) * value;
        along += product, values += value * value, larger += product > 0;
    }
    double bias = along / values;
    if (count < LEAST_SUSPECTS || MIN(larger, count - larger) > count / 10 || !(fabs(bias) < 0.1))
        return false;
    text_printf(out, "they are about %.2g%% too %s", 100 * fabs(bias),
                bias > 0 ? "large" : "small");
    return true;
}

/* Errors that are small and all over the output come from arithmetic, not from indexing. */
static bool find_rounding(const evidence *v, const comparison *found, text *out) {
    const test_case *c = v->out->reference->c;
    double error = v->largest_error, root_terms = sqrt((double)MAX(c->terms, 1));
    dtype type = v->out->limits.rounds_to;
    bool is_narrow = dtype_is_narrow_float(type);
    if (v->out->limits.exact)
        return false;
    bool drifts = c->terms >= 65536 ? error < 30 * found->limit
                                    : c->terms >= 4096 && error < 3 * found->limit;
    if (!is_narrow && drifts && error < 1e-3)
        text_printf(out,
                    "the error is that of adding %" PRId64
                    " terms one by one; sum in blocks or as a tree",
                    c->terms);
    else if (find_bias(v, out))
        return true;
    else if (!is_narrow && c->pattern == PATTERN_SHIFTED && error < 0.3)
        text_append(out, "inputs with a large mean show terms that cancel, as those of a variance "
                         "from one pass do");
    else if (type == DTYPE_F64 && error < 64 * 0x1p-24 * root_terms)
        text_append(out, "the error is the size of f32 rounding");
    else if (is_narrow && c->terms >= 8 && error < MIN(0.3, 6 * DTYPES[type].roundoff * root_terms))
        text_printf(out, "the error is the size of accumulating in %s%s", DTYPES[type].name,
                    error * root_terms > 0.5 ? ", or of a lost term" : "");
    else if (is_narrow && error < 4 * found->limit && v->out->count >= LEAST_EVIDENCE)
        text_printf(out, "the error is the size of a few extra roundings to %s", DTYPES[type].name);
    else if (!is_narrow && error < 8 * 0x1p-8 && found->limit < 0x1p-12 &&
             v->where.count * 2 >= v->out->count && v->out->count >= LEAST_EVIDENCE)
        text_printf(out, "the error is the size of %s rounding; if that is meant, %s",
                    error < 8 * 0x1p-11 ? "f16 or TF32" : "bf16",
                    op_is_problem(v->out->reference->c->op) ? "grant it with --precision"
                                                            : "declare 'precision'");
    else
        return false;
    return true;
}

/* A coarse output whose wrong elements all lie next to the right ones was narrowed wrongly. */
static bool find_narrowing(const evidence *v, text *out) {
    const char *name = DTYPES[v->out->dtype].name;
    size_t count = v->suspects.count, beside = 0, inwards = 0, at_end = 0;
    double first_size = fabs(actual_at(v, v->suspects.items[0]));
    for (size_t i = 0; v->out->limits.is_coarse && i < count; i++) {
        double value = v->e->value[v->suspects.items[i]],
               actual = actual_at(v, v->suspects.items[i]);
        beside += coarse_is_neighbour(v->out->dtype, value, actual);
        inwards += fabs(actual) < fabs(value);
        at_end += fabs(actual) == first_size && fabs(value) > first_size;
    }
    if (at_end == count && beside < count)
        text_printf(out, "they stop at %g, but %s reaches %g", first_size, name,
                    dtype_largest(v->out->dtype));
    else if (beside == count && inwards == count && count >= LEAST_EVIDENCE)
        text_printf(out, "they are cut off towards 0, not rounded to the nearest %s", name);
    else if (beside == count)
        text_printf(out, "each is the other neighbour in %s: look at ties, and at rounding twice",
                    name);
    return beside == count || at_end == count;
}

/* Appends what the wrong values have in common, if anything. */
static void find_pattern(const evidence *v, const comparison *found, text *out) {
    bool enough = v->suspects.count >= LEAST_EVIDENCE && isfinite(v->largest_error);
    bool stands_out = v->largest_error > 8 * found->limit; /* else any small factor would fit */
    if (v->zeros == v->where.count)
        text_append(out, v->zeros == 1 ? "it is zero" : "they are all zero");
    else if (v->e->bits || find_narrowing(v, out)) /* doubles would hide what differs in those */
        return;
    else if (!enough || !stands_out ||
             !(find_factor(v, out) || find_transpose(v, out) || find_shift(v, out) ||
               find_offset(v, out) || find_row_factors(v, out)))
        find_rounding(v, found, out);
}

static void describe_bits(const output_view *out, int64_t index, text *detail) {
    uint64_t wanted = expected_bits(out->reference, out->tensor, index),
             actual = dtype_get_bits(out->dtype, out->actual, index);
    text_printf(detail, " expected 0x%016" PRIx64 ", actual 0x%016" PRIx64, wanted, actual);
}

/* A float of one byte has few NaNs, and arithmetic makes the very one that is the poison. */
static void describe_unwritten(const output_view *out, int64_t index, text *detail) {
    text_append(detail, " still holds what tlbench put there");
    if (DTYPES[out->dtype].bits <= 8 && isnan(dtype_get(out->dtype, out->actual, index)))
        text_append(detail, ", or the kernel has written a NaN");
}

static void describe_worst(const output_view *out, const comparison *found, bool unwritten,
                           text *detail) {
    const test_case *c = out->reference->c;
    double value = out->reference->tensors[out->tensor].value[found->worst];
    int digits = DTYPES[out->dtype].bits == 64 ? 16 : DTYPES[out->dtype].is_float ? 9 : 10;
    text_separate(detail, "\n");
    text_append(detail, "worst: ");
    element_format(c, out->tensor, found->worst, detail);
    if (!unwritten && expected_needs_bits(&out->reference->tensors[out->tensor], found->worst)) {
        describe_bits(out, found->worst, detail);
        return;
    }
    text_printf(detail, " expected %.*g, ", digits, value);
    if (unwritten) {
        text_append(detail, "but it");
        describe_unwritten(out, found->worst, detail);
        return;
    }
    text_printf(detail, "actual %.*g", digits, dtype_get(out->dtype, out->actual, found->worst));
    if (out->limits.is_coarse && fabs(value) <= dtype_largest(out->dtype))
        text_printf(detail, " for %g in %s", dtype_round(out->dtype, value),
                    DTYPES[out->dtype].name);
    if (out->limits.exact)
        text_append(detail, " (must match exactly)");
    else if (isfinite(found->error))
        text_printf(detail, " (relative error %.2g, limit %.2g)", found->error, found->limit);
    double scale =
        tolerance_scale(&out->limits, &out->reference->tensors[out->tensor], found->worst);
    if (c->op->own && !out->limits.exact && isfinite(found->error) && scale > 10 * fabs(value))
        text_printf(detail, ", relative to its scale of %.2g", scale);
}

static void describe_rejection(const output_view *out, const comparison *found, poison_style style,
                               result *r) {
    bool unwritten = found->worst >= 0 && is_unwritten(out, found->worst, style);
    result_set(r, STATUS_FAIL, unwritten ? CAUSE_UNWRITTEN : CAUSE_WRONG, "%s", found->rejection);
    if (found->worst < 0)
        return;
    text_separate(&r->detail, "\n");
    text_append(&r->detail, "first: ");
    element_format(r->c, out->tensor, found->worst, &r->detail);
    if (unwritten)
        describe_unwritten(out, found->worst, &r->detail);
    else
        text_printf(&r->detail, " is %.9g", dtype_get(out->dtype, out->actual, found->worst));
}

void diagnose_output(const output_view *out, const comparison *found, poison_style style,
                     result *r) {
    const char *name = r->c->op->tensors[out->tensor].def->name;
    if (found->is_verified) {
        describe_rejection(out, found, style, r);
        return;
    }
    if (!found->wrong) {
        result_set(r, STATUS_FAIL, CAUSE_WRONG,
                   "%s does not follow the reference: correlation %.6f, under %g", name,
                   found->correlation, found->least_correlation);
        return;
    }
    evidence v = gather(out, style);
    text place = {0}, pattern = {0};
    error_location_describe(&v.where, &place);
    cause_kind cause = CAUSE_NAN;
    const char *what = v.nans ? "NaN" : "infinite";
    int64_t count = v.nans ? v.nans : v.infinities;
    if (v.unwritten * 2 > found->wrong) {
        cause = CAUSE_UNWRITTEN, count = v.unwritten;
        what = style == POISON_NAN && out->limits.is_coarse && dtype_has_nan(out->dtype)
                   ? "never written, or NaN"
                   : "never written";
    } else if (!count) {
        cause = CAUSE_WRONG, what = "wrong", count = found->wrong;
        find_pattern(&v, found, &pattern);
    }
    result_set(r, STATUS_FAIL, cause, "%s: %" PRId64 " of %" PRId64 " elements %s", name, count,
               out->count, what);
    if (count < found->wrong)
        text_printf(&r->reason, " and %" PRId64 " more wrong", found->wrong - count);
    if (found->wrong < out->count)
        text_printf(&r->reason, ", %s", text_string(&place));
    if (v.unwritten && cause != CAUSE_UNWRITTEN)
        text_printf(&r->reason, "; %" PRId64 " never written", v.unwritten);
    if (pattern.length)
        text_printf(&r->reason, "; %s", pattern.data);
    describe_worst(out, found, is_unwritten(out, found->worst, style), &r->detail);
    text_free(&place);
    text_free(&pattern);
    text_clear(&r->error_map);
    error_map_write(&v.map, &r->error_map);
    error_map_free(&v.map);
    error_location_free(&v.where);
    free(v.suspects.items);
}
