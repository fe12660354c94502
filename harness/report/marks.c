#include "harness/report/marks.h"

#include "harness/report/results.h"
#include "harness/report/speedups.h"
#include "harness/report/summary.h"

#include <math.h>
#include <stdio.h>

/* Within this factor of an empty kernel's time, a time says more about the API than the kernel. */
static const double NEAR_FLOOR = 2;

static const struct {
    const char *letter, *meaning;
} MARKS[] = {
    {"b", "a baseline: a library's own implementation"},
    {"f", "under twice the launch floor, the time of an empty kernel"},
    {"h", "the queue could not be held, so a short time may be the host's"},
    {"n", "noisy: the samples spread widely, or other processes had the cores"},
    {"t", "the card was throttled"},
    {"!", "too fast: it beats the device's measured limit, or skips work on later launches"},
};

unsigned marks_of(const json_t *row) {
    const bool applies[COUNT_OF(MARKS)] = {json_result_is_baseline(row),
                                           json_result_time(row) <
                                               NEAR_FLOOR * json_get_number(row, "floor_ns"),
                                           json_is_false(json_object_get(row, "held")),
                                           json_get_flag(row, "noisy"),
                                           *json_get_text(row, "throttle") != '\0',
                                           json_get_flag(row, "impossible")};
    unsigned marks = 0;
    for (size_t i = 0; i < COUNT_OF(MARKS); i++)
        marks |= (unsigned)applies[i] << i;
    return isnan(json_result_time(row)) ? 0 : marks;
}

short_text marks_letters(unsigned marks) {
    short_text out = {""};
    for (size_t i = 0, length = 0; i < COUNT_OF(MARKS); i++)
        if (marks >> i & 1)
            out.text[length++] = *MARKS[i].letter;
    return out;
}

short_text marks_limit(const json_t *row) {
    double share = json_get_number(row, "limit_share");
    short_text out = {"-"};
    if (!isnan(share))
        snprintf(out.text, sizeof(out.text), "%s %s", format_share(share).text,
                 string_equal(json_get_text(row, "bound"), "memory") ? "mem" : "ops");
    return out;
}

static bool is_timed_at_lower_precision(const json_t *row) {
    return *json_get_text(row, "precision") && !isnan(json_result_time(row));
}

json_t *marks_legend(const json_t *rows, unsigned marks) {
    json_t *lines = json_array();
    const char *cache = "";
    for (size_t i = 0; i < json_array_size(rows) && !*cache; i++)
        cache = json_get_text(json_array_get(rows, i), "cache");
    if (!*cache)
        return lines;
    summary_add(lines,
                "time: the median with a %s cache and its 95%% interval; limit: the share of the "
                "peak that binds",
                cache);
    if (results_count(rows, speedups_has_baseline))
        summary_add(lines, "vs lib: the speed-up over the fastest passing baseline on that card");
    if (results_count(rows, is_timed_at_lower_precision))
        summary_add(lines, "a type in brackets: the lower precision that the kernel declares");
    if (results_count(rows, json_result_is_tuned))
        summary_add(lines, "[tuned]: with the settings that tune stored; --untuned ignores them");
    for (size_t i = 0; i < COUNT_OF(MARKS); i++)
        if (marks >> i & 1)
            summary_add(lines, "%s: %s", MARKS[i].letter, MARKS[i].meaning);
    return lines;
}

json_t *marks_meanings(void) {
    json_t *meanings = json_object();
    for (size_t i = 0; i < COUNT_OF(MARKS); i++)
        json_object_set_new(meanings, MARKS[i].letter, json_string(MARKS[i].meaning));
    return meanings;
}
