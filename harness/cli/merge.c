#include "harness/cli/cli.h"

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
             why ? "they differ in " : "one shard was run twice; leave out one of its files",
             why ? why : "");
}

static const json_t *find_run(const json_t *runs, int64_t id) {
    for (size_t i = json_array_size(runs); i-- > 0;)
        if (json_get_integer(json_array_get(runs, i), "id") == id)
            return json_array_get(runs, i);
    return NULL;
}

static bool are_akin(const merge_entry *a, const merge_entry *b) {
    return a->group.runs &&
           string_equal(json_get_text(a->run, "shard_set"), json_get_text(b->run, "shard_set"));
}

/* Only tune may pass with failures: those of the candidates that lost. */
static int outcome_of(const json_t *run) {
    json_int_t code = json_run_finished(run) ? json_get_integer(run, "exit_code") : EXIT_NOT_RUN;
    bool excused = json_run_finished(run) && string_equal(json_get_text(run, "kind"), "tune");
    if (json_get_integer(run, "failed") && !excused)
        return EXIT_FAILED;
    return code == EXIT_PASSED || code == EXIT_FAILED || code == EXIT_REGRESSION ? (int)code
                                                                                 : EXIT_NOT_RUN;
}

/* Tells what became of each run. Returns the exit code of the worst, and the latest such run. */
static int tell_runs(const merge_list *entries, const json_t *runs, int64_t *worst_run) {
    static const struct {
        int gravity;
        const char *word;
    } OUTCOMES[] = {[EXIT_PASSED] = {0, "passed"},
                    [EXIT_NOT_RUN] = {1, "incomplete"},
                    [EXIT_REGRESSION] = {2, "slower"},
                    [EXIT_FAILED] = {3, "failed"}};
    const merge_entry *with_gap = NULL;
    int worst = EXIT_PASSED;
    for (const merge_entry *e = entries->items; e < entries->items + entries->count; e++) {
        const json_t *run = find_run(runs, e->id);
        if (!run)
            continue; /* a later one has taken it in */
        int code = outcome_of(run);
        cli_warn("%s run %lld, from %s%s: %s", e->added ? "added" : "already had", (long long)e->id,
                 e->path,
                 json_array_size(json_object_get(run, "shards")) > 1 ? " and other shards" : "",
                 OUTCOMES[code].word);
        if (OUTCOMES[code].gravity >= OUTCOMES[worst].gravity) {
            worst = code;
            *worst_run = e->id;
        }
        if (!e->group.runs || json_run_finished(run))
            continue;
        for (const merge_entry *earlier = entries->items; earlier < e; earlier++)
            with_gap = are_akin(earlier, e) ? earlier : with_gap;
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
        db && merge_write(db, entries, o->typed, o->label, &err) ? store_list_runs(db, &err) : NULL;
    int64_t shown = 0;
    int code = runs ? tell_runs(entries, runs, &shown) : EXIT_NOT_RUN;
    json_t *document = runs ? store_load_run(db, shown, &err) : NULL;
    store_close(db);
    json_decref(runs);
    if (document)
        return cli_write_outcome(o, document, code);
    error_prefix(&err, "cannot merge");
    return cli_fail(EXIT_NOT_RUN, &err);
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
