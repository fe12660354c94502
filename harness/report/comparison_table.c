#include "harness/report/comparison_words.h"
#include "harness/report/page.h"

enum { MOST_LISTED = 50 };

static void print_section(page *p, const comparison_section *section) {
    size_t count = section->entries.count;
    layout_line(p->out, 0, "%s", section->heading);
    for (size_t i = 0; i < MIN(count, MOST_LISTED); i++) {
        const comparison_entry *entry = section->entries.items[i];
        const char *figures = comparison_figures(&p->pool, entry, section->aspect);
        layout_line(p->out, 2, "%s: %s", comparison_subject(&p->pool, entry->subject),
                    result_case(&p->pool, entry->subject));
        if (*figures)
            layout_line(p->out, 6, "%s", figures);
    }
    if (count > MOST_LISTED)
        layout_line(p->out, 2, "(%zu more in --format json)", count - MOST_LISTED);
    text_append(p->out, "\n");
}

void report_comparison_table(const run_comparison *compared, const report_style *style, text *out) {
    page p = {.style = style, .out = out};
    section_list sections = comparison_sections(&p.pool, compared);
    layout_line(out, 0, "Base: %s", comparison_run(&p.pool, compared->base));
    layout_line(out, 0, "New:  %s", comparison_run(&p.pool, compared->newer));
    text_append(out, "\n");
    FOR_EACH (section, sections)
        print_section(&p, &section);
    page_lines(&p, 0, "", comparison_remarks(&p.pool, compared));
    page_verdict_line(&p, comparison_verdict(compared), comparison_totals(&p.pool, compared));
    arena_free(&p.pool);
}
