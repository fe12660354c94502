#include "harness/report/total_words.h"

#include "harness/report/layout.h"

#include <math.h>

const char TOTALS_CAPTION[] = "Totals, with the fastest right kernel for each case";

const char *total_title(arena *pool, const run_total *total) {
    return arena_format(pool, "%s, %s", total->name, total->dtype);
}

const char *total_where(arena *pool, const run_total *total) {
    return arena_format(pool, "%s%s%s", total->device, total->software ? "*" : "",
                        total->baselines ? " baselines" : "");
}

static void append_shares(text *words, const run_total *total) {
    enum { MOST_NAMED = 4 };
    double rest = 0;
    text_append(words, format_time(total->ns).text);
    for (size_t i = 0; i < total->ops.count; i++) {
        const op_share *share = &total->ops.items[i];
        if (i < MOST_NAMED || total->ops.count == MOST_NAMED + 1)
            text_printf(words, "%s%s %s", i ? ", " : ": ", share->op,
                        format_share(share->ns / total->ns).text);
        else
            rest += share->ns;
    }
    if (rest > 0)
        text_printf(words, ", others %s", format_share(rest / total->ns).text);
}

static void append_gaps(text *words, const run_total *total) {
    size_t missing = 0, timed = 0;
    text_append(words, "no total, since a time is missing for");
    FOR_EACH (share, total->ops)
        if (isnan(share.ns))
            text_printf(words, "%s %s", missing++ ? "," : "", share.op);
    FOR_EACH (share, total->ops)
        if (!isnan(share.ns))
            text_printf(words, "%s %s %s", timed++ ? "," : "; timed:", share.op,
                        format_time(share.ns).text);
}

const char *total_words(arena *pool, const run_total *total) {
    text words = {0};
    (isnan(total->ns) ? append_gaps : append_shares)(&words, total);
    if (total->lower_precision)
        text_append(&words, "; some kernels declare a lower precision");
    return text_finish(&words, pool);
}

string_list total_lines(arena *pool, const stored_run *run) {
    string_list lines = {0};
    FOR_EACH (total, run->totals)
        ARENA_PUSH(pool, &lines,
                   arena_format(pool, "%s, on %s: %s", total_title(pool, &total),
                                total_where(pool, &total), total_words(pool, &total)));
    return lines;
}
