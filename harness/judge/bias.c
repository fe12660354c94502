#include "harness/judge/bias.h"

#include "base/memory.h"

#include <inttypes.h>

enum { MOST_ROWS = 256, MOST_COLUMNS = 256, MOST_SAMPLED = MOST_ROWS * MOST_COLUMNS / 4 };
enum { LEAST_ELEMENTS = 256, LEAST_LINES = 32, FRACTION_BINS = 64, LEAST_FRACTIONS = 8 };
/* Cutting off gives a mean error of half a step. A factor that was rounded on the way, such as a
 * row's scale, can do so too, but in this share of the elements only if it became a power of two.
 */
static const double CUT_SHARE = 0.99;
static const double MOST_MEAN_STEPS = 0.3, STANDARD_ERRORS = 5, MOST_STEPS = 2;
/* Matrix units cut their f32 sums off, once for every 16 terms or so. */
static const double CUT_PER_TERM = 0x1p-24 / 12;

/* One element, in steps of its type at the expected value. */
typedef struct {
    double fraction; /* of the way from the value below to the one above, in (0, 1) */
    double actual;   /* above the value below */
    double relative_error;
    bool negative;
    int lane, quarter; /* its column modulo 24, and its place in the output */
} placed;

typedef struct {
    double sum, count;
} total;

/* Elements, and those among them that are their value's neighbour in one direction. */
typedef struct {
    int64_t count, cut;
    uint64_t fractions; /* the bins of the cut ones that rounding would have moved back */
} cut_tally;

/* Parts of an output that a kernel may narrow in different code: a lane of a packed pair or a
 * vector, one sign, or a quarter of the elements. Each name is that of its kind's first part. */
enum {
    WHOLE,
    OF_PAIR,
    OF_THREE = OF_PAIR + 2,
    OF_FOUR = OF_THREE + 3,
    OF_EIGHT = OF_FOUR + 4,
    SIGN = OF_EIGHT + 8,
    QUARTER = SIGN + 2,
    PARTS = QUARTER + 4
};

/* What the sample says about one direction. */
typedef struct {
    cut_tally parts[PARTS];
    total all, rows[MOST_ROWS], columns[MOST_COLUMNS];
    uint64_t cuts_in_row[MOST_ROWS]; /* the bins of how far its cut elements were moved */
} evidence;

static int64_t width_of(const output_view *out) {
    const tensor_shape *shape = &out->reference->c->tensors[out->tensor];
    return shape->dims[shape->rank - 1];
}

/* False where the element says nothing: it needs no rounding, is a tie, may be flushed to 0, or is
 * what a user's reference itself gives in that type. */
static bool place(const output_view *out, int64_t index, placed *at) {
    const expected_tensor *e = &out->reference->tensors[out->tensor];
    double value = e->value[index];
    double actual = dtype_get(out->dtype, out->actual, index);
    if (!isfinite(value) || !isfinite(actual) || fabs(value) < out->limits.floor)
        return false;
    if (e->least &&
        (isnan(e->least[index]) || actual == e->least[index] || actual == e->most[index]))
        return false;
    double step = ldexp(2 * DTYPES[out->dtype].roundoff, ilogb(value));
    double below = floor(value / step);
    *at = (placed){value / step - below,
                   actual / step - below,
                   actual / value - 1,
                   value < 0,
                   (int)(index % width_of(out) % 24),
                   (int)(index * 4 / out->count)};
    /* f32 arithmetic may land on the other side of a value that is this near. */
    const double near = 1.0 / 512;
    return MIN(at->fraction, 1 - at->fraction) > near && fabs(at->fraction - 0.5) > near;
}

static void add(total *to, double value) {
    to->sum += value;
    to->count++;
}

static bool leads_up(bias_direction direction, const placed *at) {
    return direction == BIAS_UP || direction == (at->negative ? BIAS_IN : BIAS_OUT);
}

