#include "harness/judge/compare.h"

#include "base/parallel.h"
#include "harness/judge/bias.h"
#include "harness/judge/coarse.h"
#include "harness/judge/kept.h"
#include "harness/judge/unfit.h"
#include "harness/model/case_files.h"

#include <stdlib.h>

enum { STRETCH = 1024, GRAIN = 32 * STRETCH };
/* Each case must be able to tell an output that is this much too large from a right one. */
static const double PLANTED_ERROR = 0.05;
static const double NEGLIGIBLE = 1e-30;
static const double LEAST_SATURATION = 0.9; /* of a type's largest value */
static const double TIE_WIDTH = 8 * 0x1p-24;

/* Centred sums over the pairs of expected (x) and actual (y) values that are both finite. */
typedef struct {
    double count, mean_x, mean_y, xx, yy, xy;
    double rounding; /* the sum of squares of what honest arithmetic may add */
} moments;

typedef struct {
    int64_t wrong, worst;
    double worst_excess, largest_error, largest_limit;
    bool nonzero, sensitive;
    moments pairs;
} tally;

typedef struct {
    const output_view *out;
    tally *pieces;
} comparing;

output_view output_view_of(const expected *reference, int tensor, const void *outputs,
                           const precision *declared) {
    const tensor_shape *shape = &reference->c->tensors[tensor];
    tolerance limits = tolerance_for(reference->c, tensor, declared);
    if (reference->casts & TENSOR_BIT(tensor) && !declared && !reference->c->options.has_error)
        limits.exact = true, limits.table = limits.honest = limits.noise_cap = 0;
    return (output_view){.reference = reference,
                         .tensor = tensor,
                         .dtype = shape->dtype,
                         .count = shape->count,
                         .actual = (const char *)outputs + shape->output_offset,
                         .limits = limits};
}

/* A value at the end of the type's range may round to infinity. But a user's reference may have
 * clamped it, to keep it finite, and only a look at the reference tells. */
static double error_beyond_finite(const output_view *out, int64_t index, double actual) {
    const expected_tensor *e = &out->reference->tensors[out->tensor];
    double value = e->value[index];
    if (isnan(value) || isnan(actual))
        return isnan(value) && isnan(actual) ? 0 : INFINITY;
    bool may_be_clamped = out->reference->c->op->own && (!e->flat || e->flat[index]);
    double slack = may_be_clamped ? 0 : tolerance_limit(&out->limits, e, index);
    bool overflows = fabs(value) * (1 + slack) > dtype_largest(out->dtype);
    return isinf(actual) && overflows && (value > 0) == (actual > 0) ? 0 : INFINITY;
}

/* A reference may leave an integer output unrounded. Near a tie, f32 can round it either way. */
static bool is_beside_tie(double value, double actual) {
    return fabs(actual - value) <= 0.5 + MIN(TIE_WIDTH * fabs(value), 0.25);
}

static double error_of_exact(const output_view *out, int64_t index, double value, double actual,
                             double scale) {
    const expected *reference = out->reference;
    const op_spec *op = reference->c->op;
    double rounded = dtype_round(out->dtype, value);
    if (!DTYPES[out->dtype].is_float && is_beside_tie(value, actual))
        return 0;
    if (op->def->accepts && op->def->accepts(&reference->view, op->tensors[out->tensor].output_slot,
                                             index, out->actual))
        return 0;
    return isnan(rounded) ? INFINITY : fabs(actual - rounded) / scale;
}

static double error_of_coarse(const output_view *out, int64_t index, double value, double actual,
                              double scale) {
    const expected_tensor *e = &out->reference->tensors[out->tensor];
    double distance = coarse_distance(out->dtype, &out->limits,
                                      tolerance_limit(&out->limits, e, index), value, actual);
    if (distance == 0 || isinf(distance))
        return distance;
    return out->limits.exact ? error_of_exact(out, index, value, actual, scale) : distance / scale;
}

