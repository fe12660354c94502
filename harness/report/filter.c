#include "harness/report/filter.h"

#include "base/file.h"
#include "harness/model/result.h"
#include "harness/report/results.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *key; /* of a result, and the flag's name */
    size_t offset;
} FIELDS[] = {
    {"op", offsetof(result_filter, ops)},           {"dtype", offsetof(result_filter, dtypes)},
    {"kernel", offsetof(result_filter, kernels)},   {"status", offsetof(result_filter, statuses)},
    {"backend", offsetof(result_filter, backends)}, {"device", offsetof(result_filter, devices)},
};

static const string_list *words_of(const result_filter *filter, size_t field) {
    return (const string_list *)((const char *)filter + FIELDS[field].offset);
}

bool filter_is_empty(const result_filter *filter) {
    size_t count = filter->sets.count;
    for (size_t f = 0; f < COUNT_OF(FIELDS); f++)
        count += words_of(filter, f)->count;
    return !count;
}

static bool has_word(const json_t *row, const char *key, const char *word) {
    const char *value = json_get_text(row, key);
    return string_equal(value, word) ||
           (string_equal(key, "kernel") && string_equal(path_name(value), word)) ||
           (string_equal(key, "status") && string_equal(word, "failing") &&
            json_result_failed(row));
}

bool filter_check_name(const json_t *rows, const char *const *keys, const char *word,
                       tl_error *err) {
    for (const char *const *key = keys; *key; key++)
        for (size_t i = 0; i < json_array_size(rows); i++)
            if (has_word(json_array_get(rows, i), *key, word))
                return true;
    arena pool = {0};
    error_set(err, "the run has no %s '%s'; it has %s", keys[0], word,
              json_array_size(rows) ? results_distinct(&pool, rows, keys[0]) : "no results");
    arena_free(&pool);
    return false;
}

static bool check_status(const char *word, tl_error *err) {
    const char *names[STATUS_COUNT + 1] = {[STATUS_COUNT] = "failing"};
    memcpy(names, STATUS_NAMES, sizeof(STATUS_NAMES));
    return string_list_find(&(string_list){.items = names, .count = COUNT_OF(names)}, word) >= 0 ||
           error_unknown_name(err, "status", word, names, COUNT_OF(names));
}

static bool check_words(const json_t *rows, const result_filter *filter, tl_error *err) {
    bool ok = true;
    for (size_t f = 0; f < COUNT_OF(FIELDS); f++) {
        const string_list *words = words_of(filter, f);
        const char *const keys[] = {FIELDS[f].key, NULL};
        for (size_t i = 0; ok && i < words->count; i++)
            ok = words == &filter->statuses ? check_status(words->items[i], err)
                                            : filter_check_name(rows, keys, words->items[i], err);
    }
    return ok;
}

/* Adds NAME=VALUE to `wanted`, an object of arrays of numbers. */
static bool parse_set(const json_t *rows, const char *word, json_t *wanted, tl_error *err) {
    arena pool = {0};
    const char *equals = strchr(word, '=');
    const char *name = string_trim(&pool, word, equals ? (size_t)(equals - word) : 0);
    char *end = NULL;
    double value = equals ? strtod(equals + 1, &end) : NAN;
    bool known = false;
    for (size_t i = 0; i < json_array_size(rows) && !known; i++)
        known = json_object_get(json_object_get(json_array_get(rows, i), "params"), name) != NULL;
    bool ok = ((equals && end != equals + 1 && !*end && isfinite(value)) ||
               error_set(err, "--set takes NAME=NUMBER, not '%s'", word)) &&
              (known || error_set(err, "no case of the run has a parameter '%s'", name));
    if (ok && !json_object_get(wanted, name))
        json_object_set_new(wanted, name, json_array());
    if (ok)
        json_array_append_new(json_object_get(wanted, name), json_real(value));
    arena_free(&pool);
    return ok;
}

static bool matches(const json_t *row, const result_filter *filter, json_t *wanted) {
    const char *name;
    json_t *values;
    json_object_foreach (wanted, name, values) {
        bool any = false;
        for (size_t i = 0; i < json_array_size(values); i++)
            any |= json_get_number(json_object_get(row, "params"), name) ==
                   json_real_value(json_array_get(values, i));
        if (!any)
            return false;
    }
    for (size_t f = 0; f < COUNT_OF(FIELDS); f++) {
        const string_list *words = words_of(filter, f);
        bool any = !words->count;
        for (size_t i = 0; i < words->count; i++)
            any |= has_word(row, FIELDS[f].key, words->items[i]);
        if (!any)
            return false;
    }
    return true;
}

static void append_flag(text *out, const char *name, const string_list *words) {
    if (words->count)
        text_printf(out, "%s--%s ", out->length ? " " : "", name);
    for (size_t i = 0; i < words->count; i++)
        text_printf(out, "%s%s", i ? "," : "", words->items[i]);
}

/* A document that was filtered before keeps count of what it lost then. */
static void record(json_t *run, const result_filter *filter, const json_t *all,
                   const json_t *kept) {
    const json_t *earlier = json_object_get(run, "filter");
    text flags = {0};
    text_append(&flags, json_get_text(earlier, "flags"));
    for (size_t f = 0; f < COUNT_OF(FIELDS); f++)
        append_flag(&flags, FIELDS[f].key, words_of(filter, f));
    append_flag(&flags, "set", &filter->sets);
    size_t hidden =
        results_count(all, json_result_failed) - results_count(kept, json_result_failed);
    json_object_set_new(
        run, "filter",
        json_pack("{so sI sI}", "flags", json_text(text_string(&flags)), "total",
                  earlier ? json_get_integer(earlier, "total") : (json_int_t)json_array_size(all),
                  "hidden_failures",
                  json_get_integer(earlier, "hidden_failures") + (json_int_t)hidden));
    text_free(&flags);
}

static void drop_idle_devices(json_t *devices, const json_t *kept) {
    for (size_t d = json_array_size(devices); d-- > 0;) {
        const char *id = json_get_text(json_array_get(devices, d), "device");
        bool used = false;
        for (size_t i = 0; i < json_array_size(kept) && !used; i++)
            used = has_word(json_array_get(kept, i), "device", id);
        if (!used)
            json_array_remove(devices, d);
    }
}

bool filter_apply(json_t *document, const result_filter *filter, tl_error *err) {
    if (filter_is_empty(filter))
        return true;
    json_t *run = json_object_get(document, "run"), *all = json_object_get(document, "results");
    json_t *wanted = json_object(), *kept = json_array();
    bool ok = check_words(all, filter, err);
    for (size_t i = 0; ok && i < filter->sets.count; i++)
        ok = parse_set(all, filter->sets.items[i], wanted, err);
    for (size_t i = 0; ok && i < json_array_size(all); i++)
        if (matches(json_array_get(all, i), filter, wanted))
            json_array_append(kept, json_array_get(all, i));
    if (ok) {
        record(run, filter, all, kept);
        drop_idle_devices(json_object_get(run, "devices"), kept);
        json_object_set(document, "results", kept);
    }
    json_decref(kept);
    json_decref(wanted);
    return ok;
}
