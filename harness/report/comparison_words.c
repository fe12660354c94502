#include "harness/report/comparison_words.h"

#include "harness/model/result_names.h"
#include "harness/report/layout.h"
#include "harness/report/summary.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* In the order of the report. Those without a heading are only counted. */
static const struct {
    const char *words, *heading;
} VERDICTS[CHANGE_COUNT] = {
    [CHANGE_NEW_FAILURE] = {"newly failing", "New failures"},
    [CHANGE_IMPOSSIBLE] = {"impossibly fast", "Too fast to be true"},
    [CHANGE_MISSING] = {"missing", "Passed before, and now skipped or missing"},
    [CHANGE_UNTIMED] = {"passing but not timed in both", "Timed before, and not now"},
    [CHANGE_SLOWER] = {"slower", "Slower"},
    [CHANGE_UNDECIDED] = {"undecided",
                          "Undecided: these seem slower, but the two runs cannot prove it"},
    [CHANGE_FASTER] = {"faster", "Faster"},
    [CHANGE_INCONCLUSIVE] =
        {"inconclusive",
         "Inconclusive: the interval spans the threshold; `run --repeat` narrows it"},
    [CHANGE_SAME] = {"the same", "The same"},
    [CHANGE_STILL_FAILING] = {"still failing", "Still failing"},
    [CHANGE_FIXED] = {"fixed", "Fixed"},
    [CHANGE_ADDED] = {"added", NULL},
};

static bool has_lost_its_time(const comparison_entry *entry) {
    return entry->verdict == CHANGE_UNTIMED && !isnan(entry->base->median_ns);
}

static bool is_listed(const comparison_entry *entry, const comparison_section *section) {
    if (section->aspect != ASPECT_VERDICT)
        return section->aspect == ASPECT_LIMITS ? entry->limit_loosened : entry->error_grew;
    return entry->verdict == section->verdict &&
           (entry->verdict != CHANGE_UNTIMED || has_lost_its_time(entry));
}

static void add_section(arena *pool, const run_comparison *compared, const char *heading,
                        entry_aspect aspect, change verdict, section_list *sections) {
    comparison_section section = {.heading = heading, .aspect = aspect, .verdict = verdict};
    FOR_EACH (entry, compared->entries)
        if (is_listed(entry, &section))
            ARENA_PUSH(pool, &section.entries, entry);
    if (section.entries.count)
        ARENA_PUSH(pool, sections, section);
}

section_list comparison_sections(arena *pool, const run_comparison *compared) {
    section_list sections = {0};
    for (change verdict = 0; verdict < CHANGE_COUNT; verdict++)
        if (VERDICTS[verdict].heading)
            add_section(pool, compared, VERDICTS[verdict].heading, ASPECT_VERDICT, verdict,
                        &sections);
    add_section(pool, compared, "The limits were loosened", ASPECT_LIMITS, CHANGE_COUNT, &sections);
    add_section(pool, compared, "The error has grown, though within its limit", ASPECT_ERROR,
                CHANGE_COUNT, &sections);
    return sections;
}

/* What keeps the two times from being taken at face value; "" if nothing does. */
static const char *reservation(const comparison_entry *entry) {
    if (entry->only_tuned != SIDE_NEITHER)
        return entry->only_tuned == SIDE_BASE ? "; only the base was tuned"
                                              : "; only the new run was tuned";
    if (entry->base->impossible)
        return "; the base's time is impossible, so make a new baseline";
    if (entry->newer->impossible)
        return "; the new time beats the device's measured limit";
    if (entry->verdict == CHANGE_UNDECIDED && entry->ratio.is_masked)
        return "; the base's device was slowed down, which can hide a regression, so make a new "
               "baseline";
    return entry->verdict == CHANGE_UNDECIDED
               ? "; `run --against` or `run --repeat` can tell it from noise"
               : "";
}

const char *comparison_counts(arena *pool, const count_change *counted) {
    text out = {0};
    FOR_EACH (one, counted->changes) {
        text_separate(&out, "; ");
        text_printf(&out, "%s %" PRId64 " to %" PRId64, one.name, one.before, one.now);
        if (one.now > one.before && one.line)
            text_printf(&out, ", most at %s:%" PRId64, one.line->file, one.line->line);
    }
    return counted->changes.count ? text_finish(&out, pool)
                                  : "no count has changed by the threshold";
}

