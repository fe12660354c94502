#include "harness/analysis/coverage.h"

#include "harness/model/case_strides.h"

#include <math.h>

static bool was_judged(const stored_result *row) {
    return row->status == STATUS_PASS || row->status == STATUS_FAIL;
}

static bool is_plain_skip(const stored_result *row) {
    return result_skipped(row) && row->cause.kind != CAUSE_ADVISORY;
}

static bool lacks_reference(const stored_result *row) {
    return row->cause.kind == CAUSE_REFERENCE;
}

static bool has_strides(const stored_result *row) {
    FOR_EACH (param, row->params)
        if (stride_is_meant(param.name))
            return true;
    return false;
}

static bool is_beyond_budget(const stored_result *row) {
    return row->cause.kind == CAUSE_BUDGET;
}

static result_list rows_of_kernel(arena *pool, const stored_run *run, const char *name) {
    result_list rows = {0};
    FOR_EACH (row, run->results)
        if (string_equal(row->kernel, name))
            ARENA_PUSH(pool, &rows, row);
    return rows;
}

static void find_ranges(arena *pool, kernel_coverage *c) {
    FOR_EACH (param, c->judged.items[0]->params) {
        if (stride_is_meant(param.name))
            continue;
        param_range range = {param.name, param_value(param), param_value(param)};
        FOR_EACH (row, c->judged) {
            range.least = fmin(range.least, result_param(row, param.name));
            range.most = fmax(range.most, result_param(row, param.name));
        }
        ARENA_PUSH(pool, &c->ranges, range);
    }
}

static const stored_result *closest_to_limit(result_list rows) {
    const stored_result *closest = NULL;
    double share = 0;
    FOR_EACH (row, rows) {
        double own = row->max_rel_error / row->error_limit;
        if (result_passed(row) && own > share)
            closest = row, share = own;
    }
    return closest;
}

static kernel_coverage coverage_of(arena *pool, const stored_run *run, result_list rows) {
    const stored_result *first = rows.items[0];
    kernel_coverage c = {.rows = rows,
                         .counts = results_tally(rows),
                         .unjudged = results_count(rows, lacks_reference),
                         .reach = reach_of(pool, rows),
                         .judged = results_where(pool, rows, was_judged),
                         .gaps = results_group(pool, results_where(pool, rows, is_plain_skip),
                                               RESULT_FIELDS(RESULT_reason))};
    c.verdict = c.counts.failed                  ? VERDICT_FAIL
                : c.counts.passed && !c.unjudged ? VERDICT_PASS
                                                 : VERDICT_SKIP;
    c.closest = c.counts.failed ? NULL : closest_to_limit(rows);
    c.strided = results_count(c.judged, has_strides);
    if (c.judged.count)
        find_ranges(pool, &c);
    c.beyond_budget = results_count(rows, is_beyond_budget);
    c.is_only_simulated = result_is_simulated(first) &&
                          kernel_is_only_simulated(rows_of_kernel(pool, run, first->kernel));
    FOR_EACH (note, run->notes) {
        if (*first->sanitizer || !string_equal(note->kernel, first->kernel))
            continue;
        bool is_values_only = note->kind == NOTE_VALUES_ONLY && !result_is_simulated(first);
        c.is_values_only |= is_values_only;
        bool is_here = string_equal(note->device, first->device);
        if (is_here && note->kind == NOTE_SAMPLE)
            c.sample = note;
        else if (is_values_only || (is_here && note->kind != NOTE_UNTRIED))
            ARENA_PUSH(pool, &c.notes, note);
    }
    return c;
}

static untried_thing *thing_for(arena *pool, untried_list *all, const char *what) {
    for (size_t i = 0; i < all->count; i++)
        if (string_equal(all->items[i].what, what))
            return &all->items[i];
    ARENA_PUSH(pool, all, (untried_thing){.what = what});
    return &all->items[all->count - 1];
}

untried_list coverage_untried(arena *pool, const stored_run *run) {
    result_groups kernels = results_group(pool, run->results, RESULT_FIELDS(RESULT_kernel));
    string_list passed = {0};
    untried_list all = {0};
    FOR_EACH (rows, kernels)
        if (results_find(rows, result_passed) && !results_find(rows, result_failed))
            ARENA_PUSH(pool, &passed, rows.items[0]->kernel);
    FOR_EACH (note, run->notes) {
        if (note->kind != NOTE_UNTRIED || string_list_find(&passed, note->kernel) < 0)
            continue;
        untried_thing *thing = thing_for(pool, &all, note->text);
        if (string_list_find(&thing->kernels, note->kernel) < 0)
            ARENA_PUSH(pool, &thing->kernels, note->kernel);
        thing->is_for_all = thing->kernels.count == passed.count;
    }
    return all;
}

coverage_list coverage_of_run(arena *pool, const stored_run *run) {
    coverage_list all = {0};
    if (run->kind != RUN_KIND_CHECK)
        return all;
    result_groups groups = results_by_kernel_and_place(pool, run->results);
    for (int rank = 0; rank < 4; rank++)
        FOR_EACH (rows, groups)
            if (rank == 2 * !results_find(rows, result_failed) + result_is_simulated(rows.items[0]))
                ARENA_PUSH(pool, &all, coverage_of(pool, run, rows));
    return all;
}
