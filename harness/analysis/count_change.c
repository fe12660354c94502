#include "harness/analysis/count_change.h"

#include "harness/analysis/costs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A change that is priced at less than this share of the old work is none. */
static const double NEGLIGIBLE = 0.01;

typedef struct {
    const char *name;
    size_t offset;
} gated_count;

/* clang-format off */
#define GATED(name) {#name, offsetof(counted_line, name)}
/* clang-format on */
static const gated_count GATED_COUNTS[] = {GATED(instructions),      GATED(global_sectors),
                                           GATED(shared_wavefronts), GATED(private_sectors),
                                           GATED(atomic_conflicts),  GATED(atomic_queue),
                                           GATED(barriers),          GATED(special_functions),
                                           GATED(divisions),         GATED(f64_instructions)};

static int64_t count_in(const counted_line *line, const gated_count *which) {
    return *(const int64_t *)((const char *)line + which->offset);
}

static double price_of(const pricing *prices, const gated_count *which) {
    counted_line one = {0};
    *(int64_t *)((char *)&one + which->offset) = 1;
    return cost_sum(cost_of_counts(prices, &one));
}

static const counted_line *line_with_most(const stored_counts *counts, const gated_count *which) {
    const counted_line *most = NULL;
    int64_t highest = 0;
    for (size_t i = 0; i < counts->lines.count; i++) {
        int64_t count = count_in(&counts->lines.items[i], which);
        most = count > highest ? &counts->lines.items[i] : most;
        highest = MAX(highest, count);
    }
    return most;
}

bool pair_is_counted(result_pair pair) {
    return result_passed(pair.base) && result_passed(pair.newer) && pair.base->counts &&
           pair.newer->counts;
}

/* A count may grow in a trade that lowers the whole cost, as when tiles in shared memory replace
 * loads. */
count_change count_change_of(arena *pool, result_pair pair, double threshold) {
    const stored_counts *before = pair.base->counts, *now = pair.newer->counts;
    const pricing old_prices = pricing_for(CARDS, before), prices = pricing_for(CARDS, now);
    cost old_cost = cost_of_result(&old_prices, pair.base);
    count_change found = {.is_compared = true,
                          .cost_ratio =
                              fmax(cost_overlapped(cost_of_result(&prices, pair.newer)), 1) /
                              fmax(cost_overlapped(old_cost), 1)};
    double weights[COUNT_OF(GATED_COUNTS)];
    bool has_grown = false;
    for (const gated_count *which = GATED_COUNTS; which < GATED_COUNTS + COUNT_OF(GATED_COUNTS);
         which++) {
        changed_count one = {which->name, count_in(&before->total, which),
                             count_in(&now->total, which), line_with_most(now, which)};
        double low = (double)MIN(one.before, one.now), high = (double)MAX(one.before, one.now),
               weight = (high - low) * price_of(&prices, which);
        if (high <= low * (1 + threshold) || weight < NEGLIGIBLE * cost_sum(old_cost))
            continue;
        has_grown |= one.now > one.before;
        size_t at = found.changes.count;
        ARENA_PUSH(pool, &found.changes, one);
        for (; at && weights[at - 1] < weight; at--) {
            weights[at] = weights[at - 1];
            found.changes.items[at] = found.changes.items[at - 1];
        }
        weights[at] = weight;
        found.changes.items[at] = one;
    }
    found.is_faster = has_grown ? found.cost_ratio * (1 + threshold) < 1 : found.changes.count > 0;
    found.is_slower = has_grown && !found.is_faster;
    return found;
}
