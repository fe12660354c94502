#include "backends/sim/machine/undecided.h"

#include "backends/sim/machine/paths.h"
#include "backends/sim/machine/taint.h"

/* Where both ways have come together again; 0 if something on them does more than compute. */
static uint32_t end_of_choice(const instruction *code, uint32_t at) {
    if (code[at].run != RUN_BRANCH)
        return code[at].effect == EFFECT_NONE ? at + 1 : 0;
    uint32_t end = at + 1;
    for (uint32_t next = at; next < end; next++) {
        if (code[next].run == RUN_BRANCH ? code[next].target <= at
                                         : code[next].effect != EFFECT_NONE)
            return 0;
        end = code[next].run == RUN_BRANCH ? MAX(end, code[next].target) : end;
    }
    return end;
}

static bool has_effect(const instruction *code, uint32_t first, uint32_t last, effect_kind effect) {
    for (uint32_t at = first; at <= last; at++)
        if (code[at].effect == effect)
            return true;
    return false;
}

/* Whether it decides on an atomic, or on a loop that waits for another thread. */
static bool steers_signals(const instruction *code, uint32_t at) {
    uint32_t last = code[at].run == RUN_BRANCH ? MAX(code[at].target, at) : at;
    for (uint32_t next = at; next <= last; next++) {
        bool is_loop = code[next].run == RUN_BRANCH && code[next].target <= next;
        if ((code[next].effect == EFFECT_ATOMIC && (next < last || next == at)) ||
            (is_loop && (has_effect(code, code[next].target, next, EFFECT_POLLS) ||
                         has_effect(code, code[next].target, next, EFFECT_ATOMIC))))
            return true;
    }
    return false;
}

static void taint_results(bank *b, const instruction *first, const instruction *end, uint64_t lane,
                          origin from) {
    for (const instruction *in = first; in < end; in++)
        for (size_t i = 0; i < in->result_count; i++)
            lane_write(b, in->results[i], lane, 0, from);
}

bool skip_undecided(subgroup *s, const instruction *in, uint64_t *lanes) {
    const instruction *code = s->machine->program->code.items;
    uint32_t at = in->position, end = end_of_choice(code, at);
    for (bank *b = s->banks; b < s->banks + s->bank_count; b++) {
        FOR_EACH_SET (lane, maybe_tainted(b, in->guard, bank_lanes(b, *lanes))) {
            origin from = origin_of(b, in, in->guard, lane);
            uint64_t bit = (uint64_t)1 << (lane + (uint64_t)b->lane_shift);
            if (!end)
                return (steers_signals(code, at) ? origin_is_polled : origin_is_used)(
                    b, lane, in, from, "decides a branch");
            taint_results(b, in, code + end, lane, from);
            path_add(s, bit, end, PATH_READY);
            *lanes &= ~bit;
        }
    }
    return true;
}
