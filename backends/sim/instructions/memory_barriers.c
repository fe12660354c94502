/* mbarrier. Its state is kept beside the shared memory, by its offset there. */
#include "backends/sim/instructions/memory_barriers.h"

#include "backends/sim/instructions/opcodes.h"
#include "backends/sim/machine/addressing.h"
#include "backends/sim/machine/flights.h"
#include "backends/sim/machine/knowledge.h"
#include "backends/sim/machine/stale_lines.h"
#include "backends/sim/machine/taint.h"

typedef struct {
    bank *on;
    const instruction *in;
    uint64_t lane;
    memory_object *array;
    int64_t offset;
    memory_barrier *barrier; /* NULL if none has been made there */
} site;

static bool locate_site(site *at, uint32_t address) {
    static const row ZEROS;
    memory_request request = {at->on,       at->in,     ACCESS_ATOMIC,
                              SPACE_SHARED, &ZEROS,     .offset = address,
                              .bytes = 8,   .align = 8, .actor = EACH_LANE};
    span found;
    if (!locate(&request, 1U << at->lane, &found))
        return false;
    group *g = found.object->owner;
    at->array = found.object;
    at->offset = found.base;
    for (size_t i = 0; i < g->memory_barriers.count; i++)
        if (g->memory_barriers.items[i].offset ==
            (found.object->facts.address + (uint64_t)found.base) % SHARED_MIDDLE)
            at->barrier = &g->memory_barriers.items[i];
    return true;
}

static bool misuse(const site *at, hazard_kind kind, const char *how) {
    return machine_fault(at->on->of->machine, kind, at->in, "%s uses the barrier at %s, %s",
                         lane_phrase(at->on, at->lane).text,
                         element_phrase(&at->array->facts, at->offset, at->in).text, how);
}

static bool find_barrier(site *at, uint32_t address) {
    subgroup *s = at->on->of;
    if (!locate_site(at, address))
        return false;
    uint32_t own = 1U << s->first_thread / ROW_LANES;
    if (at->barrier && at->barrier->vetted[s->group->rank] & own)
        return true;
    viewpoint view = view_of(s, at->lane, ORDERS_SHARED);
    if (!at->barrier || !order_knows(&s->machine->order, &view, at->barrier->made))
        return misuse(
            at, HAZARD_BARRIER,
            "which may not have been initialised yet\nafter mbarrier.init, all that use it "
            "must pass a barrier of their group or cluster");
    at->barrier->vetted[s->group->rank] |= own;
    return true;
}

static void advance(machine *m, memory_barrier *barrier, order_token token) {
    barrier->gathering = order_join(&m->order, barrier->gathering, token);
    m->has_changed = true;
    if (barrier->pending || barrier->bytes_due)
        return;
    barrier->phase++;
    barrier->kept_waiting = barrier->has_copies ? UINT32_MAX : 0;
    barrier->has_copies = false;
    barrier->pending = barrier->expected;
    barrier->completed = barrier->gathering;
}

bool memory_barrier_receive(bank *b, const instruction *in, uint64_t lane, uint32_t address,
                            uint32_t bytes, order_token token) {
    site at = {b, in, .lane = lane};
    if (!find_barrier(&at, address))
        return false;
    at.barrier->bytes_due -= bytes;
    at.barrier->has_copies = true;
    advance(b->of->machine, at.barrier, token);
    return true;
}

/* Every instruction has the address as its first source, and a number as its second. */

static uint32_t source_word(const site *at, size_t position) {
    return (uint32_t)lane_value(at->on, at->in->sources[position], at->lane);
}

static bool sources_are_defined(bank *b, const instruction *in, uint32_t lanes) {
    return require_defined(b, in, in->sources[0], lanes, "makes an address") &&
           require_defined(b, in, in->sources[1], lanes, "is given to a barrier");
}

static bool initialise(bank *b, const instruction *in, uint32_t lanes) {
    const subgroup *s = b->of;
    FOR_EACH_SET (lane, lanes) {
        site at = {b, in, .lane = lane};
        if (!sources_are_defined(b, in, lanes) || !locate_site(&at, source_word(&at, 0)))
            return false;
        memory_barrier fresh = {
            (uint32_t)((at.array->facts.address + (uint64_t)at.offset) % SHARED_MIDDLE),
            source_word(&at, 1), source_word(&at, 1),
            .made = {s->machine->now, s->group->serial, ACCESS_WRITE,
                     .thread = thread_of(b, lane)}};
        if (at.barrier)
            *at.barrier = fresh;
        else
            ARRAY_PUSH(&at.array->owner->memory_barriers, fresh);
    }
    return true;
}

/* In `flags`. The number counts arrivals, unless it counts bytes. */
enum { ARRIVES = 1, EXPECTS_BYTES = 2, BRINGS_BYTES = 4, DROPS_OUT = 8, AWAITS_COPIES = 16 };

static bool arrive_lane(site *at, order_token token) {
    uint16_t flags = at->in->flags;
    if (!find_barrier(at, source_word(at, 0)))
        return false;
    memory_barrier *barrier = at->barrier;
    uint32_t number = source_word(at, 1), arrivals = !(flags & ARRIVES)      ? 0
                                                     : flags & EXPECTS_BYTES ? 1
                                                                             : number;
    if (arrivals > barrier->pending)
        return misuse(at, HAZARD_BARRIER,
                      "and arrives there once more than it expects in one phase");
    if (at->in->result_count)
        lane_write(at->on, at->in->results[0], at->lane, barrier->phase, 0);
    barrier->bytes_due += flags & EXPECTS_BYTES  ? number
                          : flags & BRINGS_BYTES ? -(int64_t)number
                                                 : 0;
    barrier->has_copies |= flags & AWAITS_COPIES;
    barrier->expected -= flags & DROPS_OUT ? arrivals : 0;
    barrier->pending -= arrivals;
    advance(at->on->of->machine, barrier, token);
    return true;
}