/* Of the answers that are right, the one nearest to `actual`. Integers that are far apart are
 * indices, and those between them are no answers. */
static double nearest_answer(const output_view *out, int64_t index, double actual) {
    enum { WIDEST_ROUNDING = 16 };
    const expected_tensor *e = &out->reference->tensors[out->tensor];
    double least = e->least[index], most = e->most[index];
    if (!DTYPES[out->dtype].is_float && most - least > WIDEST_ROUNDING)
        return actual == least || actual == most ? actual : e->value[index];
    return actual < least ? least : actual > most ? most : actual;
}

static inline bool is_open(const expected_tensor *e, int64_t index) {
    return e->least && isnan(e->least[index]);
}

/* Of the comparison within a tolerance. */
static inline bool is_left_out(const output_view *out, int64_t index) {
    return expected_is_unfit_at(out->reference, out->tensor, index) ||
           is_open(&out->reference->tensors[out->tensor], index);
}

/* Where no infinity is demanded, a step of the reference may have overflowed, so a kernel that is
 * more stable may give anything with that sign. But the end of the range would hide one that is
 * meant, as a loss scaler's is, except on `shifted`, where a plain exp overflows in f64 too. */
static bool meets_infinity(const output_view *out, int64_t index, double actual) {
    const expected_tensor *e = &out->reference->tensors[out->tensor];
    double value = e->value[index], along = value > 0 ? actual : -actual;
    bool has_infinity = dtype_has_infinity(out->dtype);
    if (!expected_demands_infinity(out->reference, out->tensor, index) || is_open(e, index))
        return !(along <= 0) && !(has_infinity && along == dtype_largest(out->dtype) &&
                                  out->reference->c->pattern != PATTERN_SHIFTED);
    if (!has_infinity || expected_is_masked(out->reference))
        return stands_for_infinity(out->dtype, value, actual) || (isnan(actual) && !has_infinity);
    return actual == value;
}

/* A result beyond its type's range may saturate, or end as a NaN. But it may not come out lower,
 * unless the inputs are so huge that any step may overflow. */
static double error_of_left_out(const output_view *out, int64_t index, double actual) {
    const test_case *c = out->reference->c;
    const expected_tensor *e = &out->reference->tensors[out->tensor];
    double value = e->value[index];
    bool is_huge = c->pattern == PATTERN_HUGE;
    if (!DTYPES[out->dtype].is_float || isnan(value))
        return 0;
    if (isinf(value))
        return is_huge || meets_infinity(out, index, actual) ? 0 : INFINITY;
    if (is_open(e, index) || (is_huge && dtype_huge(c->dtype) > 0x1p32))
        return 0;
    return (value > 0 ? actual : -actual) / dtype_largest(out->dtype) < LEAST_SATURATION ? 1 : 0;
}

static inline double error_of_judged(const output_view *out, int64_t index, double actual) {
    const expected_tensor *e = &out->reference->tensors[out->tensor];
    double value = e->value[index], scale = tolerance_scale(&out->limits, e, index);
    if (expected_needs_bits(e, index))
        return dtype_get_bits(out->dtype, out->actual, index) ==
                       expected_bits(out->reference, out->tensor, index)
                   ? 0
                   : MAX(fabs(actual - value), 1) / scale;
    if (actual == value)
        return 0;
    if (e->least && isfinite(value) && isfinite(actual))
        value = nearest_answer(out, index, actual);
    if (out->limits.is_coarse)
        return error_of_coarse(out, index, value, actual, scale);
    if (!isfinite(value) || !isfinite(actual))
        return error_beyond_finite(out, index, actual);
    if (out->limits.exact)
        return error_of_exact(out, index, value, actual, scale);
    return fabs(actual - value) / scale;
}

double output_error(const output_view *out, int64_t index, double actual) {
    return is_left_out(out, index) ? error_of_left_out(out, index, actual)
                                   : error_of_judged(out, index, actual);
}

