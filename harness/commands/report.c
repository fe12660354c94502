#include "harness/commands/report.h"

#include "base/file.h"
#include "harness/commands/stored_run.h"
#include "harness/report/speedups.h"

static bool choose_baseline(json_t *document, const char *place, tl_error *err) {
    static const char *const PLACES[] = {"backend", "device", NULL};
    json_t *rows = json_object_get(document, "results");
    if (!filter_check_name(rows, PLACES, place, err))
        return error_prefix(err, "--baseline");
    json_object_set_new(json_object_get(document, "run"), "speedup_over", json_text(place));
    stored_run_add_speedups(document, false);
    speedups_over_place(rows, place);
    return true;
}

/* Speed-ups come first, for the filter may drop the results behind them. */
static bool shape_run(const report_request *request, command_outcome *out, tl_error *err) {
    if (request->baseline && !choose_baseline(out->run, request->baseline, err))
        return false;
    if (!request->baseline && !filter_is_empty(&request->filter))
        stored_run_add_speedups(out->run, true);
    return filter_apply(out->run, &request->filter, err) &&
           (!request->history || stored_run_add_history(out, LONGEST_HISTORY, err) ||
            error_prefix(err, "--history"));
}

command_outcome command_report(const report_request *request) {
    command_outcome out = outcome_new(&request->common);
    tl_error err;
    destinations_add_input(&out.pool, &out.places, request->run);
    destinations_add_inputs(&out.pool, &out.places, &request->filter.ops);
    out.earlier_runs = request->run && file_exists(request->run) ? request->run : NULL;
    if (destinations_check(&out.places, &err) &&
        (out.run = stored_run_load(out.places.database, request->run, &err)) &&
        shape_run(request, &out, &err)) {
        out.kind = OUTCOME_STORED_RUN;
    } else {
        json_decref(out.run);
        out.run = NULL;
        outcome_fail(&out, EXIT_USAGE, &err);
    }
    return out;
}
