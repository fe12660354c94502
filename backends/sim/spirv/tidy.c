/* Unoptimised SPIR-V keeps every variable and argument in memory. Where that became registers,
 * each load and store is a copy, and most of them are needless. */
#include "backends/sim/spirv/code.h"

#include <stdlib.h>

static void close_gaps(ptx_code *code) {
    size_t kept = 0;
    for (size_t i = 0; i < code->steps.count; i++)
        if (code->steps.items[i].kind != STEP_GONE)
            code->steps.items[kept++] = code->steps.items[i];
    code->steps.count = kept;
}

static bool comes_next(const ptx_code *code, size_t at, uint32_t label) {
    for (; at < code->steps.count && code->steps.items[at].kind == STEP_LABEL; at++)
        if (code->steps.items[at].label == label)
            return true;
    return false;
}

static void remove_idle_jumps(ptx_code *code) {
    code_step *steps = code->steps.items;
    for (size_t i = 0; i < code->steps.count; i++) {
        if (steps[i].kind == STEP_JUMP && comes_next(code, i + 1, steps[i].label)) {
            steps[i].kind = STEP_GONE;
        } else if (steps[i].kind == STEP_JUMP_IF && i + 1 < code->steps.count &&
                   steps[i + 1].kind == STEP_JUMP && comes_next(code, i + 2, steps[i].label)) {
            steps[i].kind = STEP_JUMP_UNLESS;
            steps[i].label = steps[i + 1].label;
            steps[i + 1].kind = STEP_GONE;
        }
    }
}

static void remove_idle_labels(ptx_code *code) {
    bool *is_target = xcalloc(code->last_label + 1, sizeof(*is_target));
    code_step *steps = code->steps.items;
    for (size_t i = 0; i < code->steps.count; i++)
        is_target[steps[i].label] |= is_jump(&steps[i]);
    for (size_t i = 0; i < code->steps.count; i++)
        if (steps[i].kind == STEP_LABEL && !is_target[steps[i].label])
            steps[i].kind = STEP_GONE;
    free(is_target);
}

/* Steps count from 1 here. */
typedef struct {
    uint32_t mentions;
    uint32_t written_at, mentioned_at;
} register_history;

/* Lets the step that made a value write it where its only use would copy it. */
static bool write_in_place(ptx_code *code, const code_step *copy, register_history *history,
                           size_t block_start) {
    scalar to = copy->operands[0], from = copy->operands[1];
    if (from.is_constant || history[from.bits].mentions != 2)
        return false;
    uint32_t at = history[from.bits].written_at;
    if (at <= block_start || history[to.bits].mentioned_at > at)
        return false;
    code_step *maker = &code->steps.items[at - 1];
    if (maker->result_count > 1 && history[to.bits].mentioned_at == at)
        return false;
    for (int i = 0; i < maker->result_count; i++)
        if (maker->operands[i].bits == from.bits)
            maker->operands[i].bits = to.bits;
    history[to.bits].written_at = history[to.bits].mentioned_at = at;
    return true;
}

static void merge_copies(ptx_code *code) {
    register_history *history = xcalloc(code->last_register + 1, sizeof(*history));
    code_step *steps = code->steps.items;
    for (size_t at = 0; at < code->steps.count; at++)
        for (int i = 0; i < steps[at].count; i++)
            if (!steps[at].operands[i].is_constant)
                history[steps[at].operands[i].bits].mentions++;
    size_t block_start = 0;
    for (size_t at = 0; at < code->steps.count; at++) {
        code_step *step = &steps[at];
        if (step->kind == STEP_COPY && write_in_place(code, step, history, block_start)) {
            step->kind = STEP_GONE;
            continue;
        }
        if (step->kind >= STEP_LABEL)
            block_start = at + 1;
        for (int i = 0; i < step->count; i++) {
            if (step->operands[i].is_constant)
                continue;
            history[step->operands[i].bits].mentioned_at = (uint32_t)at + 1;
            if (i < step->result_count)
                history[step->operands[i].bits].written_at = (uint32_t)at + 1;
        }
    }
    free(history);
}

/* Addresses, predicates and narrow floats must be in registers. */
static bool may_be_constant(scalar_type type) {
    return bits_of(type) == 32 || type == AS_F64 || type == AS_U8 || type == AS_U16;
}

/* Reads the original in place of a copy, as far as the next label. */
static void look_through_copies(ptx_code *code) {
    size_t *written_at = xcalloc(code->last_register + 1, sizeof(*written_at));
    size_t last_label = 0;
    for (size_t at = 0; at < code->steps.count; at++) {
        code_step *step = &code->steps.items[at];
        if (step->kind == STEP_LABEL)
            last_label = at + 1;
        for (int i = step->result_count; i < step->count; i++) {
            scalar *use = &step->operands[i];
            size_t made = use->is_constant ? 0 : written_at[use->bits];
            if (made <= last_label || code->steps.items[made - 1].kind != STEP_COPY)
                continue;
            scalar original = code->steps.items[made - 1].operands[1];
            if (original.is_constant ? may_be_constant(use->type)
                                     : written_at[original.bits] < made)
                *use = (scalar){original.bits, use->type, original.is_constant};
        }
        for (int i = 0; i < step->result_count; i++)
            written_at[step->operands[i].bits] = at + 1;
    }
    free(written_at);
}

void code_tidy(ptx_code *code) {
    remove_idle_jumps(code);
    remove_idle_labels(code);
    merge_copies(code);
    close_gaps(code);
    look_through_copies(code);
}
