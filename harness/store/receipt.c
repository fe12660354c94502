#include "harness/store/receipt.h"

#include "base/file.h"
#include "base/text_file.h"
#include "harness/store/record_json.h"
#include "harness/store/wording.h"

#include <string.h>

bool receipt_is_in(const char *path) {
    text start = {0};
    tl_error ignored;
    file_read_start(path, 4096, &start, &ignored);
    bool opens_object = text_string(&start)[strspn(text_string(&start), " \t\r\n")] == '{';
    text_free(&start);
    return opens_object || string_ends_with(path, ".json");
}

/* Refuses what a gate would misread if an editor had changed its type. */
static bool read_result(arena *pool, const json_t *object, stored_run *run, tl_error *err) {
    stored_result *row = stored_result_new(pool);
    size_t index = run->results.count;
    record_read(pool, &RESULT_TYPE, object, row);
    ARENA_PUSH(pool, &run->results, row);
    if (row->blanks[RESULT_status] == BLANK_ABSENT)
        return error_set(err, "results[%zu] has no valid status", index);
    for (result_field f = 0; f < RESULT_END; f++) {
        const record_field *field = &RESULT_TYPE.fields[f];
        if (field->type->kind == VALUE_REAL && row->blanks[f] == BLANK_ABSENT &&
            json_is_string(json_object_get(object, field->name)))
            return error_set(err, "results[%zu]: %s should be a number", index, field->name);
    }
    return true;
}

static stored_run *read_document(arena *pool, const json_t *document, const char *path,
                                 tl_error *err) {
    const json_t *fields = json_object_get(document, "run"),
                 *results = json_object_get(document, "results");
    stored_run *run = stored_run_new(pool);
    bool ok = (json_is_object(fields) && json_is_array(results)) ||
              error_set(err, "%s holds no run; it should be the output of --format json", path);
    record_read(pool, &RUN_TYPE, fields, run);
    field_clear(&RUN_TYPE, run, RUN_process, BLANK_ABSENT);
    for (size_t i = 0; ok && i < json_array_size(results); i++)
        ok = read_result(pool, json_array_get(results, i), run, err) ||
             error_prefix(err, "%s", path);
    wording_classify(pool, run);
    return ok ? run : NULL;
}

stored_run *receipt_read(arena *pool, const char *path, tl_error *err) {
    enum { LARGEST_RUN = 1 << 30 };
    arena file = {0};
    json_error_t problem;
    const char *contents = text_file_read_up_to(&file, path, LARGEST_RUN, err);
    json_t *document = contents ? json_loads(contents, JSON_REJECT_DUPLICATES, &problem) : NULL;
    if (contents && !document && problem.line > 0)
        error_set(err, "%s:%d: not valid JSON: %s", path, problem.line, problem.text);
    else if (contents && !document)
        error_set(err, "%s", problem.text);
    arena_free(&file);
    stored_run *run = document ? read_document(pool, document, path, err) : NULL;
    json_decref(document);
    return run;
}

static bool check_fields(const stored_run *run, tl_error *err) {
    bool ok = record_check(&RUN_TYPE, run, err);
    for (size_t i = 0; ok && i < run->devices.count; i++)
        ok = record_check(&DEVICE_TYPE, run->devices.items[i], err) ||
             error_prefix(err, "devices[%zu]", i);
    for (size_t i = 0; ok && i < run->notes.count; i++)
        ok = record_check(&NOTE_TYPE, run->notes.items[i], err) ||
             error_prefix(err, "notes[%zu]", i);
    return ok;
}

/* Its shards, or the one that it is, must have rising numbers within its count. */
static bool check_shards(const stored_run *run, tl_error *err) {
    int64_t last = 0;
    if (!run->shard_count && !run_is_merged(run) && !run->shard)
        return true;
    if (!run->shard_count && run->blanks[RUN_shard_count] != BLANK_EMPTY)
        return error_set(err, "'shard_count' should be a whole number");
    if (!*run->shard_set)
        return error_set(err, "'shard_set' should be text");
    for (size_t i = 0; i < MAX(run->shards.count, 1); i++) {
        const stored_run *part = run_is_merged(run) ? run->shards.items[i] : run;
        if (!check_fields(part, err))
            return error_prefix(err, "shards[%zu]", i);
        if (part->shard <= last || part->shard > run->shard_count || run->shard_count > MOST_SHARDS)
            return error_set(err, "there can be no shard %lld of %lld here", (long long)part->shard,
                             (long long)run->shard_count);
        last = part->shard;
    }
    return true;
}

bool receipt_check(const stored_run *run, tl_error *err) {
    if (!check_fields(run, err) || !check_shards(run, err))
        return error_prefix(err, "run");
    if (!run_is_whole(run, err))
        return false;
    for (size_t i = 0; i < run->results.count; i++) {
        const stored_result *row = run->results.items[i];
        if (!record_check(&RESULT_TYPE, row, err))
            return error_prefix(err, "results[%zu]", i);
        if (!run_device_of(run, row))
            return error_set(err, "results[%zu]: its device or its shard is not among the run's",
                             i);
    }
    return true;
}

json_t *receipt_json(const stored_run *run) {
    json_t *results = json_array();
    FOR_EACH (row, run->results)
        json_array_append_new(results, record_json(&RESULT_TYPE, row));
    return json_pack("{so so}", "run", record_json(&RUN_TYPE, run), "results", results);
}
