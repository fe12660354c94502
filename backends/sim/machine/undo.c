#include "backends/sim/machine/undo.h"

#include <stdlib.h>
#include <string.h>

enum { SAVED_BYTES = 16 << 10 };

void undo_save(machine *m, unsigned char *place, size_t bytes) {
    ARRAY_PUSH(&m->undo, (undo_entry){place, memcpy(xmalloc(bytes), place, bytes), bytes});
}

void undo_save_pages(machine *m, memory_object *array, int64_t offset, size_t bytes) {
    for (size_t page = (size_t)offset / SAVED_BYTES; page * SAVED_BYTES < (size_t)offset + bytes;
         page++) {
        if (array->saved_page == page + 1)
            continue;
        array->saved_page = page + 1;
        unsigned char *start = array->data + page * SAVED_BYTES;
        size_t length = MIN(array->facts.bytes - page * SAVED_BYTES, SAVED_BYTES);
        uint64_t *saved = number_map_place(&m->saved_pages, (uintptr_t)start);
        if (*saved < length)
            undo_save(m, start, *saved = length);
    }
}

void undo_finish(machine *m, bool restores) {
    while (m->undo.count) {
        const undo_entry *entry = &m->undo.items[--m->undo.count];
        if (restores)
            memcpy(entry->place, entry->copy, entry->bytes);
        free(entry->copy);
    }
    number_map_free(&m->saved_pages);
}
