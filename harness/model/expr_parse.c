#include "harness/model/expr.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { DEEPEST = 64, LARGEST = 4096, LONGEST = 4096 };

typedef struct {
    const expr_names *names;
    const char *at, *where;
    int depth;
    tl_error *err;
} parser;

/* Longer symbols stand before their prefixes. */
static const struct {
    const char *symbol;
    expr_kind kind;
    int precedence;
} OPERATORS[] = {
    {"||", EXPR_OR, 1},       {"&&", EXPR_AND, 2},        {"|", EXPR_BIT_OR, 3},
    {"^", EXPR_BIT_XOR, 4},   {"&", EXPR_BIT_AND, 5},     {"==", EXPR_EQUAL, 6},
    {"!=", EXPR_UNEQUAL, 6},  {"<<", EXPR_SHIFT_LEFT, 8}, {">>", EXPR_SHIFT_RIGHT, 8},
    {"<=", EXPR_AT_MOST, 7},  {">=", EXPR_AT_LEAST, 7},   {"<", EXPR_LESS, 7},
    {">", EXPR_GREATER, 7},   {"+", EXPR_ADD, 9},         {"-", EXPR_SUBTRACT, 9},
    {"*", EXPR_MULTIPLY, 10}, {"/", EXPR_DIVIDE, 10},     {"%", EXPR_REMAINDER, 10},
};

static const char *const FUNCTION_NAMES[] = {"cdiv", "min", "max", "pow2", "sqrt", "log2", "pow"};
static const expr_kind FUNCTION_KINDS[] = {EXPR_CDIV, EXPR_MIN,  EXPR_MAX, EXPR_POW2,
                                           EXPR_SQRT, EXPR_LOG2, EXPR_POW};

static const struct {
    const char *name;
    int bytes;
} C_TYPES[] = {
    {"char", 1},    {"uchar", 1},  {"int8_t", 1},   {"uint8_t", 1},       {"short", 2},
    {"ushort", 2},  {"half", 2},   {"__half", 2},   {"__nv_bfloat16", 2}, {"half2", 4},
    {"int", 4},     {"uint", 4},   {"unsigned", 4}, {"int32_t", 4},       {"uint32_t", 4},
    {"float", 4},   {"float2", 8}, {"double", 8},   {"int64_t", 8},       {"uint64_t", 8},
    {"float4", 16},
};

static const expr *parse_choice(parser *p);

static const char *skip_space(parser *p) {
    while (isspace((unsigned char)*p->at))
        p->at++;
    return p->at;
}

static bool accept(parser *p, char symbol) {
    if (*skip_space(p) != symbol)
        return false;
    p->at++;
    return true;
}

static const expr *expected(parser *p, const char *what) {
    if (*skip_space(p))
        error_set(p->err, "expected %s before '%.20s'", what, p->at);
    else
        error_set(p->err, "expected %s at the end", what);
    return NULL;
}

static expr *node(parser *p, expr_kind kind, const char *start, const expr *a, const expr *b,
                  const expr *c) {
    expr *e = arena_alloc(p->names->pool, 1, sizeof(*e));
    *e = (expr){.kind = kind, .operands = {a, b, c}, .size = 1, .where = p->where};
    e->source = string_trim(p->names->pool, start, (size_t)(p->at - start));
    for (int i = 0; i < 3 && e->operands[i]; i++) {
        e->variables |= e->operands[i]->variables;
        e->size += e->operands[i]->size;
    }
    if (e->size <= LARGEST)
        return e;
    error_set(p->err, "more than the limit of %d terms, with its names expanded", LARGEST);
    return NULL;
}

static const expr *literal(parser *p, const char *start, number value) {
    expr *e = node(p, EXPR_NUMBER, start, NULL, NULL, NULL);
    if (e)
        e->value = value;
    return e;
}

