#include "harness/commands/render.h"

#include "harness/commands/run_context.h"
#include "harness/report/compiled.h"
#include "harness/report/explanation.h"
#include "harness/report/inventory.h"
#include "harness/report/listing.h"
#include "harness/report/preview.h"
#include "harness/report/winners.h"

/* A page that nobody asked a history of gets a shorter one, the more results it has. */
enum { PAGE_POINTS = 60000, LEAST_PAGE_RUNS = 3 };

static const struct {
    const char *name;
    report_writer *run;
    comparison_writer *compared;
} FORMATS[FORMAT_COUNT] = {
    [FORMAT_TABLE] = {"table", report_table, report_comparison_table},
    [FORMAT_JSON] = {"json", report_json, report_comparison_json},
    [FORMAT_CSV] = {"csv", report_csv, report_comparison_csv},
    [FORMAT_MARKDOWN] = {"markdown", report_markdown, report_comparison_markdown},
    [FORMAT_JUNIT] = {"junit", report_junit, report_comparison_junit},
    [FORMAT_HTML] = {"html", report_html, report_comparison_html},
};

bool report_format_parse(const char *name, report_format *out, tl_error *err) {
    const char *names[FORMAT_COUNT];
    for (*out = 0; *out < FORMAT_COUNT; ++*out)
        if (string_equal(names[*out] = FORMATS[*out].name, name))
            return true;
    return error_unknown_name(err, "format", name, names, FORMAT_COUNT);
}

static void add_page_history(command_outcome *outcome) {
    size_t results = MAX(outcome->run->results.count, 1),
           affordable = MAX(PAGE_POINTS / results, LEAST_PAGE_RUNS);
    tl_error ignored; /* the page is whole without it */
    context_add_history(outcome, MIN(affordable, LONGEST_HISTORY), &ignored);
}

/* Works on a copy, so that no format leaves a trace in the next. A run's plain JSON has no
 * speed-ups over a device. */
static void render_run(const command_outcome *outcome, report_format format,
                       const report_style *style, text *out) {
    command_outcome shown = {.places.database = outcome->places.database,
                             .earlier_runs = outcome->earlier_runs};
    shown.run = record_copy(&shown.pool, &RUN_TYPE, outcome->run);
    shown.run->results = (result_list){0};
    FOR_EACH (row, outcome->run->results)
        ARENA_PUSH(&shown.pool, &shown.run->results, record_copy(&shown.pool, &RESULT_TYPE, row));
    context_add_speedups(&shown, format != FORMAT_JSON);
    if (format == FORMAT_HTML && !style->history)
        add_page_history(&shown);
    FORMATS[format].run(shown.run, style, out);
    outcome_free(&shown);
}

static void render_builds_as_run(const command_outcome *outcome, report_writer *writer,
                                 const report_style *style, text *out) {
    arena pool = {0};
    writer(report_compiled_as_run(&pool, &outcome->builds, outcome->exit_code), style, out);
    arena_free(&pool);
}

static void render_builds(const command_outcome *outcome, report_format format,
                          const report_style *style, text *out) {
    if (format == FORMAT_TABLE)
        report_compiled_table(&outcome->builds, style, out);
    else if (format == FORMAT_JSON)
        report_json_member("builds", report_compiled_value(&outcome->builds), out);
    else
        render_builds_as_run(outcome, FORMATS[format].run, style, out);
}

void outcome_render(const command_outcome *outcome, report_format format, const report_style *style,
                    text *out) {
    bool as_json = format == FORMAT_JSON;
    switch (outcome->kind) {
    case OUTCOME_NOTHING: break;
    case OUTCOME_RUN:
    case OUTCOME_STORED_RUN: render_run(outcome, format, style, out); break;
    case OUTCOME_COMPARISON: FORMATS[format].compared(outcome->compared, style, out); break;
    case OUTCOME_BUILDS: render_builds(outcome, format, style, out); break;
    case OUTCOME_EXPLANATION:
        if (as_json || format == FORMAT_HTML)
            (as_json ? report_explanation_json : report_explanation_html)(outcome->explained, out);
        else
            report_explanation_table(outcome->explained, style, out);
        break;
    case OUTCOME_PREVIEW:
        if (as_json)
            report_preview_json(&outcome->preview, out);
        else
            report_preview_table(&outcome->preview, style, out);
        break;
    case OUTCOME_WINNERS:
        (as_json ? report_winners_json : report_winners_defines)(&outcome->winners, out);
        break;
    case OUTCOME_LISTING:
        if (as_json)
            report_listing_json(&outcome->list, out);
        else
            report_listing_table(&outcome->list, style, out);
        break;
    case OUTCOME_INVENTORY:
        (as_json ? report_inventory_json : report_inventory_table)(&outcome->inventory, out);
        break;
    case OUTCOME_CHECKUP:
        (as_json ? report_checkup_json : report_checkup_table)(&outcome->checkup, out);
        break;
    case OUTCOME_TEXT: text_append(out, outcome->contents); break;
    }
}

void outcome_annotate(const command_outcome *outcome, text *out) {
    const report_style plain = {0};
    /* A candidate's failure need not be its file's. */
    if (outcome->kind == OUTCOME_RUN && outcome->run->kind != RUN_KIND_TUNE)
        report_annotations(outcome->run, &plain, out);
    else if (outcome->kind == OUTCOME_COMPARISON)
        report_comparison_annotations(outcome->compared, &plain, out);
    else if (outcome->kind == OUTCOME_BUILDS)
        render_builds_as_run(outcome, report_annotations, &plain, out);
}
