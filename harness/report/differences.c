#include "harness/report/differences.h"

#include "harness/model/result_names.h"
#include "harness/report/layout.h"

enum { MOST_OF_A_KIND = 10 };

static const char *const KIND_WORDS[DIFFERENCE_KINDS] = {[DIFFERS_IN_STATUS] =
                                                             "with another verdict",
                                                         [DIFFERS_IN_INPUTS] = "with other inputs",
                                                         [DIFFERS_IN_ERROR] = "with another error",
                                                         [DIFFERS_IN_TIME] = "with another time",
                                                         [DIFFERS_IN_PRESENCE] = "not run again"};

static void say_once(arena *pool, string_list *lines, const char *line) {
    if (string_list_find(lines, line) < 0)
        ARENA_PUSH(pool, lines, line);
}

static const char *describe_circumstance(arena *pool, const changed_circumstance *one) {
    if (one->kind == CIRCUMSTANCE_OF_SOURCE)
        return arena_format(pool, "%s: its source has changed", one->row->kernel);
    const char *subject =
        one->kind == CIRCUMSTANCE_OF_DEVICE
            ? arena_format(pool, "%s, %s", result_place(pool, one->row), one->name)
            : one->name;
    return arena_format(pool, "%s: was %s, is %s", subject, one->was, one->is);
}

static const char *verdict_of(arena *pool, const stored_result *row) {
    result_cause cause = result_telling_cause(row);
    return cause.kind == CAUSE_NONE ? STATUS_NAMES[row->status]
                                    : arena_format(pool, "%s (%s)", STATUS_NAMES[row->status],
                                                   cause_format(&cause).text);
}

static const char *describe_finding(arena *pool, difference_kind kind, const result_difference *d) {
    switch (kind) {
    case DIFFERS_IN_STATUS:
        return arena_format(pool, "was %s, is %s", verdict_of(pool, d->was),
                            verdict_of(pool, d->is));
    case DIFFERS_IN_INPUTS: return "its inputs have changed";
    case DIFFERS_IN_ERROR:
        return arena_format(pool, "its error was %.3g, is %.3g", d->was->max_rel_error,
                            d->is->max_rel_error);
    case DIFFERS_IN_TIME:
        return arena_format(pool, "its time was %s, is %s", format_time(d->ratio.first_ns).text,
                            format_time(d->ratio.second_ns).text);
    default: return KIND_WORDS[kind];
    }
}

static const char *describe_difference(arena *pool, difference_kind kind,
                                       const result_difference *d) {
    const stored_result *row = kind == DIFFERS_IN_PRESENCE ? d->was : d->is;
    return arena_format(pool, "%s on %s, %s: %s", row->kernel, result_place(pool, row),
                        result_case(pool, row), describe_finding(pool, kind, d));
}

string_list differences_describe(arena *pool, const run_differences *all) {
    string_list lines = {0};
    text counts = {0};
    FOR_EACH (one, all->circumstances)
        say_once(pool, &lines, describe_circumstance(pool, &one));
    text_printf(&counts, "%zu of %zu result%s as before", all->alike, all->compared,
                plural(all->compared));
    for (difference_kind kind = 0; kind < DIFFERENCE_KINDS; kind++) {
        size_t count = all->found[kind].count;
        for (size_t i = 0; i < MIN(count, MOST_OF_A_KIND); i++)
            say_once(pool, &lines, describe_difference(pool, kind, &all->found[kind].items[i]));
        if (count)
            text_printf(&counts, "; %zu %s", count, KIND_WORDS[kind]);
        if (count > MOST_OF_A_KIND)
            text_printf(&counts, " (%d shown)", MOST_OF_A_KIND);
    }
    say_once(pool, &lines, text_finish(&counts, pool));
    return lines;
}
