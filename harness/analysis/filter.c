#include "harness/analysis/filter.h"

#include "base/file.h"
#include "harness/analysis/results.h"
#include "harness/model/sweep.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A field's name is also its flag's. */
static const struct {
    result_field field;
    size_t offset;
} CRITERIA[] = {
    {RESULT_op, offsetof(result_filter, ops)},
    {RESULT_dtype, offsetof(result_filter, dtypes)},
    {RESULT_kernel, offsetof(result_filter, kernels)},
    {RESULT_status, offsetof(result_filter, statuses)},
    {RESULT_backend, offsetof(result_filter, backends)},
    {RESULT_device, offsetof(result_filter, devices)},
};

static const char ANY_FAILURE[] = "failing";

static string_list words_of(const result_filter *filter, size_t criterion) {
    return *(const string_list *)((const char *)filter + CRITERIA[criterion].offset);
}

bool filter_is_empty(const result_filter *filter) {
    size_t count = filter->sets.count;
    for (size_t i = 0; i < COUNT_OF(CRITERIA); i++)
        count += words_of(filter, i).count;
    return !count;
}

static bool has_word(const stored_result *row, result_field field, const char *word) {
    return string_equal(field_text(&RESULT_TYPE, row, field), word) ||
           (field == RESULT_kernel && string_equal(path_name(row->kernel), word)) ||
           (field == RESULT_status && string_equal(word, ANY_FAILURE) && result_failed(row));
}

static bool any_has_word(result_list rows, result_field field, const char *word) {
    FOR_EACH (row, rows)
        if (has_word(row, field, word))
            return true;
    return false;
}

bool filter_check_name(result_list rows, const result_field *fields, const char *word,
                       tl_error *err) {
    for (const result_field *field = fields; *field != RESULT_END; field++)
        if (any_has_word(rows, *field, word))
            return true;
    arena pool = {0};
    error_set(err, "the run has no %s '%s'; it has %s", RESULT_TYPE.fields[*fields].name, word,
              rows.count ? results_distinct(&pool, rows, *fields) : "no results");
    arena_free(&pool);
    return false;
}

static bool check_status(const char *word, tl_error *err) {
    const char *names[STATUS_COUNT + 1] = {[STATUS_COUNT] = ANY_FAILURE};
    memcpy(names, STATUS_NAMES, sizeof(STATUS_NAMES));
    return string_list_find(&(string_list){.items = names, .count = COUNT_OF(names)}, word) >= 0 ||
           error_unknown_name(err, "status", word, names, COUNT_OF(names));
}

static bool check_words(result_list rows, const result_filter *filter, tl_error *err) {
    for (size_t i = 0; i < COUNT_OF(CRITERIA); i++) {
        string_list words = words_of(filter, i);
        result_field field = CRITERIA[i].field;
        FOR_EACH (word, words)
            if (field == RESULT_status ? !check_status(word, err)
                                       : !filter_check_name(rows, RESULT_FIELDS(field), word, err))
                return false;
    }
    return true;
}

static bool parse_set(arena *pool, result_list rows, const char *word, param_list *wanted,
                      tl_error *err) {
    const char *equals = strchr(word, '=');
    const char *name = string_trim(pool, word, equals ? (size_t)(equals - word) : 0);
    string_list values = {0};
    if (!equals)
        return error_set(err, "--set takes NAME=NUMBER, not '%s'", word);
    if (!sweep_values(pool, equals + 1, &values, err))
        return error_prefix(err, "%.80s", word);
    FOR_EACH (written, values) {
        char *end = NULL;
        double value = strtod(written, &end);
        if (end == written || *end || !isfinite(value))
            return error_set(err, "--set takes NAME=NUMBER, not '%s'", word);
        ARENA_PUSH(pool, wanted, (stored_param){name, number_real(value)});
    }
    FOR_EACH (row, rows)
        if (!isnan(result_param(row, name)))
            return true;
    return error_set(err, "no case of the run has a parameter '%s'", name);
}

static bool has_wanted_value(const stored_result *row, param_list wanted, const char *name) {
    FOR_EACH (param, wanted)
        if (string_equal(param.name, name) && result_param(row, name) == param_value(param))
            return true;
    return false;
}

static bool matches(const stored_result *row, const result_filter *filter, param_list wanted) {
    FOR_EACH (param, wanted)
        if (!has_wanted_value(row, wanted, param.name))
            return false;
    for (size_t i = 0; i < COUNT_OF(CRITERIA); i++) {
        string_list words = words_of(filter, i);
        bool any = !words.count;
        FOR_EACH (word, words)
            any |= has_word(row, CRITERIA[i].field, word);
        if (!any)
            return false;
    }
    return true;
}

static void append_flag(text *out, const char *name, string_list words) {
    if (words.count)
        text_printf(out, "%s--%s ", out->length ? " " : "", name);
    for (size_t i = 0; i < words.count; i++)
        text_printf(out, "%s%s", i ? "," : "", words.items[i]);
}

/* A run that was filtered before keeps count of what it lost then. */
static void record(arena *pool, stored_run *run, const result_filter *filter, result_list kept) {
    text flags = {0};
    text_append(&flags, run->filter.flags);
    for (size_t i = 0; i < COUNT_OF(CRITERIA); i++)
        append_flag(&flags, RESULT_TYPE.fields[CRITERIA[i].field].name, words_of(filter, i));
    append_flag(&flags, "set", filter->sets);
    size_t hidden = results_count(run->results, result_failed) - results_count(kept, result_failed);
    run->filter = (applied_filter){
        .flags = text_finish(&flags, pool),
        .total = run_is_filtered(run) ? run->filter.total : (int64_t)run->results.count,
        .hidden_failures = run->filter.hidden_failures + (int64_t)hidden};
}

bool filter_apply(arena *pool, stored_run *run, const result_filter *filter, tl_error *err) {
    param_list wanted = {0};
    result_list kept = {0};
    stored_device_list devices = {0};
    if (filter_is_empty(filter))
        return true;
    if (!check_words(run->results, filter, err))
        return false;
    FOR_EACH (word, filter->sets)
        if (!parse_set(pool, run->results, word, &wanted, err))
            return false;
    FOR_EACH (row, run->results)
        if (matches(row, filter, wanted))
            ARENA_PUSH(pool, &kept, row);
    FOR_EACH (used, run->devices)
        if (any_has_word(kept, RESULT_device, used->device))
            ARENA_PUSH(pool, &devices, used);
    record(pool, run, filter, kept);
    run->results = kept;
    run->devices = devices;
    return true;
}
