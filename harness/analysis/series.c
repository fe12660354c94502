#include "harness/analysis/series.h"

#include "base/numbering.h"
#include "harness/analysis/times.h"

#include <math.h>
#include <stdlib.h>

static double value_at(const series_point *point, const char *name) {
    return result_param(point->rows.items[0], name);
}

static size_t count_values(series_points points, const char *name) {
    numbering seen = {0};
    size_t count = 0;
    FOR_EACH (point, points) {
        double value = value_at(&point, name);
        count = MAX(count, 1 + numbering_add(&seen, (const char *)&value, sizeof(value)));
    }
    numbering_free(&seen);
    return count;
}

/* The first of the parameters with the most values; NULL if none has two. */
static const char *choose_parameter(series_points points) {
    const char *chosen = NULL;
    size_t most = 1;
    FOR_EACH (param, points.items[0].rows.items[0]->params) {
        size_t count = count_values(points, param.name);
        if (count > most)
            chosen = param.name, most = count;
    }
    return chosen;
}

/* Any two cases in which one size falls as another rises would pass for a sweep, so that takes
 * three. */
static bool follows(series_points ascending, const char *name) {
    size_t steps = 0, rises = 0, falls = 0;
    for (const series_point *p = ascending.items + 1; p < ascending.items + ascending.count; p++) {
        double change = value_at(p, name) - value_at(p - 1, name);
        if (p->at == p[-1].at && change != 0)
            return false;
        steps += p->at != p[-1].at;
        rises += change > 0;
        falls += change < 0;
    }
    return rises ? !falls : falls > 1 && falls == steps;
}

static int by_place(const void *a, const void *b) {
    const series_point *x = a, *y = b;
    return x->at != y->at ? (x->at < y->at ? -1 : 1) : x->case_index < y->case_index ? -1 : 1;
}

typedef ARRAY(series_points) point_groups;

static void add_to_group(arena *pool, point_groups *groups, numbering *keys, const text *key,
                         series_point point) {
    size_t index = numbering_add(keys, text_string(key), key->length);
    if (index == groups->count)
        ARENA_PUSH(pool, groups, (series_points){0});
    ARENA_PUSH(pool, &groups->items[index], point);
}

static point_groups split_by_the_rest(arena *pool, series_points points, string_list moving) {
    point_groups groups = {0};
    numbering keys = {0};
    FOR_EACH (point, points) {
        text key = {0};
        FOR_EACH (param, point.rows.items[0]->params)
            if (string_list_find(&moving, param.name) < 0)
                text_printf(&key, "%s=%a,", param.name, param_value(param));
        add_to_group(pool, &groups, &keys, &key, point);
        text_free(&key);
    }
    numbering_free(&keys);
    return groups;
}

static size_t count_timed(series_points points) {
    size_t timed = 0;
    FOR_EACH (point, points)
        timed += results_find(point.rows, result_is_timed) != NULL;
    return timed;
}

/* One unit serves all of a plot: that of the best kernel in the last case. */
static bool is_by_arithmetic(arena *pool, series_points points) {
    size_t last = points.count - 1;
    while (last && !results_find(points.items[last].rows, result_is_timed))
        last--;
    return result_counts_arithmetic(results_ranked(pool, points.items[last].rows).items[0]);
}

/* `alike` differ in nothing but their parameters. */
static void add_series(arena *pool, series_points alike, series_list *all) {
    const char *along = choose_parameter(alike);
    string_list moving = {0};
    if (!along)
        return;
    for (size_t i = 0; i < alike.count; i++)
        if (!isfinite(alike.items[i].at = value_at(&alike.items[i], along)))
            return;
    qsort(alike.items, alike.count, sizeof(*alike.items), by_place);
    ARENA_PUSH(pool, &moving, along);
    FOR_EACH (param, alike.items[0].rows.items[0]->params)
        if (!string_equal(param.name, along) && follows(alike, param.name))
            ARENA_PUSH(pool, &moving, param.name);
    point_groups groups = split_by_the_rest(pool, alike, moving);
    FOR_EACH (points, groups)
        if (count_timed(points) > 1 && points.items[0].at < points.items[points.count - 1].at)
            ARENA_PUSH(pool, all, (case_series){moving, points, is_by_arithmetic(pool, points)});
}

series_list series_find(arena *pool, result_groups cases) {
    point_groups groups = {0};
    numbering keys = {0};
    series_list all = {0};
    text key = {0};
    for (size_t i = 0; i < cases.count; i++) {
        result_make_key(cases.items[i].items[0],
                        RESULT_FIELDS(RESULT_op, RESULT_dtype, RESULT_pattern, RESULT_seed,
                                      RESULT_case_options),
                        &key);
        add_to_group(pool, &groups, &keys, &key, (series_point){0, i, cases.items[i]});
    }
    text_free(&key);
    numbering_free(&keys);
    FOR_EACH (alike, groups)
        add_series(pool, alike, &all);
    return all;
}

bool series_hold_all(series_list all, result_groups cases) {
    size_t timed = 0, held = 0;
    FOR_EACH (rows, cases)
        timed += results_find(rows, result_is_timed) != NULL;
    FOR_EACH (series, all)
        held += count_timed(series.points);
    return held == timed;
}

static series_line *line_for(arena *pool, line_list *lines, const stored_result *row,
                             size_t points) {
    for (series_line *line = lines->items; line && line < lines->items + lines->count; line++)
        if (results_agree(line->sample, row, RESULT_FIELDS(RESULT_kernel, RESULT_device)))
            return line;
    ARENA_PUSH(
        pool, lines,
        (series_line){row, .rows = arena_alloc(pool, points, sizeof(const stored_result *))});
    return &lines->items[lines->count - 1];
}

static int by_desert(const void *a, const void *b) {
    const series_line *x = a, *y = b;
    if (x->precedence != y->precedence)
        return y->precedence - x->precedence;
    if (x->merit != y->merit)
        return x->merit > y->merit ? -1 : 1;
    return x->sample->position < y->sample->position ? -1 : 1;
}

static bool is_best_of_device(line_list lines, const series_line *own) {
    FOR_EACH (line, lines)
        if (line.merit > own->merit && string_equal(line.sample->device, own->sample->device) &&
            !result_is_users(line.sample))
            return false;
    return true;
}

line_list series_lines(arena *pool, const case_series *series) {
    line_list lines = {0}, timed = {0};
    for (size_t i = 0; i < series->points.count; i++) {
        result_list ranked = results_ranked(pool, series->points.items[i].rows);
        FOR_EACH (row, ranked) {
            series_line *line = line_for(pool, &lines, row, series->points.count);
            line->rows[i] = row;
            if (result_is_timed(row))
                line->merit += result_time(ranked.items[0]) / result_time(row);
        }
    }
    FOR_EACH (line, lines) {
        line.precedence = result_is_users(line.sample) ? 2 : is_best_of_device(lines, &line);
        if (line.merit > 0)
            ARENA_PUSH(pool, &timed, line);
    }
    if (timed.count)
        qsort(timed.items, timed.count, sizeof(*timed.items), by_desert);
    return timed;
}

double series_rate(const case_series *series, const stored_result *row) {
    return !result_is_timed(row)
               ? NAN
               : (series->by_arithmetic ? row->flops : row->bytes) / row->median_ns;
}
