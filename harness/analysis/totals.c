#include "harness/analysis/totals.h"

#include "harness/analysis/results.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_part_of(const stored_part *part, const run_total *total) {
    return string_equal(part->total, total->name) &&
           (part->any_dtype || string_equal(part->dtype, total->dtype));
}

/* A case that gives no types has those of each kernel. */
static bool is_case_of(const stored_part *part, const stored_result *row) {
    return string_equal(part->shape, row->shape) && string_equal(part->op, row->op) &&
           string_equal(part->dtype, row->dtype) &&
           string_equal(part->name, row->case_options.name) &&
           (!*part->types || string_equal(part->types, row->case_options.types));
}

static bool may_count(const run_total *total, const stored_result *row) {
    return string_equal(row->device, total->device) && !*row->sanitizer && result_is_current(row) &&
           result_is_baseline(row) == total->baselines;
}

double total_count_of(const stored_run *run, const run_total *total, const stored_result *row) {
    double count = 0;
    FOR_EACH (part, run->settings.parts)
        if (may_count(total, row) && is_part_of(&part, total) && is_case_of(&part, row))
            count += part.count;
    return count;
}

static bool has_failed(result_list rows, const char *kernel_name) {
    FOR_EACH (row, rows)
        if (result_failed(row) && string_equal(row->kernel, kernel_name))
            return true;
    return false;
}

/* Of the kernels that are right on every pattern and seed of the case; or NULL. */
static const stored_result *find_fastest(arena *pool, result_list rows, const stored_part *part) {
    result_list own = {0};
    const stored_result *best = NULL;
    FOR_EACH (row, rows)
        if (is_case_of(part, row))
            ARENA_PUSH(pool, &own, row);
    FOR_EACH (row, own)
        if (result_time(row) < (best ? result_time(best) : INFINITY) && !row->impossible &&
            !has_failed(own, row->kernel))
            best = row;
    return best;
}

static op_share *share_of(arena *pool, run_total *total, const char *op) {
    for (size_t i = 0; i < total->ops.count; i++)
        if (string_equal(total->ops.items[i].op, op))
            return &total->ops.items[i];
    ARENA_PUSH(pool, &total->ops, (op_share){.op = op});
    return &total->ops.items[total->ops.count - 1];
}

static void add_part(arena *pool, run_total *total, const stored_part *part,
                     const stored_result *best) {
    op_share *share = share_of(pool, total, part->op);
    double ns = best ? part->count * result_time(best) : NAN;
    share->count += part->count;
    share->ns += ns;
    total->ns += ns;
    total->lower_precision |= best && *best->precision;
    if (best && string_list_find(&share->kernels, best->kernel) < 0)
        ARENA_PUSH(pool, &share->kernels, best->kernel);
}

static int slowest_first(const void *a, const void *b) {
    const op_share *first = a, *second = b;
    double x = fmax(first->ns, -1), y = fmax(second->ns, -1);
    return x != y ? (x < y) - (x > y) : strcmp(first->op, second->op);
}

static void add_total(arena *pool, stored_run *run, run_total total) {
    result_list rows = {0};
    FOR_EACH (row, run->results)
        if (may_count(&total, row) && !result_skipped(row))
            ARENA_PUSH(pool, &rows, row);
    if (total.baselines && !rows.count)
        return;
    FOR_EACH (part, run->settings.parts)
        if (is_part_of(&part, &total))
            add_part(pool, &total, &part, find_fastest(pool, rows, &part));
    qsort(total.ops.items, total.ops.count, sizeof(op_share), slowest_first);
    ARENA_PUSH(pool, &run->totals, total);
}

static bool has_total(const stored_run *run, const stored_part *part, const char *device_id) {
    FOR_EACH (total, run->totals)
        if (is_part_of(part, &total) && string_equal(total.device, device_id))
            return true;
    return false;
}

/* A part of any dtype starts a total only where no other part has a dtype to give it. */
static bool starts_total(const stored_run *run, const stored_part *part) {
    FOR_EACH (other, run->settings.parts)
        if (part->any_dtype && !other.any_dtype && string_equal(other.total, part->total))
            return false;
    return true;
}

static void add_on_devices(arena *pool, stored_run *run, const stored_part *part) {
    FOR_EACH (used, run->devices) {
        if (*used->sanitizer || result_is_simulated(&(stored_result){.device = used->device}) ||
            has_total(run, part, used->device))
            continue;
        run_total total = {.name = part->total,
                           .dtype = part->dtype,
                           .device = used->device,
                           .software = used->software};
        add_total(pool, run, total);
        total.baselines = true;
        add_total(pool, run, total);
    }
}

void totals_add(arena *pool, stored_run *run) {
    run->totals = (total_list){0};
    if (run->kind != RUN_KIND_RUN || !run->settings.timed)
        return;
    FOR_EACH (part, run->settings.parts)
        if (starts_total(run, &part))
            add_on_devices(pool, run, &part);
}
