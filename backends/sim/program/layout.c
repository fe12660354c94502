#include "backends/sim/program/layout.h"

#include <stdlib.h>

#define NONE UINT32_MAX

typedef struct {
    uint32_t first, end; /* without the label and the branch */
    const instruction *branch;
    uint32_t taken, next; /* its successors, or NONE */
    uint32_t rank;        /* in reverse postorder; NONE if it cannot be reached */
    uint32_t loop;        /* the head of the innermost loop around it, apart from its own */
    bool is_head, is_seen;
    const instruction *count_start; /* of a head, if a barrier in its loop compares rounds */
    ARRAY(uint32_t) predecessors, members;
    uint32_t position, latch_position;
} block;

typedef struct {
    program *p;
    arena pool;
    ARRAY(block) blocks;
    uint32_t *ranked, ranked_count;
    ARRAY(uint32_t) order; /* twice a block's number, plus 1 for the latch of its loop */
} flow;

static void find_blocks(flow *f, uint32_t label_count) {
    uint32_t *block_of_label = arena_alloc(&f->pool, label_count + 1, sizeof(uint32_t));
    const instruction *code = f->p->code.items;
    for (uint32_t at = 0, count = (uint32_t)f->p->code.count; at < count;) {
        for (; code[at].run == RUN_LABEL; at++)
            block_of_label[code[at].target] = (uint32_t)f->blocks.count;
        block b = {at, .taken = NONE, .next = (uint32_t)f->blocks.count + 1, .rank = NONE,
                   .loop = NONE};
        while (code[at].run != RUN_LABEL && code[at].run != RUN_BRANCH &&
               (code[at].run != RUN_EXIT || code[at].guard.bits))
            at++;
        b.end = at + (code[at].run == RUN_EXIT);
        b.branch = code[at].run == RUN_BRANCH ? &code[at] : NULL;
        if (code[at].run != RUN_LABEL && !code[at++].guard.bits)
            b.next = NONE;
        ARRAY_PUSH(&f->blocks, b);
    }
    for (block *b = f->blocks.items; b < f->blocks.items + f->blocks.count; b++)
        if (b->branch)
            *(b->branch->guard.bits ? &b->taken : &b->next) = block_of_label[b->branch->target];
}

/* The later successor is searched first, which keeps the order of the text where that will do. */
static uint32_t unseen_successor(const flow *f, const block *b) {
    uint32_t best = NONE;
    for (const uint32_t *to = (uint32_t[]){b->taken, b->next}, *end = to + 2; to < end; to++)
        if (*to != NONE && !f->blocks.items[*to].is_seen && (best == NONE || *to > best))
            best = *to;
    return best;
}

static void rank_blocks(flow *f) {
    block *blocks = f->blocks.items;
    uint32_t *stack = arena_alloc(&f->pool, f->blocks.count, sizeof(uint32_t)), depth = 1;
    f->ranked =
        (uint32_t *)arena_alloc(&f->pool, f->blocks.count, sizeof(uint32_t)) + f->blocks.count;
    for (blocks[0].is_seen = true; depth;) {
        uint32_t next = unseen_successor(f, &blocks[stack[depth - 1]]);
        if (next == NONE)
            *--f->ranked = stack[--depth], f->ranked_count++;
        else
            blocks[stack[depth++] = next].is_seen = true;
    }
    for (uint32_t rank = 0; rank < f->ranked_count; rank++) {
        block *b = &blocks[f->ranked[rank]];
        b->rank = rank;
        if (b->taken != NONE)
            ARENA_PUSH(&f->pool, &blocks[b->taken].predecessors, f->ranked[rank]);
        if (b->next != NONE)
            ARENA_PUSH(&f->pool, &blocks[b->next].predecessors, f->ranked[rank]);
    }
}

/* A loop is what leads back to its head without leaving the blocks that rank after it. */
static void find_loop(flow *f, uint32_t head) {
    block *blocks = f->blocks.items;
    ARRAY(uint32_t) work = {0};
    FOR_EACH (from, blocks[head].predecessors)
        if (blocks[from].rank >= blocks[head].rank)
            ARRAY_PUSH(&work, from);
    blocks[head].is_head = work.count;
    while (work.count) {
        uint32_t at = work.items[--work.count];
        while (blocks[at].loop != NONE)
            at = blocks[at].loop;
        if (blocks[at].rank <= blocks[head].rank)
            continue;
        blocks[at].loop = head;
        FOR_EACH (from, blocks[at].predecessors)
            ARRAY_PUSH(&work, from);
    }
    free(work.items);
}

