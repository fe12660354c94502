#include "harness/analysis/overview.h"

#include "harness/analysis/results.h"

#include <math.h>

static const double LEAST_CLEAR_LEAD = 1.02;

/* One device's best result for each of an op's cases; NULL where it has no time. */
typedef const stored_result **case_bests;

static bool is_no_baseline(const stored_result *row) {
    return !result_is_baseline(row);
}

static void count_verdicts(arena *pool, overview_cell *cell, result_groups cases,
                           const char *device_id) {
    FOR_EACH (rows, cases) {
        size_t failures = cell->failures.count;
        bool ran = false;
        FOR_EACH (row, rows) {
            if (!string_equal(row->device, device_id))
                continue;
            ran |= !result_skipped(row);
            if (result_failed(row))
                ARENA_PUSH(pool, &cell->failures, row);
        }
        cell->ran += ran;
        cell->failed += cell->failures.count > failures;
    }
}

/* `cases` are ranked. */
static case_bests find_bests(arena *pool, overview_cell *cell, result_groups cases,
                             const char *device_id, speedup_kind kind) {
    case_bests bests = arena_alloc(pool, cases.count, sizeof(const stored_result *));
    double logs = 0, count = 0;
    for (size_t i = 0; i < cases.count; i++) {
        stored_result *best = results_first_on(cases.items[i], device_id);
        if (!best)
            continue;
        bests[i] = best;
        ARENA_PUSH(pool, &cell->best, best);
        cell->lower_precision |= *best->precision != '\0';
        if (result_speedup(best, kind) > 0)
            logs += log(result_speedup(best, kind)), count++;
    }
    cell->speedup = count > 0 ? exp(logs / count) : NAN;
    return bests;
}

static speed_gap gap_between(case_bests own, case_bests other, size_t cases) {
    speed_gap gap = {0};
    for (size_t i = 0; i < cases; i++)
        gap_add(&gap, own[i], other[i]);
    return gap;
}

static void rank_devices(overview_row *row, const case_bests *bests, size_t devices, size_t cases) {
    size_t leader = 0;
    for (size_t i = 1; i < devices; i++) {
        speed_gap gap = gap_between(bests[i], bests[leader], cases);
        size_t timed = row->cells[i].best.count, most = row->cells[leader].best.count;
        if (timed > most || (timed == most && gap_ratio(&gap) < 1))
            leader = i;
    }
    for (size_t i = 0; i < devices; i++) {
        overview_cell *cell = &row->cells[i];
        cell->behind = gap_between(bests[i], bests[leader], cases);
        if (i != leader && cell->behind.cases &&
            (!row->second || gap_ratio(&cell->behind) < gap_ratio(&row->second->behind)))
            row->second = cell;
    }
    row->leader = row->second ? &row->cells[leader] : NULL;
}

static overview_row row_of(arena *pool, result_list rows, const run_overview *all) {
    result_list contenders = results_contenders(pool, rows);
    if (results_find(contenders, is_no_baseline))
        contenders = results_where(pool, contenders, is_no_baseline);
    result_groups cases = results_by_case(pool, rows),
                  timed = results_by_case(pool, results_ranked(pool, contenders));
    size_t devices = all->devices.count;
    overview_row row = {rows.items[0]->op, .cells = arena_alloc(pool, devices, sizeof(*row.cells))};
    case_bests *bests = arena_alloc(pool, devices, sizeof(*bests));
    FOR_EACH (one, cases)
        row.cases += results_count(one, result_skipped) < one.count;
    for (size_t i = 0; i < devices; i++) {
        const char *id = all->devices.items[i]->device;
        count_verdicts(pool, &row.cells[i], cases, id);
        bests[i] = find_bests(pool, &row.cells[i], timed, id, all->kind);
    }
    rank_devices(&row, bests, devices, timed.count);
    return row;
}

static bool has_device(stored_device_list devices, const char *id) {
    FOR_EACH (used, devices)
        if (string_equal(used->device, id))
            return true;
    return false;
}

run_overview overview_of(arena *pool, const stored_run *run) {
    run_overview all = {.kind = *run->speedup_over ? SPEEDUP_OVER_PLACE : SPEEDUP_OVER_BASELINE,
                        .case_count = results_by_case(pool, run->results).count};
    result_groups ops = results_group(pool, run->results, RESULT_FIELDS(RESULT_op));
    FOR_EACH (used, run->devices)
        if (!has_device(all.devices, used->device))
            ARENA_PUSH(pool, &all.devices, used);
    FOR_EACH (rows, ops)
        ARENA_PUSH(pool, &all.rows, row_of(pool, rows, &all));
    return all;
}

bool overview_has_clear_leader(const overview_row *row) {
    return row->second && gap_is_decided(&row->second->behind) &&
           gap_ratio(&row->second->behind) >= LEAST_CLEAR_LEAD;
}
