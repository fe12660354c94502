#include "harness/report/reach.h"

#include "harness/report/layout.h"
#include "harness/report/results.h"

#include <math.h>

static bool is_out_of_reach(const json_t *row) {
    const char *cause = json_get_text(row, "cause");
    return json_result_skipped(row) && !string_equal(cause, "advisory") &&
           !string_equal(cause, "require");
}

/* One row for each case that no device could judge. */
static json_t *unreached_cases(const json_t *rows) {
    static const char *const KEYS[] = {"dtype", "shape", "pattern", NULL};
    json_t *cases = results_group(rows, KEYS), *unreached = json_array(), *same;
    size_t i;
    json_array_foreach (cases, i, same)
        if (results_count(same, is_out_of_reach) == json_array_size(same))
            json_array_append(unreached, json_array_get(same, 0));
    json_decref(cases);
    return unreached;
}

static double param_of(const json_t *row, const char *name) {
    return json_get_number(json_object_get(row, "params"), name);
}

/* The largest value of each parameter that passed in this dtype, if any did. */
static double largest_passed(const json_t *rows, const char *dtype_name, const char *name) {
    double largest = NAN;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (json_result_passed(row) && string_equal(json_get_text(row, "dtype"), dtype_name))
            largest = fmax(largest, param_of(row, name));
    }
    return largest;
}

/* Lowers `bounds` to what passed, for each parameter in which the case is beyond that. False if it
 * is beyond in none. */
static bool note_bounds(const json_t *rows, const json_t *unreached, json_t *bounds) {
    bool is_beyond = false;
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(unreached, "params"), name, value) {
        double largest = largest_passed(rows, json_get_text(unreached, "dtype"), name);
        if (json_number_value(value) > largest) {
            json_object_set_new(bounds, name,
                                json_real(fmin(largest, json_get_number(bounds, name))));
            is_beyond = true;
        }
    }
    return is_beyond;
}

const char *reach_describe(arena *pool, const json_t *rows) {
    json_t *unreached = unreached_cases(rows), *bounds = json_object(), *row, *bound;
    const json_t *first_gap = NULL;
    const char *name;
    size_t i, gaps = 0;
    text words = {0};
    /* Where a pattern proves nothing at some shape, others have covered that shape. */
    json_array_foreach (unreached, i, row)
        if (!note_bounds(rows, row, bounds) &&
            !string_equal(json_get_text(row, "cause"), "too weak") && !gaps++)
            first_gap = row;
    json_object_foreach (bounds, name, bound)
        text_printf(&words, "%s%s=%.10g", words.length ? "," : "only up to ", name,
                    json_number_value(bound));
    if (gaps)
        text_printf(&words, "%snot for %zu case%s that could not run, from %s %s",
                    words.length ? ", and " : "", gaps, plural(gaps),
                    json_get_text(first_gap, "dtype"), json_get_text(first_gap, "shape"));
    json_decref(bounds);
    json_decref(unreached);
    return text_finish(&words, pool);
}

const char *reach_describe_run(arena *pool, const json_t *run, const json_t *rows) {
    static const char *const BY_KERNEL[] = {"kernel", NULL};
    if (!string_equal(json_get_text(run, "kind"), "check"))
        return "";
    json_t *kernels = results_group(rows, BY_KERNEL), *own;
    text words = {0};
    size_t i;
    json_array_foreach (kernels, i, own) {
        bool passed =
            results_count(own, json_result_passed) && !results_count(own, json_result_failed);
        const char *reach = passed ? reach_describe(pool, own) : "";
        if (*reach)
            text_printf(&words, "; %s passed, but %s",
                        json_get_text(json_array_get(own, 0), "kernel"), reach);
    }
    json_decref(kernels);
    return text_finish(&words, pool);
}
