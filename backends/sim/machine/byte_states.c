#include "backends/sim/machine/byte_states.h"

#include "backends/sim/machine/findings.h"
#include "base/sparse.h"

#include <stdio.h>

static size_t reach_of(const memory_object *array) {
    return array->facts.bytes + array->facts.spare_bytes + sizeof(uint32_t);
}

origin origin_of_byte(const memory_request *r, const memory_object *array, int64_t offset,
                      uint64_t lane) {
    machine *m = r->on->of->machine;
    if (array->states[offset] == BYTE_TAINTED)
        return array->origins[offset];
    origin from = origin_new(m, false);
    if (from == m->watched)
        origin_explain(m, HAZARD_UNSET, r->in,
                       "%s reads %s, which no thread has set\nshared memory starts with whatever "
                       "was left in it, which may be NaN: even multiplying it by 0 does not help",
                       lane_phrase(r->on, actor_of(r, lane)).text,
                       element_phrase(&array->facts, offset, r->in).text);
    return from;
}

void bytes_read_states(const memory_request *r, const memory_object *array, int64_t offset,
                       uint64_t lane, payload *out) {
    for (size_t word = 0; word < words_in(r->bytes); word++, offset += 4) {
        taint found = {0};
        for (uint32_t k = 0; k < MIN(r->bytes, 4); k++) {
            if (array->states[offset + k] == BYTE_DEFINED)
                continue;
            found.bits |= 0xffU << 8 * k;
            found.from = found.from ? found.from : origin_of_byte(r, array, offset + k, lane);
        }
        payload_set_taint(out, word, lane, found);
    }
}

bool bytes_mark_undefined(const memory_request *r, memory_object *array, int64_t offset,
                          uint32_t bytes, uint64_t lane, origin from) {
    if (array->facts.is_result) {
        char use[sizeof(phrase) + 32] = "";
        if (from == r->on->of->machine->watched)
            snprintf(use, sizeof(use), "reaches the output %s",
                     element_phrase(&array->facts, offset, r->in).text);
        return origin_is_used(r->on, actor_of(r, lane), r->in, from, use);
    }
    if (!array->states) {
        array->states = sparse_alloc(reach_of(array));
        array->origins = sparse_alloc(reach_of(array) * sizeof(origin));
    }
    for (uint32_t k = 0; k < bytes; k++) {
        array->states[offset + k] = BYTE_TAINTED;
        array->origins[offset + k] = from;
    }
    return true;
}

void byte_states_free(memory_object *array) {
    if (!array->owner) {
        sparse_free(array->states, reach_of(array));
        sparse_free(array->origins, reach_of(array) * sizeof(origin));
    }
}
