#include "backends/sim/machine/staging.h"

#include "backends/sim/machine/flights.h"

#include <stdlib.h>
#include <string.h>

staging staging_new(size_t size) {
    return (staging){xcalloc(size, 1), .size = size};
}

void staging_free(staging *stage) {
    free(stage->bytes);
    free(stage->origins);
}

static void stage_lane(staging *stage, size_t at, uint32_t bytes, const payload *data,
                       uint32_t lane) {
    uint32_t words[MOST_WORDS];
    for (size_t word = 0; word < CEIL_DIV(bytes, 4); word++)
        words[word] = data->words[word].lane[lane];
    memcpy(stage->bytes + at, words, bytes);
    if (!(data->tainted >> lane & 1))
        return;
    stage->origins = stage->origins ? stage->origins : xcalloc(stage->size, sizeof(origin));
    for (uint32_t k = 0; k < bytes; k++) {
        taint found = data->taints[k / 4][lane];
        stage->origins[at + k] = found.bits >> 8 * (k % 4) & 0xff ? found.from : 0;
    }
}

static void unstage_lane(const staging *stage, size_t at, uint32_t bytes, payload *data,
                         uint32_t lane) {
    uint32_t words[MOST_WORDS] = {0};
    memcpy(words, stage->bytes + at, bytes);
    for (size_t word = 0; word < CEIL_DIV(bytes, 4); word++)
        data->words[word].lane[lane] = words[word];
    for (uint32_t k = 0; stage->origins && k < bytes; k++)
        if (stage->origins[at + k])
            payload_set_taint(data, k / 4, lane,
                              (taint){payload_taint(data, k / 4, lane).bits | 0xffU << 8 * (k % 4),
                                      stage->origins[at + k]});
}

static bool move(mover *m) {
    enum { STEPS_OF_A_MOVE = 24 };
    m->request.on->of->machine->steps += STEPS_OF_A_MOVE;
    memory_request *r = &m->request;
    payload data;
    data.tainted = 0;
    r->low = &m->low;
    r->high = r->space == SPACE_SHARED ? NULL : &m->high;
    r->lanes = UINT32_MAX >> (ROW_LANES - m->count);
    if (r->kind == ACCESS_ATOMIC)
        return memory_update(r, m->change, m, false, &data);
    if (!access_is_read(r->kind)) {
        for (uint32_t lane = 0; lane < m->count; lane++)
            unstage_lane(m->stage, m->staged.lane[lane], r->bytes, &data, lane);
        return memory_write(r, &data);
    }
    if (!memory_read(r, &data))
        return false;
    for (uint32_t lane = 0; lane < m->count; lane++)
        stage_lane(m->stage, m->staged.lane[lane], r->bytes, &data, lane);
    if (r->kind == ACCESS_ASYNC_READ)
        flight_begin(r, m->queue);
    return true;
}

bool mover_finish(mover *m) {
    m->has_failed = m->has_failed || (m->count && !move(m));
    m->count = 0;
    return !m->has_failed;
}

void mover_add(mover *m, uint64_t address, size_t staged, uint32_t bytes) {
    if (m->count == ROW_LANES || bytes != m->request.bytes)
        mover_finish(m);
    m->request.bytes = m->request.align = bytes;
    m->low.lane[m->count] = (uint32_t)address;
    m->high.lane[m->count] = (uint32_t)(address >> 32);
    m->staged.lane[m->count++] = (uint32_t)staged;
}

void mover_add_run(mover *m, uint64_t address, size_t staged, size_t bytes, uint32_t largest) {
    while (bytes && !m->has_failed) {
        uint32_t piece = 1U << __builtin_ctzll(address | largest);
        while (piece > bytes)
            piece /= 2;
        mover_add(m, address, staged, piece);
        address += piece, staged += piece, bytes -= piece;
    }
}
