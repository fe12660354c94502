/* Comma-separated values, one line a result. In each table, new columns go last. */
#include "base/printable.h"
#include "harness/analysis/totals.h"
#include "harness/report/comparison_words.h"
#include "harness/report/history.h"
#include "harness/report/report.h"
#include "harness/store/record_json.h"

#include <math.h>
#include <string.h>

/* clang-format off */
static const result_field RUN_COLUMNS[] = {
    RESULT_run_id, RESULT_id, RESULT_op, RESULT_dtype, RESULT_shape, RESULT_pattern, RESULT_seed,
    RESULT_kernel, RESULT_tier, RESULT_precision, RESULT_backend, RESULT_device, RESULT_device_name,
    RESULT_sanitizer, RESULT_status, RESULT_reason, RESULT_max_rel_error, RESULT_error_limit,
    RESULT_correlation, RESULT_median_ns, RESULT_low_ns, RESULT_high_ns, RESULT_min_ns,
    RESULT_cache, RESULT_noisy, RESULT_flops, RESULT_bytes, RESULT_bound, RESULT_limit_share,
    RESULT_speedup, RESULT_baseline_ratio, RESULT_baseline_kernel, RESULT_baseline_device,
    RESULT_pinned, RESULT_tuned, RESULT_warnings, RESULT_reproduce, RESULT_params,
    RESULT_case_options, RESULT_END};
/* clang-format on */

/* Each of these appends one cell and a comma. */

/* A spreadsheet would run what starts like a formula, unless an apostrophe comes first. */
static void append_text(text *out, const char *string) {
    text plain = {0};
    printable_append(&plain, string, strlen(string), true);
    const char *first = text_string(&plain) + strspn(text_string(&plain), " \n");
    text_append(out, *first && strchr("=+-@\t", *first) ? "\"'" : "\"");
    for (const char *c = text_string(&plain); *c; c++)
        text_append_bytes(out, *c == '"' ? "\"\"" : c, *c == '"' ? 2 : 1);
    text_append(out, "\",");
    text_free(&plain);
}

static void append_text_if_any(text *out, const char *string) {
    if (string && *string)
        append_text(out, string);
    else
        text_append(out, ",");
}

static void append_real(text *out, double value) {
    text_printf(out, isfinite(value) ? "%.15g," : ",", value);
}

static void append_integer(text *out, long long value) {
    text_printf(out, "%lld,", value);
}

/* A cell has what the JSON has there. `row` may be NULL. */
static void append_field(text *out, const stored_result *row, result_field field) {
    json_t *value = row ? field_json(&RESULT_TYPE, row, field) : NULL;
    text nested = {0};
    if (json_is_string(value)) {
        append_text(out, json_string_value(value));
    } else if (json_is_object(value) || json_is_array(value)) {
        json_append(&nested, value, JSON_COMPACT);
        append_text(out, text_string(&nested));
    } else if (json_is_integer(value) || json_is_boolean(value)) {
        append_integer(out, json_is_true(value) ? 1 : json_integer_value(value));
    } else {
        append_real(out, json_is_real(value) ? json_real_value(value) : NAN);
    }
    text_free(&nested);
    json_decref(value);
}

static void append_fields(text *out, const stored_result *row, const result_field *fields) {
    for (; *fields != RESULT_END; fields++)
        append_field(out, row, *fields);
}

static void append_names(text *out, const result_field *fields) {
    for (; *fields != RESULT_END; fields++)
        text_printf(out, "%s,", RESULT_TYPE.fields[*fields].name);
}

static void end_line(text *out) {
    out->length--;
    text_append(out, "\n");
}

static void append_point(text *out, const past_run *then, const history_point *point) {
    text_printf(out, then->id ? "%lld," : ",", (long long)then->id);
    append_text_if_any(out, then->started_at);
    append_text_if_any(out, then->git_commit);
    append_text_if_any(out, then->label);
    append_text(out, STATUS_NAMES[point->status]);
    append_real(out, point->max_rel_error);
    append_real(out, point->median_ns);
    append_real(out, point->low_ns);
    append_real(out, point->high_ns);
}

static void append_history(text *out, const stored_run *run) {
    const result_field *naming =
        RESULT_FIELDS(RESULT_op, RESULT_dtype, RESULT_shape, RESULT_pattern, RESULT_kernel,
                      RESULT_precision, RESULT_device);
    append_names(out, naming);
    text_append(out, "run_id,started_at,git_commit,label,status,max_rel_error,median_ns,low_ns,"
                     "high_ns,case_options\n");
    FOR_EACH (row, run->results) {
        FOR_EACH (point, row->history) {
            append_fields(out, row, naming);
            append_point(out, history_run_of(run, &point), &point);
            append_field(out, row, RESULT_case_options);
            end_line(out);
        }
    }
}

/* The totals of its device in which the result's case counts. */
static void append_totals(text *out, const stored_run *run, const stored_result *row) {
    json_t *list = json_array();
    text nested = {0};
    FOR_EACH (total, run->totals) {
        double count = total_count_of(run, &total, row);
        if (count > 0)
            json_array_append_new(list, json_pack("{so so sf so?}", "name", json_text(total.name),
                                                  "dtype", json_text(total.dtype), "count", count,
                                                  "ns", json_real(total.ns)));
    }
    json_append(&nested, list, JSON_COMPACT);
    append_text(out, text_string(&nested));
    text_free(&nested);
    json_decref(list);
}

void report_csv(const stored_run *run, const report_style *style, text *out) {
    if (style->history) {
        append_history(out, run);
        return;
    }
    append_names(out, RUN_COLUMNS);
    text_append(out, run->totals.count ? "totals," : "");
    end_line(out);
    FOR_EACH (row, run->results) {
        append_fields(out, row, RUN_COLUMNS);
        if (run->totals.count)
            append_totals(out, run, row);
        end_line(out);
    }
}

static void append_entry(text *out, const comparison_entry *entry) {
    append_text(out, CHANGE_NAMES[entry->verdict]);
    append_integer(out, entry->gates);
    append_real(out, entry->ratio.first_ns);
    append_real(out, entry->ratio.second_ns);
    append_real(out, entry->ratio.value);
    append_real(out, entry->ratio.low);
    append_real(out, entry->ratio.high);
    append_integer(out, entry->ratio.by_cpu_time);
    append_integer(out, entry->error_grew);
    append_integer(out, entry->limit_loosened);
    append_field(out, entry->base, RESULT_status);
    append_field(out, entry->newer, RESULT_status);
    append_field(out, entry->base, RESULT_max_rel_error);
    append_field(out, entry->newer, RESULT_max_rel_error);
    append_field(out, entry->newer, RESULT_reason);
    append_field(out, entry->subject, RESULT_case_options);
    append_text_if_any(out, comparison_side_name(entry->only_tuned));
}

void report_comparison_csv(const run_comparison *compared, const report_style *style, text *out) {
    const result_field *naming =
        RESULT_FIELDS(RESULT_op, RESULT_dtype, RESULT_shape, RESULT_pattern, RESULT_kernel,
                      RESULT_precision, RESULT_backend, RESULT_device, RESULT_sanitizer);
    (void)style;
    append_names(out, naming);
    text_append(out, "verdict,gates,base_ns,new_ns,ratio,ratio_low,ratio_high,by_cpu_time,"
                     "error_grew,limit_loosened,base_status,new_status,base_max_rel_error,"
                     "new_max_rel_error,new_reason,case_options,only_tuned\n");
    FOR_EACH (entry, compared->entries) {
        append_fields(out, entry->subject, naming);
        append_entry(out, entry);
        end_line(out);
    }
}
