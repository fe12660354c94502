/* From a run or a comparison to its report, in the format that was asked for. */
#include "harness/cli/cli.h"

#include "base/file.h"
#include "base/printable.h"
#include "base/shareable.h"
#include "harness/report/comparison.h"
#include "harness/report/filter.h"
#include "harness/report/speedups.h"
#include "harness/store/history.h"

#include <stdlib.h>
#include <unistd.h>

/* A page that nobody asked a history of gets a shorter one, the more results it has. */
enum { MOST_RUNS = 30, PAGE_POINTS = 60000, LEAST_PAGE_RUNS = 3 };

static const struct format {
    const char *name;
    report_writer *run, *comparison;
} FORMATS[] = {
    {"table", report_table, report_comparison_table},
    {"json", report_json, report_json},
    {"csv", report_csv, report_comparison_csv},
    {"markdown", report_markdown, report_comparison_markdown},
    {"junit", report_junit, report_comparison_junit},
    {"html", report_html, report_comparison_html},
};
enum { PLAIN_FORMATS = 2 /* the first, which every command has */ };

static const struct format *format_of(const options *o) {
    for (const struct format *f = FORMATS; f < FORMATS + COUNT_OF(FORMATS); f++)
        if (!o->format || string_equal(o->format, f->name))
            return f;
    return NULL;
}

bool cli_check_format(const options *o, tl_error *err) {
    const struct format *chosen = format_of(o);
    const char *names[COUNT_OF(FORMATS)];
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        names[i] = FORMATS[i].name;
    if (!chosen)
        return error_unknown_name(err, "format", o->format, names, COUNT_OF(names));
    if (o->history && chosen->run == report_junit)
        return error_set(err, "--format junit cannot hold a history");
    bool reports = o->id == VERB_RUN || o->id == VERB_CHECK || o->id == VERB_REPLAY ||
                   o->id == VERB_REPORT || o->id == VERB_COMPARE || o->id == VERB_MERGE ||
                   (o->id == VERB_TUNE && !o->print_defines);
    return chosen < FORMATS + PLAIN_FORMATS || (reports && !o->dry_run) ||
           error_set(err, "--format %s is for results; %s gives table or json", o->format,
                     reports ? "--dry-run" : "this command");
}

/* On standard error, which the runner reads too, so that the report stays whole. `report` shows
 * what has been annotated already. */
static void annotate(const options *o, report_writer *writer, const json_t *document) {
    text lines = {0};
    if (actions_are_running() && o->id != VERB_REPORT && o->id != VERB_TUNE)
        writer(document, &(report_style){0}, &lines);
    fputs(text_string(&lines), stderr);
    text_free(&lines);
}

static int write_document(const options *o, report_writer *writer, json_t *document, int code) {
    const char *plain = getenv("NO_COLOR"), *terminal = getenv("TERM");
    report_style style = {.verbose = o->verbose,
                          .history = o->history,
                          .colour = !o->output && isatty(STDOUT_FILENO) && !(plain && *plain) &&
                                    !(terminal && string_equal(terminal, "dumb"))};
    text out = {0};
    writer(document, &style, &out);
    json_decref(document);
    return cli_write(o, &out, code);
}

/* A document that was filtered has its ratios already, from results that it may have lost. A
 * run's plain JSON has no speed-ups. */
static bool add_ratios(const options *o, json_t *document, bool will_filter, tl_error *err) {
    static const char *const PLACES[] = {"backend", "device", NULL};
    json_t *run = json_object_get(document, "run"), *rows = json_object_get(document, "results");
    bool was_filtered = json_object_get(run, "filter") != NULL;
    if (o->baseline && !filter_check_name(rows, PLACES, o->baseline, err))
        return error_prefix(err, "--baseline");
    if (o->baseline)
        json_object_set_new(run, "speedup_over", json_text(o->baseline));
    if (!was_filtered)
        speedups_over_baselines(rows);
    const char *place = json_get_text(run, "speedup_over");
    if (o->baseline || (!was_filtered && (will_filter || !cli_wants_json(o))))
        speedups_over_place(rows, *place ? place : "cpu");
    return true;
}

/* The database that the operand names, else the usual one; NULL if there is none. */
static store *open_past(const options *o, tl_error *err) {
    bool names_file =
        o->id == VERB_REPORT && o->operands.count && file_exists(o->operands.items[0]);
    store *db = names_file ? store_open_for_reading(o->operands.items[0], err) : NULL;
    return db ? db : store_open_for_reading(cli_database(o), err);
}

static bool add_history(const options *o, json_t *document, tl_error *err) {
    size_t results = MAX(json_array_size(json_object_get(document, "results")), 1),
           affordable = MAX(PAGE_POINTS / results, LEAST_PAGE_RUNS);
    if (!o->history && format_of(o)->run != report_html)
        return true;
    store *db = open_past(o, err);
    bool ok = db && store_add_history(db, document,
                                      o->history ? MOST_RUNS : MIN(affordable, MOST_RUNS), err);
    store_close(db);
    return ok || !o->history || error_prefix(err, "--history");
}

int cli_write_run(const options *o, json_t *document, int code) {
    const char *op = o->op;
    result_filter filter = {0};
    tl_error err;
    if (o->id == VERB_REPORT)
        filter = (result_filter){.ops = {.items = &op, .count = op != NULL},
                                 .dtypes = o->dtypes,
                                 .kernels = o->kernels,
                                 .statuses = o->statuses,
                                 .backends = o->backends,
                                 .devices = o->devices,
                                 .sets = o->sets};
    if (!add_ratios(o, document, !filter_is_empty(&filter), &err) ||
        !filter_apply(document, &filter, &err) || !add_history(o, document, &err)) {
        json_decref(document);
        return cli_fail(EXIT_USAGE, &err);
    }
    annotate(o, report_annotations, document);
    return write_document(o, format_of(o)->run, document, code);
}

int cli_write_comparison(const options *o, json_t *document, int code) {
    annotate(o, report_comparison_annotations, document);
    return write_document(o, format_of(o)->comparison, document, code);
}

int cli_write_builds(const options *o, json_t *builds, text *table, int code) {
    shareable_json(builds);
    json_t *document = report_builds_as_run(json_object_get(builds, "builds"), o->typed, code);
    report_writer *writer = format_of(o)->run;
    annotate(o, report_annotations, document);
    code =
        writer == report_table
            ? cli_write(o, table, code)
            : write_document(o, writer, json_incref(cli_wants_json(o) ? builds : document), code);
    text_free(table);
    json_decref(document);
    json_decref(builds);
    return code;
}
