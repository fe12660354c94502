#include "backends/sim/machine/findings.h"

#include "backends/sim/machine/conflicts.h"
#include "backends/sim/program/places.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* What a scouting run goes on for after its first undefined use, to meet the write that was late.
 */
enum { STEPS_TO_SCOUT = 4 << 20 };

static phrase phrase_of(text *words) {
    phrase out;
    string_copy(out.text, sizeof(out.text), text_string(words));
    text_free(words);
    return out;
}

static void append_index(text *out, uint64_t number, const uint64_t sizes[3]) {
    int axes = sizes[2] > 1 ? 3 : sizes[1] > 1 ? 2 : 1;
    text_append(out, axes > 1 ? "(" : "");
    for (int axis = 0; axis < axes; number /= sizes[axis++])
        text_printf(out, "%s%" PRIu64, axis ? ", " : "", number % sizes[axis]);
    text_append(out, axes > 1 ? ")" : "");
}

phrase thread_phrase(const machine *m, uint32_t group_serial, uint32_t thread) {
    const uint32_t *local = m->grid->local;
    text out = {0};
    if (thread < GROUP_COPY) {
        text_append(&out, "thread ");
        append_index(&out, thread, (uint64_t[]){local[0], local[1], local[2]});
        text_append(&out, " of ");
    }
    text_append(&out, "group ");
    append_index(&out, m->group_numbers.items[group_serial], m->grid->groups);
    return phrase_of(&out);
}

phrase lane_phrase(const bank *b, uint64_t lane) {
    return thread_phrase(b->of->machine, b->of->group->serial, thread_of(b, lane));
}

phrase place_phrase(const machine *m, const instruction *in) {
    text out = {0};
    place_format(m->program, in->place, &out);
    return phrase_of(&out);
}

phrase array_phrase(const array_facts *array) {
    const char *kind = array->space == SPACE_SHARED  ? "shared array"
                       : array->space == SPACE_LOCAL ? "private array"
                       : array->space == SPACE_CONST ? "constant array"
                       : array->space == SPACE_PARAM ? "parameter"
                                                     : "buffer";
    text out = {0};
    if (array->name)
        text_printf(&out, "the %s %s", kind, array->name);
    else
        text_printf(&out, "a %s", kind);
    return phrase_of(&out);
}

static void append_indices(text *out, const array_facts *array, int rank, int64_t element) {
    if (rank > 1) {
        append_indices(out, array, rank - 1, element / array->dims[rank - 1]);
        text_append(out, array->is_array_of_arrays ? "][" : ", ");
    }
    text_printf(out, "%" PRId64, rank > 1 ? element % array->dims[rank - 1] : element);
}

phrase element_phrase(const array_facts *array, int64_t offset, const instruction *in) {
    int bits = array->element_bits ? array->element_bits : MAX(TYPES[in->type].bits, 8);
    bool is_inside = offset >= 0 && (size_t)offset < array->bytes;
    text out = {0};
    if (!array->name || (!array->element_bits && (offset * 8 % bits || !in->type))) {
        text_printf(&out, "byte %" PRId64 " of %s", offset, array_phrase(array).text);
    } else {
        text_printf(&out, "%s[", array->name);
        append_indices(&out, array,
                       is_inside || (array->is_array_of_arrays && offset > 0) ? array->rank : 1,
                       (offset * 8 - (offset < 0 ? bits - 1 : 0)) / bits);
        text_append(&out, "]");
    }
    return phrase_of(&out);
}

array_facts facts_of_array(const program_array *array) {
    array_facts facts = {array->name,
                         array->space,
                         array->address,
                         array->bytes,
                         .element_bits = (int)MIN(array->element_bytes, 1 << 20) * 8,
                         .rank = (int)array->shape.rank,
                         .is_array_of_arrays = array->shape.rank > 1};
    for (int i = 0; i < facts.rank; i++)
        facts.dims[i] = MAX(array->shape.dims[i], 1);
    return facts;
}

static void write_hazard(const machine *m, hazard *out, hazard_kind kind, const instruction *in,
                         const char *format, va_list args) {
    char message[sizeof(out->summary) + sizeof(out->details)];
    vsnprintf(message, sizeof(message), format, args);
    int first_line = (int)strcspn(message, "\n");
    text details = {0};
    text_append(&details, message + first_line);
    place_format_callers(m->program, in->place, &details);
    out->kind = kind;
    string_copy(out->place, sizeof(out->place), place_phrase(m, in).text);
    snprintf(out->summary, sizeof(out->summary), "%s: %.*s", place_phrase(m, in).text, first_line,
             message);
    string_copy(out->details, sizeof(out->details), text_string(&details) + (details.length > 0));
    text_free(&details);
}

bool machine_fault(machine *m, hazard_kind kind, const instruction *in, const char *format, ...) {
    va_list args;
    va_start(args, format);
    write_hazard(m, &m->found, kind, in, format, args);
    va_end(args);
    m->stop = STOP_FOUND;
    return false;
}

bool machine_lacks(machine *m, const instruction *in, const char *what) {
    m->stop = STOP_LACKING;
    return error_set_kind(&m->lack, ERROR_UNSUPPORTED, "the simulator lacks %s, at %s", what,
                          place_phrase(m, in).text);
}

