/* Which variables can live in registers, and which are only tables of constants. */
#include "backends/sim/spirv/translator.h"

enum { DEEPEST_CALL = 64 };

/* Entry 0 stands for all pointers that lead into no variable. */
static spv_entry *root_at(translator *t, spirv_instruction at, uint32_t word) {
    return entry_of(t, entry_at(t, at, word)->root);
}

static void note_chain(translator *t, spirv_instruction at) {
    spv_entry *root = root_at(t, at, 3);
    entry_at(t, at, 2)->root = entry_at(t, at, 3)->root;
    root->is_mentioned = true;
    for (uint32_t word = 4; word < spirv_length(at); word++)
        root->needs_memory |= !spirv_operand(t->module, at, word)->has_value;
}

static spirv_instruction next_but_lines(const translator *t, spirv_instruction at) {
    do
        at += spirv_length(at);
    while (at < t->module->end && spirv_op(at) == SpvOpLine);
    return at < t->module->end ? at : NULL;
}

/* To index a constant array, glslang copies all of it into a variable first, each time. */
static void note_store(translator *t, spirv_instruction at, bool in_first_block) {
    spv_entry *root = root_at(t, at, 1);
    spirv_instruction next = next_but_lines(t, at);
    bool is_indexed_next =
        next && spirv_op(next) == SpvOpAccessChain && spirv_word(next, 3) == spirv_word(at, 1);
    if (root == entry_at(t, at, 1) && !root->is_mentioned && entry_at(t, at, 2)->value.type &&
        (in_first_block || is_indexed_next))
        root->first_value = spirv_word(at, 2);
    else
        root->is_changed = true;
    root->is_mentioned = true;
}

static void note_changes(translator *t, spirv_instruction at, uint32_t first, uint32_t end) {
    for (uint32_t word = first; word < end; word++)
        root_at(t, at, word)->is_changed = true;
}

static void note_use(translator *t, spirv_instruction at, bool in_first_block) {
    switch (spirv_op(at)) {
    case SpvOpVariable:
    case SpvOpFunctionParameter: entry_at(t, at, 2)->root = spirv_word(at, 2); break;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpCopyObject: note_chain(t, at); break;
    case SpvOpLoad: root_at(t, at, 3)->is_mentioned = true; break;
    case SpvOpStore: note_store(t, at, in_first_block); break;
    case SpvOpCopyMemory: note_changes(t, at, 1, 3); break;
    case SpvOpFunctionCall: note_changes(t, at, 4, spirv_length(at)); break;
    case SpvOpExtInst: note_changes(t, at, 5, spirv_length(at)); break;
    default: break;
    }
}

/* What a function needs in memory, its callers must have there. */
static bool pass_to_arguments(translator *t, spirv_instruction call) {
    spirv_instruction parameter = spirv_operand(t->module, call, 3)->definition;
    bool changed = false;
    if (spirv_op(parameter) != SpvOpFunction)
        return false;
    for (uint32_t word = 4; word < spirv_length(call); word++) {
        parameter = next_but_lines(t, parameter);
        if (!parameter)
            break;
        spv_entry *root = root_at(t, call, word);
        if (entry_at(t, parameter, 2)->needs_memory && !root->needs_memory)
            changed = root->needs_memory = true;
    }
    return changed;
}

void spv_find_usage(translator *t) {
    int blocks = 0;
    bool in_entry = false;
    SPIRV_EACH(at, t->module) {
        if (spirv_op(at) == SpvOpFunction) {
            blocks = 0;
            in_entry = spirv_word(at, 2) == t->module->entry;
        }
        blocks += spirv_op(at) == SpvOpLabel;
        bool is_global = spirv_op(spirv_operand(t->module, at, 1)->definition) == SpvOpVariable;
        note_use(t, at, blocks == 1 && (in_entry || !is_global));
    }
    bool changed = true;
    for (int round = 0; changed && round < DEEPEST_CALL; round++) {
        changed = false;
        SPIRV_EACH(at, t->module) {
            if (spirv_op(at) == SpvOpFunctionCall)
                changed |= pass_to_arguments(t, at);
        }
    }
}
