#include "harness/report/differences.h"

#include "harness/report/layout.h"
#include "harness/report/ratio.h"
#include "harness/report/results.h"
#include "harness/store/run_document.h"

#include <math.h>

enum { MOST_OF_A_KIND = 10 };
/* As compare's defaults. */
static const double THRESHOLD = 0.05, FAMILY_RISK = 0.01;

typedef enum { IN_STATUS, IN_INPUTS, IN_ERROR, IN_TIME, IN_PRESENCE, KIND_COUNT } kind;
static const char *const KIND_WORDS[KIND_COUNT] = {"with another verdict", "with other inputs",
                                                   "with another error", "with another time",
                                                   "not run again"};

typedef struct {
    arena *pool;
    string_list *lines;
    const json_t *was, *is; /* the two runs */
    double risk;
    json_t *found[KIND_COUNT]; /* lists of lines */
} survey;

static void say_once(survey *s, const char *line) {
    if (string_list_find(s->lines, line) < 0)
        ARRAY_PUSH(s->lines, line);
}

/* What either run does not record is no difference. */
static void compare_text(survey *s, const char *subject, const json_t *was, const json_t *is,
                         const char *key) {
    const char *before = json_get_text(was, key), *now = json_get_text(is, key);
    if (*before && *now && !string_equal(before, now))
        say_once(s, arena_format(s->pool, "%s: was %s, is %s", subject, before, now));
}

static void compare_circumstances(survey *s, const json_t *was, const json_t *is) {
    static const char *const OF_RUN[][2] = {
        {"version", "tlbench"}, {"host", "host"}, {"git_commit", "commit"}};
    static const char *const OF_DEVICE[] = {"name", "driver", "compiler", "arch"};
    const json_t *origin = json_run_origin_of(s->was, was);
    const char *key;
    json_t *value;
    for (size_t i = 0; i < COUNT_OF(OF_RUN); i++)
        compare_text(s, OF_RUN[i][1], origin, s->is, OF_RUN[i][0]);
    json_object_foreach (json_object_get(s->is, "system"), key, value)
        compare_text(s, key, json_object_get(origin, "system"), json_object_get(s->is, "system"),
                     key);
    compare_text(s, "device", was, is, "device");
    for (size_t i = 0; i < COUNT_OF(OF_DEVICE); i++)
        compare_text(s, arena_format(s->pool, "%s, %s", result_place(s->pool, is), OF_DEVICE[i]),
                     json_run_device_of(s->was, was), json_run_device_of(s->is, is), OF_DEVICE[i]);
    compare_text(s, "cache", was, is, "cache");
    if (!string_equal(json_get_text(was, "source_hash"), json_get_text(is, "source_hash")))
        say_once(s,
                 arena_format(s->pool, "%s: its source has changed", json_get_text(is, "kernel")));
}

static void add_finding(survey *s, kind which, const json_t *row, const char *finding) {
    json_array_append_new(
        s->found[which],
        json_text(arena_format(s->pool, "%s on %s, %s: %s", json_get_text(row, "kernel"),
                               result_place(s->pool, row), result_case(s->pool, row), finding)));
}

static const char *verdict_of(survey *s, const json_t *row) {
    const char *status = json_get_text(row, "status"), *cause = json_get_text(row, "cause");
    return *cause && !string_equal(cause, status) ? arena_format(s->pool, "%s (%s)", status, cause)
                                                  : status;
}

/* Notes the weightiest difference only: other inputs explain another error, and so on. */
static bool compare_outcomes(survey *s, const json_t *was, const json_t *is) {
    const char *inputs_were = json_get_text(was, "input_hash"),
               *inputs = json_get_text(is, "input_hash");
    double error_was = json_get_number(was, "max_rel_error"),
           error = json_get_number(is, "max_rel_error");
    time_ratio ratio = {.low = 1, .high = 1};
    if (json_get_number(was, "median_ns") > 0 && json_get_number(is, "median_ns") > 0)
        ratio = ratio_between_runs(was, is, s->risk);
    if (!string_equal(verdict_of(s, was), verdict_of(s, is)))
        add_finding(s, IN_STATUS, is,
                    arena_format(s->pool, "was %s, is %s", verdict_of(s, was), verdict_of(s, is)));
    else if (*inputs_were && *inputs && !string_equal(inputs_were, inputs))
        add_finding(s, IN_INPUTS, is, "its inputs have changed");
    else if (ratio.low > 1 + THRESHOLD || ratio.high < 1 / (1 + THRESHOLD))
        add_finding(s, IN_TIME, is,
                    arena_format(s->pool, "its time was %s, is %s",
                                 format_time(ratio.first_ns).text,
                                 format_time(ratio.second_ns).text));
    else if (fabs(error - error_was) > 1e-9 * error_was) /* tools that rewrite JSON may round */
        add_finding(s, IN_ERROR, is,
                    arena_format(s->pool, "its error was %.3g, is %.3g", error_was, error));
    else
        return true;
    return false;
}

