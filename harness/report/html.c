/* One offline page: the files of html/, and the data that their script draws. */
#include "base/embedded.h"
#include "base/numbering.h"
#include "harness/analysis/times.h"
#include "harness/model/result_names.h"
#include "harness/report/comparison_words.h"
#include "harness/report/failure_words.h"
#include "harness/report/html_speed.h"
#include "harness/report/marks.h"
#include "harness/report/report.h"
#include "harness/report/speedup_words.h"
#include "harness/report/standing_words.h"
#include "harness/report/summary.h"
#include "harness/report/total_words.h"
#include "harness/store/record_json.h"

#include <stdlib.h>
#include <string.h>

#define ASSETS "harness/report/html/"

/* Beyond this many results, only the summaries of failures bring their maps. */
enum { MOST_MAPS = 2000 };

/* clang-format off */
static const result_field SENT_FIELDS[] = {
    RESULT_id, RESULT_op, RESULT_dtype, RESULT_shape, RESULT_backend, RESULT_device, RESULT_kernel,
    RESULT_status, RESULT_cause, RESULT_reason, RESULT_warnings, RESULT_tier, RESULT_precision,
    RESULT_max_rel_error, RESULT_error_limit, RESULT_median_ns, RESULT_low_ns, RESULT_high_ns,
    RESULT_flops, RESULT_bytes, RESULT_bound, RESULT_limit_share, RESULT_speedup,
    RESULT_baseline_ratio, RESULT_baseline_kernel, RESULT_baseline_device, RESULT_device_name,
    RESULT_best_ratio, RESULT_software, RESULT_END};
/* clang-format on */

/* Takes over `value`. NULL becomes null. */
static void set(json_t *object, const char *name, json_t *value) {
    json_object_set_new(object, name, value ? value : json_null());
}

static json_t *lines_json(string_list lines) {
    json_t *list = json_array();
    FOR_EACH (line, lines)
        json_array_append_new(list, json_text(line));
    return list;
}

/* Results are sent as columns, {name: {"values": [...], "texts": [...]}}, in which a text is
 * its index in `texts`: names and reasons repeat thousands of times. */
typedef struct {
    const char *name;
    json_t *values, *texts;
    numbering indices;
} column;

/* Every row puts the same columns in the same order, after setting `next` to 0. */
typedef struct {
    ARRAY(column) columns;
    size_t next;
} sheet;

/* Takes over `value`, which may be NULL. */
static void put(sheet *s, const char *name, json_t *value) {
    if (s->next == s->columns.count)
        ARRAY_PUSH(&s->columns, (column){name, json_array(), .texts = json_array()});
    column *c = &s->columns.items[s->next++];
    if (json_is_string(value)) {
        size_t index =
            numbering_add(&c->indices, json_string_value(value), json_string_length(value));
        if (index == json_array_size(c->texts))
            json_array_append(c->texts, value);
        json_decref(value);
        value = json_integer((json_int_t)index);
    }
    json_array_append_new(c->values, value ? value : json_null());
}

/* `row` may be NULL. */
static void put_fields(sheet *s, const stored_result *row, const result_field *fields) {
    for (; *fields != RESULT_END; fields++)
        put(s, RESULT_TYPE.fields[*fields].name,
            row ? field_json(&RESULT_TYPE, row, *fields) : NULL);
}

static void put_names(sheet *s, arena *pool, const stored_result *row) {
    put(s, "case", json_text(result_case(pool, row)));
    put(s, "label", json_text(result_kernel(pool, row)));
    put(s, "place", json_text(result_place(pool, row)));
}

static json_t *sheet_finish(sheet *s) {
    json_t *all = json_object();
    FOR_EACH (c, s->columns) {
        set(all, c.name, json_pack("{so so}", "values", c.values, "texts", c.texts));
        numbering_free(&c.indices);
    }
    free(s->columns.items);
    return all;
}

/* Each point as [run, passed, median, low, high, error]; nothing for this run alone. */
static json_t *compact_history(const stored_result *row) {
    if (row->history.count <= 1)
        return NULL;
    json_t *points = json_array();
    FOR_EACH (point, row->history)
        json_array_append_new(points,
                              json_pack("[I i o? o? o? o?]", (json_int_t)point.run,
                                        point.status == STATUS_PASS, json_real(point.median_ns),
                                        json_real(point.low_ns), json_real(point.high_ns),
                                        json_real(point.max_rel_error)));
    return points;
}

static json_t *map_json(const stored_result *row) {
    return row->error_map.cells.count ? record_json(&MAP_TYPE, &row->error_map) : NULL;
}

