/* Markdown for a pull request or a job's summary. */
#include "harness/analysis/times.h"
#include "harness/model/result_names.h"
#include "harness/report/comparison_words.h"
#include "harness/report/history.h"
#include "harness/report/marks.h"
#include "harness/report/markup.h"
#include "harness/report/overview_words.h"
#include "harness/report/plot.h"
#include "harness/report/report.h"
#include "harness/report/speedup_words.h"
#include "harness/report/standing_words.h"
#include "harness/report/summary.h"
#include "harness/report/total_words.h"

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

static void append_overview(text *out, arena *pool, const stored_run *run) {
    run_overview all = overview_of(pool, run);
    overview_table table = overview_tabulate(pool, run, &all);
    const char *headline = overview_headline(pool, &all);
    string_list below = {0};
    if (!table.rows.count)
        return;
    text_append(out, "### Overview\n\n");
    if (*headline)
        markup_block(out, "text", headline);
    FOR_EACH (heading, table.headings)
        markup_code_cell(out, heading);
    append_rule(out, table.headings.count, 0);
    for (size_t i = 0; i < table.rows.count && has_room(out); i++) {
        string_list cells = table.rows.items[i];
        markup_code_cell(out, cells.items[0]);
        for (size_t j = 1; j < cells.count; j++) {
            size_t place = j - FIRST_DEVICE_COLUMN;
            bool has_failed = place < all.devices.count && all.rows.items[i].cells[place].failed;
            text_printf(out, "| %s%s ", has_failed ? "❌ " : "", cells.items[j]);
        }
        text_append(out, "|\n");
    }
    text_append(out, "\n");
    ARENA_PUSH(pool, &below, table.caption);
    FOR_EACH (line, table.legend)
        ARENA_PUSH(pool, &below, line);
    markup_list(out, "", below);
}

static void append_plots(text *out, arena *pool, const stored_run *run) {
    string_list plots = plot_sweeps(pool, run);
    for (size_t i = 0; i < plots.count && has_room(out); i++)
        markup_block(out, "text", plots.items[i]);
}

static void append_row(text *out, arena *pool, const stored_result *row, speedup_kinds ratios) {
    double ns = result_time(row);
    markup_code_cell(out, result_device(pool, row));
    markup_code_cell(out, result_kernel(pool, row));
    if (result_is_users(row))
        text_append(out, "**(yours)** ");
    if (result_passed(row))
        text_append(out, "| pass ");
    else
        markup_code_cell(out, STATUS_NAMES[row->status]);
    text_printf(out, "%s| %s | %s | %s | %s | %s ", result_passed(row) ? "" : "❌ ",
                format_error(row->max_rel_error).text, format_time(ns).text,
                format_share(result_margin(row)).text, marks_rate(row).text, marks_limit(row).text);
    for (size_t i = 0; i < ratios.count; i++)
        text_printf(out, "| %s ", format_ratio(result_speedup(row, ratios.items[i])).text);
    text_printf(out, "| %s |\n", marks_letters(marks_of(row)).text);
}

/* Gives the marks that it used. */
static unsigned append_case(text *out, arena *pool, const stored_run *run, result_list ranked,
                            speedup_kinds ratios) {
    size_t shown = 0;
    unsigned marks = 0;
    if (!ranked.count)
        return marks;
    markup_code(out, result_case(pool, ranked.items[0]));
    text_append(out, "\n\n| device | kernel | verdict | error | time | ± | rate | limit ");
    for (size_t i = 0; i < ratios.count; i++)
        markup_code_cell(out, speedup_heading(pool, run, ratios.items[i]));
    text_append(out, "| ");
    append_rule(out, 3, 6 + ratios.count);
    for (; shown < ranked.count && (shown < MOST_UNFOLDED || has_room(out)); shown++) {
        append_row(out, pool, ranked.items[shown], ratios);
        marks |= marks_of(ranked.items[shown]);
    }
    text_append(out, "\n");
    markup_omitted(out, shown, ranked.count);
    markup_list(out, "", speedup_name_baselines(pool, ranked));
    return marks;
}

static void append_cases(text *out, arena *pool, const stored_run *run) {
    result_groups cases = results_by_case(pool, run->results);
    speedup_kinds ratios = speedups_shown(run);
    size_t shown = 0;
    unsigned marks = 0;
    markup_open_details(out, arena_format(pool, "%zu case%s", cases.count, plural(cases.count)),
                        run->results.count <= MOST_UNFOLDED);
    for (; shown < cases.count && has_room(out); shown++)
        marks |= append_case(out, pool, run, results_ranked(pool, cases.items[shown]), ratios);
    markup_omitted(out, shown, cases.count);
    markup_list(out, "", marks_legend(pool, run->results, marks));
    markup_close_details(out);
}

static void append_verdicts(text *out, arena *pool, const stored_run *run) {
    coverage_list all = coverage_of_run(pool, run);
    size_t shown = 0;
    text_append(out, "### Kernels\n\n");
    for (; shown < all.count && has_room(out); shown++) {
        const kernel_coverage *covered = &all.items[shown];
        text_printf(out, "%s ", markup_icon(covered->verdict));
        markup_code(out, summary_coverage_title(pool, covered));
        text_append(out, "\n\n");
        markup_list(out, "", summary_coverage_lines(pool, covered, false));
    }
    markup_omitted(out, shown, all.count);
}

