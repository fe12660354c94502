#include "backends/sim/machine/paths.h"

#include "backends/sim/machine/taint.h"

void path_add(subgroup *s, uint64_t lanes, uint32_t at, path_state state) {
    path *p = s->paths;
    while (p < s->paths + s->path_count && (p->at != at || p->state != state))
        p++;
    if (p < s->paths + s->path_count)
        p->lanes |= lanes;
    else if (lanes)
        s->paths[s->path_count++] = (path){lanes, at, state};
}

void paths_remove(subgroup *s, uint64_t lanes) {
    for (size_t i = s->path_count; i--;)
        if (!(s->paths[i].lanes &= ~lanes))
            s->paths[i] = s->paths[--s->path_count];
}

bool lanes_execute(subgroup *s, const instruction *in, uint64_t lanes) {
    machine *m = s->machine;
    if (in->run == RUN_ON_SUBGROUP && in->result_count && !m->first_exchange)
        m->first_exchange = in, m->exchanging_program = m->program;
    if (in->run == RUN_ON_SUBGROUP)
        return in->on_subgroup(s, in, lanes);
    for (bank *b = s->banks; b < s->banks + s->bank_count; b++)
        if (bank_lanes(b, lanes) && !in->on_bank(b, in, bank_lanes(b, lanes)))
            return false;
    return true;
}

/* PTX's own warp instructions, which name their members in a mask of 32 lanes */

static const instruction *instruction_of(const subgroup *s, const path *p) {
    return &s->machine->program->code.items[p->at];
}

static const row *masks_of(const subgroup *s, const instruction *in) {
    return &s->banks->rows[in->sources[in->source_count - 1].slot];
}

static bool check_masks(subgroup *s, const instruction *in, uint32_t lanes) {
    if (!require_defined(s->banks, in, in->sources[in->source_count - 1], lanes,
                         "is a mask of lanes"))
        return false;
    FOR_EACH_SET (lane, lanes)
        if (!(masks_of(s, in)->lane[lane] >> lane & 1))
            return machine_fault(
                s->machine, HAZARD_SUBGROUP, in,
                "%s takes part in a warp operation whose mask, 0x%08x, leaves out its "
                "own lane %d",
                lane_phrase(s->banks, lane).text, masks_of(s, in)->lane[lane], (int)lane);
    return true;
}

/* Those of `present` whose members are all present, with the same mask. */
static uint32_t complete_lanes(const subgroup *s, const row *masks, uint32_t present) {
    uint32_t complete = 0;
    for (uint32_t rest = present; rest;) {
        uint32_t mask = masks->lane[first_lane(rest)];
        uint32_t alike = s->machine->rows->lanes_equal(masks, mask) & rest;
        complete |= alike == (mask & s->live) ? alike : 0;
        rest &= ~alike;
    }
    return complete;
}

/* The lanes that these wait for at an instruction that is GATHERS_ALL. */
static uint64_t awaited_lanes(const subgroup *s, const instruction *in, uint64_t lanes) {
    uint64_t named = in->source_count ? 0 : UINT64_MAX;
    FOR_EACH_SET (lane, named ? 0 : lanes)
        named |= lane_value(&s->banks[lane / ROW_LANES], in->sources[0], lane % ROW_LANES);
    return named & s->live & ~lanes;
}

bool gather_try(subgroup *s, const instruction *in, uint64_t lanes, bool *has_run) {
    *has_run = in->gathers == GATHERS_ALL && !awaited_lanes(s, in, lanes);
    if (in->gathers == GATHERS_MEMBERS) {
        operand mask = in->sources[in->source_count - 1];
        *has_run = !maybe_tainted(s->banks, mask, (uint32_t)lanes) &&
                   complete_lanes(s, masks_of(s, in), (uint32_t)lanes) == lanes;
        if (!*has_run)
            return check_masks(s, in, (uint32_t)lanes);
    }
    return !*has_run || lanes_execute(s, in, lanes);
}

static bool is_same_operation(const instruction *a, const instruction *b) {
    return b->gathers == GATHERS_MEMBERS && a->on_bank == b->on_bank &&
           a->operation == b->operation && a->type == b->type &&
           a->source_count == b->source_count && a->result_count == b->result_count;
}

static void copy_operand(bank *b, operand to, operand from, uint32_t lanes) {
    for (uint32_t r = 0; r < operand_rows(from); r++) {
        b->of->machine->rows->blend(&b->rows[to.slot + r], &b->rows[from.slot + r], lanes);
        FOR_EACH_SET (lane, lanes)
            taint_set(b, to.slot + r, lane, taint_held(b, from.slot + r, lane));
    }
}

/* Lanes may meet from different places in the code, each with its own operands. So all are copied
 * to the spare rows, and the first instruction runs on those. */
