#include "harness/cli/cli.h"
#include "harness/cli/commands.h"

#include "harness/merge/merge.h"
#include "harness/store/copy.h"
#include "harness/store/run_document.h"

static bool check_request(const options *o, const merge_list *entries, tl_error *err) {
    bool sharded = false;
    for (size_t i = 0; i < entries->count; i++)
        sharded |= entries->items[i].group.runs != NULL;
    return !o->label || sharded ||
           error_set(err, "--label names a run that is made of shards, and these files hold none");
}

static const char *difference(const json_t *a, const json_t *b) {
    static const struct {
        const char *key, *words;
    } TERMS[] = {{"version", "the version of tlbench"},
                 {"shard_count", "the number of shards"},
                 {"seed", "the seed"},
                 {"strict", "--strict"},
                 {"settings", "their flags, cases or kernels"},
                 {"shard_set", "their cases, or their kernels' names or sources"}};
    for (size_t i = 0; i < COUNT_OF(TERMS); i++)
        if (!json_equal(json_object_get(a, TERMS[i].key), json_object_get(b, TERMS[i].key)))
            return TERMS[i].words;
    return NULL;
}

/* Two runs with gaps may well have been meant as one. */
static void explain_split(const merge_entry *earlier, const merge_entry *entry) {
    const char *why = difference(earlier->run, entry->run);
    cli_warn("the shards in %s and in %s make different runs: %s%s", earlier->path, entry->path,
             why ? "they differ in " : "one shard was run twice", why ? why : "");
}

static const json_t *find_run(const json_t *runs, int64_t id) {
    for (size_t i = json_array_size(runs); i-- > 0;)
        if (json_get_integer(json_array_get(runs, i), "id") == id)
            return json_array_get(runs, i);
    return NULL;
}

/* Tells what became of each run, and returns the exit code of the worst. */
static int tell_runs(const merge_list *entries, const json_t *runs) {
    const merge_entry *with_gap = NULL;
    int worst = EXIT_PASSED;
    for (const merge_entry *e = entries->items; e < entries->items + entries->count; e++) {
        const json_t *run = find_run(runs, e->id);
        if (!run)
            continue; /* a later one has taken it in */
        json_int_t code = run_finished(run) ? json_get_integer(run, "exit_code") : EXIT_NOT_RUN;
        cli_warn("%s run %lld, from %s%s: %s", e->added ? "added" : "already had", (long long)e->id,
                 e->path,
                 json_array_size(json_object_get(run, "shards")) > 1 ? " and other shards" : "",
                 code == EXIT_PASSED   ? "passed"
                 : code == EXIT_FAILED ? "failed"
                                       : "incomplete");
        if (code != EXIT_PASSED && worst != EXIT_FAILED)
            worst = code == EXIT_FAILED ? EXIT_FAILED : EXIT_NOT_RUN;
        if (!e->group.runs || run_finished(run))
            continue;
        if (with_gap)
            explain_split(with_gap, e);
        with_gap = e;
    }
    return worst;
}

static int store_and_report(const options *o, merge_list *entries) {
    tl_error err;
    store *db = store_open_for_writing(cli_database(o), &err);
    json_t *runs =
        db && merge_write(db, entries, o->typed, o->label, &err) ? store_runs(db, &err) : NULL;
    json_t *latest = runs ? store_load_run(db, entries->items[entries->count - 1].id, &err) : NULL;
    store_close(db);
    int code = latest ? tell_runs(entries, runs) : EXIT_NOT_RUN;
    json_decref(runs);
    if (latest)
        return cli_write_outcome(o, latest, code);
    error_prefix(&err, "cannot merge");
    return cli_fail(code, &err);
}

int cli_merge(options *o) {
    merge_list entries = {0};
    tl_error err;
    bool ok = (o->operands.count ||
               error_set(&err, "say what to merge: databases, or the JSON of runs")) &&
              merge_read(&o->operands, &entries, &err) && check_request(o, &entries, &err);
    int code = ok ? store_and_report(o, &entries) : cli_fail(EXIT_USAGE, &err);
    merge_free(&entries);
    return code;
}
