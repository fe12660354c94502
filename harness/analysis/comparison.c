#include "harness/analysis/comparison.h"

#include "base/numbering.h"
#include "harness/analysis/matching.h"
#include "harness/analysis/results.h"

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

const result_field COMPARISON_NAMING[] = {RESULT_op,        RESULT_params,    RESULT_shape,
                                          RESULT_dtype,     RESULT_pattern,   RESULT_case_options,
                                          RESULT_kernel,    RESULT_backend,   RESULT_device,
                                          RESULT_sanitizer, RESULT_precision, RESULT_END};

static bool is_impossible(const stored_result *row) {
    return result_passed(row) && row->impossible;
}

static comparison_side only_tuned(result_pair p) {
    if (!pair_is_timed(p) || p.base->tuned == p.newer->tuned)
        return SIDE_NEITHER;
    return p.base->tuned ? SIDE_BASE : SIDE_NEW;
}

static bool check_same(result_pair p, result_field field, const char *what, tl_error *err) {
    const char *was = field_text(&RESULT_TYPE, p.base, field),
               *is = field_text(&RESULT_TYPE, p.newer, field);
    return string_equal(was, is) ||
           error_set(err, "%s%s was '%s' and is now '%s'; --allow-different compares them anyway",
                     what, p.base->device, was, is);
}

