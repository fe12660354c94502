#include "backends/sim/machine/cells.h"

#include "backends/sim/machine/findings.h"
#include "base/sparse.h"

enum { COARSEST_GRAIN = 4, LONGEST_LIST = 40 };
/* A habit holds how much finer the grain must be, and this bit. */
enum { TRACKS_READS = 0x100 };

static uint64_t *habit_of(machine *m, const memory_object *array) {
    const array_facts *facts = &array->facts;
    bool is_buffer = window_kind_of(facts->address) == WINDOW_BUFFER;
    return number_map_place(&m->program->habits,
                            is_buffer      ? key_of_string(facts->name ? facts->name : "")
                            : array->owner ? facts->address >> SHARED_ARRAY_SHIFT
                                           : facts->address);
}

void cells_recall_habits(machine *m, memory_object *array) {
    uint64_t habit = *habit_of(m, array);
    array->grain = COARSEST_GRAIN - (int)(habit % TRACKS_READS);
    array->tracks_reads = habit & TRACKS_READS || array->owner;
    array->was_read = array->has_atomics = false;
}

static size_t cell_bytes(const memory_object *array) {
    return (((array->facts.bytes + array->facts.spare_bytes + 16) >> array->grain) + 1) *
           sizeof(cell);
}

void cells_create(memory_object *array) {
    array->cells = sparse_alloc(cell_bytes(array));
}

void cells_free(memory_object *array) {
    sparse_free(array->cells, cell_bytes(array));
    array->cells = NULL;
}

bool cells_prepare_write(machine *m, memory_object *array, uint32_t bytes, uint32_t align) {
    int grain = __builtin_ctz(bytes | align | 1U << array->grain);
    bool missed_reads = array->was_read && !array->tracks_reads;
    if (grain < array->grain || missed_reads) {
        uint64_t *habit = habit_of(m, array);
        *habit = (*habit & TRACKS_READS) | (missed_reads ? TRACKS_READS : 0) |
                 MAX(*habit % TRACKS_READS, (uint64_t)(COARSEST_GRAIN - grain));
        if (array->cells || array->owner || missed_reads)
            return machine_restart(m);
        array->grain = grain;
    }
    array->tracks_reads = true;
    if (!array->cells)
        cells_create(array);
    return true;
}

static void release(later_pool *pool, uint32_t *link) {
    later_access *entry = &pool->entries.items[*link - 1];
    uint32_t position = *link;
    *link = entry->next;
    *entry = (later_access){.next = pool->unused};
    pool->unused = position;
}

static bool is_like(const later_access *entry, stamp access) {
    return entry->access.kind == access.kind && entry->access.group == access.group &&
           entry->access.thread == access.thread;
}

later_access *later_add(later_pool *pool, cell *c, stamp access, uint64_t lanes) {
    if (!later_first(pool, c))
        c->later = 0;
    int length = 0;
    for (uint32_t *link = &c->later; *link;) {
        later_access *entry = &pool->entries.items[*link - 1];
        if (is_like(entry, access) &&
            (entry->access.time == access.time || !(entry->lanes & ~lanes))) {
            entry->lanes |= lanes;
            entry->access = access;
            return entry;
        }
        if (++length >= LONGEST_LIST && entry->access.kind != ACCESS_NONE)
            release(pool, link);
        else
            link = &entry->next;
    }
    uint32_t position = pool->unused;
    if (position) {
        pool->unused = pool->entries.items[position - 1].next;
    } else {
        ARRAY_PUSH(&pool->entries, (later_access){0});
        position = (uint32_t)pool->entries.count;
    }
    later_access *entry = &pool->entries.items[position - 1];
    *entry = (later_access){.of = c, .next = c->later, .access = access, .lanes = lanes};
    c->later = position;
    return entry;
}

void later_drop(later_pool *pool, cell *c, uint32_t kinds) {
    if (!later_first(pool, c))
        c->later = 0;
    for (uint32_t *link = &c->later; *link;) {
        later_access *entry = &pool->entries.items[*link - 1];
        if (kinds >> entry->access.kind & 1)
            release(pool, link);
        else
            link = &entry->next;
    }
}
