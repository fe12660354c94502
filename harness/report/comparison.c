#include "harness/report/comparison.h"

#include "harness/model/exit_code.h"
#include "harness/report/matching.h"
#include "harness/report/results.h"

#include <math.h>

/* The chance that noise puts any true ratio outside its interval; half of that is on the slow side.
 */
static const double FAMILY_RISK = 0.01;
/* An error has grown if it has doubled and is no longer negligible beside its limit. */
static const double GROWTH = 2, NEGLIGIBLE_SHARE = 0.05;

const char *const CHANGE_NAMES[CHANGE_COUNT] = {[CHANGE_NEW_FAILURE] = "new_failure",
                                                [CHANGE_IMPOSSIBLE] = "impossible",
                                                [CHANGE_MISSING] = "missing",
                                                [CHANGE_UNTIMED] = "untimed",
                                                [CHANGE_SLOWER] = "slower",
                                                [CHANGE_UNDECIDED] = "undecided",
                                                [CHANGE_FASTER] = "faster",
                                                [CHANGE_INCONCLUSIVE] = "inconclusive",
                                                [CHANGE_SAME] = "same",
                                                [CHANGE_STILL_FAILING] = "still_failing",
                                                [CHANGE_FIXED] = "fixed",
                                                [CHANGE_ADDED] = "added",
                                                [CHANGE_NOT_RUN] = "not_run"};

static const char *const NAMING[] = {"op",      "params",       "shape",    "dtype",
                                     "pattern", "case_options", "kernel",   "backend",
                                     "device",  "sanitizer",    "precision"};

typedef struct {
    const json_t *base, *newer;
} pair;

static pair pair_at(const json_t *pairs, size_t index) {
    const json_t *both = json_array_get(pairs, index);
    return (pair){json_object_get(both, "base"), json_object_get(both, "new")};
}

static bool is_timed(pair p) {
    return json_result_time(p.base) > 0 && json_result_time(p.newer) > 0;
}

static bool is_impossible(const json_t *row) {
    return json_result_passed(row) && json_get_flag(row, "impossible");
}

/* The side that alone ran with a winner of tune, or NULL. */
static const char *only_tuned(pair p) {
    if (!is_timed(p) || json_result_is_tuned(p.base) == json_result_is_tuned(p.newer))
        return NULL;
    return json_result_is_tuned(p.base) ? "base" : "new";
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

change comparison_judge(time_ratio ratio, double threshold) {
    double most = 1 + threshold, least = 1 / most;
    if (ratio.low > 1 && ratio.value > most)
        return CHANGE_SLOWER;
    if (ratio.suspected > most)
        return CHANGE_UNDECIDED;
    if (ratio.high < 1 && ratio.value < least)
        return CHANGE_FASTER;
    return ratio.low >= least && ratio.high <= most ? CHANGE_SAME : CHANGE_INCONCLUSIVE;
}

double comparison_risk(size_t timed) {
    return FAMILY_RISK / (double)MAX(timed, 1);
}

static change judge_time(pair p, double threshold, double risk, json_t *entry) {
    time_ratio ratio = ratio_between_runs(p.base, p.newer, risk);
    json_object_update_new(
        entry, json_pack("{so? so? so? so? so? sb}", "base_ns", json_real(ratio.first_ns), "new_ns",
                         json_real(ratio.second_ns), "ratio", json_real(ratio.value), "ratio_low",
                         json_real(ratio.low), "ratio_high", json_real(ratio.high), "by_cpu_time",
                         ratio.by_cpu_time));
    change verdict = comparison_judge(ratio, threshold);
    if (verdict == CHANGE_SLOWER && (only_tuned(p) || is_impossible(p.base)))
        return CHANGE_UNDECIDED;
    return verdict == CHANGE_FASTER && is_impossible(p.newer) ? CHANGE_INCONCLUSIVE : verdict;
}

static change judge_status(pair p) {
    if (p.newer && json_result_failed(p.newer))
        return p.base && json_result_failed(p.base) ? CHANGE_STILL_FAILING : CHANGE_NEW_FAILURE;
    if (json_result_passed(p.base))
        return json_result_passed(p.newer) ? CHANGE_UNTIMED : CHANGE_MISSING;
    if (!json_result_passed(p.newer))
        return CHANGE_NOT_RUN;
    return p.base && json_result_failed(p.base) ? CHANGE_FIXED : CHANGE_ADDED;
}

static bool gates(change verdict, pair p, const comparison_rules *rules) {
    if (verdict == CHANGE_MISSING || (verdict == CHANGE_UNTIMED && json_result_time(p.base) > 0))
        return !rules->allow_missing;
    return verdict == CHANGE_NEW_FAILURE || verdict == CHANGE_IMPOSSIBLE ||
           verdict == CHANGE_SLOWER || verdict == CHANGE_UNDECIDED;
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
                                         "builtin",
                                         "impossible",
                                         "warnings"};
    json_t *side = row ? json_object() : json_null();
    for (size_t i = 0; row && i < COUNT_OF(FIELDS); i++)
        json_object_set(side, FIELDS[i], json_object_get(row, FIELDS[i]));
    return side;
}

static bool error_grew(pair p) {
    double error = json_get_number(p.newer, "max_rel_error");
    return json_result_passed(p.base) && json_result_passed(p.newer) &&
           error > GROWTH * json_get_number(p.base, "max_rel_error") &&
           error > NEGLIGIBLE_SHARE * json_get_number(p.base, "error_limit");
}

