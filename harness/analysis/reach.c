#include "harness/analysis/reach.h"

#include "harness/analysis/results.h"

#include <math.h>

static bool is_out_of_reach(const stored_result *row) {
    return result_skipped(row) && row->cause.kind != CAUSE_ADVISORY &&
           row->cause.kind != CAUSE_REQUIRE && row->cause.kind != CAUSE_BUDGET &&
           row->cause.kind != CAUSE_UNFIT;
}

/* The largest value of a parameter that passed in this dtype, if any did. */
static double largest_passed(result_list rows, const char *dtype_name, const char *name) {
    double largest = NAN;
    FOR_EACH (row, rows)
        if (result_passed(row) && string_equal(row->dtype, dtype_name))
            largest = fmax(largest, result_param(row, name));
    return largest;
}

static void lower_bound(arena *pool, pass_reach *reach, const char *name, double largest) {
    for (size_t i = 0; i < reach->bounds.count; i++) {
        param_bound *bound = &reach->bounds.items[i];
        if (string_equal(bound->name, name)) {
            bound->largest = fmin(bound->largest, largest);
            return;
        }
    }
    ARENA_PUSH(pool, &reach->bounds, (param_bound){name, largest});
}

/* Lowers the bounds to what passed, for each parameter in which the case is beyond that. False if
 * it is beyond in none. */
static bool note_bounds(arena *pool, result_list rows, const stored_result *unreached,
                        pass_reach *reach) {
    bool is_beyond = false;
    FOR_EACH (param, unreached->params) {
        double largest = largest_passed(rows, unreached->dtype, param.name);
        if (param_value(param) > largest) {
            lower_bound(pool, reach, param.name, largest);
            is_beyond = true;
        }
    }
    return is_beyond;
}

pass_reach reach_of(arena *pool, result_list rows) {
    pass_reach reach = {.kernel = rows.items[0]->kernel};
    if (!results_find(rows, result_passed) || results_find(rows, result_failed))
        return reach;
    result_groups cases =
        results_group(pool, rows, RESULT_FIELDS(RESULT_dtype, RESULT_shape, RESULT_pattern));
    FOR_EACH (same, cases) {
        const stored_result *row = same.items[0];
        if (results_count(same, is_out_of_reach) < same.count)
            continue;
        /* Where a pattern proves nothing at some shape, others have covered that shape. */
        bool could_not_run = row->cause.kind != CAUSE_TOO_WEAK;
        reach.unrun += could_not_run;
        if (!note_bounds(pool, rows, row, &reach) && could_not_run && !reach.gaps++)
            reach.first_gap = row;
    }
    return reach;
}

bool reach_is_limited(const pass_reach *reach) {
    return reach->bounds.count || reach->gaps;
}

bool kernel_is_only_simulated(result_list rows) {
    bool has_verdict = false;
    FOR_EACH (row, rows) {
        if (!result_skipped(row) && !result_is_simulated(row))
            return false;
        has_verdict |= !result_skipped(row);
    }
    return has_verdict;
}

static bool is_no_skip_of_simulator(const stored_result *row) {
    return !result_is_simulated(row) || !result_skipped(row);
}

reach_list reach_of_run(arena *pool, const stored_run *run) {
    reach_list limited = {0};
    if (run->kind != RUN_KIND_CHECK)
        return limited;
    result_groups kernels = results_group(pool, run->results, RESULT_FIELDS(RESULT_kernel));
    FOR_EACH (rows, kernels) {
        if (!kernel_is_only_simulated(rows))
            rows = results_where(pool, rows, is_no_skip_of_simulator);
        pass_reach reach = rows.count ? reach_of(pool, rows) : (pass_reach){0};
        if (reach_is_limited(&reach))
            ARENA_PUSH(pool, &limited, reach);
    }
    return limited;
}
