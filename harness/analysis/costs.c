#include "harness/analysis/costs.h"

#include <math.h>

/* In cycles. */
static const double DIVISION = 5, SPECIAL_FUNCTION = 1, BARRIER = 1, SECTOR = 0.5,
                    SCATTERED_SECTOR = 0.5, PRIVATE_SECTOR = 1, WAVEFRONT = 1, ATOMIC_CONFLICT = 2,
                    QUEUED_ATOMIC = 2;
/* In a cycle. */
static const double LANES_ISSUED = 128, MATRIX_FLOPS = 4096;

pricing pricing_for(const card *c, const stored_counts *counts) {
    int64_t groups = 1;
    FOR_EACH (launched, counts->launches)
        groups = MAX(groups, launched.groups);
    return (pricing){c, (double)MIN(groups, c->units)};
}

cost cost_of_counts(const pricing *prices, const counted_line *n) {
    double lanes = (double)prices->card->lanes;
    cost c = {0};
    c.of[PART_INSTRUCTIONS] =
        lanes / LANES_ISSUED * (double)n->instructions + DIVISION * (double)n->divisions +
        SPECIAL_FUNCTION * (double)n->special_functions + BARRIER * (double)n->barriers +
        lanes / prices->card->f64_lanes * (double)n->f64_instructions;
    c.of[PART_CACHE] =
        SECTOR * (double)n->global_sectors + PRIVATE_SECTOR * (double)n->private_sectors +
        SCATTERED_SECTOR * ((double)n->global_sectors - (double)n->ideal_sectors) +
        WAVEFRONT * (double)n->shared_wavefronts + ATOMIC_CONFLICT * (double)n->atomic_conflicts;
    c.of[PART_ATOMICS] = QUEUED_ATOMIC * prices->busy_units * (double)n->atomic_queue;
    return c;
}

cost cost_of_result(const pricing *prices, const stored_result *row) {
    const counted_line *total = &row->counts->total;
    cost c = cost_of_counts(prices, total);
    c.of[PART_MEMORY] =
        fmin(row->bytes, (double)total->global_sectors * SECTOR_BYTES) / prices->card->memory_bytes;
    c.of[PART_MATRIX] = total->matrix_instructions ? fmax(row->flops, 0) / MATRIX_FLOPS : 0;
    return c;
}

cost cost_add(cost sum, cost more, double times) {
    for (card_part part = 0; part < PART_COUNT; part++)
        sum.of[part] = fmax(sum.of[part] + times * more.of[part], 0);
    return sum;
}

double cost_sum(cost c) {
    double sum = 0;
    for (card_part part = 0; part < PART_COUNT; part++)
        sum += c.of[part];
    return sum;
}

double cost_overlapped(cost c) {
    double squares = 0;
    for (card_part part = 0; part < PART_COUNT; part++)
        squares += c.of[part] * c.of[part];
    return sqrt(squares);
}
