#include "harness/commands/run_context.h"

#include "harness/analysis/speedups.h"
#include "harness/analysis/totals.h"
#include "harness/store/history.h"

void context_add_speedups(command_outcome *outcome, bool over_place) {
    if (run_is_filtered(outcome->run))
        return;
    speedups_over_baselines(&outcome->pool, outcome->run);
    totals_add(&outcome->pool, outcome->run);
    if (over_place) {
        speedups_over_place(&outcome->pool, outcome->run);
        speedups_over_best(&outcome->pool, outcome->run);
    }
}

bool context_add_history(command_outcome *outcome, size_t most_runs, tl_error *err) {
    store *db = outcome->earlier_runs ? store_open_for_reading(outcome->earlier_runs, err) : NULL;
    db = db ? db : store_open_for_reading(outcome->places.database, err);
    bool ok = db && store_add_history(db, &outcome->pool, outcome->run, most_runs, err);
    store_close(db);
    return ok;
}