static void append_points(text *out, arena *pool, const stored_run *run, const stored_result *row) {
    if (!row->history.count)
        return;
    markup_code(out, history_title(pool, row));
    text_append(out, "\n\n");
    for (size_t i = 0; i < HISTORY_COLUMNS; i++)
        text_printf(out, "| %s ", HISTORY_HEADINGS[i]);
    append_rule(out, HISTORY_COLUMNS - HISTORY_FIGURES, HISTORY_FIGURES);
    for (size_t point = 0; point < row->history.count; point++) {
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

static void append_history(text *out, arena *pool, const stored_run *run) {
    size_t shown = 0;
    text_append(out, "### History\n\n");
    for (; shown < run->results.count && has_room(out); shown++)
        append_points(out, pool, run, run->results.items[shown]);
    markup_omitted(out, shown, run->results.count);
}

static string_list list_devices(arena *pool, const stored_run *run) {
    string_list lines = {0}, notes = summary_device_notes(pool, run);
    FOR_EACH (used, run->devices) {
        const char *peaks = summary_peaks(pool, run, used);
        summary_add(pool, &lines, "%-10s %s%s%s%s", stored_device_place(pool, used), used->name,
                    used->software ? " (* software)" : "", *peaks ? "\n           " : "", peaks);
    }
    FOR_EACH (note, notes)
        ARENA_PUSH(pool, &lines, note);
    return lines;
}

void report_markdown(const stored_run *run, const report_style *style, text *out) {
    verdict_kind verdict = run_verdict(run);
    bool is_check = run->kind == RUN_KIND_CHECK;
    arena pool = {0};
    text_printf(out, "## %s tlbench %s: %s\n\n", markup_icon(verdict), VERDICT_NAMES[verdict],
                summary_totals(&pool, run));
    markup_list(out, "", standing_sentences(&pool, run));
    markup_code(out, run->command);
    text_append(out, "\n\n");
    markup_code(
        out, arena_format(&pool, "%s, %s", summary_name(&pool, run), summary_origin(&pool, run)));
    text_append(out, "\n\n");
    markup_list(out, "", summary_remarks(&pool, run));
    markup_failures(out, "Failures", run->results);
    markup_list(out, "Against the replayed run", run_note_texts(&pool, run, NOTE_DIFFERS));
    markup_list(out, TOTALS_CAPTION, total_lines(&pool, run));
    if (!is_check) {
        append_overview(out, &pool, run);
        append_plots(out, &pool, run);
    }
    markup_list(out, "Devices", list_devices(&pool, run));
    markup_list(out, "Warnings", summary_warnings(&pool, run->results, true));
    if (!is_check)
        markup_list(out, "Skipped", summary_skips(&pool, run->results));
    if (style->history)
        append_history(out, &pool, run);
    else if (is_check)
        append_verdicts(out, &pool, run);
    else if (results_count(run->results, result_skipped) < run->results.count)
        append_cases(out, &pool, run);
    arena_free(&pool);
}

static void append_section(text *out, arena *pool, const comparison_section *section) {
    size_t shown = 0, count = section->entries.count;
    bool is_quiet = section->verdict == CHANGE_SAME || section->verdict == CHANGE_INCONCLUSIVE;
    markup_open_details(out, arena_format(pool, "%s (%zu)", section->heading, count), !is_quiet);
    text_append(out, "| kernel | case | change ");
    append_rule(out, 3, 0);
    for (; shown < MIN(count, MOST_LISTED) && has_room(out); shown++) {
        const comparison_entry *entry = section->entries.items[shown];
        markup_code_cell(out, comparison_subject(pool, entry->subject));
        markup_code_cell(out, result_case(pool, entry->subject));
        markup_code_cell(out, comparison_figures(pool, entry, section->aspect));
        text_append(out, "|\n");
    }
    text_append(out, "\n");
    markup_omitted(out, shown, count);
    markup_close_details(out);
}

void report_comparison_markdown(const run_comparison *compared, const report_style *style,
                                text *out) {
    verdict_kind verdict = comparison_verdict(compared);
    arena pool = {0};
    section_list sections = comparison_sections(&pool, compared);
    (void)style;
    text_printf(out, "## %s tlbench %s %s\n\nBase: ", markup_icon(verdict), VERDICT_NAMES[verdict],
                comparison_totals(&pool, compared));
    markup_code(out, comparison_run(&pool, compared->base));
    text_append(out, "\n\nNew: ");
    markup_code(out, comparison_run(&pool, compared->newer));
    text_append(out, "\n\n");
    markup_list(out, "", comparison_remarks(&pool, compared));
    markup_failures(out, "New failures", comparison_new_failures(&pool, compared));
    FOR_EACH (section, sections)
        if (section.verdict != CHANGE_NEW_FAILURE)
            append_section(out, &pool, &section);
    arena_free(&pool);
}
