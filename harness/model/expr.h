/* C's expressions, in checked 64-bit integers, or in reals once a real takes part. */
#pragma once

#include "base/error.h"
#include "base/text.h"

#include <stdint.h>

typedef struct {
    bool is_real;
    union {
        int64_t integer;
        double real;
    };
} number;

static inline number number_integer(int64_t value) {
    return (number){.integer = value};
}

static inline number number_real(double value) {
    return (number){.is_real = true, .real = value};
}

static inline double number_value(number n) {
    return n.is_real ? n.real : (double)n.integer;
}

/* False for a real that is not a whole number. */
bool number_to_integer(number n, int64_t *out);
/* The shortest text that reads back as the same number. */
void number_format(number n, text *out);

typedef enum {
    EXPR_NUMBER,
    EXPR_VARIABLE,
    EXPR_NEGATE,
    EXPR_NOT,
    EXPR_COMPLEMENT,
    EXPR_POW2,
    EXPR_SQRT,
    EXPR_LOG2,
    EXPR_MULTIPLY,
    EXPR_DIVIDE,
    EXPR_REMAINDER,
    EXPR_ADD,
    EXPR_SUBTRACT,
    EXPR_SHIFT_LEFT,
    EXPR_SHIFT_RIGHT,
    EXPR_LESS,
    EXPR_AT_MOST,
    EXPR_GREATER,
    EXPR_AT_LEAST,
    EXPR_EQUAL,
    EXPR_UNEQUAL,
    EXPR_BIT_AND,
    EXPR_BIT_XOR,
    EXPR_BIT_OR,
    EXPR_AND,
    EXPR_OR,
    EXPR_CDIV,
    EXPR_MIN,
    EXPR_MAX,
    EXPR_POW,
    EXPR_CHOOSE,
} expr_kind;

typedef struct expr {
    expr_kind kind;
    number value; /* EXPR_NUMBER */
    int variable; /* EXPR_VARIABLE */
    const struct expr *operands[3];
    uint64_t variables; /* a bit for each variable that it reads */
    int size;           /* its nodes, with names expanded */
    const char *source; /* as written */
    const char *where;  /* "file:line", or NULL */
} expr;

typedef ARRAY(const expr *) expr_list;

/* Gives names their meaning: a variable (expr_variable) or another expression. All of
 * "stride(x, 0)" is one name. */
typedef struct {
    arena *pool;
    const expr *(*resolve)(void *context, const char *name, tl_error *err); /* NULL: no names */
    void *context;
} expr_names;

/* Errors start with `where`, if it is given. */
const expr *expr_parse(const expr_names *names, const char *source, const char *where,
                       tl_error *err);
const expr *expr_variable(arena *pool, int variable);

bool expr_eval(const expr *e, const number *variables, number *out, tl_error *err);
/* The result must be a whole number of at least `least`. */
bool expr_eval_integer(const expr *e, const number *variables, int64_t least, int64_t *out,
                       tl_error *err);
/* An expression without names, such as a value on the command line. */
bool expr_constant(const char *source, number *out, tl_error *err);
/* Appends the parts of `e` that && joins. `e` may be NULL. */
void expr_clauses(const expr *e, expr_list *clauses);
