#include "harness/report/report.h"

#include "harness/report/comparison_words.h"
#include "harness/store/receipt.h"
#include "harness/store/record_json.h"

#include <ctype.h>
#include <string.h>

/* These characters occur only inside strings, where an escape means the same. */
void report_inert_json(const json_t *value, size_t flags, text *out) {
    text plain = {0};
    json_append(&plain, value, flags | JSON_ENSURE_ASCII);
    for (const char *rest = text_string(&plain); *rest;) {
        size_t length = strcspn(rest, "<#\x7F");
        text_append_bytes(out, rest, length);
        rest += length;
        bool opens_tag = *rest == '<' && (strchr("/!", rest[1]) || isalpha((unsigned char)rest[1]));
        bool is_inert = *rest == '#' ? rest[1] != '[' : *rest == '<' && !opens_tag;
        if (*rest)
            text_printf(out, is_inert ? "%c" : "\\u%04X", *rest++);
    }
    text_free(&plain);
}

void report_json_value(const json_t *value, text *out) {
    report_inert_json(value, JSON_INDENT(1), out);
    text_append(out, "\n");
}

void report_json_member(const char *name, json_t *value, text *out) {
    json_t *object = json_pack("{so}", name, value);
    report_json_value(object, out);
    json_decref(object);
}

void report_json(const stored_run *run, const report_style *style, text *out) {
    json_t *receipt = receipt_json(run);
    (void)style;
    report_json_value(receipt, out);
    json_decref(receipt);
}

static json_t *side_json(const stored_result *row) {
    const result_field *told = RESULT_FIELDS(
        RESULT_id, RESULT_status, RESULT_reason, RESULT_median_ns, RESULT_max_rel_error,
        RESULT_error_limit, RESULT_correlation_limit, RESULT_cause, RESULT_detail, RESULT_reproduce,
        RESULT_smallest, RESULT_error_map, RESULT_builtin, RESULT_impossible, RESULT_warnings);
    return row ? result_fields_json(row, told) : json_null();
}

static json_t *changes_json(const count_change *counted) {
    json_t *changes = json_object();
    FOR_EACH (one, counted->changes)
        json_object_set_new(
            changes, one.name,
            json_pack("{sI sI}", "base", (json_int_t)one.before, "new", (json_int_t)one.now));
    return changes;
}

static json_t *entry_json(const comparison_entry *entry) {
    const time_ratio *ratio = &entry->ratio;
    json_t *all = result_fields_json(entry->subject, COMPARISON_NAMING);
    json_object_update_new(
        all, json_pack("{so? so? so? so? so? sb}", "base_ns", json_real(ratio->first_ns), "new_ns",
                       json_real(ratio->second_ns), "ratio", json_real(ratio->value), "ratio_low",
                       json_real(ratio->low), "ratio_high", json_real(ratio->high), "by_cpu_time",
                       ratio->by_cpu_time));
    json_object_update_new(
        all, json_pack("{ss sb ss? sb sb so so}", "verdict", CHANGE_NAMES[entry->verdict], "gates",
                       entry->gates, "only_tuned", comparison_side_name(entry->only_tuned),
                       "error_grew", entry->error_grew, "limit_loosened", entry->limit_loosened,
                       "base", side_json(entry->base), "new", side_json(entry->newer)));
    if (entry->counted.is_compared)
        json_object_set_new(all, "changed_counts", changes_json(&entry->counted));
    return all;
}

void report_comparison_json(const run_comparison *compared, const report_style *style, text *out) {
    json_t *counts = json_object(), *entries = json_array();
    (void)style;
    FOR_EACH (entry, compared->entries) {
        json_object_set_new(counts, CHANGE_NAMES[entry->verdict],
                            json_integer((json_int_t)compared->counts[entry->verdict]));
        json_array_append_new(entries, entry_json(entry));
    }
    json_t *document =
        json_pack("{so so sf so? so so}", "base", record_json(&RUN_TYPE, compared->base), "new",
                  record_json(&RUN_TYPE, compared->newer), "threshold", compared->threshold,
                  "could_have_missed", json_real(compared->could_have_missed), "counts", counts,
                  "results", entries);
    report_json_value(document, out);
    json_decref(document);
}