static void weigh(evidence *e, bias_direction direction, const placed *at, int row, int column) {
    bool is_up = leads_up(direction, at);
    bool rounds_up = at->fraction > 0.5, is_cut = at->actual == (is_up ? 1 : 0);
    double steps = fmax(-MOST_STEPS, fmin(at->actual - rounds_up, MOST_STEPS)) * (is_up ? 1 : -1);
    const int parts[] = {WHOLE,
                         OF_PAIR + at->lane % 2,
                         OF_THREE + at->lane % 3,
                         OF_FOUR + at->lane % 4,
                         OF_EIGHT + at->lane % 8,
                         SIGN + at->negative,
                         QUARTER + at->quarter};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        cut_tally *part = &e->parts[parts[i]];
        part->count++;
        if (!is_cut)
            continue;
        part->cut++;
        part->fractions |= (uint64_t)(is_up != rounds_up) << (int)(at->fraction * FRACTION_BINS);
    }
    if (is_cut)
        e->cuts_in_row[row] |= (uint64_t)1
                               << (int)(fabs(at->actual - at->fraction) * FRACTION_BINS);
    add(&e->all, steps);
    add(&e->rows[row], steps);
    add(&e->columns[column], steps);
}

/* The variance of the mean, where a line's elements may share their error. Infinite for few lines.
 */
static double variance_by_lines(const total *lines, int count, const total *all) {
    double squares = 0;
    int used = 0;
    for (const total *line = lines; line < lines + count; line++) {
        double excess = line->sum - line->count * all->sum / all->count;
        squares += excess * excess;
        used += line->count > 0;
    }
    return used >= LEAST_LINES ? squares / (all->count * all->count) : INFINITY;
}

static bool leans(const evidence *e, double excused_steps) {
    double variance = variance_by_lines(e->rows, MOST_ROWS, &e->all) +
                      variance_by_lines(e->columns, MOST_COLUMNS, &e->all);
    return e->all.sum / e->all.count - STANDARD_ERRORS * sqrt(variance) >
           MOST_MEAN_STEPS + excused_steps;
}

/* A rounded factor moves a row's elements in proportion to their mantissas, so by amounts that lie
 * within half a step of each other. Only in a few rows can all factors happen to do so. */
static bool may_be_rounded_factors(const evidence *e) {
    int rows = 0;
    for (const uint64_t *bins = e->cuts_in_row; bins < e->cuts_in_row + MOST_ROWS; bins++) {
        if (*bins && 63 - __builtin_clzll(*bins) - __builtin_ctzll(*bins) > FRACTION_BINS / 2 + 1)
            return false;
        rows += *bins != 0;
    }
    return rows < LEAST_LINES;
}

static bool is_any_part_cut(const evidence *e) {
    for (const cut_tally *part = e->parts; part < e->parts + PARTS; part++)
        if (part->count >= LEAST_ELEMENTS && (double)part->cut >= CUT_SHARE * (double)part->count &&
            __builtin_popcountll(part->fractions) >= LEAST_FRACTIONS)
            return true;
    return false;
}

/* The n-th of `taken` positions among `count`: evenly spread, but at no fixed stride. */
static int64_t spread(int64_t n, int64_t taken, int64_t count) {
    int64_t first = n * count / taken, end = (n + 1) * count / taken;
    return first + (int64_t)(op_mix(0, (uint64_t)n) % (uint64_t)(end - first));
}

static double gather(const output_view *out, evidence *directions) {
    int64_t width = width_of(out), height = out->count / width;
    int64_t rows = MIN(height, MAX(MOST_ROWS, MOST_SAMPLED / width));
    int64_t columns = MIN(width, MOST_SAMPLED / rows);
    total error = {0};
    for (int64_t row = 0; row < rows; row++) {
        for (int64_t column = 0; column < columns; column++) {
            placed at;
            if (!place(out, spread(row, rows, height) * width + spread(column, columns, width),
                       &at))
                continue;
            for (bias_direction d = BIAS_IN; d < BIAS_DIRECTIONS; d++)
                weigh(&directions[d], d, &at, (int)(row % MOST_ROWS), (int)(column % MOST_COLUMNS));
            add(&error, fabs(at.relative_error) < 0.1 ? at.relative_error : 0);
        }
    }
    return error.count > 0 ? error.sum / error.count : 0;
}

/* The last element of a row of odd length is left over by vectors of every width. */
static bias_signs signs_in_tails(const output_view *out) {
    int64_t width = width_of(out), rows = width % 2 ? MIN(out->count / width, MOST_ROWS) : 0;
    bias_signs signs = {0};
    for (int64_t row = 1; row <= rows; row++) {
        placed at;
        if (!place(out, row * width - 1, &at))
            continue;
        for (bias_direction d = BIAS_IN; d < BIAS_DIRECTIONS; d++) {
            bool is_up = leads_up(d, &at), is_cut = at.actual == (is_up ? 1 : 0);
            signs.cut |= (unsigned)(is_cut && is_up != (at.fraction > 0.5)) << d;
            signs.uncut |= (unsigned)!is_cut << d;
        }
    }
    return signs;
}

