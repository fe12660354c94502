/* atom and red. */
#include "backends/sim/arithmetic/formats.h"
#include "backends/sim/instructions/accesses.h"
#include "backends/sim/instructions/combining.h"
#include "backends/sim/machine/held_atomics.h"
#include "backends/sim/machine/memory.h"
#include "backends/sim/machine/taint.h"

static bool is_global(const memory_request *r, uint64_t lane) {
    return r->high && window_kind_of((uint64_t)r->high->lane[lane] << 32) != WINDOW_SHARED;
}

/* NVIDIA's cards add subnormal numbers as 0 in global memory. */
static bool flushes(const memory_request *r, uint64_t lane) {
    return r->in->type == TYPE_F32 && r->in->operation == COMBINE_ADD && is_global(r, lane);
}

static uint64_t flushed_bits(uint64_t bits) {
    return bits_of_float(flushed(float_of_bits((uint32_t)bits)));
}

static bool takes_effect(const instruction *in, const held_effect *effect,
                         const unsigned char *bytes) {
    return in->operation != COMBINE_COMPARE || !memcmp(bytes, &effect->expected, in->bytes);
}

static void apply(const instruction *in, const held_effect *effect, unsigned char *bytes) {
    uint64_t old = 0, given = effect->given;
    memcpy(&old, bytes, in->bytes);
    uint64_t next =
        effect->flushes
            ? flushed_bits(combine(COMBINE_ADD, TYPE_F32, flushed_bits(old), flushed_bits(given)))
            : combine(in->operation, in->type, old, given);
    if (takes_effect(in, effect, bytes))
        memcpy(bytes, &next, in->bytes);
}

static origin change(const memory_request *r, uint64_t lane, unsigned char *bytes,
                     const void *context) {
    (void)context;
    const instruction *in = r->in;
    operand last = in->sources[in->source_count - 1];
    uint64_t mask = UINT64_MAX >> (64 - 8 * r->bytes);
    held_effect effect = {apply, lane_value(r->on, last, lane) & mask,
                          lane_value(r->on, in->sources[1], lane), flushes(r, lane)};
    bool is_held = held_wants(r) && is_global(r, lane) && held_take(r, lane, bytes, effect);
    bool uses_operand = takes_effect(in, &effect, bytes);
    if (!is_held)
        apply(in, &effect, bytes);
    return uses_operand ? origin_of(r->on, in, last, lane) : 0;
}

/* A loop around a compare-and-swap starts from a plain read, and that may well race. */
static bool check_expected_value(bank *b, const instruction *in, uint32_t lanes) {
    FOR_EACH_SET (lane, maybe_tainted(b, in->sources[1], lanes)) {
        origin from = origin_of(b, in, in->sources[1], lane);
        if (from)
            return origin_is_polled(b, lane, in, from, "decides a compare-and-swap");
    }
    return true;
}

static bool update(bank *b, const instruction *in, uint32_t lanes) {
    memory_request request;
    payload old;
    if ((in->operation == COMBINE_COMPARE && !check_expected_value(b, in, lanes)) ||
        !request_of(b, in, lanes, has_narrow_scope(in) ? ACCESS_GROUP_ATOMIC : ACCESS_ATOMIC,
                    &request) ||
        !memory_update(&request, change, NULL, in->operation == COMBINE_EXCHANGE, &old))
        return false;
    payload_give(&old, b, in->results, in->result_count, lanes);
    return true;
}

/* One on a vector is atomic for each of its elements alone. */
static void decode_atomic(builder *b) {
    size_t gives = is_opcode(b, "atom"), count = take_vector(b);
    access_terms terms = take_access_terms(b);
    state_space space = take_space(b);
    value_type type = take_type(b);
    combination how = take_combination(b);
    address_operand address = address_at(b, gives);
    take(b, "noftz");
    b->is_lacking |= TYPES[type].bits < 16 || TYPES[type].bits > 64;
    for (size_t i = 0; i < count; i++) {
        operand result =
            gives ? result_of(b, written_item(b, written(b, 0), i), type) : (operand){0};
        operand sources[] = {
            address.base, source_of(b, written_item(b, written(b, gives + 1), i), type), {0}};
        if (how == COMBINE_COMPARE)
            sources[2] = source_at(b, gives + 2, type);
        b->is_lacking |= gives && operand_rows(result) != operand_rows(sources[1]);
        instruction *in =
            emit_on_bank(b, update, &result, gives, sources, how == COMBINE_COMPARE ? 3 : 2);
        in->effect = EFFECT_ATOMIC;
        in->is_atomic = true;
        in->operation = how;
        in->type = type;
        in->space = space;
        in->scope = terms.scope;
        in->bytes = (uint32_t)TYPES[type].bits / 8;
        in->offset = address.offset + (int64_t)(i * in->bytes);
    }
    finish_access(b, terms);
}

const opcode_row ATOMIC_OPCODES[] = {{"atom", decode_atomic}, {"red", decode_atomic}, {0}};
