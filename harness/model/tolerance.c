#include "harness/model/tolerance.h"

#include "harness/model/old_output.h"

static const double F32_ROUNDOFF = 0x1p-24;
/* A sum of k random terms, in any order, stays within this many roundoffs times sqrt(k). */
static const double SUM_ROUNDOFFS = 6;
/* Under 5%, so that noise alone never makes a case too weak. */
static const double NOISE_CAP = 0.03;
static const double F64_LIMIT = 1e-12;

static void lower_precision(tolerance *t, const precision *declared, double root_terms) {
    enum { PRODUCT_ROUNDOFFS = 8, NARROW_SUM_ROUNDOFFS = 3 };
    t->honest = t->honest * declared->amplification + PRODUCT_ROUNDOFFS * declared->roundoff +
                NARROW_SUM_ROUNDOFFS * declared->sum_roundoff * root_terms;
    t->table *= declared->amplification;
    if (declared->roundoff > 0) {
        /* The noise counts f32 roundoffs of whole sums; only their inputs are coarser here. */
        t->noise_gain = declared->roundoff / F32_ROUNDOFF / PRODUCT_ROUNDOFFS;
        t->noise_cap = 1;
        t->correlation = MIN(t->correlation, 0.999);
    }
    if (declared->narrow_range)
        t->floor = dtype_floor(DTYPE_F16);
}

dtype tolerance_rounding_type(const test_case *c, int tensor) {
    dtype type = c->tensors[tensor].dtype;
    if (dtype_is_coarse(type))
        return dtype_computed_in(c->dtype);
    bool is_widened = c->retyped & TENSOR_BIT(tensor) && type == DTYPE_F64 && c->dtype != DTYPE_F64;
    return is_widened ? DTYPE_F32 : type;
}

/* Where narrow inputs give an f32 output, two errors show that its rounding would have hidden:
 * matrix units cut their sums off, and some ops round a factor to the case's dtype on the way. */
static double error_of_narrow_inputs(const test_case *c, dtype type) {
    enum { TERMS_PER_CUT = 12 };
    if (type != DTYPE_F32 || !dtype_is_narrow_float(c->dtype) || c->op->own)
        return 0;
    return F32_ROUNDOFF * (double)c->terms / TERMS_PER_CUT +
           c->op->def->factor_roundoffs * DTYPES[dtype_computed_in(c->dtype)].roundoff;
}

static op_tolerance table_of(const test_case *c, int tensor, dtype type) {
    const op_definition *op = c->op->def;
    bool is_half = dtype_is_narrow_float(c->retyped & TENSOR_BIT(tensor) ? type : c->dtype);
    if (c->op->tensors[tensor].tolerance)
        return *c->op->tensors[tensor].tolerance;
    return is_half && op->half_tolerance.error > 0 ? op->half_tolerance : op->tolerance;
}

/* Small integers stay exact under factors of 0, 1/2, 1 and 2, of either sign. */
static bool has_rounding_factor(const test_case *c) {
    bool found = false;
    for (int i = 0; old_output_param(c->op) >= 0 && i < c->op->param_count; i++) {
        double size = fabs(number_value(c->params[i]));
        found |= c->op->params[i].def->kind == OP_REAL_OPTION && size != 0 && size != 0.5 &&
                 size != 1 && size != 2;
    }
    return found;
}

tolerance tolerance_for(const test_case *c, int tensor, const precision *declared) {
    const op_definition *op = c->op->def;
    dtype type = tolerance_rounding_type(c, tensor);
    op_tolerance table = table_of(c, tensor, type);
    double root_terms = sqrt((double)c->terms), roundoffs = op->roundoffs > 0 ? op->roundoffs : 2;
    tolerance t = {
        .is_coarse = dtype_is_coarse(c->tensors[tensor].dtype),
        .truncates = declared && declared->truncates,
        .rounds_to = type,
        .table = table.error,
        .honest = SUM_ROUNDOFFS * F32_ROUNDOFF * root_terms + roundoffs * DTYPES[type].roundoff +
                  error_of_narrow_inputs(c, type),
        .noise_gain = 1,
        .noise_cap = NOISE_CAP,
        .floor = dtype_floor(type),
        .correlation = table.correlation,
    };
    if (type == DTYPE_F64) { /* twice, for here the reference errs as much as a kernel */
        t.table = F64_LIMIT;
        t.honest = 2 * SUM_ROUNDOFFS * DTYPES[type].roundoff * root_terms;
        t.noise_gain = 2 * DTYPES[type].roundoff / F32_ROUNDOFF;
    }
    if (declared)
        lower_precision(&t, declared, root_terms);
    bool keeps_integers = !declared || (declared->amplification == 1 &&
                                        declared->sum_roundoff <= DTYPES[type].roundoff);
    bool sums_exactly = c->pattern == PATTERN_EXACT && op->patterns & OP_PATTERN(EXACT) &&
                        !op->inexact && keeps_integers && !has_rounding_factor(c);
    bool is_integer = c->op->own && !DTYPES[type].is_float; /* a user's tolerance is for floats */
    t.exact = c->options.has_error ? c->options.tolerance.error == 0
                                   : table.error == 0 || sums_exactly || is_integer;
    if (t.exact || c->options.has_error) {
        t.table = t.exact ? 0 : c->options.tolerance.error;
        t.noise_cap = 0;
        t.honest = MIN(t.honest, t.table);
    }
    if (c->options.has_correlation)
        t.correlation = c->options.tolerance.correlation;
    return t;
}

bool pattern_is_advisory(const test_case *c, const precision *declared) {
    unsigned beyond_f16 = OP_PATTERN(HUGE) | OP_PATTERN(OUTLIERS) | OP_PATTERN(TINY);
    unsigned advisory = c->op->def->advisory_patterns & ~c->op->def->patterns;
    if (declared && declared->narrow_range)
        advisory |= beyond_f16;
    return advisory >> c->pattern & 1;
}
