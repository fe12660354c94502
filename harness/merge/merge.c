#include "harness/merge/merge.h"

#include "base/file.h"
#include "harness/store/copy.h"
#include "harness/store/run_document.h"

#include <stdlib.h>
#include <string.h>

static json_t *export_checked(store *db, const json_t *run, tl_error *err) {
    json_int_t id = json_get_integer(run, "id");
    json_t *document = store_export_run(db, id, err);
    if (!document || run_document_check(document, err) || error_prefix(err, "run %lld", id))
        return document;
    json_decref(document);
    return NULL;
}

static shard_group group_of_document(const json_t *document) {
    return shard_group_of(json_object_get(document, "run"), json_object_get(document, "results"));
}

/* Takes over `document`, which only an unsharded run may lack. */
static void add_entry(merge_list *out, const char *path, json_t *run, json_t *document) {
    merge_entry entry = {
        .path = path, .order = out->count, .run = json_incref(run), .document = document};
    if (json_run_is_sharded(run))
        entry.group = group_of_document(document);
    ARRAY_PUSH(out, entry);
}

static bool read_json(const char *path, merge_list *out, tl_error *err) {
    json_t *document = run_document_load(path, err);
    bool ok = document && (run_document_check(document, err) || error_prefix(err, "%s", path));
    if (ok)
        add_entry(out, path, json_object_get(document, "run"), json_incref(document));
    json_decref(document);
    return ok;
}

static bool read_database(const char *path, merge_list *out, tl_error *err) {
    store *db = store_open_for_reading(path, err);
    json_t *runs = db ? store_runs(db, err) : NULL;
    bool ok = runs && (json_array_size(runs) || error_set(err, "%s holds no runs", path));
    for (size_t i = 0; ok && i < json_array_size(runs); i++) {
        json_t *run = json_array_get(runs, i), *document = NULL;
        ok = !json_run_is_sharded(run) || (document = export_checked(db, run, err)) ||
             error_prefix(err, "%s", path);
        if (ok)
            add_entry(out, path, run, document);
    }
    json_decref(runs);
    store_close(db);
    return ok;
}

/* Times have whole seconds. Within one, the n-th runs of all files come before the next ones. */
static int oldest_first(const void *first, const void *second) {
    const merge_entry *a = first, *b = second;
    int by_time = strcmp(json_get_text(a->run, "started_at"), json_get_text(b->run, "started_at"));
    json_int_t id_a = json_get_integer(a->run, "id"), id_b = json_get_integer(b->run, "id");
    if (by_time)
        return by_time;
    return id_a != id_b ? (id_a > id_b) - (id_a < id_b)
                        : (a->order > b->order) - (a->order < b->order);
}

static void entry_free(merge_entry *entry) {
    json_decref(entry->run);
    json_decref(entry->document);
    shard_group_free(&entry->group);
}

/* How well `entry` goes with an earlier one: 0 if not at all. */
static int affinity(const merge_entry *earlier, const merge_entry *entry) {
    if (!earlier->group.runs || !entry->group.runs ||
        !shard_groups_fit(&earlier->group, &entry->group))
        return 0;
    if (shard_group_covers(&earlier->group, &entry->group))
        return 3;
    return 1 +
           string_equal(json_get_text(earlier->run, "label"), json_get_text(entry->run, "label"));
}

/* A shard that was run twice starts a second group, so an old shard never fills a new gap. */
static void group_shards(merge_list *entries) {
    size_t kept = 0;
    for (size_t i = 0; i < entries->count; i++) {
        merge_entry *entry = &entries->items[i], *home = NULL;
        int best = 1;
        for (size_t j = 0; entry->group.runs && j < kept; j++) {
            int score = affinity(&entries->items[j], entry);
            if (score >= best)
                home = &entries->items[j], best = score;
        }
        if (home) {
            shard_group_absorb(&home->group, &entry->group);
            entry_free(entry);
        } else {
            entries->items[kept++] = *entry;
        }
    }
    entries->count = kept;
}

bool merge_read(const string_list *paths, merge_list *out, tl_error *err) {
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i];
        if (!file_exists(path))
            return error_set(err, "there is no file %s", path);
        if (!(run_document_is_in(path) ? read_json : read_database)(path, out, err))
            return false;
    }
    if (out->count)
        qsort(out->items, out->count, sizeof(merge_entry), oldest_first);
    group_shards(out);
    return true;
}