/* By a suite's override or a declared precision. Limits also move with the inputs. */
static bool limit_loosened(pair p) {
    bool same_terms =
        json_equal(json_object_get(p.base, "case_options"),
                   json_object_get(p.newer, "case_options")) &&
        string_equal(json_get_text(p.base, "precision"), json_get_text(p.newer, "precision"));
    return json_result_passed(p.newer) && !same_terms &&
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
    /* Where a built-in kernel beats a limit, the limit was measured badly. */
    change verdict = is_impossible(p.newer) && !json_get_flag(p.newer, "builtin")
                         ? CHANGE_IMPOSSIBLE
                     : is_timed(p) ? judge_time(p, rules->threshold, risk, entry)
                                   : judge_status(p);
    json_object_update_new(
        entry, json_pack("{ss sb ss? sb sb so so}", "verdict", CHANGE_NAMES[verdict], "gates",
                         gates(verdict, p, rules), "only_tuned", only_tuned(p), "error_grew",
                         error_grew(p), "limit_loosened", limit_loosened(p), "base",
                         summarise_side(p.base), "new", summarise_side(p.newer)));
    return entry;
}

json_int_t comparison_count(const json_t *document, change verdict) {
    return json_get_integer(json_object_get(document, "counts"), CHANGE_NAMES[verdict]);
}

change comparison_change(const json_t *entry) {
    const string_list names = {.items = (const char **)CHANGE_NAMES, .count = CHANGE_COUNT};
    return (change)string_list_find(&names, json_get_text(entry, "verdict"));
}

bool comparison_gates(const json_t *entry) {
    return json_get_flag(entry, "gates");
}

static bool is_broken(const json_t *entry) {
    change verdict = comparison_change(entry);
    return comparison_gates(entry) && verdict != CHANGE_SLOWER && verdict != CHANGE_UNDECIDED;
}

int comparison_exit_code(const json_t *document) {
    return results_count(json_object_get(document, "results"), is_broken) ? EXIT_FAILED
           : comparison_count(document, CHANGE_SLOWER)                    ? EXIT_REGRESSION
           : comparison_count(document, CHANGE_UNDECIDED)                 ? EXIT_NOT_RUN
                                                                          : EXIT_PASSED;
}

/* The largest slowdown, as a share, that the intervals of the entries that pass leave room for. */
static json_t *could_have_missed(const json_t *entries) {
    double highest = NAN;
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (!comparison_gates(json_array_get(entries, i)))
            highest = fmax(highest, json_get_number(json_array_get(entries, i), "ratio_high"));
    return isfinite(highest) ? json_real(fmax(highest - 1, 0)) : json_null();
}

static json_t *pair_runs(const json_t *base, const json_t *newer) {
    json_t *before = results_where(json_object_get(base, "results"), json_result_is_current),
           *now = results_where(json_object_get(newer, "results"), json_result_is_current),
           *pairs = matching_pairs(before, now);
    json_decref(before);
    json_decref(now);
    return pairs;
}

json_t *comparison_make(const json_t *base, const json_t *newer, const comparison_rules *rules,
                        tl_error *err) {
    json_t *pairs = pair_runs(base, newer), *entries = json_array(), *counts = json_object();
    size_t timed = 0, common = 0;
    bool ok = true, has_times = false, any_passed = false, gated = false;
    for (size_t i = 0; ok && i < json_array_size(pairs); i++) {
        pair p = pair_at(pairs, i);
        timed += is_timed(p);
        has_times |= json_result_time(p.base) > 0 ||
                     (json_result_passed(p.base) && json_result_time(p.newer) > 0);
        any_passed |= json_result_passed(p.newer);
        common +=
            p.base && p.newer && (!json_result_skipped(p.base) || json_result_failed(p.newer));
        ok = rules->allow_different || check_alike(p, err);
    }
    if (ok && !common)
        ok = error_set_kind(err, ERROR_UNAVAILABLE,
                            "the two runs have no result in common: they match on case (with its "
                            "name and input files), kernel and device");
    for (size_t i = 0; ok && i < json_array_size(pairs); i++) {
        json_t *entry = make_entry(pair_at(pairs, i), rules, comparison_risk(timed));
        const char *verdict = json_get_text(entry, "verdict");
        json_object_set_new(counts, verdict, json_integer(json_get_integer(counts, verdict) + 1));
        gated |= comparison_gates(entry);
        json_array_append_new(entries, entry);
    }
    if (ok && has_times && !timed && !gated)
        ok = error_set_kind(err, ERROR_UNAVAILABLE,
                            "no time could be compared: one run timed none of the results that the "
                            "other timed");
    if (ok && !any_passed && !gated)
        ok = error_set_kind(err, ERROR_UNAVAILABLE, "no result of the new run passed");
    json_t *document =
        ok ? json_pack("{sO sO sf so sO sO}", "base", json_object_get(base, "run"), "new",
                       json_object_get(newer, "run"), "threshold", rules->threshold,
                       "could_have_missed", could_have_missed(entries), "counts", counts, "results",
                       entries)
           : NULL;
    json_decref(entries);
    json_decref(counts);
    json_decref(pairs);
    return document;
}
