#include "harness/model/expr.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const OVERFLOW = "overflow of 64-bit integers";
static const char *const BY_ZERO = "division by zero";

bool number_to_integer(number n, int64_t *out) {
    if (n.is_real && !(fabs(n.real) < 0x1p63 && n.real == floor(n.real)))
        return false;
    *out = n.is_real ? (int64_t)n.real : n.integer;
    return true;
}

void number_format(number n, text *out) {
    if (!n.is_real) {
        text_printf(out, "%" PRId64, n.integer);
        return;
    }
    char digits[32];
    for (int precision = 15; precision <= 17; precision++) {
        snprintf(digits, sizeof(digits), "%.*g", precision, n.real);
        if (strtod(digits, NULL) == n.real)
            break;
    }
    text_append(out, digits);
}

/* The operators below return what went wrong, or NULL. */

static const char *divide(expr_kind kind, int64_t a, int64_t b, int64_t *out) {
    if (b == 0)
        return BY_ZERO;
    if (a == INT64_MIN && b == -1)
        return OVERFLOW;
    bool round_up = kind == EXPR_CDIV && a % b != 0 && (a < 0) == (b < 0);
    *out = kind == EXPR_REMAINDER ? a % b : a / b + round_up;
    return NULL;
}

static const char *apply_integer(expr_kind kind, int64_t a, int64_t b, int64_t *out) {
    switch (kind) {
    case EXPR_NEGATE: return __builtin_sub_overflow(0, a, out) ? OVERFLOW : NULL;
    case EXPR_MULTIPLY: return __builtin_mul_overflow(a, b, out) ? OVERFLOW : NULL;
    case EXPR_ADD: return __builtin_add_overflow(a, b, out) ? OVERFLOW : NULL;
    case EXPR_SUBTRACT: return __builtin_sub_overflow(a, b, out) ? OVERFLOW : NULL;
    case EXPR_DIVIDE:
    case EXPR_REMAINDER:
    case EXPR_CDIV: return divide(kind, a, b, out);
    case EXPR_SHIFT_LEFT:
        return b < 0 || b > 62 || __builtin_mul_overflow(a, (int64_t)1 << b, out) ? OVERFLOW : NULL;
    case EXPR_SHIFT_RIGHT:
        if (b < 0 || b > 63)
            return "a shift out of range";
        *out = a >> b;
        break;
    case EXPR_POW2:
        if (a > (int64_t)1 << 62)
            return OVERFLOW;
        for (*out = 1; *out < a;)
            *out *= 2;
        break;
    case EXPR_COMPLEMENT: *out = ~a; break;
    case EXPR_BIT_AND: *out = a & b; break;
    case EXPR_BIT_XOR: *out = a ^ b; break;
    case EXPR_BIT_OR: *out = a | b; break;
    case EXPR_LESS: *out = a < b; break;
    case EXPR_AT_MOST: *out = a <= b; break;
    case EXPR_GREATER: *out = a > b; break;
    case EXPR_AT_LEAST: *out = a >= b; break;
    case EXPR_EQUAL: *out = a == b; break;
    case EXPR_UNEQUAL: *out = a != b; break;
    case EXPR_MIN: *out = MIN(a, b); break;
    default: *out = MAX(a, b); break;
    }
    return NULL;
}

static const char *apply_real(expr_kind kind, double a, double b, number *out) {
    if ((kind == EXPR_DIVIDE || kind == EXPR_CDIV) && b == 0)
        return BY_ZERO;
    if (kind == EXPR_SQRT && a < 0)
        return "the square root of a negative number";
    if (kind == EXPR_LOG2 && a <= 0)
        return "the logarithm of a number that is not positive";
    if (kind == EXPR_POW && a < 0 && b != floor(b))
        return "a fractional power of a negative number";
    switch (kind) {
    case EXPR_NEGATE: *out = number_real(-a); break;
    case EXPR_LOG2: *out = number_real(log2(a)); break;
    case EXPR_POW: *out = number_real(pow(a, b)); break;
    case EXPR_SQRT: *out = number_real(sqrt(a)); break;
    case EXPR_POW2: *out = number_real(a <= 1 ? 1 : exp2(ceil(log2(a)))); break;
    case EXPR_MULTIPLY: *out = number_real(a * b); break;
    case EXPR_DIVIDE: *out = number_real(a / b); break;
    case EXPR_CDIV: *out = number_real(ceil(a / b)); break;
    case EXPR_ADD: *out = number_real(a + b); break;
    case EXPR_SUBTRACT: *out = number_real(a - b); break;
    case EXPR_MIN: *out = number_real(fmin(a, b)); break;
    case EXPR_MAX: *out = number_real(fmax(a, b)); break;
    case EXPR_LESS: *out = number_integer(a < b); break;
    case EXPR_AT_MOST: *out = number_integer(a <= b); break;
    case EXPR_GREATER: *out = number_integer(a > b); break;
    case EXPR_AT_LEAST: *out = number_integer(a >= b); break;
    case EXPR_EQUAL: *out = number_integer(a == b); break;
    case EXPR_UNEQUAL: *out = number_integer(a != b); break;
    default: return "a real where an integer is needed";
    }
    return isinf(number_value(*out)) && isfinite(a) && isfinite(b) ? "overflow of reals" : NULL;
}