static void put_result(sheet *s, const stored_result *row, size_t case_index, size_t *maps) {
    arena pool = {0};
    s->next = 0;
    put_fields(s, row, SENT_FIELDS);
    put_names(s, &pool, row);
    put(s, "case_index", json_integer((json_int_t)case_index));
    put(s, "yours", json_integer(result_is_users(row)));
    put(s, "by_arithmetic", json_integer(result_counts_arithmetic(row)));
    put(s, "marks", json_text(marks_letters(marks_of(row)).text));
    put(s, "history", compact_history(row));
    put(s, "command", result_failed(row) ? json_text(result_command(&pool, row)) : NULL);
    put_fields(s, result_passed(row) ? NULL : row, RESULT_FIELDS(RESULT_detail));
    put(s, "map", row->error_map.cells.count && (*maps)++ < MOST_MAPS ? map_json(row) : NULL);
    arena_free(&pool);
}

static json_t *result_columns(arena *pool, result_list rows) {
    result_groups cases = results_by_case(pool, rows);
    sheet s = {0};
    size_t maps = 0;
    for (size_t i = 0; i < cases.count; i++)
        FOR_EACH (row, cases.items[i])
            put_result(&s, row, i, &maps);
    return sheet_finish(&s);
}

static json_t *example_json(arena *pool, const stored_result *row) {
    return json_pack("{so so so so?}", "case", json_text(result_case(pool, row)), "reason",
                     json_text(row->reason), "detail", json_text(row->detail), "map",
                     map_json(row));
}

static json_t *failure_json(arena *pool, const failure_group *failure) {
    const stored_result *row = failure->example;
    json_t *entry = example_json(pool, failure->shown);
    set(entry, "kernel", json_text(row->kernel));
    set(entry, "builtin", json_boolean(row->builtin));
    set(entry, "place", json_text(result_place(pool, row)));
    set(entry, "status", json_text(STATUS_NAMES[row->status]));
    set(entry, "cause", json_text(cause_format(&row->cause).text));
    set(entry, "extent", json_text(failure_extent(pool, failure)));
    set(entry, "hint", json_text(failure->hint));
    set(entry, "command", json_text(failure_command(pool, failure)));
    set(entry, "shrunk", json_boolean(failure->shown != row));
    if (failure_changed_shape(failure))
        set(entry, "original", example_json(pool, row));
    if (failure->widest != failure->shown)
        set(entry, "widest", example_json(pool, failure->widest));
    return entry;
}

static json_t *failures_json(arena *pool, result_list rows) {
    failure_list failures = failures_group(pool, rows);
    json_t *list = json_array();
    FOR_EACH (failure, failures)
        json_array_append_new(list, failure_json(pool, &failure));
    return list;
}

static json_t *verdicts_json(arena *pool, const stored_run *run) {
    coverage_list all = coverage_of_run(pool, run);
    json_t *list = json_array();
    FOR_EACH (covered, all)
        json_array_append_new(
            list, json_pack("{ss so so}", "word", VERDICT_NAMES[covered.verdict], "title",
                            json_text(summary_coverage_title(pool, &covered)), "lines",
                            lines_json(summary_coverage_lines(pool, &covered, true))));
    return list;
}

static json_t *devices_json(arena *pool, const stored_run *run) {
    json_t *list = json_array();
    FOR_EACH (used, run->devices) {
        json_t *entry = record_json(&DEVICE_TYPE, used);
        set(entry, "place", json_text(stored_device_place(pool, used)));
        set(entry, "peaks", json_text(summary_peaks(pool, run, used)));
        json_array_append_new(list, entry);
    }
    return list;
}

static json_t *ratios_json(arena *pool, const stored_run *run) {
    speedup_kinds shown = speedups_shown(run);
    json_t *list = json_array();
    for (size_t i = 0; i < shown.count; i++) {
        speedup_kind kind = shown.items[i];
        result_field field = kind == SPEEDUP_OVER_BASELINE ? RESULT_baseline_ratio
                             : kind == SPEEDUP_OVER_BEST   ? RESULT_best_ratio
                                                           : RESULT_speedup;
        json_array_append_new(list,
                              json_pack("{ss so}", "key", RESULT_TYPE.fields[field].name, "heading",
                                        json_text(speedup_heading(pool, run, kind))));
    }
    return list;
}

static json_t *sums_json(arena *pool, const stored_run *run) {
    json_t *list = json_array();
    FOR_EACH (total, run->totals)
        json_array_append_new(list,
                              json_pack("{so so so}", "title", json_text(total_title(pool, &total)),
                                        "place", json_text(total_where(pool, &total)), "words",
                                        json_text(total_words(pool, &total))));
    return list;
}

static json_t *marks_json(void) {
    json_t *meanings = json_object();
    for (size_t i = 0; i < MARK_COUNT; i++)
        set(meanings, MARKS[i].letter, json_string(MARKS[i].meaning));
    return meanings;
}

static void append_assets(text *out, const char *extension) {
    for (const embedded_file *file = EMBEDDED_FILES; file->path; file++)
        if (string_starts_with(file->path, ASSETS) && string_ends_with(file->path, extension))
            text_append(out, file->data);
}

