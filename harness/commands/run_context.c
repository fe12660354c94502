#include "harness/commands/run_context.h"

#include "harness/report/speedups.h"
#include "harness/store/history.h"

void context_add_speedups(json_t *document, bool over_place) {
    json_t *run = json_object_get(document, "run"), *rows = json_object_get(document, "results");
    const char *place = json_get_text(run, "speedup_over");
    if (json_object_get(run, "filter"))
        return;
    speedups_over_baselines(rows);
    if (over_place)
        speedups_over_place(rows, *place ? place : "cpu");
}

bool context_add_history(const command_outcome *outcome, json_t *document, size_t most_runs,
                         tl_error *err) {
    store *db = outcome->earlier_runs ? store_open_for_reading(outcome->earlier_runs, err) : NULL;
    db = db ? db : store_open_for_reading(outcome->places.database, err);
    bool ok = db && store_add_history(db, document, most_runs, err);
    store_close(db);
    return ok;
}
