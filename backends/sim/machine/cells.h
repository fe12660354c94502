/* The cells that remember who has used an array, and their lists. */
#pragma once

#include "backends/sim/machine/state.h"

/* Sets the array's grain, and whether its reads are tracked, to what the program has needed. */
void cells_recall_habits(machine *m, memory_object *array);
/* Readies the cells for writes of this size and alignment. If they are too coarse, or reads went
 * untracked, the program remembers that and the machine restarts: then it returns false. */
bool cells_prepare_write(machine *m, memory_object *array, uint32_t bytes, uint32_t align);
void cells_create(memory_object *array);
void cells_free(memory_object *array);

static inline cell *cell_at(const memory_object *array, int64_t offset) {
    return &array->cells[(offset + (int64_t)(array->facts.address % 16)) >> array->grain];
}

#define FOR_EACH_CELL(c, array, offset, bytes)                                                     \
    for (cell *c = cell_at(array, offset), *c##_last = cell_at(array, (offset) + (bytes)-1);       \
         c <= c##_last; c++)

/* A shared array's cells keep what an earlier group left. */
static inline bool cell_was_written(const memory_object *array, const cell *c) {
    return c->write.time > (array->owner ? array->owner->started : 0);
}

/* The common cases, in which the thread's group has nothing to learn of the cell's last write. */
static inline bool cell_is_old(const memory_object *array, const group *g, uint32_t thread,
                               const cell *c) {
    return !cell_was_written(array, c) ||
           (c->write.group == g->serial && c->write.kind != ACCESS_BULK &&
            (c->write.time < g->synced[!array->owner] ||
             (c->write.thread == thread && c->write.time != IN_FLIGHT)));
}

static inline later_pool *pool_of(machine *m, const memory_object *array) {
    return array->owner ? &array->owner->later : &m->later;
}

static inline later_access *later_first(const later_pool *pool, const cell *c) {
    bool is_valid =
        c->later && c->later <= pool->entries.count && pool->entries.items[c->later - 1].of == c;
    return is_valid ? &pool->entries.items[c->later - 1] : NULL;
}

static inline later_access *later_next(const later_pool *pool, const later_access *entry) {
    return entry->next ? &pool->entries.items[entry->next - 1] : NULL;
}

/* Adds an access by some lanes of the subgroup whose first thread the stamp has. A long list loses
 * its oldest. The pointer is good until the next call. */
later_access *later_add(later_pool *pool, cell *c, stamp access, uint64_t lanes);
/* Drops the entries whose kind has its bit in `kinds`. */
void later_drop(later_pool *pool, cell *c, uint32_t kinds);
