#include "harness/report/comparison.h"

#include "harness/report/ratio.h"
#include "harness/report/results.h"

#include <math.h>

/* The chance that noise puts any true ratio outside its interval; half of that is on the slow side.
 */
static const double FAMILY_RISK = 0.01;
/* An error has grown if it has doubled and is no longer negligible beside its limit. */
static const double GROWTH = 2, NEGLIGIBLE_SHARE = 0.05;

/* Not the seed: other inputs take the same time, and a run may draw its seed. */
static const char *const KEYS[] = {"op",     "shape",  "dtype",     "pattern", "variant",
                                   "kernel", "device", "sanitizer", NULL};
static const char *const NAMING[] = {"op",      "params",       "shape",    "dtype",
                                     "pattern", "case_options", "kernel",   "backend",
                                     "device",  "sanitizer",    "precision"};

typedef struct {
    const json_t *base, *newer;
} pair;

static int severity(const json_t *row) {
    return !row ? -1 : result_failed(row) ? 2 : result_passed(row);
}

/* Adds a run's results, marked with their side and with the options that change how a case runs. */
static void add_side(json_t *all, const json_t *document, bool is_new) {
    const json_t *results = json_object_get(document, "results");
    for (size_t i = 0; i < json_array_size(results); i++) {
        json_t *row = json_copy(json_array_get(results, i));
        const json_t *options = json_object_get(row, "case_options");
        const char *name = json_get_text(row, "kernel");
        if (string_starts_with(name, "./"))
            json_object_set_new(row, "kernel", json_string(name + 2));
        json_object_set_new(row, "is_new", json_boolean(is_new));
        json_object_set_new(row, "variant",
                            json_pack("[b I I]", json_get_flag(options, "unaligned"),
                                      json_get_integer(options, "launches"),
                                      json_get_integer(options, "workers")));
        json_array_append_new(all, row);
    }
}

/* Where a run has a case twice, its worse result counts. */
static pair pair_of(const json_t *group) {
    pair p = {0};
    for (size_t i = 0; i < json_array_size(group); i++) {
        const json_t *row = json_array_get(group, i),
                     **side = json_get_flag(row, "is_new") ? &p.newer : &p.base;
        if (severity(row) > severity(*side))
            *side = row;
    }
    return p;
}

static bool is_timed(pair p) {
    return result_passed(p.base) && result_passed(p.newer) &&
           json_get_number(p.base, "median_ns") > 0 && json_get_number(p.newer, "median_ns") > 0;
}

static bool check_alike(pair p, tl_error *err) {
    const char *fields[] = {p.base && p.newer ? "device_name" : NULL, is_timed(p) ? "cache" : NULL};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        const char *was = fields[i] ? json_get_text(p.base, fields[i]) : "",
                   *is = fields[i] ? json_get_text(p.newer, fields[i]) : "";
        if (!string_equal(was, is))
            return error_set(
                err, "%s%s was '%s' and is now '%s'; --allow-different compares them anyway",
                i ? "the cache mode on " : "", json_get_text(p.base, "device"), was, is);
    }
    return true;
}

static const char *judge_time(pair p, double threshold, double risk, json_t *entry) {
    time_ratio ratio = ratio_between_runs(p.base, p.newer, risk);
    json_object_update_new(
        entry, json_pack("{so? so? so? so? so? sb}", "base_ns", json_real(ratio.first_ns), "new_ns",
                         json_real(ratio.second_ns), "ratio", json_real(ratio.value), "ratio_low",
                         json_real(ratio.low), "ratio_high", json_real(ratio.high), "by_cpu_time",
                         ratio.by_cpu_time));
    if (ratio.low > 1 + threshold)
        return "slower";
    if (ratio.high < 1 / (1 + threshold))
        return "faster";
    return ratio.low >= 1 / (1 + threshold) && ratio.high <= 1 + threshold ? "same"
                                                                           : "inconclusive";
}

static const char *judge_status(pair p) {
    if (p.newer && result_failed(p.newer))
        return p.base && result_failed(p.base) ? "still_failing" : "new_failure";
    if (p.base && result_passed(p.base))
        return result_passed(p.newer) ? "untimed" : "missing";
    if (!result_passed(p.newer))
        return "not_run";
    return p.base && result_failed(p.base) ? "fixed" : "added";
}

static json_t *summarise_side(const json_t *row) {
    static const char *const FIELDS[] = {"id",
                                         "status",
                                         "reason",
                                         "median_ns",
                                         "max_rel_error",
                                         "error_limit",
                                         "correlation_limit",
                                         "cause",
                                         "detail",
                                         "reproduce",
                                         "smallest",
                                         "error_map",
                                         "builtin"};
    json_t *side = row ? json_object() : json_null();
    for (size_t i = 0; row && i < COUNT_OF(FIELDS); i++)
        json_object_set(side, FIELDS[i], json_object_get(row, FIELDS[i]));
    return side;
}

