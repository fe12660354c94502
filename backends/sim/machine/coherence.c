#include "backends/sim/machine/coherence.h"

#include "backends/sim/machine/cells.h"
#include "backends/sim/machine/conflicts.h"
#include "backends/sim/machine/findings.h"

static bool may_stay_in_cache(const machine *m, stamp write) {
    const instruction *in = &m->program->code.items[write.at];
    return in->is_incoherent &&
           !(in->is_nonprivate && write.time < number_map_get(&m->available_until, write.group));
}

static bool may_miss(const memory_request *read, stamp write) {
    return read->in->is_incoherent &&
           !(read->in->is_nonprivate && write.time <= read->on->of->group->visible_until);
}

/* Whether the read gets its value from another group, though a cache may lie between them. */
static bool find_incoherent_write(const memory_request *r, const memory_object *array,
                                  const cell *c, stamp *other) {
    const subgroup *s = r->on->of;
    const later_pool *pool = pool_of(s->machine, array);
    if (array->owner || r->in->is_poll)
        return false;
    *other = c->write;
    bool is_found = cell_was_written(array, c) && other->group != s->group->serial &&
                    (may_miss(r, *other) || may_stay_in_cache(s->machine, *other));
    for (const later_access *entry = is_found || r->in->is_incoherent ? later_first(pool, c) : NULL;
         entry; entry = later_next(pool, entry)) {
        stamp since = entry->access;
        if (is_atomic(since.kind) && since.group != s->group->serial && may_miss(r, since))
            return *other = since, true;
        is_found &=
            access_is_read(since.kind) || since.group != s->group->serial; /* it wrote the same */
    }
    return is_found;
}

static origin origin_of_incoherence(machine *m, const memory_object *array, int64_t offset,
                                    stamp here, stamp other) {
    const instruction *code = m->program->code.items;
    origin from = origin_new(m, is_atomic(other.kind));
    if (from == m->watched)
        origin_explain(m, HAZARD_RACE, &code[here.at],
                       "a race in global memory: %s reads %s, and %s writes it at %s, but the "
                       "buffer is not coherent between groups\n"
                       "a group may keep such a buffer in its cache, whatever barriers and signals "
                       "lie between: declare it `coherent`, or in Metal `coherent(device)`. "
                       "In GLSL, `workgroupcoherent` is enough only "
                       "if the writer makes it available before its signal, and the reader makes "
                       "it visible after that. glslang "
                       "drops `devicecoherent` and `queuefamilycoherent` unless the shader "
                       "has `#pragma use_vulkan_memory_model`",
                       thread_phrase(m, here.group, here.thread).text,
                       element_phrase(&array->facts, offset, &code[here.at]).text,
                       thread_phrase(m, other.group, other.thread).text,
                       place_phrase(m, &code[other.at]).text);
    return from;
}

origin coherence_check_read(const memory_request *r, const memory_object *array, int64_t offset,
                            const cell *c, stamp here) {
    stamp other;
    return find_incoherent_write(r, array, c, &other)
               ? origin_of_incoherence(r->on->of->machine, array, offset, here, other)
               : 0;
}
