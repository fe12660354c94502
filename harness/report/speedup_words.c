#include "harness/report/speedup_words.h"

#include "harness/report/layout.h"
#include "harness/report/summary.h"

const char *speedup_heading(arena *pool, const stored_run *run, speedup_kind kind) {
    return kind == SPEEDUP_OVER_BASELINE ? "vs lib"
                                         : arena_format(pool, "vs %s", speedups_place(run));
}

const char *speedup_reference(const stored_run *run, speedup_kind kind) {
    return kind == SPEEDUP_OVER_BASELINE ? "the best baseline" : speedups_place(run);
}

string_list speedup_name_baselines(arena *pool, result_list rows) {
    result_groups groups =
        results_group(pool, results_where(pool, rows, result_has_baseline),
                      RESULT_FIELDS(RESULT_baseline_kernel, RESULT_baseline_device));
    string_list lines = {0};
    FOR_EACH (group, groups)
        summary_add(pool, &lines, "lib for %s: %s on %s",
                    results_distinct(pool, group, RESULT_device), group.items[0]->baseline_kernel,
                    group.items[0]->baseline_device);
    return lines;
}

const char *overview_cell_text(arena *pool, const overview_cell *cell) {
    if (cell->failed)
        return arena_format(pool, "%zu of %zu FAIL", cell->failed, cell->ran);
    if (!cell->ran)
        return "-";
    return arena_format(pool, "%2zu ok %s%s", cell->ran,
                        cell->timed ? format_ratio(cell->speedup).text : "",
                        cell->lower_precision ? "~" : "");
}

const char *overview_caption(arena *pool, const stored_run *run, const run_overview *all) {
    bool marked = false;
    FOR_EACH (row, all->rows)
        for (size_t i = 0; i < all->devices.count; i++)
            marked |= !row.cells[i].failed && row.cells[i].lower_precision;
    return arena_format(pool,
                        "Cases run, and the best kernel's speed-up over %s (geometric mean of the "
                        "cases that both ran%s)",
                        speedup_reference(run, all->kind),
                        marked ? "; ~ with a declared lower precision" : "");
}