const char *comparison_figures(arena *pool, const comparison_entry *entry, entry_aspect aspect) {
    const stored_result *base = entry->base, *newer = entry->newer;
    const time_ratio *ratio = &entry->ratio;
    if (!newer)
        return "";
    if (aspect == ASPECT_ERROR)
        return arena_format(pool, "%.2g to %.2g, of %.2g allowed", base->max_rel_error,
                            newer->max_rel_error, newer->error_limit);
    if (aspect == ASPECT_LIMITS)
        return arena_format(pool, "error limit %.3g to %.3g, correlation limit %g to %g",
                            base->error_limit, newer->error_limit, base->correlation_limit,
                            newer->correlation_limit);
    if (entry->counted.is_compared)
        return comparison_counts(pool, &entry->counted);
    if (!isnan(ratio->value))
        return arena_format(pool, "%s to %s: %s%s%s", format_time(ratio->first_ns).text,
                            format_time(ratio->second_ns).text,
                            format_change(pool, ratio->value, ratio->low, ratio->high),
                            ratio->by_cpu_time ? " in processor time, for a run was noisy" : "",
                            reservation(entry));
    if (entry->verdict == CHANGE_IMPOSSIBLE)
        return arena_format(pool, "%s: it skips work, or beats the device's measured limit",
                            format_time(newer->median_ns).text);
    if (has_lost_its_time(entry))
        return *newer->warnings ? arena_copy(pool, newer->warnings, strcspn(newer->warnings, "\n"))
                                : "the new run has no time for it";
    return *newer->reason ? arena_format(pool, "%s: %s", STATUS_NAMES[newer->status], newer->reason)
                          : "";
}

const char *comparison_subject(arena *pool, const stored_result *row) {
    return arena_format(pool, "%s on %s", result_kernel(pool, row), result_place(pool, row));
}

const char *comparison_run(arena *pool, const stored_run *run) {
    const char *label = run->label, *commit = run->git_commit;
    return arena_format(pool, "run %lld%s%s%s, %s%s%.12s", (long long)run->id, *label ? " \"" : "",
                        label, *label ? "\"" : "", run->started_at, *commit ? ", commit " : "",
                        commit);
}

string_list comparison_remarks(arena *pool, const run_comparison *compared) {
    double missed = compared->could_have_missed;
    string_list lines = {0};
    if (compared->one_sided)
        summary_add(pool, &lines,
                    "In %zu result%s only one side was tuned, so the change is not the kernel's "
                    "alone. Tune both sides, or run both with --untuned.",
                    compared->one_sided, plural(compared->one_sided));
    if (comparison_verdict(compared) != VERDICT_PASS)
        return lines;
    if (isnan(missed) && compared->counted)
        summary_add(pool, &lines, "Only counts were compared, which do not show every slowdown.");
    else if (isnan(missed))
        summary_add(pool, &lines,
                    "No time was compared, so a slowdown of any size could have been missed.");
    else
        summary_add(pool, &lines, "A slowdown of up to %.1f%% could have been missed.",
                    100 * missed);
    if (!isnan(missed) && compared->unmeasured)
        summary_add(pool, &lines, "For %zu result%s no time was compared.", compared->unmeasured,
                    plural(compared->unmeasured));
    return lines;
}

const char *comparison_totals(arena *pool, const run_comparison *compared) {
    text counts = {0};
    for (change verdict = 0; verdict < CHANGE_COUNT; verdict++) {
        if (compared->counts[verdict] && VERDICTS[verdict].words) {
            text_separate(&counts, ", ");
            text_printf(&counts, "%zu %s", compared->counts[verdict], VERDICTS[verdict].words);
        }
    }
    return arena_format(pool, "at a threshold of %g%%: %s", 100 * compared->threshold,
                        text_finish(&counts, pool));
}

const char *comparison_side_name(comparison_side side) {
    return side == SIDE_BASE ? "base" : side == SIDE_NEW ? "new" : NULL;
}
