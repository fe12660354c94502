#include "harness/report/speedup_words.h"

#include "harness/report/summary.h"

const char *speedup_heading(arena *pool, const stored_run *run, speedup_kind kind) {
    return kind == SPEEDUP_OVER_BASELINE ? "vs lib"
           : kind == SPEEDUP_OVER_BEST   ? "vs best"
                                         : arena_format(pool, "vs %s", speedups_place(run));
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
