#include "backends/sim/ptx/scanner.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 32 };

static void skip_blanks(scanner *in) {
    for (const char *at = in->rest;; in->rest = at) {
        if (isspace((unsigned char)*at)) {
            in->line += *at++ == '\n';
        } else if (at[0] == '/' && at[1] == '/') {
            at = strchrnul(at, '\n');
        } else if (at[0] == '/' && at[1] == '*') {
            for (at += 2; *at && (at[0] != '*' || at[1] != '/'); at++)
                in->line += *at == '\n';
            at += *at ? 2 : 0;
        } else {
            return;
        }
    }
}

static bool is_in_name(char letter) {
    return isalnum((unsigned char)letter) || letter == '_' || letter == '$' || letter == '%';
}

static const char *end_of_name(const char *at, bool takes_dots) {
    while (is_in_name(*at) || (takes_dots && *at == '.') || (at[0] == ':' && at[1] == ':'))
        at += *at == ':' ? 2 : 1;
    return at;
}

static const char *end_of_number(const char *start) {
    const char *end = end_of_name(start, true);
    bool is_decimal = isdigit((unsigned char)start[1]) || *start != '0' || start[1] == '.';
    bool has_exponent = is_decimal && tolower(end[-1]) == 'e' && (*end == '-' || *end == '+');
    return has_exponent ? end_of_name(end + 1, false) : end;
}

void scanner_advance(scanner *in) {
    skip_blanks(in);
    const char *at = in->start = in->rest, *end = at;
    if (!*at || in->has_failed) {
        in->kind = PTX_END;
    } else if (isdigit((unsigned char)*at)) {
        in->kind = PTX_NUMBER;
        end = end_of_number(at);
    } else if (is_in_name(*at)) {
        in->kind = PTX_WORD;
        end = end_of_name(at, true);
    } else if (*at == '.') {
        in->kind = PTX_DIRECTIVE;
        end = end_of_name(++in->start, false);
    } else if (*at == '"') {
        in->kind = PTX_STRING;
        for (end = ++in->start; *end && *end != '"';)
            end += *end == '\\' && end[1] ? 2 : 1;
    } else {
        in->kind = PTX_MARK;
        end += (*at == '<' || *at == '>') && at[1] == *at ? 2 : 1;
    }
    in->length = (size_t)(end - in->start);
    in->rest = end + (in->kind == PTX_STRING && *end);
}

scanner scanner_open(const char *ptx, arena *pool, tl_error *err) {
    scanner in = {.pool = pool, .rest = ptx, .line = 1, .err = err};
    scanner_advance(&in);
    return in;
}

void scanner_fail(scanner *in, const char *wanted) {
    if (!in->has_failed)
        error_record(in->err, ERROR_UNSUPPORTED,
                     "the simulator cannot read line %u of the PTX: it expects %s at '%.*s'",
                     in->line, wanted, (int)MIN(in->length, 60), in->start);
    in->has_failed = true;
    scanner_advance(in);
}

bool scanner_at(const scanner *in, ptx_token_kind kind, const char *spelling) {
    return in->kind == kind && !strncmp(in->start, spelling, in->length) && !spelling[in->length];
}

bool scanner_accept(scanner *in, ptx_token_kind kind, const char *spelling) {
    bool is_there = scanner_at(in, kind, spelling);
    if (is_there)
        scanner_advance(in);
    return is_there;
}

bool scanner_accept_mark(scanner *in, char mark) {
    return scanner_accept(in, PTX_MARK, (char[]){mark, 0});
}

void scanner_expect_mark(scanner *in, char mark) {
    if (!scanner_accept_mark(in, mark))
        scanner_fail(in, (char[]){'\'', mark, '\'', 0});
}

/* Compilers write a quote, a backslash and the bytes beyond ASCII in a file's name as C does. */
static void unescape(char *string) {
    const char *from = string;
    for (; *from; string++) {
        bool is_escape = *from == '\\' && from[1];
        from += is_escape;
        if (is_escape && strspn(from, "01234567") >= 3) {
            *string = (char)((from[0] - '0') << 6 | (from[1] - '0') << 3 | (from[2] - '0'));
            from += 3;
        } else {
            *string = *from++;
        }
    }
    *string = '\0';
}

const char *scanner_take(scanner *in, ptx_token_kind kind) {
    if (in->kind != kind)
        scanner_fail(in, kind == PTX_STRING ? "a string"
                         : kind == PTX_WORD ? "a name"
                                            : "a number");
    char *copy = arena_copy(in->pool, in->start, in->length);
    if (in->kind == PTX_STRING)
        unescape(copy);
    scanner_advance(in);
    return copy;
}

static bool descend(scanner *in) {
    if (++in->depth > DEEPEST)
        scanner_fail(in, "less nesting");
    return !in->has_failed;
}

/* Numbers */

static bool is_real(const scanner *in) {
    return in->kind == PTX_NUMBER && tolower(in->start[1]) != 'x' &&
           strcspn(in->start, "fFdD.eE") < in->length;
}

static ptx_operand read_real(scanner *in, bool is_negative) {
    int form = tolower(in->start[1]);
    ptx_operand real = {.form = form == 'f' ? WRITTEN_F32 : WRITTEN_F64};
    if (form == 'f' || form == 'd') {
        real.bits = strtoull(in->start + 2, NULL, 16);
    } else {
        double value = strtod(in->start, NULL);
        memcpy(&real.bits, &value, sizeof(value));
    }
    real.bits ^= (uint64_t)is_negative << (form == 'f' ? 31 : 63);
    scanner_advance(in);
    return real;
}