static bool check_alike(result_pair p, tl_error *err) {
    return !p.base || !p.newer ||
           (check_same(p, RESULT_device_name, "", err) &&
            (!pair_is_timed(p) || check_same(p, RESULT_cache, "the cache mode on ", err)));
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

change comparison_judge_counts(const count_change *counted) {
    return counted->is_slower ? CHANGE_SLOWER : counted->is_faster ? CHANGE_FASTER : CHANGE_SAME;
}

double comparison_risk(size_t timed) {
    return FAMILY_RISK / (double)MAX(timed, 1);
}

static double if_finite(double value) {
    return isfinite(value) ? value : NAN;
}

static change judge_time(result_pair p, double threshold, double risk, time_ratio *out) {
    time_ratio ratio = ratio_between_runs(p.base, p.newer, risk);
    *out = (time_ratio){.value = if_finite(ratio.value),
                        .low = if_finite(ratio.low),
                        .high = if_finite(ratio.high),
                        .first_ns = if_finite(ratio.first_ns),
                        .second_ns = if_finite(ratio.second_ns),
                        .by_cpu_time = ratio.by_cpu_time,
                        .suspected = ratio.suspected,
                        .is_masked = ratio.is_masked};
    change verdict = comparison_judge(ratio, threshold);
    if (verdict == CHANGE_SLOWER && (only_tuned(p) != SIDE_NEITHER || is_impossible(p.base)))
        return CHANGE_UNDECIDED;
    return verdict == CHANGE_FASTER && is_impossible(p.newer) ? CHANGE_INCONCLUSIVE : verdict;
}

static change judge_status(result_pair p) {
    if (result_failed(p.newer))
        return result_failed(p.base) ? CHANGE_STILL_FAILING : CHANGE_NEW_FAILURE;
    if (result_passed(p.base))
        return result_passed(p.newer) ? CHANGE_UNTIMED : CHANGE_MISSING;
    if (!result_passed(p.newer))
        return CHANGE_NOT_RUN;
    return result_failed(p.base) ? CHANGE_FIXED : CHANGE_ADDED;
}

static bool gates(change verdict, result_pair p, const comparison_rules *rules) {
    if (verdict == CHANGE_MISSING || (verdict == CHANGE_UNTIMED && result_time(p.base) > 0))
        return !rules->allow_missing;
    return verdict == CHANGE_NEW_FAILURE || verdict == CHANGE_IMPOSSIBLE ||
           verdict == CHANGE_SLOWER || verdict == CHANGE_UNDECIDED;
}

static bool error_grew(result_pair p) {
    return result_passed(p.base) && result_passed(p.newer) &&
           p.newer->max_rel_error > GROWTH * p.base->max_rel_error &&
           p.newer->max_rel_error > NEGLIGIBLE_SHARE * p.base->error_limit;
}

/* By a suite's override or a declared precision. Limits also move with the inputs. */
static bool limit_loosened(result_pair p) {
    return p.base && result_passed(p.newer) &&
           !results_agree(p.base, p.newer, RESULT_FIELDS(RESULT_case_options, RESULT_precision)) &&
           (p.newer->error_limit > p.base->error_limit ||
            p.newer->correlation_limit < p.base->correlation_limit);
}

static comparison_entry *make_entry(arena *pool, result_pair p, const comparison_rules *rules,
                                    double risk) {
    comparison_entry *entry = arena_alloc(pool, 1, sizeof(*entry));
    *entry = (comparison_entry){
        .subject = stored_result_new(pool),
        .base = p.base,
        .newer = p.newer,
        .ratio = {.value = NAN, .low = NAN, .high = NAN, .first_ns = NAN, .second_ns = NAN},
        .only_tuned = only_tuned(p),
        .error_grew = error_grew(p),
        .limit_loosened = limit_loosened(p)};
    for (const result_field *field = COMPARISON_NAMING; *field != RESULT_END; field++)
        field_copy(&RESULT_TYPE, entry->subject, p.newer ? p.newer : p.base, *field);
    if (rules->counts && pair_is_counted(p))
        entry->counted = count_change_of(pool, p, rules->threshold);
    /* Where a built-in kernel beats a limit, the limit was measured badly. */
    entry->verdict = is_impossible(p.newer) && !p.newer->builtin ? CHANGE_IMPOSSIBLE
                     : pair_is_timed(p) ? judge_time(p, rules->threshold, risk, &entry->ratio)
                     : entry->counted.is_compared ? comparison_judge_counts(&entry->counted)
                                                  : judge_status(p);
    entry->gates = gates(entry->verdict, p, rules);
    return entry;
}

static void add_entry(arena *pool, run_comparison *compared, const comparison_entry *entry) {
    ARENA_PUSH(pool, &compared->entries, entry);
    compared->counts[entry->verdict]++;
    compared->one_sided += entry->only_tuned != SIDE_NEITHER;
    compared->counted += entry->counted.is_compared;
    compared->unmeasured +=
        result_passed(entry->newer) && isnan(entry->ratio.value) && !entry->counted.is_compared;
    if (!entry->gates && !isnan(entry->ratio.high))
        compared->could_have_missed =
            fmax(compared->could_have_missed, fmax(entry->ratio.high - 1, 0));
}

static bool check_comparable(pair_list pairs, const comparison_rules *rules, tl_error *err) {
    bool has_common = false;
    FOR_EACH (p, pairs) {
        if (!rules->allow_different && !check_alike(p, err))
            return false;
        has_common |= p.base && p.newer && (!result_skipped(p.base) || result_failed(p.newer));
    }
    return has_common ||
           error_set_kind(err, ERROR_UNAVAILABLE,
                          "the two runs have no result in common: they match on case (with its "
                          "name and input files), kernel and device");
}

/* A pass must rest on something that was compared. */
static bool check_grounds(pair_list pairs, const comparison_rules *rules, tl_error *err) {
    bool has_counts = false;
    FOR_EACH (p, pairs)
        has_counts |= pair_is_counted(p);
    if (rules->counts && !has_counts)
        return error_set_kind(err, ERROR_UNAVAILABLE,
                              "no counts could be compared; make both runs with `run --counts`");
    bool has_times = false, any_passed = false;
    FOR_EACH (p, pairs) {
        has_times |= result_time(p.base) > 0 || (result_passed(p.base) && result_time(p.newer) > 0);
        any_passed |= result_passed(p.newer);
    }
    if (has_times && !pairs_count_timed(pairs))
        return error_set_kind(err, ERROR_UNAVAILABLE,
                              "no time could be compared: one run timed none of the results that "
                              "the other timed");
    return any_passed || error_set_kind(err, ERROR_UNAVAILABLE, "no result of the new run passed");
}

run_comparison *comparison_make(arena *pool, const stored_run *base, const stored_run *newer,
                                const comparison_rules *rules, tl_error *err) {
    pair_list pairs = matching_pairs(pool, results_where(pool, base->results, result_is_current),
                                     results_where(pool, newer->results, result_is_current));
    if (!check_comparable(pairs, rules, err))
        return NULL;
    run_comparison *compared = arena_alloc(pool, 1, sizeof(*compared));
    *compared = (run_comparison){
        .base = base, .newer = newer, .threshold = rules->threshold, .could_have_missed = NAN};
    double risk = comparison_risk(pairs_count_timed(pairs));
    FOR_EACH (p, pairs)
        add_entry(pool, compared, make_entry(pool, p, rules, risk));
    return comparison_exit_code(compared) != EXIT_PASSED || check_grounds(pairs, rules, err)
               ? compared
               : NULL;
}

int comparison_exit_code(const run_comparison *compared) {
    objections found = {0};
    FOR_EACH (entry, compared->entries) {
        bool *objection = entry->verdict == CHANGE_SLOWER      ? &found.slower
                          : entry->verdict == CHANGE_UNDECIDED ? &found.incomplete
                                                               : &found.failed;
        *objection |= entry->gates;
    }
    return verdict_exit_code(found);
}

verdict_kind comparison_verdict(const run_comparison *compared) {
    int code = comparison_exit_code(compared);
    return code == EXIT_PASSED    ? VERDICT_PASS
           : code == EXIT_NOT_RUN ? VERDICT_UNDECIDED
                                  : VERDICT_FAIL;
}

result_list comparison_new_failures(arena *pool, const run_comparison *compared) {
    result_list rows = {0};
    FOR_EACH (entry, compared->entries)
        if (entry->verdict == CHANGE_NEW_FAILURE)
            ARENA_PUSH(pool, &rows, entry->newer);
    return rows;
}

entry_groups comparison_group(arena *pool, comparison_entries entries, bool by_verdict) {
    entry_groups groups = {0};
    numbering seen = {0};
    text key = {0};
    FOR_EACH (entry, entries) {
        result_make_key(entry->subject,
                        RESULT_FIELDS(RESULT_kernel, RESULT_device, RESULT_sanitizer), &key);
        text_append(&key, by_verdict ? CHANGE_NAMES[entry->verdict] : "");
        size_t index = numbering_add(&seen, key.data, key.length);
        while (index >= groups.count)
            ARENA_PUSH(pool, &groups, (comparison_entries){0});
        ARENA_PUSH(pool, &groups.items[index], entry);
    }
    text_free(&key);
    numbering_free(&seen);
    return groups;
}
