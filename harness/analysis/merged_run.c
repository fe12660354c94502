#include "harness/analysis/merged_run.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/numbering.h"
#include "harness/analysis/results.h"
#include "harness/analysis/verdict.h"

#include <string.h>

typedef struct {
    arena *pool;
    shard_group group;
    stored_run *merged;
    numbering noted;
    objections found;
} joining;

static void append_once(arena *pool, string_list *list, const char *word) {
    if (string_list_find(list, word) < 0)
        ARENA_PUSH(pool, list, word);
}

/* `about` is a shard's note whose subject this one keeps, or NULL. */
static void add_whole_note(joining *j, run_note whole) {
    run_note *note = note_new(j->pool, whole.kind, whole.kernel, whole.device, whole.text);
    note->missed = whole.missed;
    text key = {0};
    value_append_key(&NOTE_TYPE, note, &key);
    objections_add_note(&j->found, note->kind);
    if (numbering_add(&j->noted, key.data, key.length) == j->merged->notes.count)
        ARENA_PUSH(j->pool, &j->merged->notes, note);
    text_free(&key);
}

static void add_note(joining *j, note_kind kind, const run_note *about, const char *words) {
    add_whole_note(j, (run_note){.kind = kind,
                                 .kernel = about ? about->kernel : NULL,
                                 .device = about ? about->device : NULL,
                                 .text = words});
}

static void note_gaps(joining *j) {
    size_t count = j->group.count, absent = 0;
    text numbers = {0};
    for (size_t i = 0; i < count; i++) {
        if (!j->group.items[i])
            text_printf(&numbers, "%s%zu", absent++ ? ", " : "", i + 1);
        else if (!run_finished(j->group.items[i]))
            add_note(j, NOTE_PROBLEM, NULL,
                     arena_format(j->pool, "shard %zu of %zu did not finish", i + 1, count));
    }
    if (absent)
        add_note(j, NOTE_PROBLEM, NULL,
                 arena_format(j->pool, "shard%s %s of %zu %s missing", absent > 1 ? "s" : "",
                              numbers.data, count, absent > 1 ? "are" : "is"));
    text_free(&numbers);
}

/* A machine that has lost its GPU still passes on the CPU, and would leave a hole unnoticed. */
static void note_uneven_devices(joining *j) {
    string_list all = {0};
    FOR_EACH (run, j->merged->shards)
        FOR_EACH (id, run->settings.devices)
            append_once(j->pool, &all, id);
    FOR_EACH (run, j->merged->shards)
        FOR_EACH (id, all)
            if (string_list_find(&run->settings.devices, id) < 0)
                add_note(j, NOTE_PROBLEM, NULL,
                         arena_format(j->pool, "shard %lld, on %s, lacked %s, which others had",
                                      (long long)run->shard, run->host, id));
}

static bool concerns(const run_note *note, const stored_result *row) {
    const char *names[] = {row->device,  row->backend, row->dtype,
                           row->pattern, row->kernel,  path_name(row->kernel)};
    return *note->kernel
               ? string_equal(note->kernel, row->kernel)
               : string_list_find(&(string_list){.items = names, .count = COUNT_OF(names)},
                                  note->device) >= 0;
}

/* Whether what never ran in a shard ran in another, and not just for want of a compiler there. */
static bool is_made_good(const joining *j, const stored_run *run, const run_note *note) {
    bool ran = false;
    FOR_EACH (row, j->merged->results) {
        if (!concerns(note, row))
            continue;
        if (row->shard == run->shard && row->cause.kind == CAUSE_UNAVAILABLE)
            return false;
        ran |= !result_skipped(row);
    }
    return ran;
}

static void carry_note(joining *j, const stored_run *run, const run_note *note) {
    bool never_ran = note->missed == MISSED_SUBJECT || note->kind == NOTE_IDLE;
    if (note->kind == NOTE_SHARDS || note->missed == MISSED_EVERYTHING ||
        (never_ran && is_made_good(j, run, note)))
        return;
    run_note carried = *note;
    if (note->kind == NOTE_PROBLEM)
        carried.text = arena_format(j->pool, "shard %lld: %s", (long long)run->shard, note->text);
    if (never_ran)
        carried.kind = NOTE_PROBLEM, carried.missed = MISSED_SUBJECT;
    add_whole_note(j, carried);
}

static void write_notes(joining *j) {
    const stored_run *merged = j->merged;
    add_note(j, NOTE_SHARDS, NULL,
             arena_format(j->pool, "Merged from %zu of %zu shards", merged->shards.count,
                          j->group.count));
    note_gaps(j);
    note_uneven_devices(j);
    FOR_EACH (run, merged->shards)
        FOR_EACH (note, run->notes)
            carry_note(j, run, note);
    if (!j->found.incomplete &&
        results_count(merged->results, result_skipped) == merged->results.count)
        add_whole_note(j, note_nothing_ran());
}

static const char *list_hosts(arena *pool, run_list shards) {
    string_list hosts = {0};
    text names = {0};
    FOR_EACH (run, shards)
        append_once(pool, &hosts, run->host);
    for (size_t i = 0; i < hosts.count; i++)
        text_printf(&names, "%s%s", i ? ", " : "", hosts.items[i]);
    return text_finish(&names, pool);
}

/* Starts from the first shard's fields, and keeps those that hold for all. */
static stored_run *join_fields(arena *pool, run_list shards) {
    static const run_field IF_SHARED[] = {RUN_git_commit, RUN_label, RUN_system};
    stored_run *merged = record_copy(pool, &RUN_TYPE, shards.items[0]);
    digest uuid = {0}; /* the same wherever these shards are merged */
    merged->results = (result_list){0};
    FOR_EACH (run, shards) {
        digest_add_string(&uuid, run->uuid);
        digest_add_string(&uuid, run->finished_at);
        for (size_t i = 0; i < COUNT_OF(IF_SHARED); i++)
            if (!field_equal(&RUN_TYPE, merged, run, IF_SHARED[i]))
                field_clear(&RUN_TYPE, merged, IF_SHARED[i], BLANK_NULL);
        if (strcmp(run->started_at, merged->started_at) < 0)
            merged->started_at = run->started_at;
        if (strcmp(run->finished_at, merged->finished_at) > 0)
            merged->finished_at = run->finished_at;
        FOR_EACH (row, run->results)
            ARENA_PUSH(pool, &merged->results, row);
    }
    merged->uuid = arena_string(pool, digest_hex(uuid).hex);
    merged->host = list_hosts(pool, shards);
    merged->shards = shards;
    merged->result_count = (natural)merged->results.count;
    field_clear(&RUN_TYPE, merged, RUN_shard, BLANK_NULL);
    field_clear(&RUN_TYPE, merged, RUN_notes, BLANK_USUAL);
    return merged;
}

stored_run *merged_run_of(arena *pool, shard_group g, const char *command) {
    joining j = {.pool = pool, .group = g};
    run_list present = {0};
    bool whole = true;
    FOR_EACH (run, g) {
        whole &= run && run_finished(run);
        j.found.failed |= run && run_exit_code(run) == EXIT_FAILED;
        if (run)
            ARENA_PUSH(pool, &present, run);
    }
    j.merged = join_fields(pool, present);
    j.merged->command = command;
    write_notes(&j);
    numbering_free(&j.noted);
    j.merged->exit_code = verdict_exit_code(j.found);
    if (!whole) {
        field_clear(&RUN_TYPE, j.merged, RUN_exit_code, BLANK_NULL);
        field_clear(&RUN_TYPE, j.merged, RUN_finished_at, BLANK_NULL);
    }
    return j.merged;
}