/* Fills the template's {{style}}, {{data}} and {{script}}. Releases `data`. */
static void write_page(json_t *data, text *out) {
    const char *rest = embedded_find(ASSETS "page.html")->data;
    for (const char *gap; (gap = strstr(rest, "{{")); rest = strstr(gap, "}}") + 2) {
        text_append_bytes(out, rest, (size_t)(gap - rest));
        if (string_starts_with(gap, "{{data}}"))
            report_inert_json(data, JSON_COMPACT | JSON_REAL_PRECISION(6), out);
        else
            append_assets(out, string_starts_with(gap, "{{style}}") ? ".css" : ".js");
    }
    text_append(out, rest);
    json_decref(data);
}

void report_html(const stored_run *run, const report_style *style, text *out) {
    arena pool = {0};
    json_t *data = json_pack("{ss}", "kind", "run");
    (void)style;
    set(data, "ratios", ratios_json(&pool, run));
    set(data, "verdict", json_text(VERDICT_NAMES[run_verdict(run)]));
    set(data, "title", json_text(summary_name(&pool, run)));
    set(data, "totals", json_text(summary_totals(&pool, run)));
    set(data, "standings", lines_json(standing_sentences(&pool, run)));
    set(data, "overview", html_overview(&pool, run));
    set(data, "sweeps", html_sweeps(&pool, run));
    set(data, "command", json_text(run->command));
    set(data, "origin", json_pack("[o]", json_text(summary_origin(&pool, run))));
    set(data, "remarks", lines_json(summary_remarks(&pool, run)));
    set(data, "differences", lines_json(run_note_texts(&pool, run, NOTE_DIFFERS)));
    set(data, "failures", failures_json(&pool, run->results));
    set(data, "verdicts", verdicts_json(&pool, run));
    if (run->totals.count)
        set(data, "sums", sums_json(&pool, run));
    set(data, "devices", devices_json(&pool, run));
    set(data, "device_notes", lines_json(summary_device_notes(&pool, run)));
    set(data, "warnings", lines_json(summary_warnings(&pool, run->results, true)));
    set(data, "skips", lines_json(summary_skips(&pool, run->results)));
    set(data, "legend", lines_json(marks_legend(&pool, run->results, 0)));
    set(data, "marks", marks_json());
    set(data, "runs", field_json(&RUN_TYPE, run, RUN_history));
    set(data, "columns", result_columns(&pool, run->results));
    write_page(data, out);
    arena_free(&pool);
}

static void put_entry(sheet *s, const comparison_entry *entry) {
    arena pool = {0};
    s->next = 0;
    put_fields(s, entry->subject,
               RESULT_FIELDS(RESULT_op, RESULT_dtype, RESULT_device, RESULT_kernel));
    put(s, "verdict", json_text(CHANGE_NAMES[entry->verdict]));
    put(s, "gates", json_boolean(entry->gates));
    put(s, "base_ns", json_real(entry->ratio.first_ns));
    put(s, "new_ns", json_real(entry->ratio.second_ns));
    put(s, "ratio", json_real(entry->ratio.value));
    put(s, "ratio_low", json_real(entry->ratio.low));
    put(s, "ratio_high", json_real(entry->ratio.high));
    put_names(s, &pool, entry->subject);
    put_fields(s, entry->newer, RESULT_FIELDS(RESULT_status, RESULT_cause));
    put(s, "figures", json_text(comparison_figures(&pool, entry, ASPECT_VERDICT)));
    put(s, "error_grew",
        entry->error_grew ? json_text(comparison_figures(&pool, entry, ASPECT_ERROR)) : NULL);
    put(s, "limit_loosened",
        entry->limit_loosened ? json_text(comparison_figures(&pool, entry, ASPECT_LIMITS)) : NULL);
    arena_free(&pool);
}

void report_comparison_html(const run_comparison *compared, const report_style *style, text *out) {
    arena pool = {0};
    json_t *data = json_pack("{ss ss}", "kind", "comparison", "title", "Comparison");
    string_list origin = {0};
    sheet s = {0};
    (void)style;
    summary_add(&pool, &origin, "Base: %s", comparison_run(&pool, compared->base));
    summary_add(&pool, &origin, "New: %s", comparison_run(&pool, compared->newer));
    FOR_EACH (entry, compared->entries)
        put_entry(&s, entry);
    set(data, "remarks", lines_json(comparison_remarks(&pool, compared)));
    set(data, "threshold", json_real(compared->threshold));
    set(data, "origin", lines_json(origin));
    set(data, "verdict", json_text(VERDICT_NAMES[comparison_verdict(compared)]));
    set(data, "totals", json_text(comparison_totals(&pool, compared)));
    set(data, "failures", failures_json(&pool, comparison_new_failures(&pool, compared)));
    set(data, "columns", sheet_finish(&s));
    write_page(data, out);
    arena_free(&pool);
}
