#include "harness/cli/sharding.h"

#include "harness/cli/cli.h"
#include "harness/store/run_document.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 9 };

/* The number that the first `length` characters spell, or -1. */
static int64_t whole_number(const char *digits, size_t length) {
    bool valid = length && length <= MOST_DIGITS && strspn(digits, "0123456789") == length;
    return valid ? strtoll(digits, NULL, 10) : -1;
}

static bool is_valid(const shard *part) {
    return part->number >= 1 && part->number <= part->count && part->count <= MOST_SHARDS;
}

static bool parse_shard(const char *value, shard *out, tl_error *err) {
    const char *slash = strchr(value, '/');
    if (slash)
        *out = (shard){.number = whole_number(value, (size_t)(slash - value)),
                       .count = whole_number(slash + 1, strlen(slash + 1))};
    return is_valid(out) ||
           error_set(err, "--shard takes I/N with 1 <= I <= N <= %d, such as 2/4, not '%s'",
                     MOST_SHARDS, value);
}

static int64_t variable(const char *name, int64_t absent) {
    const char *value = getenv(name);
    return value ? whole_number(value, strlen(value)) : absent;
}

static bool shard_from_slurm(shard *out, tl_error *err) {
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
        cli_warn("this task of a Slurm array runs shard %" PRId64 "/%" PRId64
                 "; --shard 1/1 runs all cases",
                 out->number, out->count);
    return true;
}

bool cli_take_shard(const options *o, const kernel_list *kernels, case_list *cases,
                    run_settings *settings, tl_error *err) {
    /* An array whose tasks each describe a case of their own is a sweep, not a split. */
    const char *array_task = getenv("SLURM_ARRAY_TASK_ID");
    bool in_array = o->id == VERB_RUN && (o->suites.count || o->model) && array_task && *array_task;
    shard part = {0};
    if (o->shard ? !parse_shard(o->shard, &part, err) : in_array && !shard_from_slurm(&part, err))
        return false;
    if (part.count <= 1)
        return true;
    if (string_equal(o->seed, "random"))
        return error_set(err, "shards must share a seed: give --seed a number instead of 'random'");
    settings->shard = part;
    shard_take(settings, kernels, cases);
    return true;
}
