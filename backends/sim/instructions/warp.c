/* PTX's own warp instructions. Each lane names its members in the last source; by the time one
 * runs they are all there, or have ended. */
#include "backends/sim/instructions/combining.h"
#include "backends/sim/machine/knowledge.h"
#include "backends/sim/machine/taint.h"

static uint32_t members_of(const bank *b, const instruction *in, uint32_t lanes, uint64_t lane) {
    return b->rows[in->sources[in->source_count - 1].slot].lane[lane] & lanes;
}

/* Takes the members of the first of `rest` out of it. */
static uint32_t next_members(const bank *b, const instruction *in, uint32_t *rest) {
    uint32_t members =
        *rest ? members_of(b, in, *rest, (uint64_t)first_lane(*rest)) | (*rest & -*rest) : 0;
    *rest &= ~members;
    return members;
}

#define FOR_EACH_TEAM(members, b, in, lanes)                                                       \
    for (uint32_t members##_rest = (lanes), members;                                               \
         (members = next_members(b, in, &members##_rest));)

static void write_all(bank *b, operand result, uint32_t lanes, uint64_t value, origin from) {
    FOR_EACH_SET (lane, lanes)
        lane_write(b, result, lane, value, from);
}

static origin any_origin(const bank *b, const instruction *in, uint32_t lanes) {
    origin from = 0;
    FOR_EACH_SET (lane, maybe_tainted(b, in->sources[0], lanes))
        from = from ? from : origin_of(b, in, in->sources[0], lane);
    return from;
}

static instruction *emit_warp(builder *b, bank_function *run, const operand *sources, size_t count,
                              value_type result_type) {
    const ptx_operand *named = result_type ? written(b, 0) : NULL;
    operand results[2];
    size_t result_count = named ? MIN(written_count(named), 2) : 0;
    for (size_t i = 0; i < result_count; i++)
        results[i] = result_of(b, written_item(b, named, i), i ? TYPE_PRED : result_type);
    b->is_lacking |= b->out->subgroup_size != ROW_LANES || (named && !result_count);
    instruction *in = emit_on_bank(b, run, results, result_count, sources, count);
    in->gathers = GATHERS_MEMBERS;
    return in;
}

/* Shuffles */

static taint shuffled_taint(const bank *b, const instruction *in, uint32_t lanes, uint64_t lane,
                            uint64_t from) {
    machine *m = b->of->machine;
    origin cause = origin_of(b, in, in->sources[1], lane);
    if (!cause && members_of(b, in, lanes, lane) >> from & 1)
        return taint_read(b, in, in->sources[0].slot, 32, from);
    if (!cause && (cause = origin_new(m, false)) == m->watched)
        origin_explain(m, HAZARD_SUBGROUP, in, "%s shuffles a value from lane %d, which %s",
                       lane_phrase(b, lane).text, (int)from,
                       b->of->live >> from & 1 ? "its mask leaves out"
                       : thread_of(b, from) <
                               m->grid->local[0] * m->grid->local[1] * m->grid->local[2]
                           ? "has ended"
                           : "its group does not have");
    return (taint){UINT32_MAX, cause};
}

static bool shuffle(bank *b, const instruction *in, uint32_t lanes) {
    const row_functions *rows = b->of->machine->rows;
    const row *values = &b->rows[in->sources[0].slot];
    row moved, is_inside, sources;
    rows->find_shuffled(in->operation, &b->rows[in->sources[1].slot], &b->rows[in->sources[2].slot],
                        &sources);
    for (uint32_t lane = 0; lane < ROW_LANES; lane++) {
        is_inside.lane[lane] = ~(uint32_t)((int32_t)sources.lane[lane] >> 31);
        sources.lane[lane] = is_inside.lane[lane] ? sources.lane[lane] : lane;
    }
    for (int lane = 0; lane < ROW_LANES; lane++)
        moved.lane[lane] = values->lane[sources.lane[lane]];
    const row *masks = &b->rows[in->sources[3].slot];
    uint32_t clean = lanes & ~b->tainted[in->sources[0].slot],
             doubtful = b->tainted[in->sources[1].slot] & lanes;
    FOR_EACH_SET (lane, (clean & masks->lane[0]) == UINT32_MAX ? 0 : lanes)
        doubtful |= (~(clean & masks->lane[lane]) >> sources.lane[lane] & 1) << lane;
    taint taints[ROW_LANES];
    FOR_EACH_SET (lane, doubtful)
        taints[lane] = shuffled_taint(b, in, lanes, lane, sources.lane[lane]);
    row_write(b, in->results[0].slot, &moved, lanes);
    FOR_EACH_SET (lane, doubtful)
        taint_set(b, in->results[0].slot, lane, taints[lane]);
    if (in->result_count > 1)
        row_write(b, in->results[1].slot, &is_inside, lanes);
    lanes_meet(b->of, lanes);
    lanes_pass_on(b->of, lanes);
    return true;
}

static void decode_shuffle(builder *b) {
    int mode = take_one_of(b, WORDS("up", "down", "bfly", "idx"));
    take_type(b);
    b->is_lacking |= mode < 0 || !take(b, "sync");
    emit_warp(b, shuffle,
              OPERANDS(source_at(b, 1, TYPE_B32), source_at(b, 2, TYPE_U32),
                       source_at(b, 3, TYPE_U32), source_at(b, 4, TYPE_U32)),
              TYPE_B32)
        ->operation = (uint8_t)mode;
}

/* Votes and the like */

enum { VOTE_ALL, VOTE_ANY, VOTE_ALIKE, VOTE_BALLOT };

static bool vote(bank *b, const instruction *in, uint32_t lanes) {
    uint32_t all_ayes = b->of->machine->rows->lanes_set(&b->rows[in->sources[0].slot]);
    FOR_EACH_TEAM (members, b, in, lanes) {
        uint32_t ayes = all_ayes & members, unsure = maybe_tainted(b, in->sources[0], members);
        bool is_settled = (in->operation == VOTE_ANY && ayes & ~unsure) ||
                          (in->operation == VOTE_ALL && members & ~ayes & ~unsure);
        bool holds = in->operation == VOTE_ANY
                         ? ayes
                         : ayes == members || (in->operation == VOTE_ALIKE && !ayes);
        origin from = is_settled ? 0 : any_origin(b, in, members);
        write_all(b, in->results[0], members,
                  in->operation == VOTE_BALLOT ? ayes : -(uint32_t)holds, from);
        FOR_EACH_SET (lane, from && in->operation == VOTE_BALLOT ? members : 0)
            taint_set(b, in->results[0].slot, lane, (taint){unsure, from});
    }
    lanes_meet(b->of, lanes);
    lanes_pass_on(b->of, lanes);
    return true;
}

static void decode_vote(builder *b) {
    int mode = take_one_of(b, WORDS("all", "any", "uni", "ballot"));
    b->is_lacking |= mode < 0 || !take(b, "sync");
    emit_warp(b, vote, OPERANDS(source_at(b, 1, TYPE_PRED), source_at(b, 2, TYPE_U32)),
              take_type(b))
        ->operation = (uint8_t)mode;
}

static bool match(bank *b, const instruction *in, uint32_t lanes) {
    FOR_EACH_TEAM (members, b, in, lanes) {
        origin from = any_origin(b, in, members);
        row alike = {0};
        FOR_EACH_SET (lane, members)
            FOR_EACH_SET (other, members)
                alike.lane[lane] |= (uint32_t)(lane_value(b, in->sources[0], lane) ==
                                               lane_value(b, in->sources[0], other))
                                    << other;
        FOR_EACH_SET (lane, members) {
            bool is_shared = alike.lane[lane] == members;
            lane_write(b, in->results[0], lane,
                       in->operation == VOTE_ANY || is_shared ? alike.lane[lane] : 0, from);
            if (in->result_count > 1)
                lane_write(b, in->results[1], lane, -(uint32_t)is_shared, from);
        }
    }
    return true;
}

static void decode_match(builder *b) {
    int mode = take_one_of(b, WORDS("all", "any"));
    value_type type = take_type(b);
    b->is_lacking |= mode < 0 || !take(b, "sync");
    instruction *in =
        emit_warp(b, match, OPERANDS(source_at(b, 1, type), source_at(b, 2, TYPE_U32)), TYPE_B32);
    in->operation = (uint8_t)mode;
    in->type = type;
}

static bool reduce(bank *b, const instruction *in, uint32_t lanes) {
    FOR_EACH_TEAM (members, b, in, lanes) {
        uint64_t total = combination_identity(in->operation, in->type);
        FOR_EACH_SET (lane, members)
            total = (uint32_t)combine(in->operation, in->type, total,
                                      lane_value(b, in->sources[0], lane));
        write_all(b, in->results[0], members, total, any_origin(b, in, members));
    }
    lanes_meet(b->of, lanes);
    return true;
}

static void decode_reduce(builder *b) {
    value_type type = take_type(b);
    take(b, "sync");
    instruction *in =
        emit_warp(b, reduce, OPERANDS(source_at(b, 1, type), source_at(b, 2, TYPE_U32)), type);
    in->operation = take_combination(b);
    in->type = type;
}

static bool elect(bank *b, const instruction *in, uint32_t lanes) {
    FOR_EACH_TEAM (members, b, in, lanes) {
        write_all(b, in->results[0], members, (uint64_t)first_lane(members), 0);
        write_all(b, in->results[1], members, 0, 0);
        write_all(b, in->results[1], members & -members, UINT32_MAX, 0);
    }
    return true;
}

static void decode_elect(builder *b) {
    b->is_lacking |=
        emit_warp(b, elect, OPERANDS(source_at(b, 1, TYPE_U32)), TYPE_U32)->result_count != 2;
}

static bool synchronise(bank *b, const instruction *in, uint32_t lanes) {
    FOR_EACH_TEAM (members, b, in, lanes)
        lanes_sync(b->of, members);
    return true;
}

static void decode_synchronise(builder *b) {
    emit_warp(b, synchronise, OPERANDS(source_at(b, 0, TYPE_U32)), TYPE_NONE);
}

const opcode_row WARP_OPCODES[] = {{"shfl", decode_shuffle},
                                   {"vote", decode_vote},
                                   {"match", decode_match},
                                   {"redux", decode_reduce},
                                   {"elect.sync", decode_elect},
                                   {"bar.warp.sync", decode_synchronise},
                                   {0}};
