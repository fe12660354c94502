/* The simulator's own instructions for subgroups of any width. They concern the active lanes. */
#include "backends/sim/instructions/combining.h"
#include "backends/sim/machine/knowledge.h"
#include "backends/sim/machine/taint.h"

#include <inttypes.h>

static uint64_t value_in(const subgroup *s, operand value, uint64_t lane) {
    return lane_value(&s->banks[lane / ROW_LANES], value, lane % ROW_LANES);
}

static origin origin_in(const subgroup *s, const instruction *in, operand value, uint64_t lane) {
    return origin_of(&s->banks[lane / ROW_LANES], in, value, lane % ROW_LANES);
}

static void write_in(subgroup *s, const instruction *in, uint64_t lane, uint64_t value,
                     origin from) {
    lane_write(&s->banks[lane / ROW_LANES], in->results[0], lane % ROW_LANES, value, from);
}

static bool ballot(subgroup *s, const instruction *in, uint64_t lanes) {
    uint64_t ayes = 0, unsure = 0;
    origin from = 0;
    FOR_EACH_SET (lane, lanes) {
        origin own = origin_in(s, in, in->sources[0], lane);
        ayes |= (uint64_t)(value_in(s, in->sources[0], lane) != 0) << lane;
        unsure |= (uint64_t)(own != 0) << lane;
        from = own ? own : from;
    }
    FOR_EACH_SET (lane, lanes) {
        write_in(s, in, lane, ayes, 0);
        for (uint32_t r = 0; from && r < operand_rows(in->results[0]); r++)
            taint_set(&s->banks[lane / ROW_LANES], in->results[0].slot + r, lane % ROW_LANES,
                      (taint){(uint32_t)(unsure >> 32 * r), from});
    }
    return true;
}

static void decode_ballot(builder *b) {
    operand result = result_at(b, 0, take_type(b));
    operand vote = is_opcode(b, "sim.ballot") ? source_at(b, 1, TYPE_B32) : constant(b, 1, 32);
    b->is_lacking |= result.bits > 64;
    emit_on_subgroup(b, ballot, OPERANDS(result), OPERANDS(vote));
}

static taint shuffled_taint(const subgroup *s, const instruction *in, uint64_t lanes, uint64_t lane,
                            uint64_t from) {
    machine *m = s->machine;
    origin cause = origin_in(s, in, in->sources[1], lane);
    bool exists = from < (uint64_t)m->program->subgroup_size;
    if (!cause && exists && lanes >> from & 1)
        return taint_read(&s->banks[from / ROW_LANES], in, in->sources[0].slot, 32,
                          from % ROW_LANES);
    if (!cause && (cause = origin_new(m, false)) == m->watched)
        origin_explain(m, HAZARD_SUBGROUP, in,
                       "%s shuffles a value from lane %d, which %s; subgroups have %d lanes here",
                       lane_phrase(&s->banks[lane / ROW_LANES], lane % ROW_LANES).text, (int)from,
                       exists ? "is not active" : "does not exist", m->program->subgroup_size);
    return (taint){UINT32_MAX, cause};
}

static bool shuffle(subgroup *s, const instruction *in, uint64_t lanes) {
    uint32_t values[WIDEST_SUBGROUP];
    taint taints[WIDEST_SUBGROUP];
    FOR_EACH_SET (lane, lanes) {
        uint64_t from = value_in(s, in->sources[1], lane);
        values[lane] = (uint32_t)value_in(s, in->sources[0], from % (s->bank_count * ROW_LANES));
        taints[lane] = shuffled_taint(s, in, lanes, lane, from);
    }
    FOR_EACH_SET (lane, lanes) {
        bank *b = &s->banks[lane / ROW_LANES];
        b->rows[in->results[0].slot].lane[lane % ROW_LANES] = values[lane];
        taint_set(b, in->results[0].slot, lane % ROW_LANES, taints[lane]);
    }
    lanes_meet(s, lanes);
    lanes_pass_on(s, lanes);
    return true;
}

static void decode_shuffle(builder *b) {
    b->is_lacking |= TYPES[take_type(b)].bits != 32;
    emit_on_subgroup(b, shuffle, OPERANDS(result_at(b, 0, TYPE_B32)),
                     OPERANDS(source_at(b, 1, TYPE_B32), source_at(b, 2, TYPE_U32)));
}

enum { GIVES_TOTAL, GIVES_UP_TO, GIVES_BEFORE };

