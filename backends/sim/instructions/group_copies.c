/* OpenCL's copies, which a whole group makes. The threads share out the work here, but no access
 * counts as theirs. Both the source and the target are in use until the wait for the event. */
#include "backends/sim/instructions/opcodes.h"
#include "backends/sim/machine/findings.h"
#include "backends/sim/machine/flights.h"
#include "backends/sim/machine/memory.h"
#include "backends/sim/machine/taint.h"

static bool compare_arguments(bank *b, const instruction *in, uint32_t lanes) {
    static const char *const NAMES[COPY_ARGUMENTS] = {"target", "source", "number of elements",
                                                      "stride", "event"};
    copy_call *first = &b->of->group->copy;
    machine *m = b->of->machine;
    for (size_t i = 0; i < COPY_ARGUMENTS; i++) {
        if (!require_defined(b, in, in->sources[i], lanes, "is an argument of a copy"))
            return false;
        if (!first->is_known) {
            first->thread = thread_of(b, (uint64_t)first_lane(lanes));
            first->arguments[i] = lane_value(b, in->sources[i], (uint64_t)first_lane(lanes));
        }
        FOR_EACH_SET (lane, lanes)
            if (lane_value(b, in->sources[i], lane) != first->arguments[i])
                return machine_fault(
                    m, HAZARD_ASYNC, in,
                    "%s gives this asynchronous copy another %s than %s does\nthe copy is the "
                    "whole group's: all threads must call it, with the same arguments",
                    lane_phrase(b, lane).text, NAMES[i],
                    thread_phrase(m, b->of->group->serial, first->thread).text);
    }
    first->is_known = true;
    return true;
}

static void decode_arguments(builder *b) {
    operand arguments[COPY_ARGUMENTS];
    for (size_t i = 0; i < COPY_ARGUMENTS; i++)
        arguments[i] = source_at(b, i, TYPE_U64);
    emit_on_bank(b, compare_arguments, NO_OPERANDS, arguments, COPY_ARGUMENTS);
}

/* The sources are the target's address and the source's. */
static bool copy(bank *b, const instruction *in, uint32_t lanes) {
    memory_request to;
    payload data;
    if (!request_of(b, in, lanes, ACCESS_COPY, &to))
        return false;
    memory_request from = to;
    from.kind = ACCESS_READ;
    from.space = to.space == SPACE_SHARED ? SPACE_GLOBAL : SPACE_SHARED;
    from.low = &b->rows[in->sources[1].slot];
    from.high = from.space == SPACE_GLOBAL ? from.low + 1 : NULL;
    from.offset = 0;
    if (!memory_read(&from, &data) || !memory_write(&to, &data))
        return false;
    from.kind = ACCESS_ASYNC_READ;
    from.time = ++b->of->machine->now;
    flight_begin(&from, QUEUE_COPIES);
    flight_begin(&to, QUEUE_COPIES);
    return true;
}

static void decode_copy(builder *b) {
    state_space space = take_space(b);
    int64_t bytes = written_integer(b, 2);
    address_operand to = address_at(b, 0);
    operand from = whole_address_at(b, 1);
    b->is_lacking |= (space != SPACE_SHARED && space != SPACE_GLOBAL) || from.bits != 64 ||
                     bytes < 1 || bytes > 16 || (bytes & (bytes - 1));
    instruction *in = emit_on_bank(b, copy, NO_OPERANDS, OPERANDS(to.base, from));
    in->space = space;
    in->offset = to.offset;
    in->bytes = (uint32_t)bytes;
    in->is_group_copy = true;
}

/* An event is the number of a batch, from 1. */

static bool make_event(bank *b, const instruction *in, uint32_t lanes) {
    if (!require_defined(b, in, in->sources[0], lanes, "names an event"))
        return false;
    row events = b->rows[in->sources[0].slot];
    flights_commit_to_events(b, lanes, &events);
    row_write(b, in->results[0].slot, &events, lanes);
    return true;
}

static void decode_event(builder *b) {
    emit_on_bank(b, make_event, OPERANDS(result_at(b, 0, TYPE_U32)),
                 OPERANDS(source_at(b, 1, TYPE_U32)));
}

static bool wait_for_event(bank *b, const instruction *in, uint32_t lanes) {
    return require_defined(b, in, in->sources[0], lanes, "names an event") &&
           flights_wait_for_events(b, lanes, &b->rows[in->sources[0].slot]);
}

static void decode_wait_event(builder *b) {
    emit_on_bank(b, wait_for_event, NO_OPERANDS, OPERANDS(source_at(b, 0, TYPE_U32)));
}

const opcode_row GROUP_COPY_OPCODES[] = {{"sim.copy_arguments", decode_arguments},
                                         {"sim.copy", decode_copy},
                                         {"sim.event", decode_event},
                                         {"sim.wait_event", decode_wait_event},
                                         {0}};