static inline bool is_over(double error, double limit) {
    return !(error < limit || error == 0);
}

bool output_is_wrong(const output_view *out, int64_t index, double error) {
    return is_over(error,
                   tolerance_limit(&out->limits, &out->reference->tensors[out->tensor], index));
}

static void merge_moments(moments *to, const moments *from) {
    double count = to->count + from->count;
    if (from->count == 0)
        return;
    double dx = from->mean_x - to->mean_x, dy = from->mean_y - to->mean_y;
    double weight = to->count * from->count / count;
    to->xx += from->xx + dx * dx * weight;
    to->yy += from->yy + dy * dy * weight;
    to->xy += from->xy + dx * dy * weight;
    to->mean_x += dx * (from->count / count);
    to->mean_y += dy * (from->count / count);
    to->rounding += from->rounding;
    to->count = count;
}

/* Sums about the first finite pair, which keeps a constant output's spread at exactly 0. */
static moments moments_of(const double *x, const double *y, int64_t count) {
    double n = 0, x0 = 0, y0 = 0, sx = 0, sy = 0, xx = 0, yy = 0, xy = 0;
    for (int64_t i = 0; i < count; i++) {
        if (!isfinite(x[i]) || !isfinite(y[i]))
            continue;
        if (n++ == 0)
            x0 = x[i], y0 = y[i];
        double dx = x[i] - x0, dy = y[i] - y0;
        sx += dx, sy += dy, xx += dx * dx, yy += dy * dy, xy += dx * dy;
    }
    if (n == 0)
        return (moments){0};
    return (moments){
        n, x0 + sx / n, y0 + sy / n, xx - sx * sx / n, yy - sy * sy / n, xy - sx * sy / n, 0};
}

static void judge_stretch(const output_view *out, int64_t first, int64_t count, tally *into) {
    const expected_tensor *e = &out->reference->tensors[out->tensor];
    const tolerance *limits = &out->limits;
    double actual[STRETCH], rounding = 0;
    tally t = *into;
    dtype_load(out->dtype, out->actual, first, count, actual);
    for (int64_t i = first; i < first + count; i++) {
        bool is_judged = !is_left_out(out, i);
        double limit = tolerance_limit(limits, e, i);
        double error = is_judged ? error_of_judged(out, i, actual[i - first])
                                 : error_of_left_out(out, i, actual[i - first]);
        t.largest_error = MAX(t.largest_error, error);
        t.largest_limit = MAX(t.largest_limit, limit);
        if (is_over(error, limit)) {
            double excess = limit > 0 ? error / limit : error;
            if (!t.wrong++ || excess > t.worst_excess)
                t.worst = i, t.worst_excess = excess;
        }
        double magnitude = fabs(e->value[i]), scale = tolerance_scale(limits, e, i);
        if (!is_judged)
            actual[i - first] = NAN; /* which keeps it out of the correlation */
        if (!is_judged || !isfinite(magnitude))
            continue;
        double spread = e->least ? e->most[i] - e->least[i] : 0;
        double honest = tolerance_honest(limits, e, i) * scale + spread;
        rounding += honest * honest;
        if (!t.sensitive && !(e->kept && e->kept[i]) && magnitude > NEGLIGIBLE &&
            dtype_round(out->dtype, magnitude) != 0) {
            t.nonzero = true;
            t.sensitive = PLANTED_ERROR * magnitude >= limit * scale + spread;
        }
    }
    moments pairs = moments_of(e->value + first, actual, count);
    pairs.rounding = rounding;
    merge_moments(&t.pairs, &pairs);
    *into = t;
}

static void judge_range(void *context, int64_t first, int64_t end) {
    const comparing *c = context;
    tally *piece = &c->pieces[first / GRAIN];
    for (; first < end; first += STRETCH)
        judge_stretch(c->out, first, MIN(STRETCH, end - first), piece);
}