static const expr *parse_number(parser *p) {
    const char *start = p->at;
    bool hex = strncasecmp(start, "0x", 2) == 0;
    char digits[128];
    size_t length = 0;
    for (; length < sizeof(digits) - 1; p->at++) {
        char c = *p->at;
        bool exponent_sign = (c == '+' || c == '-') && !hex && tolower(p->at[-1]) == 'e';
        if (!isalnum((unsigned char)c) && c != '_' && c != '.' && !exponent_sign)
            break;
        if (c != '_')
            digits[length++] = c;
    }
    digits[length] = '\0';
    bool is_real = !hex && strpbrk(digits, ".eE");
    char *end = NULL;
    errno = 0;
    number value = is_real ? number_real(strtod(digits, &end))
                           : number_integer(strtoll(digits, &end, hex ? 16 : 10));
    if (end == digits || end[strspn(end, is_real ? "fF" : "uUlL")])
        error_set(p->err, "'%s' is not a number", digits);
    else if (errno == ERANGE)
        error_set_kind(p->err, ERROR_OVERFLOW, "overflow: %s is out of range", digits);
    else if (!is_real && digits[0] == '0' && isdigit((unsigned char)digits[1]) && value.integer > 7)
        error_set(p->err, "%s could be octal or decimal: drop the leading zero", digits);
    else
        return literal(p, start, value);
    return NULL;
}

static const expr *parse_call(parser *p, const char *start, const char *name) {
    size_t which = 0;
    while (which < COUNT_OF(FUNCTION_NAMES) && !string_equal(name, FUNCTION_NAMES[which]))
        which++;
    if (which == COUNT_OF(FUNCTION_NAMES)) {
        error_unknown_name(p->err, "function", name, FUNCTION_NAMES, COUNT_OF(FUNCTION_NAMES));
        return NULL;
    }
    expr_kind kind = FUNCTION_KINDS[which];
    const expr *first = parse_choice(p), *second = NULL;
    if (!first)
        return NULL;
    if (kind != EXPR_POW2 && kind != EXPR_SQRT && kind != EXPR_LOG2) {
        if (!accept(p, ','))
            return expected(p, "',' and a second argument");
        if (!(second = parse_choice(p)))
            return NULL;
    }
    return accept(p, ')') ? node(p, kind, start, first, second, NULL) : expected(p, "')'");
}

static const char *read_word(parser *p) {
    const char *start = skip_space(p);
    while (isalnum((unsigned char)*p->at) || *p->at == '_')
        p->at++;
    return arena_copy(p->names->pool, start, (size_t)(p->at - start));
}

static const expr *parse_sizeof(parser *p, const char *start) {
    const char *type = read_word(p);
    bool closed = accept(p, ')');
    if (closed && string_equal(type, "TLBENCH_T") && p->names->resolve)
        return p->names->resolve(p->names->context, "dtype_size", p->err);
    for (size_t i = 0; closed && i < COUNT_OF(C_TYPES); i++)
        if (string_equal(type, C_TYPES[i].name))
            return literal(p, start, number_integer(C_TYPES[i].bytes));
    error_set(p->err, "sizeof knows only TLBENCH_T and plain types such as float: write the bytes");
    return NULL;
}

static const expr *parse_stride(parser *p, const char *start) {
    p->at += strcspn(p->at, ")");
    if (!accept(p, ')'))
        return expected(p, "')'");
    const char *name = arena_copy(p->names->pool, start, (size_t)(p->at - start));
    return p->names->resolve(p->names->context, name, p->err);
}

static bool is_one_of(const char *name, const char *a, const char *b) {
    return strcasecmp(name, a) == 0 || strcasecmp(name, b) == 0;
}

static const expr *parse_name(parser *p) {
    const char *start = p->at, *name = read_word(p);
    if (accept(p, '('))
        return string_equal(name, "sizeof")                        ? parse_sizeof(p, start)
               : string_equal(name, "stride") && p->names->resolve ? parse_stride(p, start)
                                                                   : parse_call(p, start, name);
    /* A header's own INF or TRUE goes before ours. */
    const expr *named =
        p->names->resolve ? p->names->resolve(p->names->context, name, p->err) : NULL;
    if (named)
        return named;
    if (is_one_of(name, "true", "false"))
        return literal(p, start, number_integer(tolower(name[0]) == 't'));
    if (is_one_of(name, "inf", "infinity"))
        return literal(p, start, number_real(INFINITY));
    if (strcasecmp(name, "nan") == 0)
        return literal(p, start, number_real(NAN));
    if (p->names->resolve)
        return NULL;
    if (is_one_of(name, "yes", "on") || is_one_of(name, "no", "off")) /* YAML's, in a suite */
        return literal(p, start, number_integer(is_one_of(name, "yes", "on")));
    error_set(p->err, "'%s' is not a number", name);
    return NULL;
}

