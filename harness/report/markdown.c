/* Markdown for a pull request or a job's summary. */
#include "harness/report/comparison.h"
#include "harness/report/coverage.h"
#include "harness/report/diagnoses.h"
#include "harness/report/history.h"
#include "harness/report/marks.h"
#include "harness/report/markup.h"
#include "harness/report/overview.h"
#include "harness/report/results.h"
#include "harness/report/speedups.h"
#include "harness/report/summary.h"

enum { MOST_UNFOLDED = 30 /* results */, MOST_LISTED = 50 };

static bool has_room(const text *out) {
    return out->length < MARKUP_BUDGET;
}

static void append_rule(text *out, size_t left, size_t right) {
    text_append(out, "|\n");
    for (size_t i = 0; i < left + right; i++)
        text_append(out, i < left ? "|---" : "|--:");
    text_append(out, "|\n");
}

static void append_overview(text *out, const json_t *run, const json_t *rows) {
    json_t *overview = overview_make(run, rows);
    const json_t *table = json_object_get(overview, "rows");
    if (json_array_size(json_array_get(table, 0)) > 1) {
        text_append(out, "### Overview\n\n");
        for (size_t i = 0; i < json_array_size(table) && has_room(out); i++) {
            const json_t *cells = json_array_get(table, i);
            for (size_t j = 0; j < json_array_size(cells); j++) {
                const char *cell = json_string_value(json_array_get(cells, j));
                if (i && j)
                    text_printf(out, "| %s%s ", string_ends_with(cell, "FAIL") ? "❌ " : "", cell);
                else
                    markup_code_cell(out, cell);
            }
            if (i)
                text_append(out, "|\n");
            else
                append_rule(out, json_array_size(cells), 0);
        }
        text_append(out, "\n");
        markup_block(out, "text", json_get_text(overview, "caption"));
    }
    json_decref(overview);
}

static void append_row(text *out, arena *pool, const json_t *row, ratio_columns ratios) {
    double ns = json_result_time(row);
    markup_code_cell(out, result_device(pool, row));
    markup_code_cell(out, result_kernel(pool, row));
    if (json_result_passed(row))
        text_append(out, "| pass ");
    else
        markup_code_cell(out, json_get_text(row, "status"));
    text_printf(out, "%s| %s | %s | %s | %s | %s ", json_result_passed(row) ? "" : "❌ ",
                format_error(json_get_number(row, "max_rel_error")).text, format_time(ns).text,
                format_share(result_margin(row)).text,
                format_rate(json_get_number(row, "flops"), json_get_number(row, "bytes"), ns).text,
                marks_limit(row).text);
    for (size_t i = 0; i < ratios.count; i++)
        text_printf(out, "| %s ", format_ratio(json_get_number(row, ratios.items[i].key)).text);
    text_printf(out, "| %s |\n", marks_letters(marks_of(row)).text);
}

/* Gives the marks that it used. */
static unsigned append_case(text *out, arena *pool, const json_t *group, ratio_columns ratios) {
    json_t *rows = results_ranked(group);
    size_t shown = 0, count = json_array_size(rows);
    unsigned marks = 0;
    if (count) {
        markup_code(out, result_case(pool, json_array_get(rows, 0)));
        text_append(out, "\n\n| device | kernel | verdict | error | time | ± | rate | limit ");
        for (size_t i = 0; i < ratios.count; i++)
            markup_code_cell(out, ratios.items[i].heading);
        text_append(out, "| ");
        append_rule(out, 3, 6 + ratios.count);
        for (; shown < count && (shown < MOST_UNFOLDED || has_room(out)); shown++) {
            append_row(out, pool, json_array_get(rows, shown), ratios);
            marks |= marks_of(json_array_get(rows, shown));
        }
        text_append(out, "\n");
        markup_omitted(out, shown, count);
        markup_list(out, "", speedups_name_baselines(rows));
    }
    json_decref(rows);
    return marks;
}

static void append_cases(text *out, arena *pool, const json_t *run, const json_t *rows) {
    json_t *cases = results_by_case(rows);
    ratio_columns ratios = speedups_columns(pool, run, rows);
    size_t shown = 0, count = json_array_size(cases);
    unsigned marks = 0;
    markup_open_details(out, arena_format(pool, "%zu case%s", count, plural(count)),
                        json_array_size(rows) <= MOST_UNFOLDED);
    for (; shown < count && has_room(out); shown++)
        marks |= append_case(out, pool, json_array_get(cases, shown), ratios);
    markup_omitted(out, shown, count);
    markup_list(out, "", marks_legend(rows, marks));
    markup_close_details(out);
    json_decref(cases);
}

static void append_verdicts(text *out, json_t *verdicts) {
    size_t shown = 0, count = json_array_size(verdicts);
    text_append(out, "### Kernels\n\n");
    for (; shown < count && has_room(out); shown++) {
        const json_t *verdict = json_array_get(verdicts, shown);
        text_printf(out, "%s ", markup_icon(json_get_text(verdict, "word")));
        markup_code(out, json_get_text(verdict, "title"));
        text_append(out, "\n\n");
        markup_list(out, "", json_incref(json_object_get(verdict, "lines")));
    }
    markup_omitted(out, shown, count);
    json_decref(verdicts);
}

