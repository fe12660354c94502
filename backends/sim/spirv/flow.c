/* Blocks, branches and inlined calls. A block is translated only if a branch can reach it, so what
 * specialization constants turn off costs nothing. */
#include "backends/sim/spirv/scalars.h"

enum { DEEPEST_CALL = 64 };

typedef struct {
    uint32_t number, depth;
    uint32_t caller; /* the place of the call */
    uint32_t end;    /* the label after it; 0 for the entry */
    spv_value result;
    uint32_t block;
    ARRAY(uint32_t) waiting; /* blocks that are reached and not yet translated */
} inlined_call;

static void inline_function(translator *t, uint32_t function, spirv_instruction arguments,
                            inlined_call *call);

static bool is_filler(spirv_instruction at) {
    return spirv_op(at) == SpvOpLine || spirv_op(at) == SpvOpNoLine;
}

/* The registers in which each branch to its block leaves a phi's value. */
static spv_value incoming_of(translator *t, const inlined_call *call, spirv_instruction phi) {
    spv_entry *entry = entry_at(t, phi, 2);
    if (entry->call != call->number || !entry->incoming.type)
        entry->incoming = spv_new_registers(t, spv_type_of(t, spirv_word(phi, 1)));
    entry->call = call->number;
    return entry->incoming;
}

static void feed_phis(translator *t, const inlined_call *call, spirv_instruction label) {
    for (spirv_instruction at = label + spirv_length(label);
         at < t->module->end && (spirv_op(at) == SpvOpPhi || is_filler(at)) && spv_spend(t, 1);
         at += spirv_length(at)) {
        for (uint32_t word = 3; !is_filler(at) && word + 1 < spirv_length(at); word += 2) {
            if (at[word + 1] != call->block)
                continue;
            spv_value incoming = incoming_of(t, call, at);
            spv_assign(t, incoming.scalars, incoming.type, spv_operand(t, at, word));
        }
    }
}

static uint32_t reach(translator *t, inlined_call *call, uint32_t id) {
    spv_entry *target = entry_of(t, id);
    if (!target->block) {
        spv_damaged(t, "a branch leads to no block");
        return 0;
    }
    if (target->call != call->number) {
        target->call = call->number;
        target->label = code_label(&t->code);
        ARENA_PUSH(&t->pool, &call->waiting, id);
    }
    feed_phis(t, call, target->block);
    return target->label;
}

static void jump(translator *t, uint32_t label) {
    code_flow(&t->code, STEP_JUMP, label, word_of(0));
}

static void branch(translator *t, inlined_call *call, spirv_instruction at) {
    scalar condition = spv_retyped(t, scalar_at(t, at, 1), AS_BOOL);
    if (!condition.is_constant)
        code_flow(&t->code, STEP_JUMP_IF, reach(t, call, spirv_word(at, 2)), condition);
    jump(t, reach(t, call, spirv_word(at, condition.is_constant && condition.bits ? 2 : 3)));
}

static void choose_case(translator *t, inlined_call *call, spirv_instruction at) {
    scalar selector = scalar_at(t, at, 1);
    uint32_t words = bits_of(selector.type) == 64 ? 2 : 1, otherwise = spirv_word(at, 2);
    for (uint32_t word = 3; word + words < spirv_length(at) && spv_spend(t, 1); word += words + 1) {
        scalar literal = constant_of(selector.type, at[word] | (uint64_t)at[word + 1] << 32);
        if (!selector.is_constant) {
            scalar matches = holds(t, "setp.eq.u#", selector, literal);
            code_flow(&t->code, STEP_JUMP_IF, reach(t, call, at[word + words]), matches);
        } else if (selector.bits == literal.bits) {
            otherwise = at[word + words];
        }
    }
    jump(t, reach(t, call, otherwise));
}

static void leave(translator *t, const inlined_call *call, spirv_instruction at) {
    if (spirv_op(at) == SpvOpReturnValue && call->end)
        spv_assign(t, call->result.scalars, call->result.type, spv_operand(t, at, 1));
    if (call->end)
        jump(t, call->end);
    else
        code_add(&t->code, STEP_END, "ret", 0, NULL, 0);
}

static void make_call(translator *t, const inlined_call *caller, spirv_instruction at) {
    inlined_call call = {.depth = caller->depth + 1,
                         .caller = t->code.place,
                         .end = code_label(&t->code),
                         .result = spv_new_registers(t, spv_type_of(t, spirv_word(at, 1)))};
    inline_function(t, spirv_word(at, 3), at, &call);
    t->code.place = call.caller;
    code_flow(&t->code, STEP_LABEL, call.end, word_of(0));
    entry_at(t, at, 2)->value = call.result;
}

