#include "harness/judge/error_location.h"

#include <inttypes.h>
#include <stdlib.h>

/* The marked indices of one dimension. */
typedef struct {
    const unsigned char *marks;
    int64_t size, count, first, last;
    const char *one, *many; /* "column", "columns" */
} index_set;

error_location error_location_new(const test_case *c, int tensor) {
    error_location r = {.c = c, .tensor = tensor, .shape = &c->tensors[tensor]};
    for (int d = 0; d < r.shape->rank; d++)
        r.marks[d] = xcalloc((size_t)r.shape->dims[d], 1);
    return r;
}

void error_location_mark(error_location *r, int64_t index) {
    for (int d = r->shape->rank; d-- > 0; index /= r->shape->dims[d])
        r->marks[d][index % r->shape->dims[d]] = 1;
    r->count++;
}

void error_location_free(error_location *r) {
    for (int d = 0; d < OP_MAX_RANK; d++)
        free(r->marks[d]);
}

void element_format(const test_case *c, int tensor, int64_t index, text *out) {
    const tensor_shape *shape = &c->tensors[tensor];
    int64_t stride = shape->count;
    text_append(out, c->op->tensors[tensor].def->name);
    for (int d = 0; d < shape->rank; d++) {
        stride /= shape->dims[d];
        text_printf(out, "%s%" PRId64, d ? ", " : "[", index / stride % shape->dims[d]);
    }
    text_append(out, "]");
}

/* "out_h" for a dimension written as "nchw ? filters : out_h". */
static const char *dimension_name(const error_location *r, int d) {
    number variables[VARIABLE_COUNT], choice;
    tl_error ignored;
    const expr *e = r->c->op->tensors[r->tensor].dims[d];
    case_variables(r->c, NULL, variables);
    while (e->kind == EXPR_CHOOSE && expr_eval(e->operands[0], variables, &choice, &ignored))
        e = e->operands[number_value(choice) != 0 ? 1 : 2];
    return e->kind == EXPR_VARIABLE ? op_variable_name(r->c->op, e->variable) : "";
}

static index_set set_of(const error_location *r, int d, arena *pool) {
    index_set set = {.marks = r->marks[d], .size = r->shape->dims[d], .first = -1};
    for (int64_t i = 0; i < set.size; i++) {
        if (set.marks[i]) {
            set.first = set.count++ ? set.first : i;
            set.last = i;
        }
    }
    int rank = r->shape->rank, from_end = rank - d;
    const char *name = dimension_name(r, d);
    bool is_matrix = rank == 2 || string_equal(name, "m") || string_equal(name, "n");
    if (rank == 1 || (is_matrix && from_end <= 2)) {
        set.one = rank == 1 ? "element" : from_end == 1 ? "column" : "row";
        set.many = arena_format(pool, "%ss", set.one);
    } else {
        name = *name ? name : arena_format(pool, "axis %d", d);
        set.one = arena_format(pool, "%s index", name);
        set.many = arena_format(pool, "%s indices", name);
    }
    return set;
}

static void describe_run(const index_set *s, text *out) {
    bool at_start = s->first == 0, at_end = s->last == s->size - 1;
    if (s->count == 1 && (at_start || at_end))
        text_printf(out, "the %s %s (%" PRId64 ")", at_end ? "last" : "first", s->one, s->first);
    else if (s->count == 1)
        text_printf(out, "%s %" PRId64, s->one, s->first);
    else if (s->count == s->size - 1)
        text_printf(out, "every %s but the %s", s->one, at_start ? "last" : "first");
    else if (at_start || at_end)
        text_printf(out, "the %s %" PRId64 " %s (%" PRId64 " to %" PRId64 ")",
                    at_end ? "last" : "first", s->count, s->many, s->first, s->last);
    else
        text_printf(out, "%s %" PRId64 " to %" PRId64, s->many, s->first, s->last);
}

/* One run of indices that repeats: lanes of a vector, or the edge of every tile. */
static bool describe_period(const index_set *s, text *out) {
    int64_t run = 1;
    while (s->first + run < s->size && s->marks[s->first + run])
        run++;
    int64_t period = run;
    while (s->first + period < s->size && !s->marks[s->first + period])
        period++;
    if (s->first + run > period || s->count < 3 || s->size < 2 * period)
        return false;
    for (int64_t i = 0; i < s->size; i++)
        if (s->marks[i] != (i % period >= s->first && i % period < s->first + run))
            return false;
    text_printf(out, "the %s with index %% %" PRId64, s->many, period);
    if (run == 1)
        text_printf(out, " == %" PRId64, s->first);
    else
        text_printf(out, " from %" PRId64 " to %" PRId64, s->first, s->first + run - 1);
    return true;
}

void error_location_describe(const error_location *r, text *out) {
    arena pool = {0};
    text parts = {0};
    int runs = 0;
    int64_t box = 1;
    for (int d = 0; d < r->shape->rank; d++) {
        index_set set = set_of(r, d, &pool);
        box *= set.count;
        if (set.count == set.size)
            continue;
        text part = {0};
        bool is_run = set.last - set.first + 1 == set.count;
        if (is_run)
            describe_run(&set, &part);
        else if (!describe_period(&set, &part) && set.last - set.first < set.size / 2)
            text_printf(&part, "some of %s %" PRId64 " to %" PRId64, set.many, set.first, set.last);
        runs += is_run && set.count > 1;
        if (part.length)
            text_separate(&parts, ", ");
        text_append(&parts, text_finish(&part, &pool));
    }
    if (r->count == r->shape->count)
        text_append(out, "everywhere");
    else if (!parts.length)
        text_append(out, r->count >= r->shape->count * 0.9 ? "nearly everywhere" : "scattered");
    else
        text_printf(out, "in %s%s", runs >= 2 && r->count >= box * 0.9 ? "one tile: " : "",
                    parts.data);
    text_free(&parts);
    arena_free(&pool);
}
