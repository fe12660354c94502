#include "harness/commands/merge_files.h"

#include "base/file.h"
#include "harness/analysis/merged_run.h"
#include "harness/store/copy.h"
#include "harness/store/receipt.h"

#include <stdlib.h>
#include <string.h>

static stored_run *export_checked(store *db, arena *pool, int64_t id, tl_error *err) {
    stored_run *run = store_export_run(db, pool, id, err);
    return !run || receipt_check(run, err) || error_prefix(err, "run %lld", (long long)id) ? run
                                                                                           : NULL;
}

static void add_entry(arena *pool, merge_list *out, const char *path, stored_run *run,
                      bool is_whole) {
    merge_entry entry = {.path = path, .order = out->count, .run = run, .is_whole = is_whole};
    if (run_is_sharded(run))
        entry.group = shard_group_of(pool, run);
    ARENA_PUSH(pool, out, entry);
}

static bool read_receipt(arena *pool, const char *path, merge_list *out, tl_error *err) {
    stored_run *run = receipt_read(pool, path, err);
    bool ok = run && (receipt_check(run, err) || error_prefix(err, "%s", path));
    if (ok)
        add_entry(pool, out, path, run, true);
    return ok;
}

static bool read_database(arena *pool, const char *path, merge_list *out, tl_error *err) {
    store *db = store_open_for_reading(path, err);
    run_list runs = {0};
    bool ok = db && store_all_runs(db, pool, &runs, err) &&
              (runs.count || error_set(err, "%s holds no runs", path));
    for (size_t i = 0; ok && i < runs.count; i++) {
        bool is_sharded = run_is_sharded(runs.items[i]);
        stored_run *run =
            is_sharded ? export_checked(db, pool, runs.items[i]->id, err) : runs.items[i];
        if (run)
            add_entry(pool, out, path, run, is_sharded);
        else
            ok = error_prefix(err, "%s", path);
    }
    store_close(db);
    return ok;
}

/* Times have whole seconds. Within one, the n-th runs of all files come before the next ones. */
static int oldest_first(const void *first, const void *second) {
    const merge_entry *a = first, *b = second;
    int by_time = strcmp(a->run->started_at, b->run->started_at);
    if (by_time)
        return by_time;
    return a->run->id != b->run->id ? (a->run->id > b->run->id) - (a->run->id < b->run->id)
                                    : (a->order > b->order) - (a->order < b->order);
}

/* How well `entry` goes with an earlier one: 0 if not at all. */
static int affinity(const merge_entry *earlier, const merge_entry *entry) {
    if (!shard_groups_fit(earlier->group, entry->group))
        return 0;
    if (shard_group_covers(earlier->group, entry->group))
        return 3;
    return 1 + string_equal(earlier->run->label, entry->run->label);
}

/* A shard that was run twice starts a second group, so an old shard never fills a new gap. */
static void group_shards(merge_list *entries) {
    size_t kept = 0;
    for (size_t i = 0; i < entries->count; i++) {
        merge_entry *entry = &entries->items[i], *home = NULL;
        int best = 1;
        for (size_t j = 0; entry->group.count && j < kept; j++) {
            int score = affinity(&entries->items[j], entry);
            if (score >= best)
                home = &entries->items[j], best = score;
        }
        if (home)
            shard_group_absorb(&home->group, entry->group);
        else
            entries->items[kept++] = *entry;
    }
    entries->count = kept;
}

bool merge_read(arena *pool, const string_list *paths, merge_list *out, tl_error *err) {
    FOR_EACH (path, *paths) {
        if (!file_exists(path))
            return error_set(err, "there is no file %s", path);
        if (!(receipt_is_in(path) ? read_receipt : read_database)(pool, path, out, err))
            return false;
    }
    if (out->count)
        qsort(out->items, out->count, sizeof(merge_entry), oldest_first);
    group_shards(out);
    return true;
}

static const stored_run *fetch(arena *pool, const merge_entry *entry, tl_error *err) {
    if (entry->is_whole)
        return entry->run;
    store *source = store_open_for_reading(entry->path, err);
    const stored_run *run = source ? export_checked(source, pool, entry->run->id, err) : NULL;
    if (source && !run)
        error_prefix(err, "%s", entry->path);
    store_close(source);
    return run;
}

/* Adds the run unless `db` has it. A copy from before it ended gives way to the finished run. */
static bool write_run(store *db, merge_entry *entry, tl_error *err) {
    bool finished = false;
    if (!store_find_uuid(db, entry->run->uuid, &entry->id, &finished, err))
        return false;
    if (entry->id && (finished || !run_finished(entry->run)))
        return true;
    arena pool = {0};
    const stored_run *run = fetch(&pool, entry, err);
    entry->added = run && (!entry->id || store_delete_run(db, entry->id, err)) &&
                   store_import_run(db, run, &entry->id, err);
    arena_free(&pool);
    return entry->added;
}

/* The id of the latest merged run among `stored` that has all of the group, or 0. */
static int64_t find_cover(arena *pool, run_list stored, shard_group g) {
    int64_t id = 0;
    FOR_EACH (run, stored)
        if (run_is_merged(run) && shard_group_covers(shard_group_of(pool, run), g))
            id = run->id;
    return id;
}

/* Takes in the stored runs that wait for these shards, newest first, and lists them in `taken`:
 * merged runs with gaps, and shards that have ended. Another shard may still be writing. */
static bool absorb_waiting(store *db, arena *pool, run_list stored, shard_group *g,
                           integer_list *taken, tl_error *err) {
    for (size_t i = stored.count; i-- > 0;) {
        if (run_is_merged(stored.items[i]) == run_finished(stored.items[i]))
            continue;
        const stored_run *run = export_checked(db, pool, stored.items[i]->id, err);
        if (!run)
            return false;
        shard_group theirs = shard_group_of(pool, run);
        if (shard_groups_fit(*g, theirs)) {
            shard_group_absorb(g, theirs);
            ARENA_PUSH(pool, taken, run->id);
        }
    }
    return true;
}

static bool write_group(store *db, arena *pool, merge_entry *entry, const char *command,
                        tl_error *err) {
    run_list stored = {0};
    integer_list taken = {0};
    if (!store_runs_of_set(db, pool, entry->run->shard_set, &stored, err))
        return false;
    entry->id = find_cover(pool, stored, entry->group);
    if (entry->id)
        return true;
    if (!absorb_waiting(db, pool, stored, &entry->group, &taken, err))
        return false;
    entry->run = merged_run_of(pool, entry->group, command);
    bool ok = write_run(db, entry, err);
    /* Only now, so that no id of theirs comes to mean something else. */
    FOR_EACH (id, taken)
        ok = ok && (id == entry->id || store_delete_run(db, id, err));
    return ok;
}

bool merge_write(store *db, arena *pool, merge_list *entries, const char *command,
                 const char *label, tl_error *err) {
    if (!store_begin(db, err))
        return false;
    bool ok = true;
    for (size_t i = 0; ok && i < entries->count; i++) {
        merge_entry *entry = &entries->items[i];
        ok = entry->group.count ? write_group(db, pool, entry, command, err) &&
                                      (!label || store_label_run(db, entry->id, label, err))
                                : write_run(db, entry, err);
    }
    return store_end(db, ok, err);
}
