/* Branches, ends and the barriers of groups and clusters. */
#include "backends/sim/instructions/opcodes.h"
#include "backends/sim/machine/barriers.h"
#include "backends/sim/machine/findings.h"

static uint32_t label_of(builder *b, const ptx_operand *name) {
    uint32_t label = 0;
    bool is_known = name->name && ptx_find_label(b->module, b->frame->function, b->statement->scope,
                                                 name->name, &label);
    b->is_lacking |= !is_known;
    return is_known ? label : 0;
}

static void decode_bra(builder *b) {
    take(b, "uni");
    emit_branch(b, b->frame->first_label + label_of(b, written(b, 0)));
}

static void decode_brx(builder *b) {
    const ptx_function *function = b->frame->function;
    uint32_t label = label_of(b, written(b, 1));
    take(b, "uni");
    size_t position = b->is_lacking ? SIZE_MAX : function->labels.items[label] + 1U;
    b->is_lacking |= b->guard.bits || position >= function->statements.count ||
                     function->statements.items[position].kind != STATEMENT_TARGETS;
    for (size_t i = 0; !b->is_lacking && i < function->statements.items[position].operand_count;
         i++) {
        b->guard =
            COMPUTED(b, 32, OPERANDS(source_at(b, 0, TYPE_U32), constant(b, i, 32)), "eq_u32");
        emit_branch(b, b->frame->first_label +
                           label_of(b, &function->statements.items[position].operands[i]));
    }
    b->guard = (operand){0};
}

static void decode_end(builder *b) {
    take(b, "uni");
    if (b->frame->caller && is_opcode(b, "ret"))
        emit_branch(b, b->frame->end_label);
    else
        emit(b, RUN_EXIT, NO_OPERANDS, NO_OPERANDS);
}

static bool trap(bank *b, const instruction *in, uint32_t lanes) {
    return machine_fault(b->of->machine, HAZARD_TRAP, in, "%s reaches a trap",
                         lane_phrase(b, (uint64_t)first_lane(lanes)).text);
}

static void decode_trap(builder *b) {
    emit_on_bank(b, trap, NO_OPERANDS, NO_OPERANDS);
    emit(b, RUN_EXIT, NO_OPERANDS, NO_OPERANDS);
}

static void decode_barrier(builder *b) {
    take(b, "cta");
    take(b, "aligned");
    take_type(b);
    int kind = take_one_of(b, WORDS("sync", "arrive", "red"));
    size_t votes = kind == 2, count = b->statement->operand_count;
    barrier_operation operation =
        votes ? BARRIER_COUNT_VOTES + take_one_of(b, WORDS("popc", "and", "or")) : kind;
    b->is_lacking |= kind < 0;
    operand result = votes ? result_at(b, 0, TYPE_U32) : (operand){0};
    operand sources[] = {source_at(b, votes, TYPE_U32),
                         count > 1 + 2 * votes ? source_at(b, votes + 1, TYPE_U32)
                                               : constant(b, 0, 32),
                         votes ? source_at(b, count - 1, TYPE_PRED) : constant(b, 0, 32)};
    instruction *in = emit(b, RUN_BARRIER, &result, votes, sources, COUNT_OF(sources));
    in->operation = operation;
    in->flags = ORDERS_ALL;
}

static void decode_partial_barrier(builder *b) {
    bool is_group_copy = take(b, "copy");
    int spaces =
        is_group_copy ? 0 : take_one_of(b, WORDS("none", "shared", "global", "all", "events"));
    b->is_lacking |= spaces < 0;
    instruction *in =
        emit(b, RUN_BARRIER, NO_OPERANDS, OPERANDS(constant(b, 0, 32), constant(b, 0, 32)));
    in->operation = BARRIER_WAIT_AT_THIS;
    in->flags = (uint16_t)spaces;
    in->compares_rounds = true;
    in->is_group_copy = is_group_copy;
}

static void decode_round(builder *b) {
    b->is_lacking |= b->guard.bits;
    instruction *start = compute(b, new_register(b, 32), OPERANDS(constant(b, 0, 32)), "move_32");
    operand counter = start->results[0];
    start->starts_count = true;
    compute(b, counter, OPERANDS(counter, constant(b, 1, 32)), "add_32");
}

static void decode_cluster_barrier(builder *b) {
    bool is_relaxed = take_one_of(b, WORDS("relaxed", "release", "acquire")) == 0;
    take(b, "aligned");
    if (take(b, "wait"))
        emit(b, RUN_CLUSTER_WAIT, NO_OPERANDS, NO_OPERANDS);
    else if (take(b, "arrive"))
        emit_on_subgroup(b, cluster_arrive, NO_OPERANDS, NO_OPERANDS)->order =
            is_relaxed ? ORDER_RELAXED : ORDER_RELEASE;
}

const opcode_row CONTROL_OPCODES[] = {{"bra", decode_bra},
                                      {"brx.idx", decode_brx},
                                      {"ret", decode_end},
                                      {"exit", decode_end},
                                      {"trap", decode_trap},
                                      {"brkpt", decode_trap},
                                      {"bar", decode_barrier},
                                      {"barrier", decode_barrier},
                                      {"sim.barrier", decode_partial_barrier},
                                      {"sim.round", decode_round},
                                      {"barrier.cluster", decode_cluster_barrier},
                                      {"nanosleep", decode_nothing},
                                      {"setmaxnreg", decode_nothing},
                                      {"griddepcontrol", decode_nothing},
                                      {"pmevent", decode_nothing},
                                      {0}};