static tally judge(const output_view *out) {
    size_t count = (size_t)CEIL_DIV(out->count, GRAIN);
    comparing c = {out, xcalloc(count, sizeof(tally))};
    tally all = {0};
    parallel_for(out->count, GRAIN, judge_range, &c);
    for (const tally *piece = c.pieces; piece < c.pieces + count; piece++) {
        if (piece->wrong && (!all.wrong || piece->worst_excess > all.worst_excess))
            all.worst = piece->worst, all.worst_excess = piece->worst_excess;
        all.wrong += piece->wrong;
        all.largest_error = MAX(all.largest_error, piece->largest_error);
        all.largest_limit = MAX(all.largest_limit, piece->largest_limit);
        all.nonzero |= piece->nonzero;
        all.sensitive |= piece->sensitive;
        merge_moments(&all.pairs, &piece->pairs);
    }
    free(c.pieces);
    return all;
}

static bool is_needlessly_nan(const output_view *out) {
    const test_case *c = out->reference->c;
    const double *values = out->reference->tensors[out->tensor].value;
    unsigned causes_nan =
        OP_PATTERN(NAN) | OP_PATTERN(INF) | OP_PATTERN(HUGE) | OP_PATTERN(MASKED_ROWS);
    if ((!c->op->own && !case_has_files(c)) || causes_nan >> c->pattern & 1)
        return false;
    for (int64_t i = 0; i < out->count; i++)
        if (!isnan(values[i]) || is_left_out(out, i))
            return false;
    return true;
}

static comparison compare_one(const output_view *out) {
    tally all = judge(out);
    bool is_quantiser = out->reference->c->op->def->accepts != NULL;
    comparison c = {.tensor = out->tensor,
                    .wrong = all.wrong,
                    .worst = all.worst,
                    .error = all.largest_error,
                    .limit = all.largest_limit,
                    .correlation = NAN,
                    .least_correlation = out->limits.correlation,
                    .too_weak = all.nonzero && !all.sensitive && !is_quantiser};
    c.too_weak |= c.all_nan = is_needlessly_nan(out);
    if (all.wrong) {
        c.error = output_error(out, all.worst, dtype_get(out->dtype, out->actual, all.worst));
        c.limit = tolerance_limit(&out->limits, &out->reference->tensors[out->tensor], all.worst);
    }
    c.lost = kept_count_changed(out->reference, out->tensor, out->actual, &c.worst);
    const moments *m = &all.pairs;
    if (m->xx > 0 && m->yy > 0)
        c.correlation = fmax(-1, fmin(1, m->xy / sqrt(m->xx) / sqrt(m->yy)));
    /* Noise of variance v lowers the correlation by about v / (2 xx). Bytes of blocks and exact
     * outputs have nothing left to correlate. */
    bool can_tell = !out->limits.exact && !out->limits.is_coarse &&
                    m->rounding < m->xx * (1 - c.least_correlation);
    c.uncorrelated = can_tell && !(c.correlation >= c.least_correlation);
    return c;
}

static double severity(const comparison *c) {
    return c->lost             ? 6
           : c->wrong          ? 5
           : c->uncorrelated   ? 4
           : c->bias.direction ? 3
           : c->too_weak       ? 2
           : c->limit > 0      ? c->error / c->limit
                               : 0;
}

comparison compare_outputs(const expected *reference, const void *outputs,
                           const precision *declared) {
    unsigned compared = expected_compared(reference);
    comparison worst = {.tensor = reference->c->op->output_order[0], .correlation = NAN};
    FOR_EACH_TENSOR (i, compared) {
        output_view out = output_view_of(reference, i, outputs, declared);
        comparison c = compare_one(&out);
        if (comparison_passes(&c))
            c.bias = bias_find(&out, declared);
        if (i == tensor_from(compared, 0) || severity(&c) > severity(&worst))
            worst = c;
    }
    return worst;
}