output_bias bias_find(const output_view *out, const precision *declared) {
    const test_case *c = out->reference->c;
    double roundoff = DTYPES[out->dtype].roundoff;
    if (roundoff <= DTYPES[DTYPE_F32].roundoff || out->limits.exact || out->limits.is_coarse ||
        (declared && declared->truncates))
        return (output_bias){0};
    if (case_is_tentative(
            c)) /* it may make all elements alike, and one rounded factor moves them */
        return (output_bias){0};
    evidence directions[BIAS_DIRECTIONS] = {0};
    double mean_error = gather(out, directions);
    double excused_steps = CUT_PER_TERM * (double)c->terms / roundoff;
    /* The mean needs rows that err independently. A user's op may round one factor for all of them,
     * and so may a pattern that makes them alike. A lower precision may sum on matrix units. */
    bool judges_mean = !c->op->own && !declared && OP_PLAIN_PATTERNS >> c->pattern & 1;
    bool judges_cuts = excused_steps < MOST_MEAN_STEPS;
    output_bias found = {0}, none = {0};
    for (bias_direction d = BIAS_IN; d < BIAS_DIRECTIONS; d++) {
        const evidence *e = &directions[d];
        cut_tally all = e->parts[WHOLE];
        bool cut = judges_cuts && is_any_part_cut(e) && !may_be_rounded_factors(e);
        bool fails = cut || (judges_mean && all.count >= LEAST_ELEMENTS && leans(e, excused_steps));
        /* On the elements of one sign two directions agree, so the whole output decides. */
        if (fails && (!found.direction || e->all.sum / e->all.count > found.steps))
            found = (output_bias){.direction = d,
                                  .is_cut = cut,
                                  .steps = e->all.sum / e->all.count,
                                  .mean_error = mean_error,
                                  .elements = all.count};
        none.signs[IN_ALL].cut |= (unsigned)(judges_cuts && all.fractions) << d;
        none.signs[IN_ALL].uncut |= (unsigned)(judges_cuts && all.cut < all.count) << d;
    }
    if (judges_cuts)
        none.signs[IN_TAILS] = signs_in_tails(out);
    return found.direction ? found : none;
}

static const char *const DIRECTION_WORDS[BIAS_DIRECTIONS] = {
    [BIAS_IN] = "towards 0", [BIAS_OUT] = "away from 0", [BIAS_DOWN] = "down", [BIAS_UP] = "up"};

bool bias_streak_add(bias_streak *streak, const output_bias *found, text *out) {
    enum { TELLING_STREAK = 24 }; /* by chance, once in 16 million */
    static const char *const RESULTS[BIAS_PLACES] = {
        [IN_ALL] = "its results", [IN_TAILS] = "the last results of rows of odd length"};
    for (bias_place in = IN_ALL; in < BIAS_PLACES; in++) {
        bias_signs signs = found->signs[in];
        for (bias_direction d = BIAS_IN; d < BIAS_DIRECTIONS; d++) {
            int *cases = &streak->cases[in][d];
            *cases = signs.uncut >> d & 1 ? 0 : *cases + (int)(signs.cut >> d & 1);
            if (*cases < TELLING_STREAK)
                continue;
            text_printf(out, "%s are cut off %s, not rounded, in %d cases running", RESULTS[in],
                        DIRECTION_WORDS[d], *cases);
            streak->cases[IN_ALL][d] = streak->cases[IN_TAILS][d] = 0;
            return true;
        }
    }
    return false;
}

void bias_describe(const output_bias *found, const char *tensor_name, dtype type, text *out) {
    text_printf(out, "%s is %s %s: ", tensor_name, found->is_cut ? "cut off" : "biased",
                DIRECTION_WORDS[found->direction]);
    text_printf(out, "over %" PRId64 " elements it lies %.2f steps of %s from the rounded result",
                found->elements, found->steps, DTYPES[type].name);
    if (found->direction == BIAS_IN || found->direction == BIAS_OUT)
        text_printf(out, ", a mean signed error of %.1e", found->mean_error);
}