static bool fail(const expr *e, const char *problem, tl_error *err) {
    error_set(err, "%s in '%s'", problem, e->source);
    return e->where ? error_prefix(err, "%s", e->where) : false;
}

static bool always_real(expr_kind kind) {
    return kind == EXPR_SQRT || kind == EXPR_LOG2 || kind == EXPR_POW;
}

/* The type of a value, without working it out. */
static bool is_real(const expr *e, const number *variables) {
    if (e->kind == EXPR_NUMBER || e->kind == EXPR_VARIABLE)
        return (e->kind == EXPR_NUMBER ? e->value : variables[e->variable]).is_real;
    if (e->kind == EXPR_NOT || (e->kind >= EXPR_LESS && e->kind <= EXPR_OR))
        return false;
    bool real = always_real(e->kind);
    for (int i = e->kind == EXPR_CHOOSE; i < 3 && e->operands[i]; i++)
        real = real || is_real(e->operands[i], variables);
    return real;
}

/* As in C, one real branch makes both real. */
static bool choose(const expr *e, bool holds, const number *variables, number *out, tl_error *err) {
    if (!expr_eval(e->operands[holds ? 1 : 2], variables, out, err))
        return false;
    if (is_real(e->operands[holds ? 2 : 1], variables))
        *out = number_real(number_value(*out));
    return true;
}

bool expr_eval(const expr *e, const number *variables, number *out, tl_error *err) {
    if (e->kind == EXPR_NUMBER || e->kind == EXPR_VARIABLE) {
        *out = e->kind == EXPR_NUMBER ? e->value : variables[e->variable];
        return true;
    }
    number a = {0}, b = {0};
    if (!expr_eval(e->operands[0], variables, &a, err))
        return false;
    bool holds = number_value(a) != 0;
    if (e->kind == EXPR_CHOOSE)
        return choose(e, holds, variables, out, err);
    if (e->kind == EXPR_NOT || (e->kind == EXPR_AND && !holds) || (e->kind == EXPR_OR && holds)) {
        *out = number_integer(e->kind == EXPR_NOT ? !holds : holds);
        return true;
    }
    if (e->operands[1] && !expr_eval(e->operands[1], variables, &b, err))
        return false;
    const char *problem = NULL;
    *out = number_integer(0);
    if (e->kind == EXPR_AND || e->kind == EXPR_OR)
        out->integer = number_value(b) != 0;
    else if (a.is_real || b.is_real || always_real(e->kind))
        problem = apply_real(e->kind, number_value(a), number_value(b), out);
    else
        problem = apply_integer(e->kind, a.integer, b.integer, &out->integer);
    return !problem || fail(e, problem, err);
}

bool expr_eval_integer(const expr *e, const number *variables, int64_t least, int64_t *out,
                       tl_error *err) {
    number value;
    if (!expr_eval(e, variables, &value, err))
        return false;
    if (number_to_integer(value, out) && *out >= least)
        return true;
    char problem[96], bound[40] = "";
    if (least > INT64_MIN)
        snprintf(bound, sizeof(bound), " of at least %" PRId64, least);
    snprintf(problem, sizeof(problem), "needs a whole number%s, but got %g", bound,
             number_value(value));
    return fail(e, problem, err);
}

bool expr_constant(const char *source, number *out, tl_error *err) {
    arena pool = {0};
    const number no_variables[1] = {{0}};
    const expr *e = expr_parse(&(expr_names){.pool = &pool}, source, NULL, err);
    bool ok = e && expr_eval(e, no_variables, out, err);
    arena_free(&pool);
    return ok;
}

void expr_clauses(const expr *e, expr_list *clauses) {
    if (e && e->kind == EXPR_AND) {
        expr_clauses(e->operands[0], clauses);
        expr_clauses(e->operands[1], clauses);
    } else if (e) {
        ARRAY_PUSH(clauses, e);
    }
}
