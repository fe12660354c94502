#include "backends/sim/machine/payload.h"

#include "backends/sim/machine/taint.h"

void payload_set_taint(payload *data, size_t word, uint64_t lane, taint value) {
    if (!value.bits && !(data->tainted >> lane & 1))
        return;
    for (size_t w = 0; w < MOST_WORDS && !(data->tainted >> lane & 1); w++)
        data->taints[w][lane] = (taint){0};
    data->tainted |= 1U << lane;
    data->taints[word][lane] = value;
}

void payload_take(payload *data, const bank *b, const instruction *in, const operand *sources,
                  size_t count, uint32_t lanes) {
    size_t word = 0;
    data->tainted = 0;
    for (const operand *source = sources; source < sources + count; source++) {
        for (uint32_t slot = source->slot; slot < source->slot + operand_rows(*source);
             slot++, word++) {
            data->words[word] = b->rows[slot];
            FOR_EACH_SET (lane, b->tainted[slot] & lanes)
                payload_set_taint(data, word, lane, taint_read(b, in, slot, source->bits, lane));
        }
    }
}

void payload_give(const payload *data, bank *b, const operand *results, size_t count,
                  uint32_t lanes) {
    size_t word = 0;
    for (const operand *result = results; result < results + count; result++) {
        for (uint32_t slot = result->slot; slot < result->slot + operand_rows(*result);
             slot++, word++) {
            row_write(b, slot, &data->words[word], lanes);
            FOR_EACH_SET (lane, data->tainted & lanes)
                taint_set(b, slot, lane, data->taints[word][lane]);
        }
    }
}
