#include "backends/sim/program/registers.h"

#include <stdlib.h>

enum { WIDEST_ROWS = 4 };

/* Lists that share one pool of links. A list is the position of its first link, from 1. */
typedef struct {
    uint32_t value, next;
} link;

typedef struct {
    uint32_t first, last;
    uint32_t predecessors;
    uint32_t defining, reached; /* the register, from 1, for which it was last marked so */
} block;

typedef struct {
    uint32_t first, last;
    bool is_used, is_read;
    uint32_t defined_in;        /* the block that it was last defined in, from 1 */
    uint32_t definers, readers; /* blocks that define it, and that read it before they do */
    uint32_t row;
} life;

typedef struct {
    program *p;
    ARRAY(link) links;
    ARRAY(block) blocks;
    life *lives;
} allotment;

static void add_link(allotment *a, uint32_t *list, uint32_t value) {
    ARRAY_PUSH(&a->links, (link){value, *list});
    *list = (uint32_t)a->links.count;
}

#define FOR_EACH_LINK(at, a, list)                                                                 \
    for (uint32_t at = (list); at; at = (a)->links.items[(at)-1].next)

static uint32_t value_of(const allotment *a, uint32_t at) {
    return a->links.items[at - 1].value;
}

static void find_blocks(allotment *a) {
    const instruction *code = a->p->code.items;
    uint32_t count = (uint32_t)a->p->code.count, *block_at = xcalloc(count + 1, sizeof(uint32_t));
    for (uint32_t at = 0; at < count; at++) {
        if (code[at].run == RUN_BRANCH)
            block_at[code[at].target] = 1;
        if (code[at].run == RUN_BRANCH || code[at].run == RUN_EXIT)
            block_at[at + 1] = 1;
    }
    for (uint32_t at = 0; at < count; at++) {
        if (!at || block_at[at])
            ARRAY_PUSH(&a->blocks, (block){.first = at});
        a->blocks.items[block_at[at] = (uint32_t)a->blocks.count - 1].last = at;
    }
    for (uint32_t number = 0; number < a->blocks.count; number++) {
        const instruction *last = &code[a->blocks.items[number].last];
        if (last->run == RUN_BRANCH)
            add_link(a, &a->blocks.items[block_at[last->target]].predecessors, number);
        bool goes_on = last->guard.bits || (last->run != RUN_BRANCH && last->run != RUN_EXIT);
        if (goes_on && number + 1 < a->blocks.count)
            add_link(a, &a->blocks.items[number + 1].predecessors, number);
    }
    free(block_at);
}

static void cover(life *l, uint32_t at) {
    l->first = l->is_used ? MIN(l->first, at) : at;
    l->last = MAX(l->last, at);
    l->is_used = true;
}

static void note_read(allotment *a, operand value, uint32_t number, uint32_t at) {
    if (!value.bits || value.area != AREA_REGISTER)
        return;
    life *l = &a->lives[value.slot];
    cover(l, at);
    l->is_read = true;
    if (l->defined_in != number + 1)
        add_link(a, &l->readers, number);
}

static void note_uses(allotment *a, uint32_t number) {
    for (uint32_t at = a->blocks.items[number].first; at <= a->blocks.items[number].last; at++) {
        const instruction *in = &a->p->code.items[at];
        note_read(a, in->guard, number, at);
        for (size_t i = 0; i < in->source_count; i++)
            note_read(a, in->sources[i], number, at);
        for (size_t i = 0; i < in->result_count; i++) {
            const operand *result = &in->results[i];
            life *l = result->area == AREA_REGISTER ? &a->lives[result->slot] : NULL;
            if (l)
                cover(l, at);
            if (l && !in->guard.bits && l->defined_in != number + 1) {
                l->defined_in = number + 1;
                add_link(a, &l->definers, number);
            }
        }
    }
}

/* Walks back from each read to the writes that may reach it. */
static void extend_life(allotment *a, uint32_t number, uint32_t *work) {
    life *l = &a->lives[number];
    block *blocks = a->blocks.items;
    size_t count = 0;
    FOR_EACH_LINK (at, a, l->definers)
        blocks[value_of(a, at)].defining = number + 1;
    FOR_EACH_LINK (at, a, l->readers)
        if (blocks[value_of(a, at)].reached != number + 1)
            blocks[work[count++] = value_of(a, at)].reached = number + 1;
    while (count) {
        const block *b = &blocks[work[--count]];
        cover(l, b->first);
        FOR_EACH_LINK (at, a, b->predecessors) {
            block *from = &blocks[value_of(a, at)];
            cover(l, from->last);
            if (from->defining != number + 1 && from->reached != number + 1)
                blocks[work[count++] = value_of(a, at)].reached = number + 1;
        }
    }
}

