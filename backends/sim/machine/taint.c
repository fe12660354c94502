#include "backends/sim/machine/taint.h"

#include <string.h>

static uint32_t low_mask(int bits) {
    return bits >= 32 ? UINT32_MAX : (1U << bits) - 1;
}

taint taint_held(const bank *b, uint32_t slot, uint64_t lane) {
    if (!(b->tainted[slot] >> lane & 1))
        return (taint){0};
    return b->blank[slot] >> lane & 1 ? (taint){UINT32_MAX, 0} : b->taints[slot][lane];
}

void taint_set(bank *b, uint32_t slot, uint64_t lane, taint value) {
    uint32_t bit = 1U << lane;
    b->tainted[slot] = value.bits ? b->tainted[slot] | bit : b->tainted[slot] & ~bit;
    b->blank[slot] &= ~bit;
    if (value.bits)
        b->taints[slot][lane] = value;
}

origin origin_of_unset(const bank *b, const instruction *in, uint64_t lane, const char *name) {
    machine *m = b->of->machine;
    origin from = origin_new(m, false);
    if (from == m->watched)
        origin_explain(m, HAZARD_UNSET, in, "%s reads %s, which it has never set",
                       lane_phrase(b, lane).text, name ? name : "a private variable");
    return from;
}

taint taint_read(const bank *b, const instruction *in, uint32_t slot, int bits, uint64_t lane) {
    taint found = taint_held(b, slot, lane);
    found.bits &= low_mask(bits);
    if (found.bits && !found.from)
        found.from = origin_of_unset(b, in, lane, b->names[slot]);
    return found.bits ? found : (taint){0};
}

origin origin_of(const bank *b, const instruction *in, operand value, uint64_t lane) {
    origin from = 0;
    for (uint32_t r = 0; r < operand_rows(value) && !from; r++)
        if (b->tainted[value.slot + r] >> lane & 1)
            from = taint_read(b, in, value.slot + r, value.bits, lane).from;
    return from;
}

bool require_defined(const bank *b, const instruction *in, operand value, uint32_t lanes,
                     const char *use) {
    FOR_EACH_SET (lane, maybe_tainted(b, value, lanes)) {
        origin from = origin_of(b, in, value, lane);
        if (from)
            return origin_is_used(b, lane, in, from, use);
    }
    return true;
}

void row_write(bank *b, uint32_t slot, const row *values, uint32_t lanes) {
    if (lanes == bank_lanes(b, b->of->live))
        b->rows[slot] = *values;
    else
        b->of->machine->rows->blend(&b->rows[slot], values, lanes);
    b->tainted[slot] &= ~lanes;
}

void lane_write(bank *b, operand result, uint64_t lane, uint64_t value, origin from) {
    for (uint32_t r = 0; r < operand_rows(result); r++, value >>= 32) {
        b->rows[result.slot + r].lane[lane] = (uint32_t)value;
        taint_set(b, result.slot + r, lane, (taint){from ? UINT32_MAX : 0, from});
    }
}

void rows_forget(bank *b, uint32_t first, uint32_t count, uint32_t lanes) {
    for (uint32_t slot = first; slot < first + count; slot++) {
        b->tainted[slot] |= lanes;
        b->blank[slot] |= lanes;
    }
}

/* Spreading through a lanewise instruction */

/* Two rows for each source, so that the instruction's own function can run on them. */
typedef struct {
    row bits[2 * MOST_LANEWISE_SOURCES];
    row origins[MOST_LANEWISE_SOURCES];
} source_taints;

static void collect(const bank *b, const instruction *in, uint32_t lanes, source_taints *out) {
    memset(out->bits, 0, 2 * sizeof(row) * in->source_count);
    memset(out->origins, 0, sizeof(row) * in->source_count);
    for (size_t k = 0; k < in->source_count; k++) {
        operand source = in->sources[k];
        for (uint32_t r = 0; r < MIN(operand_rows(source), 2); r++) {
            FOR_EACH_SET (lane, b->tainted[source.slot + r] & lanes) {
                taint held = taint_held(b, source.slot + r, lane);
                out->bits[2 * k + r].lane[lane] = held.bits & low_mask(source.bits);
                if (held.bits & low_mask(source.bits) && held.from)
                    out->origins[k].lane[lane] = held.from;
            }
        }
    }
}

static uint64_t bits_of(const source_taints *sources, size_t k, uint64_t lane) {
    return (uint64_t)sources->bits[2 * k + 1].lane[lane] << 32 | sources->bits[2 * k].lane[lane];
}