bool machine_restart(machine *m) {
    m->stop = STOP_RESTART;
    return false;
}

void origin_explain(machine *m, hazard_kind kind, const instruction *in, const char *format, ...) {
    va_list args;
    va_start(args, format);
    write_hazard(m, &m->story, kind, in, format, args);
    va_end(args);
    m->story_instruction = &m->program->code.items[in->position];
}

static const char *verb_of(stamp access) {
    if (access.thread >= GROUP_COPY && access_is_read(access.kind))
        return "starts an asynchronous copy from";
    switch (access.kind) {
    case ACCESS_ATOMIC:
    case ACCESS_GROUP_ATOMIC: return "atomically updates";
    case ACCESS_BULK:
    case ACCESS_COPY: return "starts an asynchronous copy to";
    default: return access_is_read(access.kind) ? "reads" : "writes";
    }
}

static const char *remedy_for_barrier(state_space space) {
    return space == SPACE_SHARED ? "in OpenCL C, give the barrier CLK_LOCAL_MEM_FENCE"
                                 : "in GLSL, put memoryBarrierBuffer() before barrier(); in OpenCL "
                                   "C, give the barrier CLK_GLOBAL_MEM_FENCE";
}

static const char *remedy_for(const machine *m, stamp here, stamp other) {
    if (is_out_of_scope(m->program, here, other.group) ||
        is_out_of_scope(m->program, other, here.group))
        return "an atomic of a group's scope, or of a cluster's, does not hold against other "
               "groups or clusters";
    if (here.group != other.group)
        return "groups run in any order: the first must release its writes with a fence "
               "(__threadfence, mem_fence, memoryBarrierBuffer) and then signal with an atomic, "
               "and the second must wait for that; or use two launches";
    if (here.thread >= GROUP_COPY || other.thread >= GROUP_COPY)
        return "the copy is the whole group's, and any thread may move any element: earlier "
               "accesses need a barrier that covers this memory before the copy, and later ones "
               "must follow the wait for it";
    if ((here.thread ^ other.thread) < (uint32_t)m->program->subgroup_size)
        return "the lanes of a subgroup need not move together: put a barrier that covers this "
               "memory between the two, of the group or of the subgroup (__syncwarp, "
               "sub_group_barrier, subgroupBarrier)";
    return "put a barrier between the two that both threads reach, and that covers this memory";
}

void origin_explain_race(machine *m, const array_facts *array, int64_t offset, stamp here,
                         stamp other, bool has_barrier) {
    const instruction *in = &m->program->code.items[here.at],
                      *theirs = &m->program->code.items[other.at];
    phrase element = element_phrase(array, offset, in), there = place_phrase(m, theirs);
    phrase we = thread_phrase(m, here.group, here.thread),
           they = thread_phrase(m, other.group, other.thread);
    text callers = {0};
    text ours = {0};
    place_format_callers(m->program, theirs->place, &callers);
    place_format_callers(m->program, in->place, &ours);
    if (string_equal(text_string(&callers), text_string(&ours)))
        text_clear(&callers);
    text_free(&ours);
    if (other.time == IN_FLIGHT || (other.kind == ACCESS_BULK && other.time <= m->now))
        origin_explain(m, HAZARD_ASYNC, in,
                       "%s %s %s before the asynchronous copy to it, which %s starts at %s, has "
                       "been waited for%s",
                       we.text, verb_of(here), element.text, they.text, there.text,
                       text_string(&callers));
    else
        origin_explain(m, HAZARD_RACE, in,
                       "a race in %s memory: %s %s %s, and %s %s it at %s, with %s"
                       "\n%s%s",
                       array->space == SPACE_SHARED ? "shared" : "global", we.text, verb_of(here),
                       element.text, they.text, verb_of(other), there.text,
                       has_barrier ? "a barrier between them that does not cover this memory"
                       : here.group == other.group ? "no barrier between them"
                                                   : "no fence and signal between them",
                       has_barrier ? remedy_for_barrier(array->space) : remedy_for(m, here, other),
                       text_string(&callers));
    text_free(&callers);
}

bool origin_is_used(const bank *b, uint64_t lane, const instruction *in, origin from,
                    const char *use) {
    machine *m = b->of->machine;
    if (m->is_scouting) {
        m->has_used_undefined = true;
        m->most_steps = MIN(m->most_steps, m->steps + STEPS_TO_SCOUT);
        return true;
    }
    m->culprit = from;
    m->stop = from == m->watched ? STOP_FOUND : STOP_TRACE;
    m->found = m->story;
    text place = {0};
    place_format_with_root(m->program, in->place, &place);
    snprintf(m->found.details, sizeof(m->found.details), "the value %s at %s, in %s%s%s", use,
             phrase_of(&place).text, lane_phrase(b, lane).text, *m->story.details ? "\n" : "",
             m->story.details);
    return false;
}

bool origin_is_polled(const bank *b, uint64_t lane, const instruction *in, origin from,
                      const char *use) {
    machine *m = b->of->machine;
    if (!(from & ORIGIN_MAY_POLL) || from != m->watched || m->story_instruction->is_poll)
        return origin_is_used(b, lane, in, from, use);
    m->story_instruction->is_poll = true;
    return machine_restart(m);
}
