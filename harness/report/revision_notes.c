#include "harness/report/revision_notes.h"

#include "harness/model/result_names.h"
#include "harness/report/comparison_words.h"
#include "harness/report/layout.h"

#include <math.h>

static const char *describe_times(arena *pool, const revision_verdict *one, const char *revision) {
    static const char *const WORDS[CHANGE_COUNT] = {
        [CHANGE_SLOWER] = "slower than at",
        [CHANGE_UNDECIDED] = "too noisy to decide, but it seems slower than at",
        [CHANGE_FASTER] = "faster than at",
        [CHANGE_SAME] = "the same as at",
        [CHANGE_INCONCLUSIVE] = "no proven change since"};
    time_ratio ratio = one->times.ratio;
    return arena_format(pool, "%s %s: %s%s over %zu round%s", WORDS[one->verdict], revision,
                        format_change(pool, ratio.value, ratio.low, ratio.high),
                        ratio.by_cpu_time ? " in processor time" : "", one->times.rounds,
                        plural(one->times.rounds));
}

static const char *describe_counts(arena *pool, const revision_verdict *one, const char *revision) {
    return arena_format(pool, "by its counts, %s at %s: %s",
                        one->verdict == CHANGE_SLOWER   ? "slower than"
                        : one->verdict == CHANGE_FASTER ? "faster than"
                                                        : "the same as",
                        revision, comparison_counts(pool, &one->counted));
}

static const char *describe(arena *pool, const revision_verdict *one, const char *revision) {
    const stored_result *base = one->pair.base, *newer = one->pair.newer;
    if (pair_is_timed(one->pair))
        return describe_times(pool, one, revision);
    if (one->counted.is_compared)
        return describe_counts(pool, one, revision);
    if (result_passed(base))
        return arena_format(pool, "not compared: it passed at %s, but %s", revision,
                            !result_passed(newer)    ? "is now skipped"
                            : result_time(newer) > 0 ? "had no time there"
                                                     : "has no time now");
    return arena_format(pool, "not compared; at %s, %s", revision,
                        base ? base->reason : "it did not run there");
}

note_list revision_notes(arena *pool, const revision_verdicts *all, const char *revision) {
    note_list notes = {0};
    FOR_EACH (one, all->verdicts) {
        bool is_of_base =
            result_passed(one.pair.base) && !pair_is_timed(one.pair) && !one.counted.is_compared;
        const stored_result *row = is_of_base ? one.pair.base : one.pair.newer;
        const char *words = arena_format(pool, "%s, %s: %s", comparison_subject(pool, row),
                                         result_case(pool, row), describe(pool, &one, revision));
        ARENA_PUSH(pool, &notes, note_new(pool, one.kind, row->kernel, row->device, words));
    }
    if (!isnan(all->could_have_missed)) {
        const char *words = arena_format(
            pool, "Where times passed, a slowdown of up to %.1f%% could have been missed.",
            100 * all->could_have_missed);
        ARENA_PUSH(pool, &notes, note_new(pool, NOTE_AGAINST, NULL, NULL, words));
    }
    return notes;
}
