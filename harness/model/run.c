#include "harness/model/run.h"

#include <math.h>

stored_run *stored_run_new(arena *pool) {
    return record_new(pool, &RUN_TYPE);
}

stored_result *stored_result_new(arena *pool) {
    stored_result *row = record_new(pool, &RESULT_TYPE);
    row->hint = row->place = "";
    return row;
}

bool run_finished(const stored_run *run) {
    return run->exit_code != NO_NUMBER;
}

bool run_is_merged(const stored_run *run) {
    return run->shards.count > 0;
}

bool run_is_sharded(const stored_run *run) {
    return run->shard_count > 0;
}

bool run_is_filtered(const stored_run *run) {
    return *run->filter.flags;
}

bool run_is_whole(const stored_run *run, tl_error *err) {
    return run->result_count == NO_NUMBER || (size_t)run->result_count == run->results.count ||
           error_set(err, "it has %zu results, but its run had %d: it was filtered or edited",
                     run->results.count, run->result_count);
}

const stored_run *run_origin_of(const stored_run *run, const stored_result *row) {
    FOR_EACH (part, run->shards)
        if (part->shard == row->shard)
            return part;
    return run_is_merged(run) ? NULL : run;
}

const stored_device *run_device_of(const stored_run *run, const stored_result *row) {
    const stored_run *origin = run_origin_of(run, row);
    if (!origin)
        return NULL;
    FOR_EACH (used, origin->devices)
        if (string_equal(used->device, row->device) &&
            string_equal(used->sanitizer, row->sanitizer))
            return used;
    return NULL;
}

string_list run_note_texts(arena *pool, const stored_run *run, note_kind kind) {
    string_list texts = {0};
    FOR_EACH (note, run->notes)
        if (note->kind == kind)
            ARENA_PUSH(pool, &texts, note->text);
    return texts;
}

bool result_passed(const stored_result *row) {
    return row && row->status == STATUS_PASS;
}

bool result_failed(const stored_result *row) {
    return row && status_is_failure(row->status);
}

bool result_skipped(const stored_result *row) {
    return row && row->status == STATUS_SKIP;
}

bool result_is_simulated(const stored_result *row) {
    return row && string_starts_with(row->device, "sim:");
}

bool result_is_baseline(const stored_result *row) {
    return row && row->tier == TIER_BASELINE;
}

bool result_is_current(const stored_result *row) {
    return row && row->tier != TIER_EARLIER;
}

bool result_is_users(const stored_result *row) {
    return result_is_current(row) && !row->builtin && !result_is_baseline(row);
}

bool result_is_timed(const stored_result *row) {
    return result_time(row) > 0;
}

bool result_is_tuned(const stored_result *row) {
    return row && row->tuned;
}

void result_make_key(const stored_result *row, const result_field *fields, text *key) {
    text_clear(key);
    for (; *fields != RESULT_END; fields++)
        value_append_key(RESULT_TYPE.fields[*fields].type, field_place(&RESULT_TYPE, row, *fields),
                         key);
}

bool results_agree(const stored_result *a, const stored_result *b, const result_field *fields) {
    for (; *fields != RESULT_END; fields++)
        if (!field_equal(&RESULT_TYPE, a, b, *fields))
            return false;
    return true;
}

double result_time(const stored_result *row) {
    return result_passed(row) ? row->median_ns : NAN;
}

double result_param(const stored_result *row, const char *name) {
    FOR_EACH (param, row->params)
        if (string_equal(param.name, name))
            return param_value(param);
    return NAN;
}

double param_value(stored_param param) {
    return param.value.is_real ? param.value.real : (double)param.value.integer;
}