static bool error_grew(pair p) {
    double error = json_get_number(p.newer, "max_rel_error");
    return result_passed(p.base) && result_passed(p.newer) &&
           error > GROWTH * json_get_number(p.base, "max_rel_error") &&
           error > NEGLIGIBLE_SHARE * json_get_number(p.base, "error_limit");
}

/* By a suite's override or a declared precision. Limits also move with the inputs. */
static bool limit_loosened(pair p) {
    bool same_terms =
        json_equal(json_object_get(p.base, "case_options"),
                   json_object_get(p.newer, "case_options")) &&
        string_equal(json_get_text(p.base, "precision"), json_get_text(p.newer, "precision"));
    return result_passed(p.newer) && !same_terms &&
           (json_get_number(p.newer, "error_limit") > json_get_number(p.base, "error_limit") ||
            json_get_number(p.newer, "correlation_limit") <
                json_get_number(p.base, "correlation_limit"));
}

static json_t *make_entry(pair p, const comparison_rules *rules, double risk) {
    json_t *entry = json_object();
    for (size_t i = 0; i < COUNT_OF(NAMING); i++)
        json_object_set(entry, NAMING[i], json_object_get(p.newer ? p.newer : p.base, NAMING[i]));
    json_object_update_new(entry, json_pack("{sn sn sn sn sn sb}", "base_ns", "new_ns", "ratio",
                                            "ratio_low", "ratio_high", "by_cpu_time", false));
    const char *verdict =
        is_timed(p) ? judge_time(p, rules->threshold, risk, entry) : judge_status(p);
    bool gates = string_equal(verdict, "slower") || string_equal(verdict, "new_failure") ||
                 (string_equal(verdict, "missing") && !rules->allow_missing);
    json_object_update_new(entry, json_pack("{ss sb sb sb so so}", "verdict", verdict, "gates",
                                            gates, "error_grew", error_grew(p), "limit_loosened",
                                            limit_loosened(p), "base", summarise_side(p.base),
                                            "new", summarise_side(p.newer)));
    return entry;
}

json_int_t comparison_count(const json_t *document, const char *verdict) {
    return json_get_integer(json_object_get(document, "counts"), verdict);
}

bool comparison_gates(const json_t *entry) {
    return json_get_flag(entry, "gates");
}

json_t *comparison_make(const json_t *base, const json_t *newer, const comparison_rules *rules,
                        tl_error *err) {
    json_t *all = json_array();
    add_side(all, base, false);
    add_side(all, newer, true);
    json_t *groups = results_group(all, KEYS), *entries = json_array(), *counts = json_object();
    size_t timed = 0, common = 0;
    bool ok = true, has_times = false, any_passed = false, gated = false;
    for (size_t i = 0; ok && i < json_array_size(groups); i++) {
        pair p = pair_of(json_array_get(groups, i));
        timed += is_timed(p);
        has_times |= json_get_number(p.base, "median_ns") > 0 ||
                     (result_passed(p.base) && json_get_number(p.newer, "median_ns") > 0);
        any_passed |= result_passed(p.newer);
        common += p.base && p.newer && (severity(p.base) > 0 || result_failed(p.newer));
        ok = rules->allow_different || check_alike(p, err);
    }
    if (ok && !common)
        ok = error_set_kind(
            err, ERROR_UNAVAILABLE,
            "the two runs have no result in common: they match on case, kernel and device");
    for (size_t i = 0; ok && i < json_array_size(groups); i++) {
        json_t *entry = make_entry(pair_of(json_array_get(groups, i)), rules,
                                   FAMILY_RISK / (double)MAX(timed, 1));
        const char *verdict = json_get_text(entry, "verdict");
        json_object_set_new(counts, verdict, json_integer(json_get_integer(counts, verdict) + 1));
        gated |= json_get_flag(entry, "gates");
        json_array_append_new(entries, entry);
    }
    if (ok && has_times && !timed && !gated)
        ok = error_set_kind(err, ERROR_UNAVAILABLE,
                            "no time could be compared: one run timed none of the results that the "
                            "other timed");
    if (ok && !any_passed && !gated)
        ok = error_set_kind(err, ERROR_UNAVAILABLE, "no result of the new run passed");
    json_t *document = ok ? json_pack("{sO sO sf sO sO}", "base", json_object_get(base, "run"),
                                      "new", json_object_get(newer, "run"), "threshold",
                                      rules->threshold, "counts", counts, "results", entries)
                          : NULL;
    json_decref(entries);
    json_decref(counts);
    json_decref(groups);
    json_decref(all);
    return document;
}
