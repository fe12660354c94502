#include "harness/report/standing_words.h"

#include "harness/analysis/results.h"
#include "harness/analysis/standing.h"
#include "harness/analysis/verdict.h"
#include "harness/model/result_names.h"
#include "harness/report/layout.h"
#include "harness/report/overview_words.h"
#include "harness/report/summary.h"

enum { MOST_SENTENCES = 6 };

static bool did_not_build(const stored_result *row) {
    return row->status == STATUS_BUILD_ERROR;
}

static void append_failure(arena *pool, const kernel_standing *s, text *words) {
    const char *where = results_distinct(pool, s->failures, RESULT_device);
    if (results_count(s->failures, did_not_build) == s->failures.count)
        text_printf(words, "does not build on %s", where);
    else if (s->judged == 1)
        text_printf(words, "is wrong: it fails on %s", where);
    else
        text_printf(words, "is wrong: it fails %zu of %zu cases, on %s", s->failed, s->judged,
                    where);
}

static void append_pass(const kernel_standing *s, text *words) {
    if (s->skipped)
        text_printf(words, "is right on %zu of %zu cases (%zu skipped)", s->judged,
                    s->judged + s->skipped, s->skipped);
    else if (s->judged == 1)
        text_append(words, "is right on this case");
    else
        text_printf(words, "is right on these %zu cases", s->judged);
    if (s->is_only_simulated)
        text_append(words, ", on the simulator alone");
}

/* NULL if the cases have different ones. */
static const stored_result *sole_rival(const rivalry *r) {
    FOR_EACH (row, r->best)
        if (!results_agree(row, r->best.items[0], RESULT_FIELDS(RESULT_kernel, RESULT_device)))
            return NULL;
    return r->best.items[0];
}

static const char *describe_gap(arena *pool, const speed_gap *gap) {
    const char *words = overview_gap_text(pool, gap_ratio(gap));
    if (string_equal(words, overview_gap_text(pool, 1)))
        return "as fast as";
    return arena_format(pool, "%s%s than", words, gap_is_decided(gap) ? "" : ", within the noise,");
}

static void append_rivals(arena *pool, const kernel_standing *s, text *words) {
    const speed_gap *gap = &s->anywhere.gap;
    const stored_result *best = sole_rival(&s->anywhere);
    const char *here = result_device(pool, s->timed.items[0]);
    text_printf(words, ", and on %s it is %s%s the best%s", here,
                gap->cases > 1 ? "on average " : "", describe_gap(pool, gap),
                gap_ratio(gap) < 1 ? " other" : "");
    if (!best)
        text_append(words, " of each case");
    else
        text_printf(words, ", %s", result_kernel(pool, best));
    if (best && !string_equal(best->device, s->timed.items[0]->device))
        text_printf(words, " on %s", result_device(pool, best));
    if (gap->cases < s->judged)
        text_printf(words, ", in the %zu that can be compared", gap->cases);
    if (!s->there.gap.cases || gap_ratio(&s->there.gap) == gap_ratio(gap))
        return;
    best = sole_rival(&s->there);
    text_printf(words, " (%s %s on its own device)", describe_gap(pool, &s->there.gap),
                best ? result_kernel(pool, best) : "the best");
}

static bool is_earlier(const stored_result *row) {
    return !result_is_current(row);
}

static void append_speed(arena *pool, const stored_run *run, const kernel_standing *s,
                         text *words) {
    if (s->anywhere.gap.cases)
        append_rivals(pool, s, words);
    else if (!s->timed.count)
        text_append(words, ", and was not timed");
    else if (s->timed.count == 1)
        text_printf(words, ", and takes %s on %s", format_time(result_time(s->timed.items[0])).text,
                    result_device(pool, s->timed.items[0]));
    if (s->has_slowed)
        text_append(words, ", but it has regressed since its earlier version");
    else if (s->timed.count && !s->anywhere.gap.cases && !results_find(run->results, is_earlier))
        text_append(words, "; no other right kernel was timed");
}

static const char *sentence_of(arena *pool, const stored_run *run, const kernel_standing *s) {
    const stored_result *named = s->timed.count ? s->timed.items[0] : s->rows.items[0];
    text words = {0};
    text_printf(&words, "%s ", result_kernel(pool, named));
    if (s->failed) {
        append_failure(pool, s, &words);
    } else if (!s->judged) {
        text_append(&words, "has no verdict, for all of its cases were skipped");
    } else {
        append_pass(s, &words);
        append_speed(pool, run, s, &words);
        if (run_verdict(run) == VERDICT_INCOMPLETE || !run_finished(run))
            text_append(&words, "; but the run is incomplete");
    }
    text_append(&words, ".");
    return text_finish(&words, pool);
}

string_list standing_sentences(arena *pool, const stored_run *run) {
    standing_list all = standings_of(pool, run);
    string_list lines = {0};
    size_t wrong = 0;
    FOR_EACH (one, all) {
        if (lines.count < MOST_SENTENCES)
            ARENA_PUSH(pool, &lines, sentence_of(pool, run, &one));
        else
            wrong += one.failed > 0;
    }
    if (all.count > MOST_SENTENCES)
        summary_add(pool, &lines, "Of the other %zu, %zu failed.", all.count - MOST_SENTENCES,
                    wrong);
    return lines;
}