void merge_free(merge_list *entries) {
    for (size_t i = 0; i < entries->count; i++)
        entry_free(&entries->items[i]);
    free(entries->items);
}

static json_t *fetch(const merge_entry *entry, tl_error *err) {
    if (entry->document)
        return json_incref(entry->document);
    store *source = store_open_for_reading(entry->path, err);
    json_t *document = source ? export_checked(source, entry->run, err) : NULL;
    if (source && !document)
        error_prefix(err, "%s", entry->path);
    store_close(source);
    return document;
}

/* Adds the run unless `db` has it. A copy from before it ended gives way to the finished run. */
static bool write_run(store *db, merge_entry *entry, tl_error *err) {
    bool finished = false;
    if (!store_find_uuid(db, json_get_text(entry->run, "uuid"), &entry->id, &finished, err))
        return false;
    if (entry->id && (finished || !json_run_finished(entry->run)))
        return true;
    json_t *document = fetch(entry, err);
    entry->added = document && (!entry->id || store_delete_run(db, entry->id, err)) &&
                   store_import_run(db, document, &entry->id, err);
    json_decref(document);
    return entry->added;
}

static bool is_merged(const json_t *run) {
    return json_is_array(json_object_get(run, "shards"));
}

/* The id of the latest merged run among `stored` that has all of the group, or 0. */
static int64_t find_cover(const json_t *stored, const shard_group *g) {
    int64_t id = 0;
    for (size_t i = 0; i < json_array_size(stored); i++) {
        const json_t *run = json_array_get(stored, i);
        shard_group theirs = shard_group_of(run, NULL);
        if (is_merged(run) && shard_group_covers(&theirs, g))
            id = json_get_integer(run, "id");
        shard_group_free(&theirs);
    }
    return id;
}

/* Takes in the stored runs that wait for these shards, newest first, and lists them in `taken`:
 * merged runs with gaps, and shards that have ended. Another shard may still be writing. */
static bool absorb_waiting(store *db, const json_t *stored, shard_group *g, json_t *taken,
                           tl_error *err) {
    for (size_t i = json_array_size(stored); i-- > 0;) {
        json_t *run = json_array_get(stored, i);
        if (is_merged(run) == json_run_finished(run))
            continue;
        json_t *document = export_checked(db, run, err);
        if (!document)
            return false;
        shard_group theirs = group_of_document(document);
        if (shard_groups_fit(g, &theirs)) {
            shard_group_absorb(g, &theirs);
            json_array_append(taken, run);
        }
        shard_group_free(&theirs);
        json_decref(document);
    }
    return true;
}

static bool write_group(store *db, merge_entry *entry, const char *command, tl_error *err) {
    json_t *stored = store_runs_of_set(db, json_get_text(entry->run, "shard_set"), err);
    json_t *taken = json_array();
    bool ok = stored;
    entry->id = find_cover(stored, &entry->group);
    if (ok && !entry->id && (ok = absorb_waiting(db, stored, &entry->group, taken, err))) {
        json_decref(entry->run);
        json_decref(entry->document);
        entry->document = shard_group_document(&entry->group, command);
        entry->run = json_incref(json_object_get(entry->document, "run"));
        ok = write_run(db, entry, err);
    }
    /* Only now, so that no id of theirs comes to mean something else. */
    for (size_t i = 0; ok && i < json_array_size(taken); i++) {
        int64_t id = json_get_integer(json_array_get(taken, i), "id");
        ok = id == entry->id || store_delete_run(db, id, err);
    }
    json_decref(taken);
    json_decref(stored);
    return ok;
}

bool merge_write(store *db, merge_list *entries, const char *command, const char *label,
                 tl_error *err) {
    if (!store_begin(db, err))
        return false;
    bool ok = true;
    for (size_t i = 0; ok && i < entries->count; i++) {
        merge_entry *entry = &entries->items[i];
        ok = entry->group.runs ? write_group(db, entry, command, err) &&
                                     (!label || store_label_run(db, entry->id, label, err))
                               : write_run(db, entry, err);
    }
    return store_end(db, ok, err);
}
