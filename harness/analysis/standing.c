#include "harness/analysis/standing.h"

#include "harness/analysis/reach.h"
#include "harness/analysis/results.h"

#include <math.h>
#include <stdlib.h>

static void add_rival(arena *pool, rivalry *r, const stored_result *own, result_list ranked,
                      bool on_its_device) {
    FOR_EACH (other, ranked) {
        if (string_equal(other->kernel, own->kernel) ||
            (on_its_device && !string_equal(other->device, own->device)))
            continue;
        gap_add(&r->gap, own, other);
        ARENA_PUSH(pool, &r->best, other);
        return;
    }
}

/* `cases` have the run's contenders, ranked. */
static kernel_standing on_device(arena *pool, kernel_standing s, const char *device_id,
                                 result_groups cases) {
    FOR_EACH (ranked, cases) {
        FOR_EACH (own, ranked) {
            if (!string_equal(own->kernel, s.rows.items[0]->kernel) ||
                !string_equal(own->device, device_id))
                continue;
            ARENA_PUSH(pool, &s.timed, own);
            add_rival(pool, &s.anywhere, own, ranked, false);
            add_rival(pool, &s.there, own, ranked, true);
        }
    }
    return s;
}

static double log_times(result_list rows) {
    double sum = 0;
    FOR_EACH (row, rows)
        sum += log(result_time(row));
    return sum;
}

static bool does_better(result_list timed, result_list other) {
    return timed.count != other.count ? timed.count > other.count
                                      : log_times(timed) < log_times(other);
}

static kernel_standing standing_of(arena *pool, const stored_run *run, result_list rows,
                                   result_groups contenders) {
    kernel_standing s = {rows, results_where(pool, rows, result_failed),
                         .is_only_simulated = kernel_is_only_simulated(rows)};
    result_groups cases = results_by_case(pool, rows),
                  devices = results_group(pool, rows, RESULT_FIELDS(RESULT_device));
    FOR_EACH (one, cases) {
        s.skipped += results_count(one, result_skipped) == one.count;
        s.failed += results_find(one, result_failed) != NULL;
    }
    s.judged = cases.count - s.skipped;
    FOR_EACH (note, run->notes)
        s.has_slowed |=
            note->kind == NOTE_SLOWER && string_equal(note->kernel, rows.items[0]->kernel);
    kernel_standing best = s;
    for (size_t i = 0; !s.failed && i < devices.count; i++) {
        kernel_standing there = on_device(pool, s, devices.items[i].items[0]->device, contenders);
        if (does_better(there.timed, best.timed))
            best = there;
    }
    return best;
}

static double rank_of(const kernel_standing *s) {
    return s->failed               ? -2
           : !s->judged            ? -1
           : s->anywhere.gap.cases ? gap_ratio(&s->anywhere.gap)
                                   : INFINITY;
}

static int by_rank(const void *a, const void *b) {
    const kernel_standing *x = a, *y = b;
    if (rank_of(x) != rank_of(y))
        return rank_of(x) < rank_of(y) ? -1 : 1;
    return x->rows.items[0]->position < y->rows.items[0]->position ? -1 : 1;
}

standing_list standings_of(arena *pool, const stored_run *run) {
    standing_list all = {0};
    result_groups kernels = results_group(pool, results_where(pool, run->results, result_is_users),
                                          RESULT_FIELDS(RESULT_kernel));
    if (run->kind != RUN_KIND_RUN || run_is_filtered(run) || !kernels.count)
        return all;
    result_groups contenders =
        results_by_case(pool, results_ranked(pool, results_contenders(pool, run->results)));
    FOR_EACH (rows, kernels)
        ARENA_PUSH(pool, &all, standing_of(pool, run, rows, contenders));
    if (all.count)
        qsort(all.items, all.count, sizeof(*all.items), by_rank);
    return all;
}
