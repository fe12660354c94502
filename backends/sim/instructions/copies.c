/* cp.async: each thread copies a few bytes to shared memory, which land when it waits for them. */
#include "backends/sim/instructions/copies.h"

#include "backends/sim/machine/flights.h"
#include "backends/sim/machine/memory.h"
#include "backends/sim/machine/taint.h"

/* For lanes that copy only some of their bytes. */
static bool read_bytewise(memory_request from, const row *sizes, payload *data) {
    uint32_t lanes = from.lanes, bytes = from.bytes;
    from.bytes = 1;
    for (uint32_t k = 0; k < bytes; k++, from.offset++, from.align = 1) {
        payload byte;
        from.lanes = 0;
        FOR_EACH_SET (lane, lanes)
            from.lanes |= (uint32_t)(sizes->lane[lane] > k) << lane;
        if (!memory_read(&from, &byte))
            return false;
        FOR_EACH_SET (lane, from.lanes) {
            taint so_far = payload_taint(data, k / 4, lane), own = payload_taint(&byte, 0, lane);
            data->words[k / 4].lane[lane] |= byte.words[0].lane[lane] << 8 * (k % 4);
            if (own.bits)
                payload_set_taint(data, k / 4, lane,
                                  (taint){so_far.bits | own.bits << 8 * (k % 4), own.from});
        }
    }
    return true;
}

/* The sources are the two addresses, and how many bytes come from the second; the rest are 0. */
static bool copy(bank *b, const instruction *in, uint32_t lanes) {
    const row *sizes = &b->rows[in->sources[2].slot], *source = &b->rows[in->sources[1].slot];
    uint32_t whole = 0, reading = b->of->machine->rows->lanes_set(sizes) & lanes;
    FOR_EACH_SET (lane, lanes)
        whole |= (uint32_t)(sizes->lane[lane] >= in->bytes) << lane;
    memory_request to, from = {b,
                               in,
                               ACCESS_READ,
                               SPACE_GLOBAL,
                               source,
                               source + 1,
                               .lanes = whole,
                               .bytes = in->bytes,
                               .align = in->bytes,
                               .actor = EACH_LANE};
    payload data;
    if (!request_of(b, in, lanes, ACCESS_COPY, &to) ||
        !require_defined(b, in, in->sources[2], lanes, "sizes a copy") ||
        !require_defined(b, in, in->sources[1], reading, "makes an address") ||
        !memory_read(&from, &data))
        return false;
    FOR_EACH_SET (lane, lanes & ~whole)
        for (size_t word = 0; word < in->bytes / 4; word++)
            data.words[word].lane[lane] = 0;
    from.lanes = reading & ~whole;
    if ((from.lanes && !read_bytewise(from, sizes, &data)) || !memory_write(&to, &data))
        return false;
    flight_begin(&to, QUEUE_COPIES);
    return true;
}

static void decode_copy(builder *b) {
    size_t count = b->statement->operand_count - take(b, "L2::cache_hint");
    take_cache_hints(b);
    take_one_of(b, WORDS("ca", "cg"));
    b->is_lacking |= take_space(b) != SPACE_SHARED;
    take_space(b);
    int64_t bytes = written_integer(b, 2);
    operand size = constant(b, (uint64_t)bytes, 32), from = whole_address_at(b, 1);
    if (count > 3 && written(b, 3)->variable && written(b, 3)->variable->type == TYPE_PRED)
        size = COMPUTED(b, 32, OPERANDS(constant(b, 0, 32), size, source_at(b, 3, TYPE_PRED)),
                        "select_32");
    else if (count > 3)
        size = source_at(b, 3, TYPE_U32);
    b->is_lacking |= (bytes != 4 && bytes != 8 && bytes != 16) || from.bits != 64;
    address_operand to = address_at(b, 0);
    instruction *in = emit_on_bank(b, copy, NO_OPERANDS, OPERANDS(to.base, from, size));
    in->space = SPACE_SHARED;
    in->offset = to.offset;
    in->bytes = (uint32_t)bytes;
}

static bool commit(bank *b, const instruction *in, uint32_t lanes) {
    flights_commit(b, in->operation, lanes);
    return true;
}

static bool wait(bank *b, const instruction *in, uint32_t lanes) {
    return flights_wait(b, in->operation, lanes, in->bytes);
}

instruction *emit_commit(builder *b, queue_kind queue) {
    instruction *in = emit_on_bank(b, commit, NO_OPERANDS, NO_OPERANDS);
    in->operation = queue;
    return in;
}

instruction *emit_wait(builder *b, queue_kind queue, int64_t pending) {
    instruction *in = emit_on_bank(b, wait, NO_OPERANDS, NO_OPERANDS);
    in->operation = queue;
    in->bytes = (uint32_t)pending;
    return in;
}

static queue_kind queue_of(const builder *b) {
    return string_starts_with(b->name, "cp.async.bulk") ? QUEUE_BULK : QUEUE_COPIES;
}

static void decode_commit(builder *b) {
    emit_commit(b, queue_of(b));
}

static void decode_wait(builder *b) {
    take(b, "read");
    emit_wait(b, queue_of(b), written_integer(b, 0));
}

static void decode_wait_all(builder *b) {
    emit_commit(b, QUEUE_COPIES);
    emit_wait(b, QUEUE_COPIES, 0);
}

const opcode_row COPY_OPCODES[] = {{"cp.async", decode_copy},
                                   {"cp.async.commit_group", decode_commit},
                                   {"cp.async.bulk.commit_group", decode_commit},
                                   {"cp.async.wait_group", decode_wait},
                                   {"cp.async.bulk.wait_group", decode_wait},
                                   {"cp.async.wait_all", decode_wait_all},
                                   {0}};
