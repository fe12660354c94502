#include "harness/report/page.h"

#include <string.h>
#include <strings.h>

void page_status(page *p, const char *word, int width) {
    const char *colour = strcasecmp(word, "pass") == 0 || string_equal(word, "TUNED") ? "32"
                         : strcasecmp(word, "skip") == 0                              ? "33"
                                                                                      : "1;31";
    if (p->style->colour)
        text_printf(p->out, "\033[%sm", colour);
    layout_cell(p->out, word, width);
    if (p->style->colour)
        text_append(p->out, "\033[0m");
}

void page_verdict_line(page *p, const char *word, const char *rest) {
    enum { WORD_WIDTH = 6 };
    int width = MAX(WORD_WIDTH, (int)strlen(word) + 2);
    text line = {0};
    layout_line(&line, width, "%s", rest);
    page_status(p, word, width);
    text_append(p->out, text_string(&line) + width);
    text_free(&line);
}

void page_lines(page *p, int indent, const char *prefix, json_t *lines) {
    for (size_t i = 0; i < json_array_size(lines); i++)
        layout_line(p->out, indent, "%s%s", prefix, json_string_value(json_array_get(lines, i)));
    json_decref(lines);
}

static void print_heading(page *p) {
    layout_line(p->out, 0, "%s: %s", summary_name(&p->pool, p->run),
                json_get_text(p->run, "command"));
    layout_line(p->out, 0, "%s", summary_origin(&p->pool, p->run));
    text_append(p->out, "\n");
}

static void print_devices(page *p) {
    const json_t *devices = json_object_get(p->run, "devices");
    layout_line(p->out, 0, "Devices");
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *entry = json_array_get(devices, i);
        layout_line(p->out, 2, "%-10s %s%s", result_place(&p->pool, entry),
                    json_get_text(entry, "name"),
                    json_get_flag(entry, "software") ? " (* software)" : "");
        const char *peaks = summary_peaks(&p->pool, entry, p->results);
        if (*peaks)
            layout_line(p->out, 13, "%s", peaks);
    }
    page_lines(p, 2, "", summary_device_notes(p->run, p->results));
    text_append(p->out, "\n");
}

static void print_skips(page *p) {
    json_t *skips = summary_skips(p->results);
    bool any = json_array_size(skips) > 0;
    if (any)
        layout_line(p->out, 0, "Skipped");
    page_lines(p, 2, "", skips);
    page_warnings(p, p->results, true);
    if (any)
        text_append(p->out, "\n");
}

static void print_totals(page *p) {
    json_t *differences = summary_notes(p->run, "differs");
    const char *word = summary_verdict(p->run, p->results);
    if (json_array_size(differences))
        layout_line(p->out, 0, "Against the replayed run");
    page_lines(p, 2, "", differences);
    page_lines(p, 0, "", summary_remarks(p->run, p->results));
    page_status(p, word, (int)strlen(word));
    text_printf(p->out, ": %s\n", summary_totals(&p->pool, p->run, p->results));
}

void report_table(const json_t *document, const report_style *style, text *out) {
    page p = {.run = json_object_get(document, "run"),
              .results = json_object_get(document, "results"),
              .style = style,
              .out = out};
    if (style->history) {
        print_heading(&p);
        page_history(&p);
    } else if (string_equal(json_get_text(p.run, "kind"), "check")) {
        page_verdicts(&p);
        print_devices(&p);
    } else if (string_equal(json_get_text(p.run, "kind"), "tune")) {
        print_heading(&p);
        print_devices(&p);
        page_tuning(&p);
    } else {
        print_heading(&p);
        if (results_count(p.results, json_result_failed))
            layout_line(out, 0, "Failures");
        page_failures(&p, p.results, true);
        print_devices(&p);
        page_cases(&p);
        page_overview(&p);
        print_skips(&p);
    }
    print_totals(&p);
    arena_free(&p.pool);
}
