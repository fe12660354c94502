#include "harness/commands/resume.h"

#include "base/file.h"
#include "harness/commands/file_kinds.h"
#include "harness/commands/selection.h"
#include "harness/load/overrides.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static interrupted_run describe(arena *pool, const stored_run *run) {
    char **words = arena_alloc(pool, run->arguments.count + 1, sizeof(char *));
    for (size_t i = 0; i < run->arguments.count; i++)
        words[i] = arena_string(pool, run->arguments.items[i]);
    return (interrupted_run){.words = words,
                             .folder = run->folder,
                             .seed = (uint64_t)run->seed,
                             .shard = {MAX(run->shard, 1), MAX(run->shard_count, 1)}};
}

bool resume_find_latest(arena *pool, const common_request *common, interrupted_run *out,
                        tl_error *err) {
    const char *database = request_database(common);
    run_list runs = {0};
    store *db = store_open_for_reading(database, err);
    bool ok = db && store_read_interrupted(db, pool, &runs, err);
    store_close(db);
    if (ok && !(runs.count && runs.items[0]->arguments.count))
        return error_set(err, "%s has no interrupted run to resume", database);
    if (ok)
        *out = describe(pool, runs.items[0]);
    return ok;
}

/* A database may be anyone's. Its command can run only the user's own files, as they are: those
 * under the folder `here`, or, if the run was made with this database, any that the user owns. */
static bool check_code(arena *pool, const run_request *then, const char *here, bool was_made_here,
                       tl_error *err) {
    const string_list *overrides = &then->what.kernels.overrides;
    destinations named = {0};
    bool ok = !then->against || was_made_here ||
              error_set(err, "the revision '%.200s' is not known to be yours", then->against);
    selection_add_inputs(pool, &then->what, &named);
    destinations_add_input(pool, &named, ".");
    for (size_t i = 0; ok && i < named.inputs.count; i++) {
        const char *file = named.inputs.items[i];
        ok = access(file, F_OK) != 0 || path_is_within(here, file) ||
             (was_made_here && path_is_users(file)) ||
             error_set(err, "%s is outside this folder, and not known to be yours",
                       path_resolve(pool, file));
    }
    for (size_t i = 0; ok && i < overrides->count; i++)
        ok = override_is_plain(overrides->items[i]) ||
             error_set(err, "the override '%.200s' is neither a number nor a plain word",
                       overrides->items[i]);
    free(named.inputs.items);
    return ok;
}

/* An interrupted run has left its report's file there, and empty. */
static bool check_report(const char *path, const char *here, tl_error *err) {
    return !path ||
           (file_exists(path) ? file_kind_of(path) <= FILE_REPORT
                              : path_descriptor(path) >= 0 || string_equal(path, "/dev/null") ||
                                    path_is_within(here, path)) ||
           error_set(err, "%s is not the file that the run left for its report", path);
}

/* The stored request, but for where the report goes, and with the seed and the shard that it had.
 */
static run_request complete(arena *pool, const resume_request *request) {
    const common_request *now = &request->common;
    run_request then = request->recalled;
    then.resume = true;
    then.shard = request->run.shard;
    then.what.cases.seed = (seed_request){SEED_GIVEN, request->run.seed};
    then.common.database = path_absolute(pool, request_database(now));
    then.common.verbose |= now->verbose;
    then.common.listener = now->listener;
    if (request->redirects)
        then.common.output = now->output ? path_absolute(pool, now->output) : NULL;
    return then;
}

static bool enter_folder(arena *pool, const resume_request *request, const run_request *then,
                         tl_error *err) {
    const char *folder = request->run.folder, *here = path_resolve(pool, ".");
    if (!selection_is_given(&then->what))
        return error_set(err, "the run's stored command is damaged");
    if (*folder && chdir(folder) != 0)
        return error_set(err, "cannot enter the run's folder %s: %s", folder, strerror(errno));
    return (check_code(pool, then, here, *folder, err) &&
            (request->redirects || check_report(then->common.output, here, err))) ||
           error_prefix(err, "give this run's whole command with --resume");
}

command_outcome command_resume(const resume_request *request) {
    command_outcome out = outcome_new(&request->common);
    run_request then = complete(&out.pool, request);
    tl_error err;
    out.places.stores_results = true;
    if (!destinations_check(&out.places, &err) || !enter_folder(&out.pool, request, &then, &err)) {
        outcome_fail(&out, EXIT_USAGE, &err);
        return out;
    }
    command_outcome resumed = command_run(&then);
    /* These paths lie in the pool that is about to go. */
    resumed.places.database = arena_string(&resumed.pool, then.common.database);
    if (then.common.output)
        resumed.places.output = arena_string(&resumed.pool, then.common.output);
    outcome_free(&out);
    return resumed;
}
