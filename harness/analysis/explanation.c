#include "harness/analysis/explanation.h"

#include "harness/analysis/waste.h"

#include <math.h>
#include <stdlib.h>

/* The least that is told: of the time for a finding, and of its worst culprit for another. */
static const double LEAST_SHARE = 0.1, LEAST_OF_WORST = 0.1;

const char *const WASTE_NAMES[WASTE_COUNT] = {
#define X(name, word) word,
    EACH_WASTE(X)
#undef X
};

static double weight_of(const culprit *one) {
    return cost_sum(one->waste) + one->idle_share;
}

/* Equals keep the order of the source. */
static int by_weight(const void *a, const void *b) {
    const culprit *x = a, *y = b;
    return weight_of(x) != weight_of(y) ? (weight_of(x) < weight_of(y) ? 1 : -1)
                                        : (x->line > y->line) - (x->line < y->line);
}

static cost without(cost all, const culprit_list *culprits) {
    FOR_EACH (one, *culprits)
        all = cost_add(all, one.waste, -1);
    return all;
}

static double saving_of(cost all, const culprit_list *culprits) {
    double saving = 1 - cost_overlapped(without(all, culprits)) / cost_overlapped(all);
    FOR_EACH (one, *culprits)
        saving += one.idle_share;
    return saving;
}

static void add_finding(arena *pool, explanation *e, waste_finding found) {
    culprit_list *all = &found.culprits;
    e->remaining = without(e->remaining, all);
    qsort(all->items, all->count, sizeof(culprit), by_weight);
    while (weight_of(&all->items[all->count - 1]) < LEAST_OF_WORST * weight_of(all->items))
        all->count--;
    ARENA_PUSH(pool, &e->findings, found);
}

/* One waste can hide another, so each is weighed as if the greater ones were mended. */
static void rank_findings(arena *pool, explanation *e, const pricing *prices) {
    culprit_list candidates[WASTE_COUNT];
    for (waste_kind kind = 0; kind < WASTE_COUNT; kind++)
        candidates[kind] = waste_find(pool, e, prices, kind);
    e->remaining = cost_of_result(prices, e->row);
    FOR_EACH (one, candidates[WASTE_SPILLS]) /* which the simulator does not execute */
        e->remaining = cost_add(e->remaining, one.waste, 1);
    for (;;) {
        waste_finding best = {.share = LEAST_SHARE};
        for (waste_kind kind = 0; kind < WASTE_COUNT; kind++) {
            double share = saving_of(e->remaining, &candidates[kind]);
            if (share > best.share)
                best = (waste_finding){kind, share, candidates[kind]};
        }
        if (!best.culprits.count)
            return;
        add_finding(pool, e, best);
        candidates[best.kind].count = 0;
    }
}

/* The op's least bytes are shared out by the sectors that lines need. */
static void share_among_lines(arena *pool, explanation *e, const pricing *prices) {
    const stored_counts *counts = e->row->counts;
    cost whole = cost_of_result(prices, e->row);
    double sum = 0,
           *shares = e->line_shares = arena_alloc(pool, counts->lines.count, sizeof(double));
    for (size_t i = 0; i < counts->lines.count; i++) {
        const counted_line *line = &counts->lines.items[i];
        sum += shares[i] = cost_sum(cost_of_counts(prices, line)) +
                           whole.of[PART_MEMORY] * (double)line->ideal_sectors /
                               (double)MAX(counts->total.ideal_sectors, 1) +
                           whole.of[PART_MATRIX] * (double)line->matrix_instructions /
                               (double)MAX(counts->total.matrix_instructions, 1);
    }
    for (size_t i = 0; sum > 0 && i < counts->lines.count; i++)
        shares[i] /= sum;
}

void explanation_analyse(arena *pool, explanation *e) {
    const pricing prices = pricing_for(e->card, e->row->counts);
    rank_findings(pool, e, &prices);
    share_among_lines(pool, e, &prices);
}

const char *explanation_source(const explanation *e, const char *file, int64_t line) {
    FOR_EACH (source, e->sources)
        if (string_equal(source.file, file) && line > 0 && (size_t)line <= source.lines.count)
            return source.lines.items[line - 1];
    return NULL;
}
