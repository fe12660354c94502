#include "harness/store/run_document.h"

#include "base/file.h"
#include "base/text_file.h"
#include "harness/model/run.h"

#include <string.h>

typedef enum { TEXT, INTEGER, NUMBER, FLAG, OBJECT, LIST } field_type;

typedef struct {
    const char *name;
    field_type type;
} field;

static const field RUN_FIELDS[] = {{"uuid", TEXT},    {"kind", TEXT},   {"command", TEXT},
                                   {"folder", TEXT},  {"host", TEXT},   {"version", TEXT},
                                   {"seed", INTEGER}, {"strict", FLAG}, {"started_at", TEXT},
                                   {"devices", LIST}, {"notes", LIST},  {0}};
static const field SHARD_FIELDS[] = {{"shard_count", INTEGER}, {"shard_set", TEXT}, {0}};
static const field DEVICE_FIELDS[] = {
    {"backend", TEXT},  {"device", TEXT}, {"name", TEXT},     {"driver", TEXT},
    {"compiler", TEXT}, {"arch", TEXT},   {"software", FLAG}, {0}};
static const field NOTE_FIELDS[] = {{"kind", TEXT}, {"text", TEXT}, {0}};
static const field RESULT_FIELDS[] = {{"op", TEXT},
                                      {"params", OBJECT},
                                      {"shape", TEXT},
                                      {"dtype", TEXT},
                                      {"pattern", TEXT},
                                      {"seed", INTEGER},
                                      {"case_options", OBJECT},
                                      {"flops", NUMBER},
                                      {"bytes", NUMBER},
                                      {"kernel", TEXT},
                                      {"source_hash", TEXT},
                                      {"language", TEXT},
                                      {"tier", TEXT},
                                      {"builtin", FLAG},
                                      {"overrides", LIST},
                                      {"device", TEXT},
                                      {"status", TEXT},
                                      {"position", INTEGER},
                                      {0}};

bool json_run_finished(const json_t *run) {
    return json_is_integer(json_object_get(run, "exit_code"));
}

const json_t *json_run_origin_of(const json_t *run, const json_t *row) {
    const json_t *shards = json_object_get(run, "shards");
    for (size_t i = 0; i < json_array_size(shards); i++)
        if (json_get_integer(json_array_get(shards, i), "shard") == json_get_integer(row, "shard"))
            return json_array_get(shards, i);
    return json_is_array(shards) ? NULL : run;
}

const json_t *json_run_device_of(const json_t *run, const json_t *row) {
    const json_t *devices = json_object_get(json_run_origin_of(run, row), "devices");
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *entry = json_array_get(devices, i);
        if (string_equal(json_get_text(entry, "device"), json_get_text(row, "device")) &&
            string_equal(json_get_text(entry, "sanitizer"), json_get_text(row, "sanitizer")))
            return entry;
    }
    return NULL;
}

bool run_document_is_in(const char *path) {
    text start = {0};
    tl_error ignored;
    file_read_start(path, 4096, &start, &ignored);
    bool opens_object = text_string(&start)[strspn(text_string(&start), " \t\r\n")] == '{';
    text_free(&start);
    return opens_object || string_ends_with(path, ".json");
}

/* What a gate would misread if an editor had changed its type. */
static bool check_statuses(const json_t *results, tl_error *err) {
    static const char *const FIGURES[] = {"median_ns", "low_ns", "high_ns", "max_rel_error"};
    const string_list known = {.items = (const char **)STATUS_NAMES, .count = STATUS_COUNT};
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *row = json_array_get(results, i);
        if (string_list_find(&known, json_get_text(row, "status")) < 0)
            return error_set(err, "results[%zu] has no valid status", i);
        for (size_t j = 0; j < COUNT_OF(FIGURES); j++)
            if (json_is_string(json_object_get(row, FIGURES[j])))
                return error_set(err, "results[%zu]: %s should be a number", i, FIGURES[j]);
    }
    return true;
}

