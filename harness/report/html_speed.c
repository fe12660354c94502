#include "harness/report/html_speed.h"

#include "harness/model/result_names.h"
#include "harness/report/overview_words.h"
#include "harness/report/plot.h"
#include "harness/report/speedup_words.h"

static json_t *kernels_json(arena *pool, result_list rows) {
    result_groups kernels = results_group(pool, rows, RESULT_FIELDS(RESULT_kernel));
    json_t *names = json_array();
    FOR_EACH (same, kernels)
        json_array_append_new(names, json_text(result_kernel(pool, same.items[0])));
    return names;
}

static json_t *cell_json(arena *pool, const overview_row *row, const overview_cell *cell) {
    const speed_gap *gap = &cell->behind;
    return json_pack("{sI sI sI so sb sb so? so? so? so? so so}", "ran", (json_int_t)cell->ran,
                     "failed", (json_int_t)cell->failed, "compared", (json_int_t)gap->cases,
                     "words", json_text(overview_speed_text(pool, row, cell)), "leads",
                     cell == row->leader, "lower_precision", cell->lower_precision, "ratio",
                     json_real(gap_ratio(gap)), "least", json_real(gap->least), "most",
                     json_real(gap->most), "speedup", json_real(cell->speedup), "kernels",
                     kernels_json(pool, cell->best), "failing", kernels_json(pool, cell->failures));
}

json_t *html_overview(arena *pool, const stored_run *run) {
    run_overview all = overview_of(pool, run);
    json_t *devices = json_array(), *rows = json_array();
    FOR_EACH (used, all.devices)
        json_array_append_new(devices, json_text(used->device));
    FOR_EACH (row, all.rows) {
        json_t *cells = json_array();
        for (size_t i = 0; i < all.devices.count; i++)
            json_array_append_new(cells, cell_json(pool, &row, &row.cells[i]));
        json_array_append_new(rows, json_pack("{so sI so}", "op", json_text(row.op), "cases",
                                              (json_int_t)row.cases, "cells", cells));
    }
    return json_pack("{so so so so}", "headline", json_text(overview_headline(pool, &all)), "over",
                     json_text(speedup_heading(pool, run, all.kind)), "devices", devices, "rows",
                     rows);
}

json_t *html_sweeps(arena *pool, const stored_run *run) {
    series_list all = series_find(pool, results_by_case(pool, run->results));
    json_t *list = json_array();
    FOR_EACH (series, all) {
        json_t *points = json_array();
        /* As text, for the page's data keeps only six digits of a real. */
        FOR_EACH (point, series.points)
            json_array_append_new(points, json_pack("[I s]", (json_int_t)point.case_index,
                                                    arena_format(pool, "%.10g", point.at)));
        json_array_append_new(list, json_pack("{so so sb so}", "title",
                                              json_text(plot_title(pool, &series)), "axis",
                                              json_text(plot_axis(pool, &series)), "by_arithmetic",
                                              series.by_arithmetic, "points", points));
    }
    return list;
}
