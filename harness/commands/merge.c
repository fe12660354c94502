#include "harness/commands/merge.h"

#include "harness/analysis/verdict.h"
#include "harness/commands/merge_files.h"

static bool check_label(const char *label, const merge_list *entries, tl_error *err) {
    bool sharded = false;
    for (size_t i = 0; i < entries->count; i++)
        sharded |= entries->items[i].group.count > 0;
    return !label || sharded ||
           error_set(err, "--label names a run that is made of shards, and these files hold none");
}

static const char *difference(const stored_run *a, const stored_run *b) {
    static const struct {
        run_field field;
        const char *words;
    } TERMS[] = {{RUN_version, "the version of tlbench"},
                 {RUN_shard_count, "the number of shards"},
                 {RUN_seed, "the seed"},
                 {RUN_strict, "--strict"},
                 {RUN_settings, "their flags, cases or kernels"},
                 {RUN_shard_set, "their cases, or their kernels' names or sources"}};
    for (size_t i = 0; i < COUNT_OF(TERMS); i++)
        if (!field_equal(&RUN_TYPE, a, b, TERMS[i].field))
            return TERMS[i].words;
    return NULL;
}

/* Two runs with gaps may well have been meant as one. */
static void explain_split(const common_request *common, const merge_entry *earlier,
                          const merge_entry *entry) {
    const char *why = difference(earlier->run, entry->run);
    request_warn(common, "the shards in %s and in %s make different runs: %s%s", earlier->path,
                 entry->path,
                 why ? "they differ in " : "one shard was run twice; leave out one of its files",
                 why ? why : "");
}

static const stored_run *find_run(const run_list *runs, int64_t id) {
    for (size_t i = runs->count; i-- > 0;)
        if (runs->items[i]->id == id)
            return runs->items[i];
    return NULL;
}

static bool are_akin(const merge_entry *a, const merge_entry *b) {
    return a->group.count && string_equal(a->run->shard_set, b->run->shard_set);
}

/* Tells what became of each run. Returns the exit code of the worst, and the latest such run. */
static int tell_runs(const common_request *common, const merge_list *entries, const run_list *runs,
                     int64_t *worst_run) {
    static const char *const ENDINGS[] = {[EXIT_PASSED] = "passed",
                                          [EXIT_NOT_RUN] = "incomplete",
                                          [EXIT_REGRESSION] = "slower",
                                          [EXIT_FAILED] = "failed"};
    const merge_entry *with_gap = NULL;
    objections found = {0};
    for (const merge_entry *e = entries->items; e < entries->items + entries->count; e++) {
        const stored_run *run = find_run(runs, e->id);
        if (!run)
            continue; /* a later one has taken it in */
        int code = run_exit_code(run);
        request_warn(common, "%s run %lld, from %s%s: %s", e->added ? "added" : "already had",
                     (long long)e->id, e->path, run->shards.count > 1 ? " and other shards" : "",
                     ENDINGS[code]);
        objections_add_exit_code(&found, code);
        if (code == verdict_exit_code(found))
            *worst_run = e->id;
        if (!e->group.count || run_finished(run))
            continue;
        for (const merge_entry *earlier = entries->items; earlier < e; earlier++)
            with_gap = are_akin(earlier, e) ? earlier : with_gap;
        if (with_gap)
            explain_split(common, with_gap, e);
        with_gap = e;
    }
    return verdict_exit_code(found);
}

static void store_runs_of(const merge_request *request, merge_list *entries, command_outcome *out) {
    const common_request *common = &request->common;
    tl_error err;
    store *db = store_open_for_writing(out->places.database, &err);
    bool ok = db && merge_write(db, &out->pool, entries, common->origin ? common->origin : "merge",
                                request->label, &err);
    run_list runs = {0};
    int64_t shown = 0;
    if (ok && store_read_runs(db, &out->pool, &runs, &err)) {
        out->exit_code = tell_runs(common, entries, &runs, &shown);
        out->run = store_read_run(db, &out->pool, shown, &err);
    }
    store_close(db);
    if (out->run) {
        out->kind = OUTCOME_RUN;
    } else {
        error_prefix(&err, "cannot merge");
        outcome_fail(out, EXIT_NOT_RUN, &err);
    }
}

command_outcome command_merge(const merge_request *request) {
    command_outcome out = outcome_new(&request->common);
    merge_list entries = {0};
    tl_error err;
    out.places.stores_results = true;
    destinations_add_inputs(&out.pool, &out.places, &request->files);
    if (destinations_check(&out.places, &err) &&
        (request->files.count ||
         error_set(&err, "say what to merge: databases, or the JSON of runs")) &&
        merge_read(&out.pool, &request->files, &entries, &err) &&
        check_label(request->label, &entries, &err))
        store_runs_of(request, &entries, &out);
    else
        outcome_fail(&out, EXIT_USAGE, &err);
    return out;
}
