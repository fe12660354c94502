#include "backends/sim/counting/traffic.h"

#include "backends/sim/counting/tally.h"

enum { BANKS = 32, BANK_BYTES = 4, WAVEFRONT_BYTES = BANKS * BANK_BYTES, CACHE_LINE = 128 };

/* The lanes of a request that reach one kind of memory. */
typedef struct {
    const memory_request *r;
    site *at;
    const uint64_t *addresses; /* of every lane */
    uint32_t lanes;
} access_part;

static bool is_atomic(const memory_request *r) {
    return r->kind == ACCESS_ATOMIC || r->kind == ACCESS_GROUP_ATOMIC;
}

/* The copy engine and the matrix units move whole rows, and no lane has an address of its own. */
static bool is_bulk(const memory_request *r) {
    return r->actor != EACH_LANE;
}

/* The first lane in each aligned piece of `bytes` that any of `lanes` is in. */
static uint32_t first_in_pieces(const uint64_t *addresses, uint32_t lanes, uint64_t bytes) {
    uint64_t pieces[ROW_LANES], highest = 0;
    uint32_t firsts = 0;
    size_t count = 0;
    FOR_EACH_SET (lane, lanes) {
        uint64_t piece = addresses[lane] >> __builtin_ctzll(bytes);
        size_t at = piece > highest ? 0 : count;
        while (at && pieces[at - 1] != piece)
            at--;
        if (at)
            continue;
        pieces[count++] = piece;
        highest = MAX(highest, piece);
        firsts |= 1U << lane;
    }
    return firsts;
}

static int64_t count_pieces(const access_part *part, uint64_t bytes) {
    return __builtin_popcount(first_in_pieces(part->addresses, part->lanes, bytes));
}

static void note_waste(const access_part *part, worst_access *worst, int64_t waste,
                       const char *array) {
    if (worst->is_known && waste <= worst->waste)
        return;
    *worst = (worst_access){array, waste, .is_known = true};
    uint64_t first = part->addresses[first_lane(part->lanes)];
    FOR_EACH_SET (lane, part->lanes)
        worst->stride = worst->stride ? worst->stride : (int64_t)(part->addresses[lane] - first);
}

/* Global memory */

static void queue_atomics(tally *t, const access_part *part) {
    uint32_t serial = part->r->on->of->group->serial;
    FOR_EACH_SET (lane, part->lanes) {
        uint64_t *position = number_map_place(&t->target_of_address, part->addresses[lane]);
        if (!*position) {
            ARRAY_PUSH(&t->targets, (atomic_target){.first_group = serial});
            *position = t->targets.count;
        }
        atomic_target *target = &t->targets.items[*position - 1];
        target->is_common |= target->first_group != serial;
        int64_t *longest = target->is_common ? &part->at->did.atomic_queue : &part->at->own_queue;
        target->count++;
        *longest = MAX(*longest, target->count);
    }
}

/* Atomics that share an address are sent one after another. No other layout would spare that, so
 * the fewest sectors grow as well. */
static void count_repeats(const access_part *part) {
    access_part rest = *part;
    while ((rest.lanes &= ~first_in_pieces(rest.addresses, rest.lanes, 1))) {
        int64_t sectors = count_pieces(&rest, SECTOR_BYTES);
        part->at->did.global_sectors += sectors;
        part->at->did.ideal_sectors += sectors;
    }
}

static buffer_use *buffer_at(const launch_tally *launched, uint64_t address) {
    return window_kind_of(address) == WINDOW_BUFFER &&
                   window_index_of(address) < launched->buffer_count
               ? &launched->buffers[window_index_of(address)]
               : NULL;
}

static void count_global(tally *t, const access_part *part) {
    const memory_request *r = part->r;
    counts *did = &part->at->did;
    int64_t sectors = count_pieces(part, SECTOR_BYTES),
            bytes = count_pieces(part, r->bytes) * r->bytes, ideal = CEIL_DIV(bytes, SECTOR_BYTES);
    buffer_use *buffer = buffer_at(tally_launch(t), part->addresses[first_lane(part->lanes)]);
    did->global_requests += !is_bulk(r);
    did->global_sectors += sectors;
    did->ideal_sectors += ideal;
    did->bulk_sectors += is_bulk(r) ? sectors : 0;
    note_waste(part, &part->at->global, sectors - ideal, buffer ? buffer->name : NULL);
    if (is_atomic(r)) {
        queue_atomics(t, part);
        count_repeats(part);
    }
    if (is_atomic(r) || !buffer)
        return;
    *(access_is_read(r->kind) ? &buffer->read_bytes : &buffer->written_bytes) += bytes;
    buffer->ideal_sectors += ideal;
    if (!buffer->busiest || did->ideal_sectors > buffer->busiest->did.ideal_sectors)
        buffer->busiest = part->at;
}

/* Shared memory */

/* The most different words that these lanes need of one bank. An access is aligned, so its further
 * words meet as its first ones do. */
static int64_t deepest_bank(const access_part *part, uint32_t lanes) {
    int64_t depths[BANKS] = {0}, deepest = 0;
    FOR_EACH_SET (lane, first_in_pieces(part->addresses, lanes, BANK_BYTES)) {
        int64_t depth = ++depths[part->addresses[lane] / BANK_BYTES % BANKS];
        deepest = MAX(deepest, depth);
    }
    return deepest;
}

/* The lanes whose cp.async reads the same line of the cache as the first of `lanes`, or like it
 * reads nothing. Its second source is that address, and its third the size. */
