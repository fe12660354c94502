#include "harness/analysis/revisions.h"

#include <math.h>

static revision_verdict judge_times(result_pair pair, double threshold, double risk) {
    paired_ratio times = paired_compare(pair.base, pair.newer, threshold, risk);
    change verdict = comparison_judge(times.ratio, threshold);
    note_kind kind = verdict == CHANGE_SLOWER      ? NOTE_SLOWER
                     : verdict == CHANGE_UNDECIDED ? NOTE_UNDECIDED
                                                   : NOTE_AGAINST;
    return (revision_verdict){pair, kind, times, .verdict = verdict};
}

static revision_verdict judge_counts(arena *pool, result_pair pair, double threshold) {
    count_change counted = count_change_of(pool, pair, threshold);
    return (revision_verdict){pair, counted.is_slower ? NOTE_SLOWER : NOTE_AGAINST,
                              .counted = counted, .verdict = comparison_judge_counts(&counted)};
}

/* Whether the earlier version has shown that it was no rival here. */
static bool was_unfit(const stored_result *base) {
    return !base || (result_skipped(base) &&
                     (base->cause.kind == CAUSE_WAS_WRONG || base->cause.kind == CAUSE_DROPPED ||
                      base->cause.kind == CAUSE_REQUIRE || base->cause.kind == CAUSE_LIMIT));
}

revision_verdicts revisions_judge(arena *pool, pair_list pairs, const comparison_rules *rules) {
    revision_verdicts all = {.could_have_missed = NAN};
    double risk = comparison_risk(pairs_count_timed(pairs));
    FOR_EACH (pair, pairs) {
        if (result_failed(pair.newer) || !(result_passed(pair.base) || result_passed(pair.newer)))
            continue;
        revision_verdict one = {pair, .kind = rules->allow_missing || was_unfit(pair.base)
                                                  ? NOTE_AGAINST
                                                  : NOTE_UNDECIDED};
        if (pair_is_timed(pair))
            one = judge_times(pair, rules->threshold, risk);
        else if (rules->counts && pair_is_counted(pair))
            one = judge_counts(pool, pair, rules->threshold);
        if (pair_is_timed(pair) && one.kind == NOTE_AGAINST && !isnan(one.times.ratio.high))
            all.could_have_missed = fmax(all.could_have_missed, fmax(one.times.ratio.high - 1, 0));
        ARENA_PUSH(pool, &all.verdicts, one);
    }
    return all;
}
