/* Finds where each register is live, to drop the steps that nothing needs. */
#include "backends/sim/spirv/code.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SET_WORDS = 1 << 23, MOST_ROUNDS = 64, WORD_BITS = 64 };

typedef struct {
    size_t first, end;
} step_range;

/* A register is lasting if some block reads it before writing it. Those are numbered first, so
 * that a block's set needs no more than `words` words. */
typedef struct {
    ptx_code *code;
    ARRAY(step_range) blocks;
    size_t *block_of_label;
    uint32_t lasting;
    size_t words;
    uint64_t *live_in; /* NULL takes all lasting registers as live everywhere */
    uint64_t *live;
} liveness;

static void find_blocks(liveness *in) {
    const code_step *steps = in->code->steps.items;
    for (size_t at = 0; at < in->code->steps.count; at++) {
        if (!at || steps[at].kind == STEP_LABEL || steps[at - 1].kind > STEP_LABEL)
            ARRAY_PUSH(&in->blocks, (step_range){at, at});
        in->blocks.items[in->blocks.count - 1].end++;
        if (steps[at].kind == STEP_LABEL)
            in->block_of_label[steps[at].label] = in->blocks.count - 1;
    }
}

static void number_lasting_first(liveness *in) {
    ptx_code *code = in->code;
    uint32_t *numbers = xcalloc(code->last_register + 1, sizeof(*numbers));
    size_t *written_in = xcalloc(code->last_register + 1, sizeof(*written_in));
    uint32_t last = 0;
    FOR_EACH (block, in->blocks) {
        for (size_t at = block.first; at < block.end; at++) {
            const code_step *step = &code->steps.items[at];
            for (int i = step->count - 1; i >= 0; i--) {
                scalar used = step->operands[i];
                if (i < step->result_count)
                    written_in[used.bits] = block.end;
                else if (!used.is_constant && written_in[used.bits] != block.end &&
                         !numbers[used.bits])
                    numbers[used.bits] = ++last;
            }
        }
    }
    in->lasting = last;
    in->words = last / WORD_BITS + 1;
    last = (uint32_t)(in->words * WORD_BITS);
    for (code_step *step = code->steps.items; step < code->steps.items + code->steps.count; step++)
        for (scalar *used = step->operands; used < step->operands + step->count; used++)
            if (!used->is_constant)
                used->bits =
                    numbers[used->bits] ? numbers[used->bits] : (numbers[used->bits] = ++last);
    code->last_register = last;
    free(numbers);
    free(written_in);
}

static void add_successor(liveness *in, size_t block) {
    for (size_t i = 0; block < in->blocks.count && i < in->words; i++)
        in->live[i] |= in->live_in[block * in->words + i];
}

static void start_at_end(liveness *in, size_t block) {
    const code_step *last = &in->code->steps.items[in->blocks.items[block].end - 1];
    memset(in->live, in->live_in ? 0 : 0xFF, in->words * sizeof(*in->live));
    if (in->live_in && is_jump(last))
        add_successor(in, in->block_of_label[last->label]);
    if (in->live_in && last->kind != STEP_JUMP && last->kind != STEP_END)
        add_successor(in, block + 1);
}

/* Moves the set of live registers to before the step. False if the step is dead. */
static bool step_back(uint64_t *live, const code_step *step) {
    bool needed = step->kind > STEP_COPY;
    for (int i = 0; i < step->count && (needed || i < step->result_count); i++) {
        if (step->operands[i].is_constant)
            continue;
        uint64_t *word = &live[step->operands[i].bits / WORD_BITS];
        uint64_t bit = 1ULL << step->operands[i].bits % WORD_BITS;
        needed |= (*word & bit) != 0;
        *word = i < step->result_count ? *word & ~bit : *word | bit;
    }
    return needed;
}

static void walk_back(liveness *in, size_t block, bool removes) {
    start_at_end(in, block);
    for (size_t at = in->blocks.items[block].end; at-- > in->blocks.items[block].first;)
        if (!step_back(in->live, &in->code->steps.items[at]) && removes)
            in->code->steps.items[at] = (code_step){STEP_GONE};
}

static void find_live_registers(liveness *in) {
    size_t bytes = in->words * sizeof(*in->live);
    if (in->words * in->blocks.count > MOST_SET_WORDS)
        return;
    in->live_in = xcalloc(in->blocks.count, bytes);
    for (int round = 0; round < MOST_ROUNDS; round++) {
        bool changed = false;
        for (size_t block = in->blocks.count; block-- > 0;) {
            walk_back(in, block, false);
            changed |= memcmp(&in->live_in[block * in->words], in->live, bytes) != 0;
            memcpy(&in->live_in[block * in->words], in->live, bytes);
        }
        if (!changed)
            return;
    }
    free(in->live_in);
    in->live_in = NULL;
}

void code_prune(ptx_code *code) {
    liveness in = {code, .block_of_label = xcalloc(code->last_label + 1, sizeof(size_t))};
    find_blocks(&in);
    number_lasting_first(&in);
    in.live = xcalloc(code->last_register / WORD_BITS + 1, sizeof(*in.live));
    find_live_registers(&in);
    for (size_t block = 0; block < in.blocks.count; block++)
        walk_back(&in, block, true);
    free(in.blocks.items);
    free(in.block_of_label);
    free(in.live_in);
    free(in.live);
}
