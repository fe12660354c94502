#include "harness/commands/report.h"

#include "base/file.h"
#include "harness/analysis/speedups.h"
#include "harness/commands/run_context.h"
#include "harness/commands/stored_run.h"

static bool choose_baseline(command_outcome *out, const char *place, tl_error *err) {
    if (!filter_check_name(out->run->results, RESULT_FIELDS(RESULT_backend, RESULT_device), place,
                           err))
        return error_prefix(err, "--baseline");
    out->run->speedup_over = place;
    context_add_speedups(out, false);
    speedups_over_place(&out->pool, out->run);
    return true;
}

/* Speed-ups come first, for the filter may drop the results behind them. */
static bool shape_run(const report_request *request, command_outcome *out, tl_error *err) {
    if (!request->baseline && !filter_is_empty(&request->filter))
        context_add_speedups(out, true);
    return (!request->baseline || choose_baseline(out, request->baseline, err)) &&
           filter_apply(&out->pool, out->run, &request->filter, err) &&
           (!request->history || context_add_history(out, LONGEST_HISTORY, err) ||
            error_prefix(err, "--history"));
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