static bool execute_together(subgroup *s, const path *paths, size_t count, uint32_t lanes) {
    instruction *in = &s->machine->program->code.items[paths->at];
    operand spare[SPARE_ROWS / 2], *results = in->results, *sources = in->sources;
    for (uint32_t i = 0; i < in->result_count + in->source_count; i++)
        spare[i] = (operand){s->machine->program->row_count + 2 * i, .bits = results[i].bits};
    for (const path *p = paths; p < paths + count; p++)
        for (size_t i = 0; i < in->source_count; i++)
            copy_operand(s->banks, spare[in->result_count + i], instruction_of(s, p)->sources[i],
                         (uint32_t)p->lanes & lanes);
    in->results = spare;
    in->sources = spare + in->result_count;
    bool ok = lanes_execute(s, in, lanes);
    in->results = results;
    in->sources = sources;
    for (const path *p = paths; p < paths + count; p++)
        for (size_t i = 0; i < in->result_count; i++)
            copy_operand(s->banks, instruction_of(s, p)->results[i], spare[i],
                         (uint32_t)p->lanes & lanes);
    return ok;
}

static bool settle_members(subgroup *s, const path *first, bool *has_run) {
    path alike[ROW_LANES] = {*first};
    size_t count = 1;
    for (const path *p = s->paths; p < s->paths + s->path_count; p++)
        if (p != first && p->state == PATH_GATHERING &&
            is_same_operation(instruction_of(s, first), instruction_of(s, p)))
            alike[count++] = *p;
    row masks = {0};
    uint32_t present = 0;
    for (const path *p = alike; p < alike + count; p++) {
        s->machine->rows->blend(&masks, masks_of(s, instruction_of(s, p)), (uint32_t)p->lanes);
        present |= (uint32_t)p->lanes;
    }
    uint32_t lanes = complete_lanes(s, &masks, present);
    *has_run = lanes & first->lanes;
    if (!*has_run)
        return true;
    paths_remove(s, lanes);
    for (const path *p = alike; p < alike + count; p++)
        path_add(s, p->lanes & lanes, p->at + 1, PATH_READY);
    return execute_together(s, alike, count, lanes);
}

bool gather_settle(subgroup *s, bool *has_run) {
    *has_run = false;
    for (path *p = s->paths; p < s->paths + s->path_count && !*has_run; p++) {
        const instruction *in = instruction_of(s, p);
        if (p->state == PATH_GATHERING && in->gathers == GATHERS_MEMBERS) {
            if (!settle_members(s, p, has_run))
                return false;
        } else if (p->state == PATH_GATHERING && !awaited_lanes(s, in, p->lanes)) {
            *p = (path){p->lanes, p->at + 1, PATH_READY};
            *has_run = true;
            return lanes_execute(s, in, p->lanes);
        }
    }
    return true;
}

static const path *path_of(const subgroup *s, int lane) {
    const path *p = s->paths;
    while (!(p->lanes >> lane & 1))
        p++;
    return p;
}

bool gather_fault(subgroup *s, const path *waiting) {
    machine *m = s->machine;
    const instruction *in = instruction_of(s, waiting);
    int lane = first_lane(waiting->lanes);
    phrase we = thread_phrase(m, s->group->serial, s->first_thread + (uint32_t)lane);
    uint64_t named = in->gathers == GATHERS_MEMBERS ? masks_of(s, in)->lane[lane] : UINT64_MAX;
    uint64_t absent = in->gathers == GATHERS_ALL ? awaited_lanes(s, in, waiting->lanes)
                                                 : named & s->live & ~waiting->lanes;
    FOR_EACH_SET (other, absent ? 0 : named & s->live)
        if (masks_of(s, in)->lane[other] != named)
            return machine_fault(
                m, HAZARD_SUBGROUP, in,
                "%s gives a warp operation the mask 0x%08x, but lane %d, which that "
                "names, gives 0x%08x",
                we.text, (uint32_t)named, (int)other, masks_of(s, in)->lane[other]);
    int missing = first_lane(absent ? absent : s->live);
    phrase there = place_phrase(m, instruction_of(s, path_of(s, missing)));
    if (in->gathers == GATHERS_ALL)
        return machine_fault(m, HAZARD_SUBGROUP, in,
                             "%s is at an operation that needs %s, but lane %d does "
                             "not come: it has gone on to %s",
                             we.text,
                             in->source_count ? "all lanes of its mask" : "its whole subgroup",
                             missing, there.text);
    return machine_fault(
        m, HAZARD_SUBGROUP, in,
        "%s is at a warp operation whose mask, 0x%08x, names lane %d, but that lane "
        "does not come: it has gone on to %s\nname only the lanes that take this "
        "path, as __ballot_sync() before the branch gives them",
        we.text, (uint32_t)named, missing, there.text);
}