static uint64_t read_expression(scanner *in, int least_rank);

static uint64_t read_term(scanner *in) {
    uint64_t value = 0;
    if (!descend(in))
        return 0;
    if (scanner_accept_mark(in, '-')) {
        value = -read_term(in);
    } else if (scanner_accept_mark(in, '~')) {
        value = ~read_term(in);
    } else if (scanner_accept_mark(in, '+')) {
        value = read_term(in);
    } else if (scanner_accept_mark(in, '(')) {
        value = read_expression(in, 0);
        scanner_expect_mark(in, ')');
    } else if (in->kind == PTX_NUMBER) {
        bool is_binary = tolower(in->start[1]) == 'b';
        value = is_binary ? strtoull(in->start + 2, NULL, 2) : strtoull(in->start, NULL, 0);
        scanner_advance(in);
    } else {
        scanner_fail(in, "a number");
    }
    in->depth--;
    return value;
}

static uint64_t apply(char mark, uint64_t a, uint64_t b) {
    switch (mark) {
    case '|': return a | b;
    case '^': return a ^ b;
    case '&': return a & b;
    case '<': return a << (b & 63);
    case '>': return (uint64_t)((int64_t)a >> (b & 63));
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    default: return (int64_t)b > 0 ? (uint64_t)((int64_t)a / (int64_t)b) : 0;
    }
}

/* From 1, as tightly as the next token binds; 0 if it is no operator. */
static int rank_of(const scanner *in) {
    static const char MARKS[] = "|^&<>+-*/", RANKS[] = {1, 2, 3, 4, 4, 5, 5, 6, 6};
    const char *mark = in->kind == PTX_MARK ? strchr(MARKS, *in->start) : NULL;
    bool is_bracket = mark && (*mark == '<' || *mark == '>') && in->length == 1;
    return mark && !is_bracket ? RANKS[mark - MARKS] : 0;
}

static uint64_t read_expression(scanner *in, int least_rank) {
    uint64_t value = read_term(in);
    for (int rank; (rank = rank_of(in)) > least_rank;) {
        char mark = *in->start;
        scanner_advance(in);
        value = apply(mark, value, read_expression(in, rank));
    }
    return value;
}

uint64_t scanner_integer(scanner *in) {
    return read_expression(in, 0);
}

/* Operands */

static ptx_operand read_name(scanner *in) {
    ptx_operand name = {.is_negated = scanner_accept_mark(in, '!')};
    name.name = scanner_take(in, PTX_WORD);
    if (string_equal(name.name, "generic") && scanner_accept_mark(in, '(')) {
        name.name = scanner_take(in, PTX_WORD);
        scanner_expect_mark(in, ')');
    }
    if (scanner_at(in, PTX_MARK, "+") || scanner_at(in, PTX_MARK, "-"))
        name.bits = scanner_integer(in);
    return name;
}

/* An initialiser may take one byte of an address, as 0xFF00(name). */
static ptx_operand read_constant(scanner *in) {
    scanner after_sign = *in;
    bool is_negative = scanner_accept_mark(&after_sign, '-');
    if (is_real(&after_sign)) {
        *in = after_sign;
        return read_real(in, is_negative);
    }
    ptx_operand number = {.form = WRITTEN_INTEGER, .bits = scanner_integer(in)};
    if (!number.bits || !scanner_accept_mark(in, '('))
        return number;
    ptx_operand name = read_name(in);
    name.byte = 1 + __builtin_ctzll(number.bits) / 8;
    scanner_expect_mark(in, ')');
    return name;
}

static bool starts_arguments(const scanner *in) {
    scanner ahead = *in;
    return scanner_accept_mark(&ahead, '(') &&
           (ahead.kind == PTX_WORD || scanner_at(&ahead, PTX_MARK, ")"));
}

static ptx_operand read_single(scanner *in) {
    if (scanner_accept_mark(in, '{'))
        return scanner_operands(in, '}');
    if (starts_arguments(in) && scanner_accept_mark(in, '('))
        return scanner_operands(in, ')');
    if (scanner_accept_mark(in, '[')) {
        ptx_operand address = scanner_operands(in, ']');
        address.form = WRITTEN_ADDRESS;
        return address;
    }
    if (in->kind == PTX_STRING)
        return (ptx_operand){.form = WRITTEN_STRING, .name = scanner_take(in, PTX_STRING)};
    return in->kind == PTX_WORD || scanner_at(in, PTX_MARK, "!") ? read_name(in)
                                                                 : read_constant(in);
}

ptx_operand scanner_operand(scanner *in) {
    ptx_operand first = read_single(in);
    if (!scanner_accept_mark(in, '|'))
        return first;
    ptx_operand *both = arena_alloc(in->pool, 2, sizeof(ptx_operand));
    both[0] = first;
    both[1] = read_name(in);
    return (ptx_operand){.form = WRITTEN_LIST, .items = both, .count = 2};
}

ptx_operand scanner_operands(scanner *in, char closing) {
    ARRAY(ptx_operand) items = {0};
    if (descend(in) && !scanner_accept_mark(in, closing)) {
        do {
            ptx_operand item = scanner_operand(in);
            ARRAY_PUSH(&items, item);
        } while (scanner_accept_mark(in, ','));
        scanner_expect_mark(in, closing);
    }
    in->depth--;
    ptx_operand *kept = arena_alloc(in->pool, items.count + 1, sizeof(ptx_operand));
    if (items.count)
        memcpy(kept, items.items, items.count * sizeof(ptx_operand));
    free(items.items);
    return (ptx_operand){.form = WRITTEN_LIST, .items = kept, .count = items.count};
}
