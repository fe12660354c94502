#include "harness/report/marks.h"

#include "harness/analysis/speedups.h"
#include "harness/analysis/times.h"
#include "harness/report/summary.h"

#include <math.h>
#include <stdio.h>

const time_mark MARKS[MARK_COUNT] = {
    {"b", "a baseline: a library's own implementation"},
    {"f", "under twice the launch floor, the time of an empty kernel"},
    {"h", "the queue could not be held, so a short time may be the host's"},
    {"n", "noisy: the samples spread widely, or other processes had the cores"},
    {"t", "the card was throttled"},
    {"!", "too fast: it beats the device's measured limit, or skips work on later launches"},
};

unsigned marks_of(const stored_result *row) {
    const bool applies[MARK_COUNT] = {result_is_baseline(row),
                                      result_is_near_floor(row),
                                      !row->held,
                                      row->noisy,
                                      *row->throttle != '\0',
                                      row->impossible};
    unsigned marks = 0;
    for (size_t i = 0; i < MARK_COUNT; i++)
        marks |= (unsigned)applies[i] << i;
    return isnan(result_time(row)) ? 0 : marks;
}

short_text marks_letters(unsigned marks) {
    short_text out = {""};
    for (size_t i = 0, length = 0; i < MARK_COUNT; i++)
        if (marks >> i & 1)
            out.text[length++] = *MARKS[i].letter;
    return out;
}

short_text marks_rate(const stored_result *row) {
    return result_counts_arithmetic(row) ? format_flop_rate(row->flops / result_time(row))
                                         : format_byte_rate(row->bytes / result_time(row));
}

short_text marks_limit(const stored_result *row) {
    double share = row->limit_share;
    short_text out = {"-"};
    if (!isnan(share))
        snprintf(out.text, sizeof(out.text), "%s %s", format_share(share).text,
                 row->bound == BOUND_MEMORY ? "mem" : "ops");
    return out;
}

static bool is_timed_at_lower_precision(const stored_result *row) {
    return *row->precision && !isnan(result_time(row));
}

static bool has_cache_mode(const stored_result *row) {
    return row->cache != CACHE_MODE_NONE;
}

string_list marks_legend(arena *pool, result_list rows, unsigned marks) {
    const stored_result *timed = results_find(rows, has_cache_mode);
    string_list lines = {0};
    if (!timed)
        return lines;
    summary_add(pool, &lines,
                "time: the median with a %s cache and its 95%% interval; limit: the share of the "
                "peak that binds",
                CACHE_MODE_NAMES[timed->cache]);
    if (results_find(rows, result_has_baseline))
        summary_add(pool, &lines,
                    "vs lib: the speed-up over the fastest passing baseline on that card");
    if (results_find(rows, is_timed_at_lower_precision))
        summary_add(pool, &lines,
                    "a type in brackets: the lower precision that the kernel declares");
    if (results_find(rows, result_is_tuned))
        summary_add(pool, &lines,
                    "[tuned]: with the settings that tune stored; --untuned ignores them");
    for (size_t i = 0; i < MARK_COUNT; i++)
        if (marks >> i & 1)
            summary_add(pool, &lines, "%s: %s", MARKS[i].letter, MARKS[i].meaning);
    return lines;
}