static void take_phi(translator *t, const inlined_call *call, spirv_instruction at) {
    spv_value incoming = incoming_of(t, call, at), value = spv_new_registers(t, incoming.type);
    spv_assign(t, value.scalars, value.type, incoming);
    entry_at(t, at, 2)->value = value;
}

/* False at the end of a block. */
static bool translate(translator *t, inlined_call *call, spirv_instruction at) {
    switch (spirv_op(at)) {
    case SpvOpLine:
    case SpvOpNoLine:
    case SpvOpSelectionMerge: return true;
    case SpvOpLoopMerge: code_add(&t->code, STEP_EFFECT, "sim.round", 0, NULL, 0); return true;
    case SpvOpVariable: spv_variable(t, at); return true;
    case SpvOpPhi: take_phi(t, call, at); return true;
    case SpvOpFunctionCall: make_call(t, call, at); return true;
    case SpvOpBranch: jump(t, reach(t, call, spirv_word(at, 1))); return false;
    case SpvOpBranchConditional: branch(t, call, at); return false;
    case SpvOpSwitch: choose_case(t, call, at); return false;
    case SpvOpReturn:
    case SpvOpReturnValue: leave(t, call, at); return false;
    case SpvOpUnreachable:
        code_add(&t->code, STEP_EFFECT, "trap", 0, NULL, 0);
        code_add(&t->code, STEP_END, "ret", 0, NULL, 0);
        return false;
    case SpvOpLabel:
    case SpvOpFunctionEnd: spv_damaged(t, "a block has no end"); return false;
    default: spv_instruction(t, at); return true;
    }
}

/* A module without lines is counted in instructions. */
static void follow_source(translator *t, const inlined_call *call, spirv_instruction line,
                          uint32_t position) {
    const char *file = line ? entry_at(t, line, 1)->string : NULL;
    code_move_to(&t->code, file ? file : t->path, file ? spirv_word(line, 2) : position,
                 call->caller);
}

static void translate_block(translator *t, inlined_call *call) {
    const spv_entry *label = entry_of(t, call->block);
    spirv_instruction at = label->block, line = label->line;
    uint32_t position = label->position;
    code_flow(&t->code, STEP_LABEL, label->label, word_of(0));
    do {
        at += spirv_length(at);
        if (at == t->module->end) {
            spv_damaged(t, "a block has no end");
            return;
        }
        line = spirv_op(at) == SpvOpLine ? at : line;
        follow_source(t, call, line, ++position);
    } while (spv_spend(t, 1) && translate(t, call, at));
}

/* Any order would do, for a block is reached only after those that dominate it. The module's own
 * needs the fewest jumps. */
static uint32_t take_next_block(translator *t, inlined_call *call) {
    uint32_t *waiting = call->waiting.items;
    size_t first = 0;
    for (size_t i = 1; i < call->waiting.count; i++)
        if (entry_of(t, waiting[i])->block < entry_of(t, waiting[first])->block)
            first = i;
    uint32_t block = waiting[first];
    waiting[first] = waiting[--call->waiting.count];
    return block;
}

static void pass_argument(translator *t, spirv_instruction parameter, spv_value argument) {
    const char *name = spirv_operand(t->module, parameter, 2)->name;
    if (argument.pointer && *name) {
        spv_pointer *renamed = arena_alloc(&t->pool, 1, sizeof(*renamed));
        *renamed = *argument.pointer;
        renamed->name = spv_plain_name(t, name);
        argument.pointer = renamed;
    }
    entry_at(t, parameter, 2)->value = argument;
}

static void inline_function(translator *t, uint32_t function, spirv_instruction arguments,
                            inlined_call *call) {
    const spirv_id *id = spirv_find(t->module, function);
    spirv_instruction at = id->definition;
    if (spirv_op(at) != SpvOpFunction || entry_of(t, function)->is_running)
        spv_damaged(t, "a call is recursive or leads to no function");
    if (call->depth > DEEPEST_CALL)
        spv_lacks(t, "calls that nest more than %d deep", DEEPEST_CALL);
    if (t->failed)
        return;
    call->number = ++t->last_call;
    for (uint32_t word = 4; spirv_op(at) != SpvOpLabel && spirv_op(at) != SpvOpFunctionEnd;
         at += spirv_length(at))
        if (spirv_op(at) == SpvOpFunctionParameter && arguments)
            pass_argument(t, at, entry_at(t, arguments, word++)->value);
    reach(t, call, spirv_op(at) == SpvOpLabel ? spirv_word(at, 1) : 0);
    entry_of(t, function)->is_running = true;
    while (call->waiting.count && spv_spend(t, call->waiting.count)) {
        call->block = take_next_block(t, call);
        translate_block(t, call);
    }
    entry_of(t, function)->is_running = false;
}

void spv_entry_function(translator *t) {
    inline_function(t, t->module->entry, NULL, &(inlined_call){0});
}
