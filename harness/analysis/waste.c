#include "harness/analysis/waste.h"

#include <math.h>

enum {
    ENOUGH_SUBGROUPS = 8, /* in a unit, to hide the wait for memory */
    LONG_LAUNCH = 20000,  /* cycles, beside which starting it costs little */
    FEW_OF_THE_UNITS = 4, /* one in so many */
    SLIGHT_EXCESS_OF = 4, /* one sector in so many is what a ragged row costs */
    SPILLED_WORD_BYTES = 4,
};

static counted_line excess_of_line(const explanation *e, const counted_line *line,
                                   waste_kind kind) {
    int64_t scattered = line->global_sectors - line->ideal_sectors;
    switch (kind) {
    case WASTE_UNCOALESCED:
        return (counted_line){
            .global_sectors = scattered > line->ideal_sectors / SLIGHT_EXCESS_OF ? scattered : 0};
    case WASTE_BANK_CONFLICTS: return (counted_line){.shared_wavefronts = line->bank_conflicts};
    case WASTE_DIVERGENCE: return (counted_line){.instructions = line->idle_lanes / e->card->lanes};
    case WASTE_ATOMICS:
        return (counted_line){.atomic_conflicts = line->atomic_conflicts,
                              .atomic_queue = line->atomic_queue};
    case WASTE_PRIVATE_MEMORY: return (counted_line){.private_sectors = line->private_sectors};
    case WASTE_DIVISION: return (counted_line){.divisions = line->divisions};
    case WASTE_F64:
        return (counted_line){.f64_instructions = e->has_f64_tensors ? 0 : line->f64_instructions};
    default: return (counted_line){0};
    }
}

static culprit blame_buffer(const stored_counts *counts, const pricing *prices,
                            const counted_buffer *buffer) {
    double moved = (double)(buffer->read_bytes + buffer->written_bytes),
           again = (double)(MAX(buffer->read_bytes - buffer->bytes, 0) +
                            MAX(buffer->written_bytes - buffer->bytes, 0));
    int64_t sectors = llround((double)buffer->ideal_sectors * again / fmax(moved, 1));
    culprit found = {.buffer = buffer,
                     .waste = cost_of_counts(prices, &(counted_line){.global_sectors = sectors,
                                                                     .ideal_sectors = sectors})};
    for (const counted_line *line = counts->lines.items;
         line < counts->lines.items + counts->lines.count; line++)
        if (line->line == buffer->line && string_equal(line->file, buffer->file))
            found.line = line;
    return found;
}

/* A compiler tells only how many bytes its code spills. Those stores, and as many loads, are taken
 * to run as often as the average instruction. */
static cost cost_of_spills(const pricing *prices, const counted_launch *launched) {
    int64_t accesses =
        llround(2.0 * MAX(launched->spill_bytes, 0) / SPILLED_WORD_BYTES *
                (double)launched->instructions / (double)MAX(launched->code_instructions, 1));
    return cost_of_counts(prices,
                          &(counted_line){.instructions = accesses,
                                          .private_sectors = accesses * prices->card->lanes *
                                                             SPILLED_WORD_BYTES / SECTOR_BYTES});
}

/* Kernels for matrix units and the copy engine hide their waits without many subgroups. */
static double share_lost_to_occupancy(const explanation *e, const counted_launch *launched) {
    const counted_line *total = &e->row->counts->total;
    occupancy held = launch_occupancy(e->card, launched);
    if (total->matrix_instructions || total->bulk_sectors ||
        launched->groups <= held.groups * e->card->units)
        return 0;
    return fmax(1 - (double)held.subgroups / ENOUGH_SUBGROUPS, 0);
}

static culprit blame_launch(const explanation *e, const pricing *prices,
                            const counted_launch *launched, waste_kind kind) {
    double share =
               (double)launched->instructions / (double)MAX(e->row->counts->total.instructions, 1),
           cycles = share * cost_overlapped(cost_of_result(prices, e->row));
    int64_t lanes = ROUND_UP(MAX(launched->threads, 1), e->card->lanes);
    culprit found = {.launched = launched};
    if (kind == WASTE_SPILLS)
        found.waste = cost_of_spills(prices, launched);
    if (kind == WASTE_PARTIAL_SUBGROUPS)
        found.waste =
            cost_of_counts(prices, &(counted_line){.instructions = launched->instructions / lanes *
                                                                   (lanes - launched->threads)});
    if (kind == WASTE_OCCUPANCY)
        found.idle_share = share * share_lost_to_occupancy(e, launched);
    if (kind == WASTE_FEW_GROUPS && launched->groups * FEW_OF_THE_UNITS <= e->card->units &&
        cycles > LONG_LAUNCH * (double)launched->groups)
        found.idle_share = share * (1 - (double)launched->groups / (double)e->card->units);
    return found;
}

static void add_if_wasteful(arena *pool, culprit_list *all, culprit one) {
    if (cost_sum(one.waste) > 0 || one.idle_share > 0)
        ARENA_PUSH(pool, all, one);
}

culprit_list waste_find(arena *pool, const explanation *e, const pricing *prices, waste_kind kind) {
    const stored_counts *counts = e->row->counts;
    culprit_list all = {0};
    for (size_t i = 0; i < counts->lines.count; i++) {
        counted_line excess = excess_of_line(e, &counts->lines.items[i], kind);
        add_if_wasteful(
            pool, &all,
            (culprit){.line = &counts->lines.items[i], .waste = cost_of_counts(prices, &excess)});
    }
    for (size_t i = 0; kind == WASTE_REPEATED_TRAFFIC && i < counts->buffers.count; i++)
        add_if_wasteful(pool, &all, blame_buffer(counts, prices, &counts->buffers.items[i]));
    for (size_t i = 0; i < counts->launches.count; i++)
        add_if_wasteful(pool, &all, blame_launch(e, prices, &counts->launches.items[i], kind));
    return all;
}
