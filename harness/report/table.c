#include "harness/report/page.h"

#include <math.h>
#include <string.h>
#include <strings.h>

void page_status(page *p, const char *word, int width) {
    const char *colour = strcasecmp(word, "pass") == 0   ? "32"
                         : strcasecmp(word, "skip") == 0 ? "33"
                                                         : "1;31";
    if (p->style->colour)
        text_printf(p->out, "\033[%sm", colour);
    layout_cell(p->out, word, width);
    if (p->style->colour)
        text_append(p->out, "\033[0m");
}

void page_verdict_line(page *p, const char *word, const char *rest) {
    enum { WORD_WIDTH = 6 };
    text line = {0};
    layout_line(&line, WORD_WIDTH, "%s", rest);
    page_status(p, word, WORD_WIDTH);
    text_append(p->out, text_string(&line) + WORD_WIDTH);
    text_free(&line);
}

static void print_heading(page *p) {
    const char *label = json_get_text(p->run, "label"),
               *commit = json_get_text(p->run, "git_commit");
    layout_line(p->out, 0, "Run %lld%s%s%s: %s", json_get_integer(p->run, "id"),
                *label ? " \"" : "", label, *label ? "\"" : "", json_get_text(p->run, "command"));
    layout_line(p->out, 0, "%s on %s, seed %lld%s%.12s%s", json_get_text(p->run, "started_at"),
                json_get_text(p->run, "host"), json_get_integer(p->run, "seed"),
                *commit ? ", commit " : "", commit,
                string_ends_with(commit, "-dirty") ? "-dirty" : "");
    text_append(p->out, "\n");
}

static double launch_floor(const page *p, const char *device_id) {
    double least = NAN;
    for (size_t i = 0; i < json_array_size(p->results); i++)
        if (string_equal(json_get_text(json_array_get(p->results, i), "device"), device_id))
            least = fmin(least, json_get_number(json_array_get(p->results, i), "floor_ns"));
    return least;
}

static void print_notes(page *p, const char *kind, const char *prefix) {
    const json_t *notes = json_object_get(p->run, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++)
        if (string_equal(json_get_text(json_array_get(notes, i), "kind"), kind))
            layout_line(p->out, *prefix ? 0 : 2, "%s%s", prefix,
                        json_get_text(json_array_get(notes, i), "text"));
}

static void print_peaks(page *p, const json_t *entry) {
    static const char *const KINDS[] = {"f32", "f64", "matrix"};
    double floor_ns = launch_floor(p, json_get_text(entry, "device"));
    text line = {0};
    if (json_get_number(entry, "bandwidth") > 0)
        text_printf(&line, "copy %s",
                    format_rate(0, json_get_number(entry, "bandwidth"), 1e9).text);
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        double flops = json_get_number(entry, arena_format(&p->pool, "%s_flops", KINDS[i]));
        if (flops > 0)
            text_printf(&line, "%s%s %s", line.length ? ", " : "", KINDS[i],
                        format_rate(flops, 0, 1e9).text);
    }
    if (floor_ns > 0)
        text_printf(&line, "%sfloor %s", line.length ? ", " : "", format_time(floor_ns).text);
    if (line.length)
        layout_line(p->out, 13, "%s", line.data);
    text_free(&line);
}

static void print_devices(page *p) {
    const json_t *devices = json_object_get(p->run, "devices");
    layout_line(p->out, 0, "Devices");
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *entry = json_array_get(devices, i);
        layout_line(p->out, 2, "%-10s %s%s", result_place(&p->pool, entry),
                    json_get_text(entry, "name"),
                    json_get_flag(entry, "software") ? " (* software)" : "");
        print_peaks(p, entry);
    }
    print_notes(p, "unavailable", "");
    text_append(p->out, "\n");
}

static void print_skips(page *p) {
    static const char *const BY_REASON[] = {"reason", NULL}, *const BY_DEVICE[] = {"device", NULL};
    json_t *skipped = results_where(p->results, result_skipped),
           *groups = results_group(skipped, BY_REASON);
    if (json_array_size(groups))
        layout_line(p->out, 0, "Skipped");
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *group = json_array_get(groups, i);
        json_t *devices = results_group(group, BY_DEVICE);
        text names = {0};
        for (size_t j = 0; j < json_array_size(devices); j++)
            text_printf(&names, "%s%s", j ? ", " : "",
                        json_get_text(json_array_get(json_array_get(devices, j), 0), "device"));
        layout_line(p->out, 2, "%zu on %s: %s", json_array_size(group), text_string(&names),
                    json_get_text(json_array_get(group, 0), "reason"));
        text_free(&names);
        json_decref(devices);
    }
    page_warnings(p, p->results, true);
    if (json_array_size(groups))
        text_append(p->out, "\n");
    json_decref(groups);
    json_decref(skipped);
}

static void print_totals(page *p) {
    size_t passed = results_count(p->results, result_passed),
           failed = results_count(p->results, result_failed);
    const json_t *code = json_object_get(p->run, "exit_code");
    bool complete = json_is_integer(code) && json_integer_value(code) == 0;
    print_notes(p, "problem", "Not run: ");
    if (!json_is_integer(code))
        layout_line(p->out, 0, "This run did not finish: it was interrupted, or is still going.");
    const char *word = failed ? "FAIL" : complete ? "PASS" : "INCOMPLETE";
    page_status(p, word, (int)strlen(word));
    text_printf(p->out, ": %zu passed, %zu failed, %zu skipped\n", passed, failed,
                results_count(p->results, result_skipped));
}

void report_table(const json_t *document, const report_style *style, text *out) {
    page p = {.run = json_object_get(document, "run"),
              .results = json_object_get(document, "results"),
              .style = style,
              .out = out};
    if (string_equal(json_get_text(p.run, "kind"), "check")) {
        page_verdicts(&p);
        print_devices(&p);
    } else {
        print_heading(&p);
        if (results_count(p.results, result_failed))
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
