#include "harness/report/explanation.h"

#include "base/printable.h"
#include "harness/report/explanation_words.h"
#include "harness/report/finding_words.h"
#include "harness/report/page.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_LINES = 20, MOST_LOG_LINES = 20, NUMBER_WIDTH = 5, LEAST_WIDTH = 5, NAME_WIDTH = 20 };
/* Of the work, for a line to be shown without --verbose. */
static const double LEAST_SHARE = 0.005;

static void print_findings(page *p, const explanation *e) {
    size_t count = p->style->verbose ? e->findings.count : MIN(e->findings.count, LEADING_FINDINGS);
    for (size_t i = 0; i < count; i++) {
        const waste_finding *found = &e->findings.items[i];
        layout_beside(p->out, arena_format(&p->pool, "%zu.", i + 1),
                      arena_format(&p->pool, "%s %s", finding_words(&p->pool, e, found),
                                   finding_worth(&p->pool, e, found)));
        text_append(p->out, "\n");
    }
    if (count < e->findings.count)
        layout_line(p->out, 0, "--verbose shows %zu more.", e->findings.count - count);
}

static bool is_shown(const explanation *e, size_t index) {
    const counted_line_list *lines = &e->row->counts->lines;
    size_t heavier = 0;
    FOR_EACH (found, e->findings)
        if (found.culprits.items->line == &lines->items[index])
            return true;
    for (size_t i = 0; i < lines->count; i++)
        heavier += e->line_shares[i] > e->line_shares[index];
    return heavier < MOST_LINES && e->line_shares[index] >= LEAST_SHARE;
}

/* A column whose total is 0 is left out, which leaves room for the source. */
static void print_row(page *p, const explanation *e, const char *label, const counted_line *line) {
    short_text totals[LINE_COLUMNS], cells[LINE_COLUMNS];
    int room = PAGE_WIDTH - NUMBER_WIDTH - 2;
    line_cells(e, &e->row->counts->total, totals);
    if (line)
        line_cells(e, line, cells);
    layout_cell(p->out, label, -NUMBER_WIDTH);
    for (size_t i = 0; i < LINE_COLUMNS; i++) {
        int width = *totals[i].text ? MAX((int)strlen(LINE_HEADINGS[i]), LEAST_WIDTH) + 2 : 0;
        if (width)
            layout_cell(p->out, line ? cells[i].text : LINE_HEADINGS[i], -width);
        room -= width;
    }
    const char *source = line ? explanation_source(e, line->file, line->line) : NULL;
    if (source) {
        source += strspn(source, " \t");
        text_append(p->out, "  ");
        printable_append(p->out, source, (size_t)(printable_skip(source, room) - source), false);
    }
    layout_end_row(p->out);
}

static void print_lines(page *p, const explanation *e) {
    const stored_counts *counts = e->row->counts;
    const char *file = NULL;
    size_t left_out = 0;
    text_append(p->out, "\n");
    print_row(p, e, "line", NULL);
    for (size_t i = 0; i < counts->lines.count; i++) {
        const counted_line *line = &counts->lines.items[i];
        if (!p->style->verbose && !is_shown(e, i)) {
            left_out++;
            continue;
        }
        if (e->sources.count > 1 && !string_equal(file, line->file))
            layout_line(p->out, 0, "%s", file = line->file);
        print_row(p, e, arena_format(&p->pool, "%" PRId64, line->line), line);
    }
    print_row(p, e, "all", &counts->total);
    if (left_out)
        layout_line(p->out, 0, "--verbose shows %zu more line%s.", left_out, plural(left_out));
}

static void print_measure(page *p, const measure_row *row) {
    layout_cell(p->out, row->name, NAME_WIDTH);
    layout_cell(p->out, row->simulated.text, -12);
    layout_cell(p->out, row->measured.text, -12);
    layout_cell(p->out, row->difference.text, -12);
    layout_end_row(p->out);
}

static void print_profile(page *p, const explanation *e) {
    measure_rows rows = explanation_measures(&p->pool, e);
    text_append(p->out, "\n");
    layout_line(p->out, 0, "On the %s:", e->profiled_device);
    page_lines(p, 0, "", explanation_profiles(&p->pool, e));
    print_measure(p, &(measure_row){"", {"simulator"}, {"ncu"}, {"difference"}});
    FOR_EACH (row, rows)
        print_measure(p, &row);
}

void report_explanation_table(const explanation *e, const report_style *style, text *out) {
    page p = {.style = style, .out = out};
    bool has_failed = result_failed(e->row);
    layout_line(out, 0, "%s", explanation_title(&p.pool, e));
    text_append(out, "\n");
    if (has_failed) {
        page_verdict_line(&p, VERDICT_FAIL, explanation_verdict(&p.pool, e));
        layout_verbatim(out, 6, e->row->detail, MOST_LOG_LINES);
        text_append(out, e->row->counts ? "\n" : "");
    }
    print_findings(&p, e);
    page_lines(&p, 0, "", explanation_summary(&p.pool, e));
    if (!has_failed)
        layout_line(out, 0, "%s", explanation_verdict(&p.pool, e));
    if (e->row->counts)
        print_lines(&p, e);
    if (e->profiled_device)
        print_profile(&p, e);
    arena_free(&p.pool);
}
