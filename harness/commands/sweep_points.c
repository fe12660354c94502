#include "harness/commands/sweep_points.h"

#include "harness/model/case_strides.h"
#include "harness/model/sweep.h"

typedef struct {
    arena *pool;
    named_values params;
    bool was_asked; /* for a name that `params` has */
} point_names;

static const expr *resolve(void *context, const char *name, tl_error *err) {
    point_names *names = context;
    FOR_EACH (param, names->params) {
        if (!param.value || !string_equal(param.name, name))
            continue;
        names->was_asked = true;
        const expr *value = expr_parse(&(expr_names){.pool = names->pool}, param.value, NULL, err);
        if (!value)
            error_set(err, "%s has no number yet; give it one first", name);
        return value;
    }
    error_set(err, "--set does not give %s", name);
    return NULL;
}

/* What names no other parameter stays as it is, for the case to read. So does a stride's rule. */
static bool work_out(arena *pool, named_values params, named_value *param, tl_error *err) {
    const number no_variables[1] = {{0}};
    point_names names = {pool, params, false};
    number value;
    if (!param->value || stride_is_meant(param->name))
        return true;
    const expr *e = expr_parse(&(expr_names){.pool = pool, .resolve = resolve, .context = &names},
                               param->value, NULL, err);
    if (!names.was_asked)
        return true;
    if (!e || !expr_eval(e, no_variables, &value, err))
        return error_prefix(err, "%s=%s", param->name, param->value);
    text digits = {0};
    number_format(value, &digits);
    param->value = text_finish(&digits, pool);
    return true;
}

/* `choices` has the values of each parameter, and `index` counts through their combinations. */
static bool make_point(arena *pool, const case_request *wanted, const string_list *choices,
                       size_t index, sweep_point *out, tl_error *err) {
    size_t count = wanted->params.count;
    named_values params = {.items = arena_alloc(pool, count, sizeof(named_value)), .count = count};
    for (size_t i = count; i--; index /= choices[i].count)
        params.items[i] =
            (named_value){wanted->params.items[i].name, choices[i].items[index % choices[i].count]};
    *out = (sweep_point){*wanted, ""};
    out->cases.params = params;
    for (size_t i = 0; i < count; i++) {
        if (!work_out(pool, params, &params.items[i], err))
            return false;
        if (choices[i].count > 1)
            out->name = arena_format(pool, "%s%s%s=%s", out->name, *out->name ? "," : "",
                                     params.items[i].name, params.items[i].value);
    }
    return true;
}

bool sweep_points_of(arena *pool, const case_request *wanted, sweep_points *out, tl_error *err) {
    string_list *choices = arena_alloc(pool, wanted->params.count, sizeof(*choices));
    size_t count = 1;
    for (size_t i = 0; i < wanted->params.count; i++) {
        named_value param = wanted->params.items[i];
        string_list values = {0};
        if (!param.value)
            ARENA_PUSH(pool, &choices[i], NULL);
        else if (!sweep_values(pool, param.value, &values, err))
            return error_prefix(err, "%s=%.80s", param.name, param.value);
        FOR_EACH (value, values)
            if (string_list_find(&choices[i], value) < 0)
                ARENA_PUSH(pool, &choices[i], value);
        if ((count *= choices[i].count) > MOST_SWEEP_POINTS)
            return error_set(err,
                             "the lists of --set have more than the limit of %d combinations; to "
                             "make sizes grow together, write one as another, as in n=m",
                             MOST_SWEEP_POINTS);
    }
    *out = (sweep_points){.items = arena_alloc(pool, count, sizeof(sweep_point))};
    for (; out->count < count; out->count++)
        if (!make_point(pool, wanted, choices, out->count, &out->items[out->count], err))
            return false;
    return true;
}

bool sweep_point_blame(const sweep_point *point, tl_error *err) {
    if (*point->name && !string_starts_with(err->message, point->name))
        error_prefix(err, "at %s", point->name);
    return false;
}