static void append_points(text *out, arena *pool, const json_t *run, const json_t *row) {
    size_t count = json_array_size(json_object_get(row, "history"));
    if (!count)
        return;
    markup_code(out, arena_format(pool, "%s on %s: %s", result_kernel(pool, row),
                                  result_place(pool, row), result_case(pool, row)));
    text_append(out, "\n\n");
    for (size_t i = 0; i < HISTORY_COLUMNS; i++)
        text_printf(out, "| %s ", HISTORY_HEADINGS[i]);
    append_rule(out, HISTORY_COLUMNS - HISTORY_FIGURES, HISTORY_FIGURES);
    for (size_t point = 0; point < count; point++) {
        const char *cells[HISTORY_COLUMNS];
        history_cells(pool, run, row, point, cells);
        for (size_t i = 0; i < HISTORY_COLUMNS; i++) {
            if (i < HISTORY_COLUMNS - HISTORY_FIGURES)
                markup_code_cell(out, cells[i]);
            else
                text_printf(out, "| %s ", cells[i]);
        }
        text_append(out, "|\n");
    }
    text_append(out, "\n");
}

static void append_history(text *out, arena *pool, const json_t *run, const json_t *rows) {
    size_t shown = 0;
    text_append(out, "### History\n\n");
    for (; shown < json_array_size(rows) && has_room(out); shown++)
        append_points(out, pool, run, json_array_get(rows, shown));
    markup_omitted(out, shown, json_array_size(rows));
}

static json_t *list_devices(arena *pool, const json_t *run, const json_t *rows) {
    const json_t *devices = json_object_get(run, "devices");
    json_t *list = json_array(), *notes = summary_device_notes(run, rows);
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *device = json_array_get(devices, i);
        const char *peaks = summary_peaks(pool, device, rows);
        summary_add(list, "%-10s %s%s%s%s", result_place(pool, device),
                    json_get_text(device, "name"),
                    json_get_flag(device, "software") ? " (* software)" : "",
                    *peaks ? "\n           " : "", peaks);
    }
    json_array_extend(list, notes);
    json_decref(notes);
    return list;
}

void report_markdown(const json_t *document, const report_style *style, text *out) {
    const json_t *run = json_object_get(document, "run"),
                 *rows = json_object_get(document, "results");
    const char *verdict = summary_verdict(run, rows);
    bool is_check = string_equal(json_get_text(run, "kind"), "check");
    arena pool = {0};
    text_printf(out, "## %s tlbench %s: %s\n\n", markup_icon(verdict), verdict,
                summary_totals(&pool, run, rows));
    markup_code(out, json_get_text(run, "command"));
    text_append(out, "\n\n");
    markup_code(
        out, arena_format(&pool, "%s, %s", summary_name(&pool, run), summary_origin(&pool, run)));
    text_append(out, "\n\n");
    markup_list(out, "", summary_remarks(run, rows));
    markup_failures(out, "Failures", failures_summarise(rows));
    markup_list(out, "Against the replayed run", summary_notes(run, "differs"));
    if (!is_check)
        append_overview(out, run, rows);
    markup_list(out, "Devices", list_devices(&pool, run, rows));
    markup_list(out, "Warnings", summary_warnings(rows, true));
    if (!is_check)
        markup_list(out, "Skipped", summary_skips(rows));
    if (style->history)
        append_history(out, &pool, run, rows);
    else if (is_check)
        append_verdicts(out, coverage_summarise_all(run, rows));
    else if (results_count(rows, json_result_skipped) < json_array_size(rows))
        append_cases(out, &pool, run, rows);
    arena_free(&pool);
}

static void append_section(text *out, arena *pool, const json_t *section) {
    const json_t *entries = json_object_get(section, "entries");
    const char *key = json_get_text(section, "key");
    size_t shown = 0, count = json_array_size(entries);
    bool is_quiet = string_equal(key, "same") || string_equal(key, "inconclusive");
    markup_open_details(
        out, arena_format(pool, "%s (%zu)", json_get_text(section, "heading"), count), !is_quiet);
    text_append(out, "| kernel | case | change ");
    append_rule(out, 3, 0);
    for (; shown < MIN(count, MOST_LISTED) && has_room(out); shown++) {
        const json_t *entry = json_array_get(entries, shown);
        markup_code_cell(out, comparison_subject(pool, entry));
        markup_code_cell(out, result_case(pool, entry));
        markup_code_cell(out, comparison_figures(pool, entry, key));
        text_append(out, "|\n");
    }
    text_append(out, "\n");
    markup_omitted(out, shown, count);
    markup_close_details(out);
}

void report_comparison_markdown(const json_t *document, const report_style *style, text *out) {
    const char *verdict = comparison_verdict(document);
    json_t *sections = comparison_sections(document);
    arena pool = {0};
    (void)style;
    text_printf(out, "## %s tlbench %s %s\n\nBase: ", markup_icon(verdict), verdict,
                comparison_totals(&pool, document));
    markup_code(out, comparison_run(&pool, document, "base"));
    text_append(out, "\n\nNew: ");
    markup_code(out, comparison_run(&pool, document, "new"));
    text_append(out, "\n\n");
    markup_list(out, "", comparison_remarks(document));
    markup_failures(out, "New failures", comparison_failures(document));
    for (size_t i = 0; i < json_array_size(sections); i++)
        if (!string_equal(json_get_text(json_array_get(sections, i), "key"), "new_failure"))
            append_section(out, &pool, json_array_get(sections, i));
    json_decref(sections);
    arena_free(&pool);
}