static bool arrive(bank *b, const instruction *in, uint32_t lanes) {
    order_token token = in->order == ORDER_RELEASE ? lanes_release(b->of, lanes, ORDERS_ALL)
                                                   : lanes_fenced(b->of, lanes, TOKEN_FENCED);
    if (!sources_are_defined(b, in, lanes) ||
        (in->flags & AWAITS_COPIES && !flights_hand_over(b, lanes, &token)))
        return false;
    FOR_EACH_SET (lane, lanes)
        if (!arrive_lane(&(site){b, in, .lane = lane}, token))
            return false;
    return true;
}

static uint32_t lanes_alike(const bank *b, const instruction *in, uint32_t lanes) {
    uint32_t alike = 0;
    uint64_t first = (uint64_t)first_lane(lanes);
    FOR_EACH_SET (lane, lanes)
        alike |=
            (uint32_t)(lane_value(b, in->sources[0], lane) ==
                           lane_value(b, in->sources[0], first) &&
                       lane_value(b, in->sources[1], lane) == lane_value(b, in->sources[1], first))
            << lane;
    return alike;
}

/* The number is a phase, or its parity. */
static bool test(bank *b, const instruction *in, uint32_t lanes) {
    if (!sources_are_defined(b, in, lanes))
        return false;
    for (uint32_t alike; lanes; lanes &= ~alike) {
        site at = {b, in, .lane = (uint64_t)first_lane(lanes)};
        alike = lanes_alike(b, in, lanes);
        if (!find_barrier(&at, source_word(&at, 0)))
            return false;
        bool is_over = (at.barrier->phase ^ source_word(&at, 1)) & 1;
        uint32_t own = 1U << b->of->first_thread / ROW_LANES;
        if (is_over && at.barrier->kept_waiting & own) {
            at.barrier->kept_waiting &= ~own;
            b->of->machine->has_changed = true;
            is_over = false;
        }
        row outcome;
        fill_row(&outcome, -(uint32_t)is_over);
        row_write(b, in->results[0].slot, &outcome, alike);
        lanes_learn(b->of, alike, is_over ? at.barrier->completed : 0);
        if (is_over && b->of->group->cluster->count > 1)
            stale_lines_drop(b->of->group);
        b->of->has_waited_in_vain = !is_over;
    }
    return true;
}

static instruction *emit_barrier_use(builder *b, bank_function *run, size_t gives, operand number) {
    operand result = gives ? result_at(b, 0, TYPE_B64) : (operand){0};
    take_one_of(b, WORDS("cta", "cluster"));
    take_space(b);
    take_type(b);
    b->is_lacking |= b->out->subgroup_size != ROW_LANES;
    instruction *in = emit_on_bank(b, run, &result, gives,
                                   OPERANDS(part_of(whole_address_at(b, gives), 0, 32), number));
    in->order =
        take_one_of(b, WORDS("relaxed", "release", "acquire")) == 0 ? ORDER_RELAXED : ORDER_RELEASE;
    in->type = TYPE_B64;
    return in;
}

static void decode_init(builder *b) {
    emit_barrier_use(b, initialise, 0, source_at(b, 1, TYPE_U32));
}

static void decode_arrive(builder *b) {
    operand number =
        b->statement->operand_count > 2 ? source_at(b, 2, TYPE_U32) : constant(b, 1, 32);
    take(b, "noComplete");
    emit_barrier_use(b, arrive, 1, number)->flags =
        ARRIVES | (take(b, "expect_tx") ? EXPECTS_BYTES : 0) |
        (is_opcode(b, "mbarrier.arrive_drop") ? DROPS_OUT : 0);
}

static void decode_bytes(builder *b) {
    instruction *in = emit_barrier_use(b, arrive, 0, source_at(b, 1, TYPE_U32));
    in->flags = is_opcode(b, "mbarrier.expect_tx") ? EXPECTS_BYTES : BRINGS_BYTES;
    in->order = ORDER_RELAXED;
}

/* Without .noinc it adds the arrival that it makes to those expected, so it only holds the phase
 * up. */
static void decode_arrive_after_copies(builder *b) {
    instruction *in = emit_barrier_use(b, arrive, 0, constant(b, 1, 32));
    in->flags = AWAITS_COPIES | (take(b, "noinc") ? ARRIVES : 0);
    in->order = ORDER_RELAXED;
}

static void decode_test(builder *b) {
    take(b, "parity");
    instruction *in = emit_barrier_use(b, test, 1, source_at(b, 2, TYPE_U32));
    in->effect = EFFECT_POLLS;
    in->waits_at_barrier = true;
}

const opcode_row MEMORY_BARRIER_OPCODES[] = {
    {"mbarrier.init", decode_init},
    {"mbarrier.inval", decode_nothing},
    {"mbarrier.arrive", decode_arrive},
    {"mbarrier.arrive_drop", decode_arrive},
    {"mbarrier.expect_tx", decode_bytes},
    {"mbarrier.complete_tx", decode_bytes},
    {"cp.async.mbarrier.arrive", decode_arrive_after_copies},
    {"mbarrier.test_wait", decode_test},
    {"mbarrier.try_wait", decode_test},
    {0}};