static uint64_t halves_of(const instruction *in, const source_taints *sources, uint64_t lane) {
    int half = TYPES[in->type].bits / 2;
    uint64_t lower = low_mask(half), bits = 0;
    for (size_t k = 0; k < in->source_count; k++) {
        uint64_t found = bits_of(sources, k, lane), upper = found >> in->sources[k].bits / 2;
        if (in->spread == SPREAD_PAIR)
            bits |= found ? lower << (k ? 0 : half) : 0;
        else
            bits |= (found & low_mask(in->sources[k].bits / 2) ? lower : 0) |
                    (upper ? lower << half : 0);
    }
    return bits;
}

/* A defined bit of one source settles an `and` if it is 0, and an `or` if it is 1. */
static uint64_t unsettled_bits(const bank *b, const instruction *in, const source_taints *sources,
                               uint64_t lane) {
    uint64_t first = bits_of(sources, 0, lane), second = bits_of(sources, 1, lane);
    uint64_t flip = in->spread == SPREAD_OR ? UINT64_MAX : 0;
    return (first | second) & (first | (lane_value(b, in->sources[0], lane) ^ flip)) &
           (second | (lane_value(b, in->sources[1], lane) ^ flip));
}

static uint64_t spread_bits(const bank *b, const instruction *in, const source_taints *sources,
                            uint64_t lane) {
    uint64_t any = 0;
    for (size_t k = 0; k < in->source_count; k++)
        any |= bits_of(sources, k, lane);
    switch (in->spread) {
    case SPREAD_HALVES:
    case SPREAD_PAIR: return halves_of(in, sources, lane);
    case SPREAD_BITWISE: return any;
    case SPREAD_AND:
    case SPREAD_OR: return unsettled_bits(b, in, sources, lane);
    default: return any ? UINT64_MAX : 0;
    }
}

static void move_bits(const bank *b, const instruction *in, source_taints *sources, uint32_t lanes,
                      result_taint *out) {
    operand moved[MOST_LANEWISE_SOURCES] = {0};
    instruction shadow = *in;
    uint32_t misled = 0;
    shadow.sources = moved;
    for (size_t k = 0; k < in->source_count; k++) {
        moved[k].slot = 2 * (uint32_t)k;
        if (in->steering >> k & 1) {
            misled |= b->of->machine->rows->lanes_set(&sources->bits[2 * k]);
            sources->bits[2 * k] = b->rows[in->sources[k].slot];
        }
    }
    in->compute(out->bits, sources->bits, &shadow, lanes);
    FOR_EACH_SET (lane, misled)
        out->bits[0].lane[lane] = out->bits[1].lane[lane] = UINT32_MAX;
}

/* Of a selection, the source that was chosen is to blame, or the predicate. */
static origin blame(const bank *b, const instruction *in, const source_taints *sources,
                    uint64_t lane) {
    origin from = 0;
    for (size_t k = 0; k < in->source_count && !from; k++)
        from = sources->origins[k].lane[lane];
    if (in->is_selection && !sources->origins[2].lane[lane])
        return sources->origins[!b->rows[in->sources[2].slot].lane[lane]].lane[lane];
    return in->is_selection ? sources->origins[2].lane[lane] : from;
}

static const char *blank_name(const bank *b, const instruction *in, uint64_t lane) {
    for (size_t k = 0; k < in->source_count; k++) {
        uint32_t slot = in->sources[k].slot;
        if ((b->tainted[slot] & b->blank[slot]) >> lane & 1)
            return b->names[slot];
    }
    return NULL;
}

void taint_foresee(const bank *b, const instruction *in, uint32_t lanes, result_taint *out) {
    source_taints sources;
    bool is_wide = in->results[0].bits > 32;
    origin unset = 0;
    collect(b, in, lanes, &sources);
    if (in->spread == SPREAD_MOVES)
        move_bits(b, in, &sources, lanes, out);
    out->lanes = 0;
    FOR_EACH_SET (lane, lanes) {
        uint32_t *low = &out->bits[0].lane[lane], *high = &out->bits[1].lane[lane];
        if (in->spread != SPREAD_MOVES) {
            uint64_t bits = spread_bits(b, in, &sources, lane);
            *low = (uint32_t)bits, *high = (uint32_t)(bits >> 32);
        }
        *low &= low_mask(in->results[0].bits);
        if (!*low && !(is_wide && *high))
            continue;
        origin from = blame(b, in, &sources, lane);
        if (!from && !in->stores_private)
            from = unset = unset ? unset : origin_of_unset(b, in, lane, blank_name(b, in, lane));
        out->origins.lane[lane] = from;
        out->lanes |= 1U << lane;
    }
}

void taint_apply(bank *b, const instruction *in, const result_taint *found) {
    for (uint32_t r = 0; r < operand_rows(in->results[0]); r++)
        FOR_EACH_SET (lane, found->lanes)
            taint_set(b, in->results[0].slot + r, lane,
                      (taint){found->bits[r].lane[lane], found->origins.lane[lane]});
}
