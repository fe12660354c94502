#include "harness/report/page.h"
#include "harness/report/plot.h"
#include "harness/report/standing_words.h"
#include "harness/report/total_words.h"

#include <string.h>

static void print_heading(page *p) {
    layout_line(p->out, 0, "%s: %s", summary_name(&p->pool, p->run), p->run->command);
    layout_line(p->out, 0, "%s", summary_origin(&p->pool, p->run));
    text_append(p->out, "\n");
}

static void print_devices(page *p) {
    layout_line(p->out, 0, "Devices");
    FOR_EACH (used, p->run->devices) {
        layout_line(p->out, 2, "%-10s %s%s", stored_device_place(&p->pool, used), used->name,
                    used->software ? " (* software)" : "");
        const char *peaks = summary_peaks(&p->pool, p->run, used);
        if (*peaks)
            layout_line(p->out, 13, "%s", peaks);
    }
    page_lines(p, 2, "", summary_device_notes(&p->pool, p->run));
    text_append(p->out, "\n");
}

static void print_warnings(page *p, result_list rows, bool titled) {
    page_lines(p, 2, "warning: ", summary_warnings(&p->pool, rows, titled));
}

/* For `check`: each kernel's verdict, and what it covers. */
static void print_verdicts(page *p) {
    coverage_list all = coverage_of_run(&p->pool, p->run);
    FOR_EACH (covered, all) {
        page_verdict_line(p, covered.verdict, summary_coverage_title(&p->pool, &covered));
        page_failures(p, covered.rows, false);
        print_warnings(p, covered.rows, false);
        page_lines(p, 2, "", summary_coverage_lines(&p->pool, &covered, p->style->verbose));
        text_append(p->out, "\n");
    }
}

static void print_plots(page *p) {
    string_list plots = plot_sweeps(&p->pool, p->run);
    FOR_EACH (plot, plots)
        text_printf(p->out, "%s\n", plot);
}

static void print_skips(page *p) {
    string_list skips = summary_skips(&p->pool, p->run->results);
    if (skips.count)
        layout_line(p->out, 0, "Skipped");
    page_lines(p, 2, "", skips);
    print_warnings(p, p->run->results, true);
    if (skips.count)
        text_append(p->out, "\n");
}

static void print_summed_times(page *p) {
    enum { WIDEST = 30 };
    const char *title = "";
    int width = 0;
    if (!p->run->totals.count)
        return;
    layout_line(p->out, 0, "%s", TOTALS_CAPTION);
    FOR_EACH (total, p->run->totals)
        width = MAX(width, (int)strlen(total_where(&p->pool, &total)));
    FOR_EACH (total, p->run->totals) {
        if (!string_equal(title, total_title(&p->pool, &total)))
            layout_line(p->out, 2, "%s", title = total_title(&p->pool, &total));
        text label = {0};
        text_append(&label, "    ");
        layout_cell(&label, total_where(&p->pool, &total), MIN(width, WIDEST) + 1);
        layout_beside(p->out, text_finish(&label, &p->pool), total_words(&p->pool, &total));
    }
    text_append(p->out, "\n");
}

static void print_totals(page *p) {
    string_list differences = run_note_texts(&p->pool, p->run, NOTE_DIFFERS);
    if (differences.count)
        layout_line(p->out, 0, "Against the replayed run");
    page_lines(p, 2, "", differences);
    page_lines(p, 0, "", summary_remarks(&p->pool, p->run));
    page_verdict(p, run_verdict(p->run), 0);
    text_printf(p->out, ": %s\n", summary_totals(&p->pool, p->run));
}

void report_table(const stored_run *run, const report_style *style, text *out) {
    page p = {.run = run, .style = style, .out = out};
    if (style->history) {
        print_heading(&p);
        page_history(&p);
    } else if (run->kind == RUN_KIND_CHECK) {
        print_verdicts(&p);
        print_devices(&p);
    } else if (run->kind == RUN_KIND_TUNE) {
        print_heading(&p);
        print_devices(&p);
        page_tuning(&p);
    } else {
        print_heading(&p);
        if (results_find(run->results, result_failed))
            layout_line(out, 0, "Failures");
        page_failures(&p, run->results, true);
        print_devices(&p);
        page_cases(&p);
        print_plots(&p);
        page_overview(&p);
        print_skips(&p);
        print_summed_times(&p);
    }
    print_totals(&p);
    if (!style->history)
        page_lines(&p, 2, "", standing_sentences(&p.pool, run));
    arena_free(&p.pool);
}
