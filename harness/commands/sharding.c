#include "harness/commands/sharding.h"

#include "harness/commands/selection.h"
#include "harness/model/run.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 9 };

static bool is_valid(const shard *part) {
    return part->number >= 1 && part->number <= part->count && part->count <= MOST_SHARDS;
}

/* -1 if it is no whole number. */
static int64_t variable(const char *name, int64_t absent) {
    const char *value = getenv(name);
    if (!value)
        return absent;
    size_t length = strlen(value);
    bool valid = length && length <= MOST_DIGITS && strspn(value, "0123456789") == length;
    return valid ? strtoll(value, NULL, 10) : -1;
}

static bool shard_from_slurm(const common_request *common, shard *out, tl_error *err) {
    int64_t id = variable("SLURM_ARRAY_TASK_ID", -1), first = variable("SLURM_ARRAY_TASK_MIN", -1);
    int64_t step = variable("SLURM_ARRAY_TASK_STEP", 1);
    out->count = variable("SLURM_ARRAY_TASK_COUNT", -1);
    int64_t last = first + (out->count - 1) * step;
    if (first >= 0 && step > 0 && id >= first && (id - first) % step == 0 &&
        variable("SLURM_ARRAY_TASK_MAX", last) == last)
        out->number = (id - first) / step + 1;
    if (!is_valid(out))
        return error_set(err,
                         "SLURM_ARRAY_TASK_ID, _MIN, _MAX, _STEP and _COUNT describe no evenly "
                         "spaced job array; give --shard I/N, or --shard 1/1 for all cases");
    if (out->count > 1)
        request_warn(common,
                     "this task of a Slurm array runs shard %" PRId64 "/%" PRId64
                     "; --shard 1/1 runs all cases",
                     out->number, out->count);
    return true;
}

bool sharding_apply(const run_request *request, const kernel_list *kernels, case_list *cases,
                    run_settings *settings, tl_error *err) {
    /* An array whose tasks each describe a case of their own is a sweep, not a split. */
    const char *array_task = getenv("SLURM_ARRAY_TASK_ID");
    bool in_array = selection_has_suite(&request->what) && array_task && *array_task;
    shard part = {.number = request->shard.number, .count = request->shard.count};
    bool is_given = part.number || part.count;
    if (is_given && !is_valid(&part))
        return error_set(err,
                         "--shard takes I/N with 1 <= I <= N <= %d, such as 2/4, not '%" PRId64
                         "/%" PRId64 "'",
                         MOST_SHARDS, part.number, part.count);
    if (!is_given && in_array && !shard_from_slurm(&request->common, &part, err))
        return false;
    if (part.count <= 1)
        return true;
    if (request->what.cases.seed.kind == SEED_RANDOM)
        return error_set(err, "shards must share a seed: give --seed a number instead of 'random'");
    settings->shard = part;
    shard_take(settings, kernels, cases);
    return true;
}
