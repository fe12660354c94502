#include "harness/load/model_reader.h"

#include "harness/model/expr.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LARGEST_SIZE = 1 << 28 };

/* A config has many keys that mean nothing here, so only a near miss of an absent one is an error.
 * A key that starts with an underscore is transformers' own. */
static void check_spelling(model_reader *r, const json_t *object, const char *absent) {
    enum { SHORTEST = 8 };
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)object, key, value) {
        if (!r->failed && strlen(absent) >= SHORTEST && *key != '_' &&
            string_edit_distance(key, absent) == 1) {
            error_unknown_name(r->err, "key", key, &absent, 1);
            r->failed = true;
        }
    }
}

#define FOR_EACH_KEY(key, keys)                                                                    \
    for (const char *key = (keys); *key; key += strcspn(key, " "), key += *key != '\0')

static const char *first_key(model_reader *r, const char *keys) {
    return arena_copy(r->pool, keys, strcspn(keys, " "));
}

static const json_t *find_in(model_reader *r, const json_t *object, const char *keys,
                             const char **found) {
    FOR_EACH_KEY(key, keys) {
        const json_t *value = json_object_get(object, *found = first_key(r, key));
        if (value && !json_is_null(value))
            return value;
    }
    return NULL;
}

static const json_t *find(model_reader *r, const json_t *object, const char *keys,
                          const char **found) {
    const json_t *value = find_in(r, object, keys, found);
    FOR_EACH_KEY(key, value ? "" : keys)
    if (!json_object_get(object, first_key(r, key)))
        check_spelling(r, object, first_key(r, key));
    return value || object != r->config ? value : find_in(r, r->defaults, keys, found);
}

const json_t *config_find(model_reader *r, const json_t *object, const char *keys) {
    const char *key = NULL;
    return find(r, object, keys, &key);
}

bool config_has(model_reader *r, const char *key) {
    return !json_is_null(json_object_get(r->config, key)) && config_find(r, r->config, key);
}

void config_fail(model_reader *r, const char *key, const char *wanted) {
    if (!r->failed)
        error_record(r->err, ERROR_FAILED, "%s must be %s", key, wanted);
    r->failed = true;
}

static double as_number(const json_t *value) {
    number parsed;
    tl_error ignored;
    if (json_is_string(value) && expr_constant(json_string_value(value), &parsed, &ignored))
        return number_value(parsed);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

/* What a number must be. */
typedef struct {
    double least, most;
    bool is_whole;
    const char *words;
} number_rule;

static double read_number(model_reader *r, const json_t *object, const char *keys, number_rule rule,
                          double otherwise) {
    const char *key = NULL;
    const json_t *value = find(r, object, keys, &key);
    double real = as_number(value);
    if (real >= rule.least && real <= rule.most && (!rule.is_whole || real == floor(real)))
        return real;
    if (value)
        config_fail(r, key, rule.words);
    return otherwise;
}

double config_number(model_reader *r, const json_t *object, const char *keys, double otherwise) {
    return read_number(r, object, keys, (number_rule){-1e30, 1e30, false, "a number"}, otherwise);
}

double config_positive(model_reader *r, const json_t *object, const char *keys, double otherwise) {
    return read_number(r, object, keys, (number_rule){1e-30, 1e30, false, "a number above 0"},
                       otherwise);
}

bool config_flag(model_reader *r, const json_t *object, const char *keys, bool otherwise) {
    const json_t *value = config_find(r, object, keys);
    number_rule rule = {0, 1e30, false, "true, false or a number"};
    return json_is_boolean(value) ? json_is_true(value)
                                  : read_number(r, object, keys, rule, otherwise) != 0;
}

int64_t config_size(model_reader *r, const json_t *object, const char *keys, int64_t otherwise) {
    number_rule rule = {1, LARGEST_SIZE, true, "a whole number from 1 to 2^28"};
    double size = read_number(r, object, keys, rule, (double)otherwise);
    if (size >= 0)
        return (int64_t)size;
    config_fail(r, first_key(r, keys),
                object != r->config
                    ? "given"
                    : arena_format(r->pool, "given, for the defaults of %.40s are not known",
                                   r->unknown_wrapper ? r->unknown_wrapper : r->m->type));
    return 1;
}

int64_t config_count(model_reader *r, const char *keys) {
    number_rule rule = {0, LARGEST_SIZE, true, "a whole number from 0 to 2^28"};
    return (int64_t)read_number(r, r->config, keys, rule, 0);
}

static const json_t *find_of_type(model_reader *r, const json_t *object, const char *keys,
                                  json_type type, const char *wanted) {
    const char *key = NULL;
    const json_t *value = find(r, object, keys, &key);
    if (!value || json_typeof(value) == type)
        return value;
    config_fail(r, key, wanted);
    return NULL;
}

const char *config_text(model_reader *r, const json_t *object, const char *keys,
                        const char *otherwise) {
    const json_t *value = find_of_type(r, object, keys, JSON_STRING, "text");
    return value ? arena_string(r->pool, json_string_value(value)) : otherwise;
}

const json_t *config_object(model_reader *r, const json_t *object, const char *keys) {
    return find_of_type(r, object, keys, JSON_OBJECT, "an object");
}

const json_t *config_list(model_reader *r, const json_t *object, const char *keys) {
    return find_of_type(r, object, keys, JSON_ARRAY, "a list");
}

void config_leave_out(model_reader *r, const char *format, ...) {
    char line[256];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof(line), format, args);
    va_end(args);
    if (string_list_find(&r->m->uncovered, line) < 0)
        ARENA_PUSH(r->pool, &r->m->uncovered, arena_string(r->pool, line));
}
