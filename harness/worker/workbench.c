#include "harness/worker/workbench.h"

#include "base/clock.h"
#include "harness/worker/watchdog.h"

#include <stdlib.h>

bool bench_run(workbench *bench, command_list *commands, batch_terms terms, batch_result *outcome,
               tl_error *err) {
    batch work = {.commands = commands->items,
                  .count = commands->count,
                  .first_timed = terms.first_timed,
                  .hold = terms.hold,
                  .serial = terms.serial,
                  .simulation = terms.simulation};
    *outcome = (batch_result){0};
    commands->count = 0;
    if (!work.count)
        return true;
    watchdog_arm(terms.timeout_s, bench->dev->info.on_cpu);
    double began_ns = clock_ns(), patience_s = bench->dev->info.watchdog_s;
    bool ok = bench->dev->api->run(bench->dev, &work, outcome, err);
    /* Most APIs tell a reset from a fault only by when it comes. */
    if (!ok && err->kind == ERROR_LOST && patience_s > 0)
        err->by_watchdog |= clock_ns() - began_ns > 0.9e9 * patience_s;
    watchdog_arm(0, false);
    return ok;
}

uint64_t bench_new_serials(workbench *bench, size_t count) {
    bench->serials += count;
    return bench->serials - count + 1;
}

bool bench_finish(workbench *bench, command_list *commands, bool ok, tl_error *err) {
    batch_result unused;
    ok = ok && bench_run(bench, commands, (batch_terms){0}, &unused, err);
    free(commands->items);
    return ok;
}
