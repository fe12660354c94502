#include "harness/report/comparison.h"
#include "harness/report/page.h"

enum { MOST_LISTED = 50 };

static void print_section(page *p, const json_t *section) {
    const json_t *entries = json_object_get(section, "entries");
    size_t count = json_array_size(entries);
    layout_line(p->out, 0, "%s", json_get_text(section, "heading"));
    for (size_t i = 0; i < MIN(count, MOST_LISTED); i++) {
        const json_t *entry = json_array_get(entries, i);
        const char *figures = comparison_figures(&p->pool, entry, json_get_text(section, "key"));
        layout_line(p->out, 2, "%s: %s", comparison_subject(&p->pool, entry),
                    result_case(&p->pool, entry));
        if (*figures)
            layout_line(p->out, 6, "%s", figures);
    }
    if (count > MOST_LISTED)
        layout_line(p->out, 2, "(%zu more in --format json)", count - MOST_LISTED);
    text_append(p->out, "\n");
}

void report_comparison_table(const json_t *document, const report_style *style, text *out) {
    page p = {.style = style, .out = out};
    json_t *sections = comparison_sections(document);
    layout_line(out, 0, "Base: %s", comparison_run(&p.pool, document, "base"));
    layout_line(out, 0, "New:  %s", comparison_run(&p.pool, document, "new"));
    text_append(out, "\n");
    for (size_t i = 0; i < json_array_size(sections); i++)
        print_section(&p, json_array_get(sections, i));
    page_lines(&p, 0, "", comparison_remarks(document));
    page_verdict_line(&p, comparison_verdict(document), comparison_totals(&p.pool, document));
    json_decref(sections);
    arena_free(&p.pool);
}
