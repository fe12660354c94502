/* The run that a group of shards makes up: its fields, its notes and its exit code. */
#include "harness/merge/shard_group.h"

#include "base/file.h"
#include "base/hash.h"
#include "harness/model/exit_code.h"
#include "harness/report/results.h"
#include "harness/store/run_document.h"
#include "harness/store/store.h"

#include <string.h>

typedef struct {
    const shard_group *group;
    json_t *shards; /* the runs of those that are there */
    json_t *results, *notes;
    bool whole, troubled, regressed;
    arena pool;
} joining;

static bool holds(const json_t *list, const json_t *value) {
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_equal(json_array_get(list, i), value))
            return true;
    return false;
}

static void append_once(json_t *list, json_t *value) {
    if (!holds(list, value))
        json_array_append(list, value);
}

/* `about` is a shard's note whose kernel and device this one keeps, or NULL. */
static void add_note(joining *j, const char *kind, const json_t *about, const char *words) {
    json_t *note =
        json_pack("{ss sO? sO? so}", "kind", kind, "kernel", json_object_get(about, "kernel"),
                  "device", json_object_get(about, "device"), "text", json_text(words));
    j->troubled |= string_equal(kind, "problem") || string_equal(kind, "undecided");
    j->regressed |= string_equal(kind, "slower");
    append_once(j->notes, note);
    json_decref(note);
}

static void note_gaps(joining *j) {
    size_t count = json_array_size(j->group->runs), absent = 0;
    text numbers = {0};
    for (size_t i = 0; i < count; i++) {
        const json_t *run = json_array_get(j->group->runs, i);
        j->whole &= json_run_finished(run);
        if (!json_is_object(run))
            text_printf(&numbers, "%s%zu", absent++ ? ", " : "", i + 1);
        else if (!json_run_finished(run))
            add_note(j, "problem", NULL,
                     arena_format(&j->pool, "shard %zu of %zu did not finish", i + 1, count));
    }
    if (absent)
        add_note(j, "problem", NULL,
                 arena_format(&j->pool, "shard%s %s of %zu %s missing", absent > 1 ? "s" : "",
                              numbers.data, count, absent > 1 ? "are" : "is"));
    text_free(&numbers);
}

static const json_t *opened_by(const json_t *run) {
    return json_object_get(json_object_get(run, "settings"), "devices");
}

/* A machine that has lost its GPU still passes on the CPU, and would leave a hole unnoticed. */
static void note_uneven_devices(joining *j) {
    json_t *all = json_array(), *run, *id;
    size_t i, k;
    json_array_foreach (j->shards, i, run)
        json_array_foreach (opened_by(run), k, id)
            append_once(all, id);
    json_array_foreach (j->shards, i, run)
        json_array_foreach (all, k, id)
            if (json_is_string(id) && !holds(opened_by(run), id))
                add_note(j, "problem", NULL,
                         arena_format(&j->pool, "shard %lld, on %s, lacked %s, which others had",
                                      json_get_integer(run, "shard"), json_get_text(run, "host"),
                                      json_string_value(id)));
    json_decref(all);
}

static bool concerns(const json_t *note, const json_t *row) {
    static const char *const NAMEABLE[] = {"device", "backend", "dtype", "pattern", "kernel"};
    const char *name = json_get_text(note, "kernel"), *subject = json_get_text(note, "device");
    const char *kernel_name = json_get_text(row, "kernel");
    bool found = string_equal(subject, path_name(kernel_name));
    for (size_t i = 0; i < COUNT_OF(NAMEABLE); i++)
        found |= string_equal(subject, json_get_text(row, NAMEABLE[i]));
    return *name ? string_equal(name, kernel_name) : found;
}

/* Whether what never ran in a shard ran in another, and not just for want of a compiler there. */
static bool is_made_good(const joining *j, const json_t *run, const json_t *note) {
    bool ran = false;
    for (size_t i = 0; i < json_array_size(j->results); i++) {
        const json_t *row = json_array_get(j->results, i);
        if (!concerns(note, row))
            continue;
        if (json_get_integer(row, "shard") == json_get_integer(run, "shard") &&
            string_equal(json_get_text(row, "cause"), "unavailable"))
            return false;
        ran |= !json_result_skipped(row);
    }
    return ran;
}