json_t *run_document_load(const char *path, tl_error *err) {
    enum { LARGEST_RUN = 1 << 30 };
    arena pool = {0};
    json_error_t problem;
    const char *contents = text_file_read_up_to(&pool, path, LARGEST_RUN, err);
    json_t *document = contents ? json_loads(contents, JSON_REJECT_DUPLICATES, &problem) : NULL;
    const json_t *results = json_object_get(document, "results");
    bool was_read = contents;
    arena_free(&pool);
    if (!was_read)
        return NULL;
    if (!document && problem.line > 0)
        error_set(err, "%s:%d: not valid JSON: %s", path, problem.line, problem.text);
    else if (!document)
        error_set(err, "%s", problem.text);
    else if (!json_is_object(json_object_get(document, "run")) || !json_is_array(results))
        error_set(err, "%s holds no run; it should be the output of --format json", path);
    else if (check_statuses(results, err) || error_prefix(err, "%s", path))
        return document;
    json_decref(document);
    return NULL;
}

static bool check_fields(const json_t *object, const field *fields, tl_error *err) {
    static const char *const WORDS[] = {"text",          "a whole number", "a number",
                                        "true or false", "an object",      "a list"};
    for (const field *f = fields; f->name; f++) {
        const json_t *v = json_object_get(object, f->name);
        const bool is[] = {json_is_string(v),  json_is_integer(v), json_is_number(v),
                           json_is_boolean(v), json_is_object(v),  json_is_array(v)};
        if (!is[f->type])
            return error_set(err, "'%s' should be %s", f->name, WORDS[f->type]);
    }
    return true;
}

static bool check_each(const json_t *owner, const char *name, const field *fields, tl_error *err) {
    const json_t *list = json_object_get(owner, name);
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!check_fields(json_array_get(list, i), fields, err))
            return error_prefix(err, "%s[%zu]", name, i);
    return true;
}

static bool check_run(const json_t *run, tl_error *err) {
    return check_fields(run, RUN_FIELDS, err) && check_each(run, "devices", DEVICE_FIELDS, err) &&
           check_each(run, "notes", NOTE_FIELDS, err);
}

/* Its shards, or the one that it is, must have rising numbers within its count. */
static bool check_shards(const json_t *run, tl_error *err) {
    const json_t *shards = json_object_get(run, "shards");
    json_int_t count = json_get_integer(run, "shard_count"), last = 0;
    if (!count && !json_is_array(shards) && !json_get_integer(run, "shard"))
        return true;
    if (!check_fields(run, SHARD_FIELDS, err))
        return false;
    for (size_t i = 0; i < MAX(json_array_size(shards), 1); i++) {
        const json_t *part = json_is_array(shards) ? json_array_get(shards, i) : run;
        json_int_t place = json_get_integer(part, "shard");
        if (!check_run(part, err))
            return error_prefix(err, "shards[%zu]", i);
        if (place <= last || place > count || count > MOST_SHARDS)
            return error_set(err, "there can be no shard %lld of %lld here", place, count);
        last = place;
    }
    return true;
}

bool run_document_is_whole(const json_t *document, tl_error *err) {
    const json_t *count = json_object_get(json_object_get(document, "run"), "result_count");
    size_t present = json_array_size(json_object_get(document, "results"));
    return !json_is_integer(count) || json_integer_value(count) == (json_int_t)present ||
           error_set(err, "it has %zu results, but its run had %lld: it was filtered or edited",
                     present, json_integer_value(count));
}

bool run_document_check(const json_t *document, tl_error *err) {
    const json_t *run = json_object_get(document, "run");
    const json_t *results = json_object_get(document, "results");
    if (!check_run(run, err) || !check_shards(run, err))
        return error_prefix(err, "run");
    if (!run_document_is_whole(document, err) ||
        !check_each(document, "results", RESULT_FIELDS, err))
        return false;
    for (size_t i = 0; i < json_array_size(results); i++)
        if (!json_run_device_of(run, json_array_get(results, i)))
            return error_set(err, "results[%zu]: its device or its shard is not among the run's",
                             i);
    return true;
}
