/* A rough price for counts, which ranks them and is never shown as a time. docs/explain.md has the
 * prices and their reasons. */
#pragma once

#include "harness/model/card.h"
#include "harness/model/run.h"

/* The parts of a card that work side by side. */
typedef enum {
    PART_INSTRUCTIONS,
    PART_CACHE, /* the first level, with shared memory */
    PART_MEMORY,
    PART_ATOMICS,
    PART_MATRIX,
    PART_COUNT
} card_part;

/* Cycles of one unit, summed over all units. */
typedef struct {
    double of[PART_COUNT];
} cost;

/* What the prices depend on. */
typedef struct {
    const card *card;
    double busy_units; /* all of which wait while atomics queue at one address */
} pricing;

static inline occupancy launch_occupancy(const card *c, const counted_launch *launched) {
    return card_occupancy(c, launched->threads, launched->registers, launched->shared_bytes);
}

pricing pricing_for(const card *c, const stored_counts *counts);
/* Of counts that need not be a whole line's. */
cost cost_of_counts(const pricing *prices, const counted_line *n);
/* Of a result that has counts. It adds the op's least bytes, and its products on matrix units. */
cost cost_of_result(const pricing *prices, const stored_result *row);

/* `sum` and so many times `more`, but nothing below 0. */
cost cost_add(cost sum, cost more, double times);
double cost_sum(cost c);
/* The busiest part decides most, for the others work meanwhile. */
double cost_overlapped(cost c);