static uint32_t share_rows(allotment *a, const uint8_t *register_rows, size_t register_count) {
    size_t count = a->p->code.count;
    uint32_t *starting = xcalloc(count, sizeof(uint32_t)),
             *ending = xcalloc(count, sizeof(uint32_t));
    uint32_t unused[WIDEST_ROWS + 1] = {0}, rows = 0;
    for (uint32_t number = 0; number < register_count; number++) {
        if (a->lives[number].is_used) {
            add_link(a, &starting[a->lives[number].first], number);
            add_link(a, &ending[a->lives[number].last], number);
        }
    }
    for (size_t position = 0; position < count; position++) {
        FOR_EACH_LINK (at, a, starting[position]) {
            uint32_t number = value_of(a, at), *spare = &unused[register_rows[number]];
            a->lives[number].row = *spare ? value_of(a, *spare) : rows;
            rows += *spare ? 0 : register_rows[number];
            *spare = *spare ? a->links.items[*spare - 1].next : 0;
        }
        FOR_EACH_LINK (at, a, ending[position])
            add_link(a, &unused[register_rows[value_of(a, at)]], a->lives[value_of(a, at)].row);
    }
    free(starting);
    free(ending);
    return rows;
}

static operand placed(const allotment *a, operand value) {
    uint32_t number =
        value.bits && value.area == AREA_REGISTER ? a->lives[value.slot].row : value.slot;
    value.slot = a->p->first_row[value.area] + number + value.part;
    return value;
}

static void list_rows_read(instruction *in) {
    size_t count = 0;
    for (size_t i = 0; i < in->source_count; i++)
        for (uint32_t r = 0; r < MIN(operand_rows(in->sources[i]), 2); r++)
            in->rows_read[count++] = in->sources[i].slot + r;
    in->reads_many_rows = count > MOST_LANEWISE_SOURCES;
}

static void place_operands(const allotment *a) {
    program *p = a->p;
    size_t count = MOST_LANEWISE_SOURCES;
    FOR_EACH (in, p->code)
        count += (size_t)in.result_count + in.source_count;
    operand *next = arena_alloc(&p->pool, count, sizeof(operand));
    for (instruction *in = p->code.items; in < p->code.items + p->code.count; in++) {
        const operand *first = in->results;
        if (in->effect == EFFECT_ATOMIC && in->result_count == 1 && !a->lives[first->slot].is_read)
            in->result_count = 0; /* that nobody looks at it makes a difference to races */
        in->results = next;
        for (size_t i = 0; i < in->result_count; i++)
            *next++ = placed(a, first[i]);
        for (size_t i = 0; i < in->source_count; i++)
            next[i] = placed(a, in->sources[i]);
        in->sources = next;
        next += in->source_count;
        in->guard = placed(a, in->guard);
        if (in->run == RUN_LANEWISE)
            list_rows_read(in);
        in->position = (uint32_t)(in - p->code.items);
    }
}

void program_allot_rows(program *p, const uint8_t *register_rows, size_t register_count,
                        uint32_t private_bytes) {
    allotment a = {.p = p, .lives = xcalloc(register_count, sizeof(life))};
    find_blocks(&a);
    for (uint32_t number = 0; number < a.blocks.count; number++)
        note_uses(&a, number);
    uint32_t *work = xcalloc(a.blocks.count, sizeof(uint32_t));
    for (uint32_t number = 0; number < register_count; number++)
        extend_life(&a, number, work);
    p->first_row[AREA_SPECIAL] = (uint32_t)p->constants.count;
    p->first_row[AREA_PRIVATE] = p->first_row[AREA_SPECIAL] + (uint32_t)p->specials.count;
    p->first_row[AREA_REGISTER] = p->first_row[AREA_PRIVATE] + private_bytes / 4;
    p->row_count = p->first_row[AREA_REGISTER] + share_rows(&a, register_rows, register_count);
    place_operands(&a);
    free(work);
    free(a.lives);
    free(a.links.items);
    free(a.blocks.items);
}
