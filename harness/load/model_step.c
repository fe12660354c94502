#include "harness/load/model_step.h"

#include <stdarg.h>
#include <stdio.h>

static model_case *find_case(model_cases *all, const model_case *wanted) {
    for (size_t i = 0; i < all->cases.count; i++) {
        model_case *c = &all->cases.items[i];
        if (string_equal(c->op, wanted->op) && string_equal(c->params, wanted->params) &&
            string_equal(c->more, wanted->more))
            return c;
    }
    return NULL;
}

static bool is_counted(const model_case *c) {
    for (model_total total = 0; total < TOTAL_NONE; total++)
        if (c->uses[total])
            return true;
    return false;
}

void step_add(model_step s, const char *what, const char *op, const char *format, ...) {
    char params[512];
    va_list args;
    va_start(args, format);
    vsnprintf(params, sizeof(params), format, args);
    va_end(args);
    arena *pool = &s.out->pool;
    model_case wanted = {
        .op = op, .params = params, .more = s.more ? s.more : "", .has_own_dtype = s.has_own_dtype};
    model_case *c = find_case(s.out, &wanted);
    if (!c) {
        wanted.params = arena_string(pool, params);
        ARENA_PUSH(pool, &s.out->cases, wanted);
        c = &s.out->cases.items[s.out->cases.count - 1];
    }
    if (!c->name || (s.total != TOTAL_NONE && !is_counted(c)))
        c->name = arena_format(pool, "%s %s", s.name, what);
    if (s.total != TOTAL_NONE)
        c->uses[s.total] += s.times;
}

void step_leave_out(model_step s, const char *words) {
    if (string_list_find(&s.out->uncovered, words) < 0)
        ARENA_PUSH(&s.out->pool, &s.out->uncovered, words);
}

void step_add_norm(model_step s, const char *what, long long rows, long long cols) {
    step_add(s, what, s.m->layernorm ? "layernorm" : "rmsnorm", "rows: %lld, cols: %lld, eps: %.9g",
             rows, cols, s.m->eps);
}
