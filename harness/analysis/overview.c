#include "harness/analysis/overview.h"

#include "harness/analysis/results.h"

#include <math.h>

/* Returns the logarithm of the case's best speed-up there, or 0. */
static double add_case(overview_cell *cell, result_list rows, const char *device_id,
                       speedup_kind kind) {
    const stored_result *best = NULL;
    bool ran = false, failed = false;
    FOR_EACH (row, rows) {
        if (!string_equal(row->device, device_id))
            continue;
        ran |= !result_skipped(row);
        failed |= result_failed(row);
        if (result_speedup(row, kind) > (best ? result_speedup(best, kind) : 0) &&
            !(kind == SPEEDUP_OVER_BASELINE && result_is_baseline(row)))
            best = row;
    }
    cell->ran += ran;
    cell->failed += failed;
    cell->timed += best != NULL;
    cell->lower_precision |= best && *best->precision;
    return best ? log(result_speedup(best, kind)) : 0;
}

static overview_cell cell_of(result_groups cases, const char *device_id, speedup_kind kind) {
    overview_cell cell = {0};
    double logs = 0;
    FOR_EACH (rows, cases)
        logs += add_case(&cell, rows, device_id, kind);
    cell.speedup = cell.timed ? exp(logs / (double)cell.timed) : NAN;
    return cell;
}

static bool has_device(stored_device_list devices, const char *id) {
    FOR_EACH (used, devices)
        if (string_equal(used->device, id))
            return true;
    return false;
}

run_overview overview_of(arena *pool, const stored_run *run) {
    run_overview all = {.kind = speedups_shown(run).items[0]};
    result_groups ops = results_group(pool, run->results, RESULT_FIELDS(RESULT_op));
    FOR_EACH (used, run->devices)
        if (!has_device(all.devices, used->device))
            ARENA_PUSH(pool, &all.devices, used);
    FOR_EACH (rows, ops) {
        result_groups cases = results_by_case(pool, rows);
        overview_cell *cells = arena_alloc(pool, all.devices.count, sizeof(*cells));
        for (size_t i = 0; i < all.devices.count; i++)
            cells[i] = cell_of(cases, all.devices.items[i]->device, all.kind);
        all.case_count += cases.count;
        ARENA_PUSH(pool, &all.rows, (overview_row){rows.items[0]->op, cells});
    }
    return all;
}