static const expr *parse_operand(parser *p) {
    const char *start = skip_space(p);
    if (strncasecmp(start, ".inf", 4) == 0 || strncasecmp(start, ".nan", 4) == 0)
        p->at++; /* YAML's spelling */
    if (isdigit((unsigned char)*p->at) || *p->at == '.')
        return parse_number(p);
    if (isalpha((unsigned char)*p->at) || *p->at == '_')
        return parse_name(p);
    if (!*start || !strchr("(+-!~", *start))
        return expected(p, "a number or a name");
    p->at++;
    const expr *inner = NULL;
    if (++p->depth > DEEPEST)
        error_set(p->err, "nested deeper than the limit of %d", DEEPEST);
    else
        inner = *start == '(' ? parse_choice(p) : parse_operand(p);
    p->depth--;
    if (!inner || *start == '+')
        return inner;
    if (*start == '(')
        return accept(p, ')') ? inner : expected(p, "')'");
    expr_kind kind = *start == '-' ? EXPR_NEGATE : *start == '!' ? EXPR_NOT : EXPR_COMPLEMENT;
    return node(p, kind, start, inner, NULL, NULL);
}

static bool looks_like_power(const expr *base, const expr *exponent) {
    return *exponent->source &&
           (string_equal(base->source, "2") || string_equal(base->source, "10")) &&
           !exponent->source[strspn(exponent->source, "0123456789")];
}

static const expr *parse_binary(parser *p, int least_precedence) {
    const char *start = skip_space(p);
    const expr *left = parse_operand(p);
    while (left) {
        size_t i = 0;
        while (i < COUNT_OF(OPERATORS) && !string_starts_with(skip_space(p), OPERATORS[i].symbol))
            i++;
        if (i == COUNT_OF(OPERATORS) || OPERATORS[i].precedence < least_precedence)
            break;
        p->at += strlen(OPERATORS[i].symbol);
        const expr *right = parse_binary(p, OPERATORS[i].precedence + 1);
        if (right && OPERATORS[i].kind == EXPR_BIT_XOR && looks_like_power(left, right)) {
            error_set(p->err, "^ is exclusive or; for a power, write pow(%s, %s)", left->source,
                      right->source);
            return NULL;
        }
        left = right ? node(p, OPERATORS[i].kind, start, left, right, NULL) : NULL;
    }
    return left;
}

static const expr *parse_choice(parser *p) {
    if (++p->depth > DEEPEST) {
        error_set(p->err, "nested deeper than the limit of %d", DEEPEST);
        return NULL;
    }
    const char *start = skip_space(p);
    const expr *e = parse_binary(p, 1);
    if (e && accept(p, '?')) {
        const expr *yes = parse_choice(p);
        const expr *no = !yes ? NULL : accept(p, ':') ? parse_choice(p) : expected(p, "':'");
        e = no ? node(p, EXPR_CHOOSE, start, e, yes, no) : NULL;
    }
    p->depth--;
    return e;
}

const expr *expr_parse(const expr_names *names, const char *source, const char *where,
                       tl_error *err) {
    parser p = {.names = names, .at = source, .where = where, .err = err};
    const expr *e = NULL;
    if (strlen(source) > LONGEST)
        error_set(err, "longer than the limit of %d characters", LONGEST);
    else if ((e = parse_choice(&p)) && *skip_space(&p))
        e = expected(&p, *p.at == '=' ? "'==' to compare" : "an operator");
    if (!e) {
        if (where)
            error_prefix(err, "%s: in '%.80s'", where, source);
        return NULL;
    }
    /* A bare name resolves to a node that was written elsewhere. */
    expr *own = arena_alloc(names->pool, 1, sizeof(*own));
    *own = *e;
    own->source = string_trim(names->pool, source, strlen(source));
    own->where = where;
    return own;
}

const expr *expr_variable(arena *pool, int variable) {
    expr *e = arena_alloc(pool, 1, sizeof(*e));
    *e = (expr){.kind = EXPR_VARIABLE,
                .variable = variable,
                .variables = 1ULL << variable,
                .size = 1,
                .source = ""};
    return e;
}