static void carry_note(joining *j, const json_t *run, const json_t *note) {
    const char *kind = json_get_text(note, "kind"), *words = json_get_text(note, "text");
    bool is_problem = string_equal(kind, "problem") || string_equal(kind, "idle");
    if (string_equal(kind, "shards") || string_equal(words, NOTHING_RAN_WORDS) ||
        (is_problem && strstr(words, NEVER_RAN_WORDS) && is_made_good(j, run, note)))
        return;
    if (string_equal(kind, "problem"))
        words = arena_format(&j->pool, "shard %lld: %s", json_get_integer(run, "shard"), words);
    add_note(j, is_problem ? "problem" : kind, note, words);
}

static const char *list_hosts(joining *j) {
    json_t *hosts = json_array();
    text names = {0};
    for (size_t i = 0; i < json_array_size(j->shards); i++)
        append_once(hosts, json_object_get(json_array_get(j->shards, i), "host"));
    for (size_t i = 0; i < json_array_size(hosts); i++)
        text_printf(&names, "%s%s", i ? ", " : "", json_string_value(json_array_get(hosts, i)));
    json_decref(hosts);
    return text_finish(&names, &j->pool);
}

static void write_notes(joining *j) {
    json_t *run, *note;
    size_t i, k;
    add_note(j, "shards", NULL,
             arena_format(&j->pool, "Merged from %zu of %zu shards", json_array_size(j->shards),
                          json_array_size(j->group->runs)));
    note_gaps(j);
    note_uneven_devices(j);
    json_array_foreach (j->shards, i, run)
        json_array_foreach (json_object_get(run, "notes"), k, note)
            carry_note(j, run, note);
    if (!j->troubled &&
        results_count(j->results, json_result_skipped) == json_array_size(j->results))
        add_note(j, "problem", NULL, NOTHING_RAN_WORDS);
}

/* Starts from the first shard's fields, and keeps those that hold for all. */
static json_t *join_fields(const joining *j) {
    static const char *const IF_SHARED[] = {"git_commit", "label", "system"};
    json_t *merged = json_copy(json_array_get(j->shards, 0)), *run;
    digest uuid = {0}; /* the same wherever these shards are merged */
    size_t i;
    json_array_foreach (j->shards, i, run) {
        digest_add_string(&uuid, json_get_text(run, "uuid"));
        digest_add_string(&uuid, json_get_text(run, "finished_at"));
        for (const char *const *key = IF_SHARED; key < IF_SHARED + COUNT_OF(IF_SHARED); key++)
            if (!json_equal(json_object_get(merged, *key), json_object_get(run, *key)))
                json_object_set_new(merged, *key, json_null());
        if (strcmp(json_get_text(run, "started_at"), json_get_text(merged, "started_at")) < 0)
            json_object_set(merged, "started_at", json_object_get(run, "started_at"));
        if (strcmp(json_get_text(run, "finished_at"), json_get_text(merged, "finished_at")) > 0)
            json_object_set(merged, "finished_at", json_object_get(run, "finished_at"));
    }
    json_object_set_new(merged, "uuid", json_string(digest_hex(uuid).hex));
    return merged;
}

json_t *shard_group_document(const shard_group *g, const char *command) {
    joining j = {g, json_array(), json_array(), json_array(), .whole = true};
    bool failed = false;
    for (size_t i = 0; i < json_array_size(g->runs); i++) {
        json_t *run = json_array_get(g->runs, i);
        if (json_is_object(run)) {
            json_array_append(j.shards, run);
            json_array_extend(j.results, json_array_get(g->results, i));
            failed |= json_get_integer(run, "exit_code") == EXIT_FAILED;
        }
    }
    write_notes(&j);
    failed |= results_count(j.results, json_result_failed) > 0;
    json_t *run = join_fields(&j);
    json_object_update_new(run,
                           json_pack("{so so sn sI si sO so}", "command", json_text(command),
                                     "host", json_text(list_hosts(&j)), "shard", "result_count",
                                     (json_int_t)json_array_size(j.results), "exit_code",
                                     failed        ? EXIT_FAILED
                                     : j.regressed ? EXIT_REGRESSION
                                     : j.troubled  ? EXIT_NOT_RUN
                                                   : EXIT_PASSED,
                                     "shards", j.shards, "notes", j.notes));
    if (!j.whole)
        json_object_update_new(run, json_pack("{sn sn}", "exit_code", "finished_at"));
    json_decref(j.shards);
    arena_free(&j.pool);
    return json_pack("{so so}", "run", run, "results", j.results);
}
