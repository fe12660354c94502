#include "backends/sim/machine/private_memory.h"

#include "backends/sim/machine/taint.h"

static uint32_t private_slot(const memory_request *r, int64_t offset) {
    return r->on->of->machine->program->first_row[AREA_PRIVATE] + (uint32_t)(offset / 4);
}

static origin origin_of_unset_element(const memory_request *r, const span *s, uint64_t lane) {
    const machine *m = r->on->of->machine;
    array_facts array = facts_of_array(s->private);
    phrase element = {""};
    if (m->watched == m->origins + 1)
        element = element_phrase(
            &array, offset_of(s, lane) - (int64_t)(array.address % MOST_PRIVATE_BYTES), r->in);
    return origin_of_unset(r->on, r->in, lane, array.name ? element.text : NULL);
}

void private_read(const memory_request *r, const span *s, payload *out) {
    const bank *b = r->on;
    uint32_t mask = mask_of_bytes(r->bytes);
    for (size_t word = 0; word < words_in(r->bytes); word++) {
        FOR_EACH_SET (lane, s->lanes) {
            int64_t offset = offset_of(s, lane) + 4 * (int64_t)word;
            uint32_t slot = private_slot(r, offset), shift = 8 * (uint32_t)(offset % 4);
            out->words[word].lane[lane] = b->rows[slot].lane[lane] >> shift & mask;
            if (!(b->tainted[slot] >> lane & 1))
                continue;
            taint held = taint_held(b, slot, lane);
            held.bits = held.bits >> shift & mask;
            if (held.bits && !held.from)
                held.from = origin_of_unset_element(r, s, lane);
            payload_set_taint(out, word, lane, held);
        }
    }
}

void private_write(const memory_request *r, const span *s, const payload *data) {
    bank *b = r->on;
    for (size_t word = 0; word < words_in(r->bytes); word++) {
        FOR_EACH_SET (lane, s->lanes) {
            int64_t offset = offset_of(s, lane) + 4 * (int64_t)word;
            uint32_t slot = private_slot(r, offset), shift = 8 * (uint32_t)(offset % 4);
            uint32_t mask = mask_of_bytes(r->bytes) << shift, *value = &b->rows[slot].lane[lane];
            *value = (*value & ~mask) | (data->words[word].lane[lane] << shift & mask);
            if (!((b->tainted[slot] | data->tainted) >> lane & 1))
                continue;
            taint held = taint_held(b, slot, lane), given = payload_taint(data, word, lane);
            given.bits = given.bits << shift & mask;
            taint_set(
                b, slot, lane,
                (taint){(held.bits & ~mask) | given.bits, given.bits ? given.from : held.from});
        }
    }
}