static uint32_t lanes_of_source_line(const memory_request *r, uint32_t lanes) {
    uint64_t lines[ROW_LANES] = {0};
    uint32_t alike = 0;
    FOR_EACH_SET (lane, lanes) {
        if (lane_value(r->on, r->in->sources[2], lane))
            lines[lane] = lane_value(r->on, r->in->sources[1], lane) / CACHE_LINE;
        alike |= (uint32_t)(lines[lane] == lines[first_lane(lanes)]) << lane;
    }
    return alike;
}

/* An asynchronous copy lands one line of the cache at a time. */
static int64_t count_turns(const access_part *part, uint32_t lanes) {
    const memory_request *r = part->r;
    if (r->kind != ACCESS_COPY || r->in->is_group_copy)
        return deepest_bank(part, lanes);
    int64_t turns = 0;
    for (uint32_t landing; lanes; lanes &= ~landing) {
        landing = lanes_of_source_line(r, lanes);
        turns += deepest_bank(part, landing);
    }
    return turns;
}

static bool pairs_agree(const access_part *part, uint64_t distance) {
    FOR_EACH_SET (lane, part->lanes)
        if (part->lanes >> (lane ^ distance) & 1 &&
            part->addresses[lane] != part->addresses[lane ^ distance])
            return false;
    return true;
}

/* Wide accesses are served for half or a quarter of the lanes at a time, and for twice as many
 * where lanes load the same in pairs. Each row of a matrix has a lane of its own. */
static int lanes_served_together(const access_part *part) {
    const memory_request *r = part->r;
    int lanes = (int)MIN(WAVEFRONT_BYTES / r->bytes, ROW_LANES);
    bool doubles = lanes < ROW_LANES && access_is_read(r->kind) && !r->in->gathers &&
                   (pairs_agree(part, 1) || pairs_agree(part, 2));
    return doubles ? 2 * lanes : lanes;
}

static const char *shared_array_at(const machine *m, uint64_t address) {
    uint32_t number = (uint32_t)address % (1U << SHARED_RANK_SHIFT) >> SHARED_ARRAY_SHIFT;
    return number > DYNAMIC_SHARED_ARRAY + 1 && number <= m->grid->shared.count
               ? m->grid->shared.items[number - 1].name
               : NULL;
}

static void count_shared(const machine *m, const access_part *part) {
    counts *did = &part->at->did;
    int64_t conflicts = 0;
    if (is_bulk(part->r))
        return;
    int together = lanes_served_together(part);
    for (int first = 0; first < ROW_LANES; first += together) {
        int64_t turns =
            count_turns(part, part->lanes & UINT32_MAX >> (ROW_LANES - together) << first);
        did->shared_wavefronts += turns;
        conflicts += MAX(turns - 1, 0);
    }
    did->shared_requests++;
    did->bank_conflicts += conflicts;
    note_waste(part, &part->at->shared, conflicts,
               shared_array_at(m, part->addresses[first_lane(part->lanes)]));
}

/* Private memory. A sector holds one word of eight neighbouring lanes. */

static void count_private(const launch_tally *launched, const access_part *part) {
    enum { SECTOR_LANES = SECTOR_BYTES / BANK_BYTES };
    if (launched->has_unoptimised_arrays && count_pieces(part, 1) == 1)
        return;
    for (int first = 0; first < ROW_LANES; first += SECTOR_LANES) {
        access_part some = *part;
        some.lanes &= ((1U << SECTOR_LANES) - 1) << first;
        part->at->did.private_sectors +=
            count_pieces(&some, BANK_BYTES) * CEIL_DIV(part->r->bytes, BANK_BYTES);
    }
}

/* WINDOW_BUFFER for all global memory, and WINDOW_NONE for constants. */
static window_kind kind_of_memory(const memory_request *r, uint64_t address) {
    const array_list *variables = &r->on->of->machine->program->variables;
    window_kind kind = r->space == SPACE_SHARED ? WINDOW_SHARED : window_kind_of(address);
    if (kind == WINDOW_VARIABLE)
        return window_index_of(address) < variables->count &&
                       variables->items[window_index_of(address)].space == SPACE_GLOBAL
                   ? WINDOW_BUFFER
                   : WINDOW_NONE;
    return kind > WINDOW_SHARED || r->space == SPACE_CONST ? WINDOW_NONE : kind;
}

void tally_access(const memory_request *r) {
    const machine *m = r->on->of->machine;
    uint64_t addresses[ROW_LANES] = {0};
    uint32_t lanes[WINDOW_SHARED + 1] = {0};
    FOR_EACH_SET (lane, r->lanes) {
        addresses[lane] = request_address(r, lane);
        lanes[kind_of_memory(r, addresses[lane])] |= 1U << lane;
    }
    for (window_kind kind = WINDOW_BUFFER; kind <= WINDOW_SHARED; kind++) {
        access_part part = {r, &tally_launch(m->tally)->sites[r->in->position], addresses,
                            lanes[kind]};
        if (!part.lanes)
            continue;
        if (kind == WINDOW_BUFFER)
            count_global(m->tally, &part);
        else if (kind == WINDOW_SHARED)
            count_shared(m, &part);
        else
            count_private(tally_launch(m->tally), &part);
        if (is_atomic(r)) {
            part.at->did.atomics += __builtin_popcount(part.lanes);
            part.at->did.atomic_conflicts +=
                __builtin_popcount(part.lanes) - count_pieces(&part, 1);
        }
    }
}
