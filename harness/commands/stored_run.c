#include "harness/commands/stored_run.h"

#include "base/file.h"
#include "harness/report/speedups.h"
#include "harness/store/history.h"
#include "harness/store/run_document.h"

static json_t *load_from(const char *database, const char *name, tl_error *err) {
    int64_t run = 0;
    store *db = store_open_for_reading(database, err);
    json_t *document =
        db && store_find_run(db, name, &run, err) ? store_load_run(db, run, err) : NULL;
    store_close(db);
    return document;
}

json_t *stored_run_load(const char *database, const char *name, tl_error *err) {
    json_t *document = load_from(database, name, err);
    if (document && name && file_exists(name) &&
        (string_ends_with(name, ".db") || string_ends_with(name, ".json"))) {
        json_decref(document);
        error_set(err, "%s is both a file and a run of %s; write ./%s or label:%s", name, database,
                  name, name);
        return NULL;
    }
    if (document || !name ||
        !(file_exists(name) || string_ends_with(name, ".db") || string_ends_with(name, ".json")))
        return document;
    return run_document_is_in(name) ? run_document_load(name, err) : load_from(name, NULL, err);
}

void stored_run_add_speedups(json_t *document, bool over_place) {
    json_t *run = json_object_get(document, "run"), *rows = json_object_get(document, "results");
    const char *place = json_get_text(run, "speedup_over");
    if (json_object_get(run, "filter"))
        return;
    speedups_over_baselines(rows);
    if (over_place)
        speedups_over_place(rows, *place ? place : "cpu");
}

bool stored_run_add_history(command_outcome *outcome, size_t most_runs, tl_error *err) {
    store *db = outcome->earlier_runs ? store_open_for_reading(outcome->earlier_runs, err) : NULL;
    db = db ? db : store_open_for_reading(outcome->places.database, err);
    bool ok = db && store_add_history(db, outcome->run, most_runs, err);
    store_close(db);
    return ok;
}