static const char *key_of(survey *s, const json_t *row) {
    return arena_format(s->pool, "%s\n%lld\n%s\n%s", result_case_without_files(s->pool, row),
                        json_get_integer(row, "seed"), json_get_text(row, "kernel"),
                        json_get_text(row, "sanitizer"));
}

static json_t *index_rows(survey *s, const json_t *rows) {
    json_t *by_key = json_object();
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const char *key = key_of(s, json_array_get(rows, i));
        if (!json_object_get(by_key, key))
            json_object_set_new(by_key, key, json_array());
        json_array_append(json_object_get(by_key, key), json_array_get(rows, i));
    }
    return by_key;
}

/* The other run's result on the same device; if `moved`, else one that was not skipped. Where cases
 * differ only in their input files, it is the one with the same files. */
static const json_t *counterpart(survey *s, const json_t *by_key, const json_t *row, bool moved) {
    const json_t *rows = json_object_get(by_key, key_of(s, row)), *nearest = NULL;
    int most = -1;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *other = json_array_get(rows, i);
        bool here = string_equal(json_get_text(other, "device"), json_get_text(row, "device")),
             same_contents =
                 string_equal(result_file_hashes(s->pool, other), result_file_hashes(s->pool, row)),
             same_names = string_equal(result_case(s->pool, other), result_case(s->pool, row));
        int likeness = 8 * same_names + 4 * same_contents + 2 * here + !json_result_skipped(other);
        if ((here || moved) && likeness > most)
            nearest = other, most = likeness;
    }
    return nearest;
}

static void sum_up(survey *s, size_t alike, size_t compared) {
    text counts = {0};
    text_printf(&counts, "%zu of %zu result%s as before", alike, compared, plural(compared));
    for (kind k = 0; k < KIND_COUNT; k++) {
        size_t count = json_array_size(s->found[k]);
        for (size_t i = 0; i < MIN(count, MOST_OF_A_KIND); i++)
            say_once(s, arena_string(s->pool, json_string_value(json_array_get(s->found[k], i))));
        if (count)
            text_printf(&counts, "; %zu %s", count, KIND_WORDS[k]);
        if (count > MOST_OF_A_KIND)
            text_printf(&counts, " (%d shown)", MOST_OF_A_KIND);
    }
    say_once(s, text_finish(&counts, s->pool));
}

void differences_list(arena *pool, const json_t *stored, const json_t *replayed, bool moved,
                      string_list *lines) {
    const json_t *before = json_object_get(stored, "results"),
                 *now = json_object_get(replayed, "results");
    survey s = {.pool = pool,
                .lines = lines,
                .was = json_object_get(stored, "run"),
                .is = json_object_get(replayed, "run"),
                .risk = FAMILY_RISK / (double)MAX(json_array_size(now), 1)};
    json_t *old_rows = index_rows(&s, before), *new_rows = index_rows(&s, now);
    size_t alike = 0, compared = 0;
    for (kind k = 0; k < KIND_COUNT; k++)
        s.found[k] = json_array();
    for (size_t i = 0; i < json_array_size(now); i++) {
        const json_t *is = json_array_get(now, i), *was = counterpart(&s, old_rows, is, moved);
        if (!was)
            continue;
        compare_circumstances(&s, was, is);
        alike += compare_outcomes(&s, was, is);
        compared++;
    }
    for (size_t i = 0; i < json_array_size(before); i++) {
        const json_t *was = json_array_get(before, i);
        if (!json_result_skipped(was) && json_result_is_current(was) &&
            !counterpart(&s, new_rows, was, moved))
            add_finding(&s, IN_PRESENCE, was, "not run again");
    }
    sum_up(&s, alike, compared);
    for (kind k = 0; k < KIND_COUNT; k++)
        json_decref(s.found[k]);
    json_decref(old_rows);
    json_decref(new_rows);
}
