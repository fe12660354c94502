#include "backends/sim/machine/late_writes.h"

#include <stdlib.h>

static uint64_t key_of_cell(const memory_object *array, const cell *c) {
    return key_of_pair(key_of_pair(array->facts.address, array->owner ? array->owner->serial : 0),
                       (uint64_t)(c - array->cells));
}

void late_write_note(machine *m, const memory_object *array, const cell *c, stamp write,
                     const viewpoint *view) {
    late_writes *late = &m->collected;
    ARRAY_PUSH(&late->writes, (late_write){write, *view, m->launch_started, 0});
    uint64_t key = key_of_cell(array, c), *last = number_map_place(&late->reached, key);
    if (*last)
        late->writes.items[*last - 1].next = (uint32_t)late->writes.count;
    else
        *number_map_place(&late->first, key) = late->writes.count;
    *last = late->writes.count;
}

const late_write *late_write_find(machine *m, const memory_object *array, const cell *c,
                                  stamp read) {
    enum { MOST_TRIED = 4 };
    late_writes *late = &m->expected;
    uint64_t key = key_of_cell(array, c), position = number_map_get(&late->first, key);
    if (!position)
        return NULL;
    uint64_t *reached = number_map_place(&late->reached, key);
    for (position = MAX(position, *reached);
         position && late->writes.items[position - 1].write.time < read.time;
         position = late->writes.items[position - 1].next)
        *reached = position;
    for (int tried = 0; position && tried < MOST_TRIED; tried++) {
        const late_write *next = &late->writes.items[position - 1];
        if (next->launch_started == m->launch_started && conflict(m->program, read, next->write) &&
            !order_knows(&late->graph, &next->view, read))
            return next;
        position = next->next;
    }
    return NULL;
}

void late_writes_free(late_writes *late) {
    free(late->writes.items);
    number_map_free(&late->first);
    number_map_free(&late->reached);
    order_graph_free(&late->graph);
    *late = (late_writes){0};
}