static void order_blocks(flow *f) {
    block *blocks = f->blocks.items;
    ARRAY(uint32_t) work = {0};
    for (uint32_t rank = f->ranked_count; rank--;) {
        uint32_t number = f->ranked[rank];
        if (blocks[number].loop == NONE)
            ARRAY_PUSH(&work, 2 * number);
        else
            ARENA_PUSH(&f->pool, &blocks[blocks[number].loop].members, 2 * number);
    }
    while (work.count) {
        uint32_t entry = work.items[--work.count];
        ARRAY_PUSH(&f->order, entry);
        if (entry % 2 || !blocks[entry / 2].is_head)
            continue;
        ARRAY_PUSH(&work, entry + 1);
        FOR_EACH (member, blocks[entry / 2].members)
            ARRAY_PUSH(&work, member);
    }
    free(work.items);
}

/* Gives the barrier the counters of the loops around its block. */
static void add_counters(flow *f, uint32_t number, instruction *barrier) {
    operand *sources = arena_alloc(&f->p->pool, 2 + MOST_COUNTED_LOOPS, sizeof(operand));
    sources[0] = barrier->sources[0];
    sources[1] = barrier->sources[1];
    barrier->sources = sources;
    for (; number != NONE && barrier->source_count < 2 + MOST_COUNTED_LOOPS;
         number = f->blocks.items[number].loop) {
        block *head = &f->blocks.items[number];
        for (uint32_t at = head->first; head->is_head && !head->count_start && at < head->end; at++)
            head->count_start = f->p->code.items[at].starts_count ? &f->p->code.items[at] : NULL;
        if (head->count_start)
            sources[barrier->source_count++] = head->count_start->results[0];
    }
}

static void count_rounds(flow *f) {
    for (uint32_t rank = 0; rank < f->ranked_count; rank++) {
        const block *b = &f->blocks.items[f->ranked[rank]];
        for (uint32_t at = b->first; at < b->end; at++)
            if (f->p->code.items[at].compares_rounds)
                add_counters(f, f->ranked[rank], &f->p->code.items[at]);
    }
}

/* A way back leads through the loop's latch. */
static uint32_t entry_for(const flow *f, const block *from, uint32_t to) {
    return to == NONE ? NONE : 2 * to + (f->blocks.items[to].rank <= from->rank);
}

typedef ARRAY(instruction) instruction_list;

static void append_block(const flow *f, const block *b, uint32_t following, instruction_list *out) {
    const instruction *code = f->p->code.items;
    if (b->count_start) /* where the latch passes it by */
        ARRAY_PUSH(out, *b->count_start);
    for (uint32_t at = b->first; at < b->end; at++) {
        if (!code[at].starts_count)
            ARRAY_PUSH(out, code[at]);
        else if (&code[at] != b->count_start)
            at++;
    }
    uint32_t taken = entry_for(f, b, b->taken), next = entry_for(f, b, b->next);
    if (b->branch && taken != NONE) {
        instruction branch = *b->branch;
        if (taken == following) {
            branch.guard_flip = ~branch.guard_flip;
            taken = next, next = following;
        }
        branch.target = taken;
        ARRAY_PUSH(out, branch);
    }
    if (next != NONE && next != following)
        ARRAY_PUSH(out,
                   (instruction){.run = RUN_BRANCH, .target = next, .place = code[b->end].place});
}

static void write_code(flow *f) {
    block *blocks = f->blocks.items;
    instruction_list out = {0};
    for (size_t i = 0; i < f->order.count; i++) {
        uint32_t entry = f->order.items[i];
        block *b = &blocks[entry / 2];
        *(entry % 2 ? &b->latch_position : &b->position) = (uint32_t)out.count;
        if (entry % 2)
            ARRAY_PUSH(&out, (instruction){.run = RUN_BRANCH,
                                           .target = entry - 1,
                                           .place = f->p->code.items[b->first].place});
        else
            append_block(f, b, i + 1 < f->order.count ? f->order.items[i + 1] : NONE, &out);
    }
    for (uint32_t at = 0; at < out.count; at++) {
        instruction *in = &out.items[at];
        const block *to = in->run == RUN_BRANCH ? &blocks[in->target / 2] : NULL;
        if (to)
            in->target = in->target % 2
                             ? to->latch_position
                             : to->position + (to->count_start && at == to->latch_position);
    }
    free(f->p->code.items);
    f->p->code.items = out.items;
    f->p->code.count = f->p->code.capacity = out.count;
}

void program_lay_out(program *p, uint32_t label_count) {
    flow f = {.p = p};
    find_blocks(&f, label_count);
    rank_blocks(&f);
    for (uint32_t rank = f.ranked_count; rank--;)
        find_loop(&f, f.ranked[rank]);
    order_blocks(&f);
    count_rounds(&f);
    write_code(&f);
    free(f.blocks.items);
    free(f.order.items);
    arena_free(&f.pool);
}
