#include "harness/report/revision_notes.h"

#include "harness/load/earlier.h"
#include "harness/report/layout.h"
#include "harness/report/paired.h"
#include "harness/report/results.h"
#include "harness/store/store.h"

#include <math.h>

typedef struct {
    arena pool;
    const char *revision;
    const comparison_rules *rules;
    double risk;
    double highest; /* of the ratios that the intervals of passes leave room for */
    json_t *notes;
} survey;

bool revision_pair_is_timed(const json_t *pair) {
    return json_result_time(json_object_get(pair, "base")) > 0 &&
           json_result_time(json_object_get(pair, "new")) > 0;
}

static void add(survey *s, const char *kind, const json_t *row, const char *finding) {
    const char *words = arena_format(&s->pool, "%s, %s: %s", comparison_subject(&s->pool, row),
                                     result_case(&s->pool, row), finding);
    json_array_append_new(
        s->notes, json_pack("{ss sO sO so}", "kind", kind, "kernel", json_object_get(row, "kernel"),
                            "device", json_object_get(row, "device"), "text", json_text(words)));
}

static void judge_times(survey *s, const json_t *base, const json_t *newer) {
    static const char *const WORDS[CHANGE_COUNT] = {
        [CHANGE_SLOWER] = "slower than at",
        [CHANGE_UNDECIDED] = "too noisy to decide, but it seems slower than at",
        [CHANGE_FASTER] = "faster than at",
        [CHANGE_SAME] = "the same as at",
        [CHANGE_INCONCLUSIVE] = "no proven change since"};
    paired_ratio found = paired_compare(base, newer, s->rules->threshold, s->risk);
    time_ratio ratio = found.ratio;
    change verdict = comparison_judge(ratio, s->rules->threshold);
    if (verdict != CHANGE_SLOWER && verdict != CHANGE_UNDECIDED)
        s->highest = fmax(s->highest, ratio.high);
    add(s,
        verdict == CHANGE_SLOWER      ? "slower"
        : verdict == CHANGE_UNDECIDED ? "undecided"
                                      : "against",
        newer,
        arena_format(&s->pool, "%s %s: %+.1f%% (%+.1f%% to %+.1f%%)%s over %zu round%s",
                     WORDS[verdict], s->revision, 100 * (ratio.value - 1), 100 * (ratio.low - 1),
                     100 * (ratio.high - 1), ratio.by_cpu_time ? " in processor time" : "",
                     found.rounds, plural(found.rounds)));
}

/* Whether the earlier version has shown that it was no rival here. */
static bool was_unfit(const json_t *base) {
    static const char *const CAUSES[] = {"was wrong", "dropped", "require", "limit"};
    const string_list causes = {.items = (const char **)CAUSES, .count = COUNT_OF(CAUSES)};
    return !base || (json_result_skipped(base) &&
                     string_list_find(&causes, json_get_text(base, "cause")) >= 0);
}

static void judge_pair(survey *s, const json_t *pair) {
    const json_t *base = json_object_get(pair, "base"), *newer = json_object_get(pair, "new");
    const char *uncompared = s->rules->allow_missing ? "against" : "undecided";
    if (newer && json_result_failed(newer))
        return;
    if (revision_pair_is_timed(pair))
        judge_times(s, base, newer);
    else if (json_result_passed(base))
        add(s, uncompared, base,
            arena_format(&s->pool, "not compared: it passed at %s, but %s", s->revision,
                         !json_result_passed(newer)    ? "is now skipped"
                         : json_result_time(newer) > 0 ? "had no time there"
                                                       : "has no time now"));
    else if (json_result_passed(newer))
        add(s, was_unfit(base) ? "against" : uncompared, newer,
            arena_format(&s->pool, "not compared; at %s, %s", s->revision,
                         base ? json_get_text(base, "reason") : "it did not run there"));
}

json_t *revision_notes(const json_t *pairs, const char *revision, const comparison_rules *rules) {
    survey s = {.revision = revision,
                .rules = rules,
                .risk = comparison_risk(results_count(pairs, revision_pair_is_timed)),
                .highest = NAN,
                .notes = json_array()};
    for (size_t i = 0; i < json_array_size(pairs); i++)
        judge_pair(&s, json_array_get(pairs, i));
    if (!isnan(s.highest))
        json_array_append_new(
            s.notes,
            json_pack("{ss ss}", "kind", "against", "text",
                      arena_format(
                          &s.pool,
                          "Where times passed, a slowdown of up to %.1f%% could have been missed.",
                          100 * fmax(s.highest - 1, 0))));
    arena_free(&s.pool);
    return s.notes;
}