static void fold_lanes(subgroup *s, const instruction *in, uint64_t lanes) {
    uint64_t total = combination_identity(in->operation, in->type),
             mask = UINT64_MAX >> (64 - in->sources[0].bits);
    origin from = 0;
    FOR_EACH_SET (lane, lanes) {
        uint64_t own = value_in(s, in->sources[0], lane);
        origin cause = from ? from : origin_in(s, in, in->sources[0], lane);
        if (in->flags == GIVES_BEFORE)
            write_in(s, in, lane, total, from);
        total = (int)lane == first_lane(lanes)
                    ? own
                    : combine(in->operation, in->type, total, own) & mask;
        from = cause;
        if (in->flags == GIVES_UP_TO)
            write_in(s, in, lane, total, from);
    }
    FOR_EACH_SET (lane, in->flags == GIVES_TOTAL ? lanes : 0)
        write_in(s, in, lane, total, from);
}

static bool fold(subgroup *s, const instruction *in, uint64_t lanes) {
    uint64_t width = (uint64_t)s->machine->program->subgroup_size,
             size = value_in(s, in->sources[1], (uint64_t)first_lane(lanes));
    if (size > width)
        return machine_fault(s->machine, HAZARD_SUBGROUP, in,
                             "a reduction takes clusters of %d lanes, but subgroups have %d here",
                             (int)size, (int)width);
    size = size ? size : width;
    for (uint64_t first = 0; first < width; first += size)
        fold_lanes(s, in, lanes & UINT64_MAX >> (64 - size) << first);
    lanes_meet(s, lanes);
    return true;
}

static void decode_fold(builder *b) {
    value_type type = take_type(b);
    uint16_t gives = is_opcode(b, "sim.reduce") ? GIVES_TOTAL
                     : is_opcode(b, "sim.scan") ? GIVES_UP_TO
                                                : GIVES_BEFORE;
    operand size = gives == GIVES_TOTAL ? source_at(b, 2, TYPE_U32) : constant(b, 0, 32);
    b->is_lacking |= TYPES[type].bits != 32 && TYPES[type].bits != 64;
    instruction *in = emit_on_subgroup(b, fold, OPERANDS(result_at(b, 0, type)),
                                       OPERANDS(source_at(b, 1, type), size));
    in->operation = take_combination(b);
    in->type = type;
    in->flags = gives;
}

/* A lane's mask must name itself, and those that it names must give the same mask. */
static bool check_mask(subgroup *s, const instruction *in, uint64_t lane) {
    uint64_t mask = value_in(s, in->sources[0], lane);
    bank *own = &s->banks[lane / ROW_LANES];
    if (!require_defined(own, in, in->sources[0], 1U << lane % ROW_LANES, "is a mask of lanes"))
        return false;
    if (!(mask >> lane & 1))
        return machine_fault(s->machine, HAZARD_SUBGROUP, in,
                             "%s takes part in a warp operation whose mask, 0x%" PRIx64
                             ", leaves out its own lane %d; subgroups have %d lanes here",
                             lane_phrase(own, lane % ROW_LANES).text, mask, (int)lane,
                             s->machine->program->subgroup_size);
    int leader = first_lane(mask & s->live);
    bool named_alike = true;
    FOR_EACH_SET (other, leader == (int)lane ? mask & s->live : 1ULL << leader)
        named_alike &= !((value_in(s, in->sources[0], other) ^ mask) & s->live);
    return named_alike || machine_fault(s->machine, HAZARD_SUBGROUP, in,
                                        "%s gives a warp operation the mask 0x%" PRIx64
                                        ", but a lane that this names gives another",
                                        lane_phrase(own, lane % ROW_LANES).text, mask);
}

static bool meet(subgroup *s, const instruction *in, uint64_t lanes) {
    FOR_EACH_SET (lane, in->source_count ? lanes : 0)
        if (!check_mask(s, in, lane))
            return false;
    lanes_meet(s, lanes);
    return true;
}

static void decode_meet(builder *b) {
    size_t count = MIN(b->statement->operand_count, 1);
    operand mask = count ? source_at(b, 0, TYPE_B64) : (operand){0};
    emit_on_subgroup(b, meet, NO_OPERANDS, &mask, count)->gathers = GATHERS_ALL;
}

static bool synchronise(subgroup *s, const instruction *in, uint64_t lanes) {
    (void)in;
    lanes_sync(s, lanes);
    return true;
}

static void decode_synchronise(builder *b) {
    emit_on_subgroup(b, synchronise, NO_OPERANDS, NO_OPERANDS);
}

const opcode_row SUBGROUP_OPCODES[] = {{"activemask", decode_ballot},
                                       {"sim.active", decode_ballot},
                                       {"sim.ballot", decode_ballot},
                                       {"sim.shuffle", decode_shuffle},
                                       {"sim.reduce", decode_fold},
                                       {"sim.scan", decode_fold},
                                       {"sim.scan_exclusive", decode_fold},
                                       {"sim.meet", decode_meet},
                                       {"sim.subgroup_barrier", decode_synchronise},
                                       {0}};
