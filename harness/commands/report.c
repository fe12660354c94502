#include "harness/commands/report.h"

#include "base/file.h"
#include "harness/commands/run_context.h"
#include "harness/commands/stored_run.h"
#include "harness/report/speedups.h"
#include "harness/store/receipt.h"

static bool choose_baseline(json_t *document, const char *place, tl_error *err) {
    static const char *const PLACES[] = {"backend", "device", NULL};
    json_t *rows = json_object_get(document, "results");
    if (!filter_check_name(rows, PLACES, place, err))
        return error_prefix(err, "--baseline");
    json_object_set_new(json_object_get(document, "run"), "speedup_over", json_text(place));
    context_add_speedups(document, false);
    speedups_over_place(rows, place);
    return true;
}

/* Speed-ups come first, for the filter may drop the results behind them. */
static bool shape_run(const report_request *request, command_outcome *out, tl_error *err) {
    json_t *document = receipt_json(out->run);
    bool ok = !request->baseline || choose_baseline(document, request->baseline, err);
    if (!request->baseline && !filter_is_empty(&request->filter))
        context_add_speedups(document, true);
    ok = ok && filter_apply(document, &request->filter, err) &&
         (!request->history || context_add_history(out, document, LONGEST_HISTORY, err) ||
          error_prefix(err, "--history")) &&
         (out->run = receipt_read_value(&out->pool, document, "the run", err));
    json_decref(document);
    return ok;
}

command_outcome command_report(const report_request *request) {
    command_outcome out = outcome_new(&request->common);
    tl_error err;
    destinations_add_input(&out.pool, &out.places, request->run);
    destinations_add_inputs(&out.pool, &out.places, &request->filter.ops);
    out.earlier_runs = request->run && file_exists(request->run) ? request->run : NULL;
    if (destinations_check(&out.places, &err) &&
        (out.run = stored_run_load(&out.pool, out.places.database, request->run, &err)) &&
        shape_run(request, &out, &err))
        out.kind = OUTCOME_STORED_RUN;
    else
        outcome_fail(&out, EXIT_USAGE, &err);
    return out;
}
