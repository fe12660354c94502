/* A run is deterministic, so it can be repeated with hindsight. The first attempt scouts for writes
 * that race with earlier reads; the second makes those reads undefined and stops where an undefined
 * value matters; the third watches for the event that this value came from. */
#include "backends/sim/machine/attempts.h"

#include "backends/sim/machine/late_writes.h"
#include "backends/sim/machine/memory.h"
#include "backends/sim/machine/undo.h"

#include <stdlib.h>
#include <string.h>

static void attempt(machine *m, batch_player *play, const void *context) {
    undo_finish(m, true);
    order_graph_free(&m->order);
    number_map_free(&m->expected.reached);
    number_map_free(&m->available_until);
    number_map_free(&m->latest_offsets);
    number_map_free(&m->strides_taken);
    text_clear(&m->printed);
    m->group_numbers.count = 0;
    m->now = m->origins = 0;
    m->steps = m->thread_steps = m->groups = m->groups_run = 0;
    m->first_exchange = m->contended_atomic = m->early_signal = NULL;
    if (m->terms.literal)
        memset(m->recent_updates, 0, sizeof(m->recent_updates));
    m->most_steps = m->terms.most_steps ? m->terms.most_steps : UINT64_MAX;
    m->has_used_undefined = false;
    m->stop = STOP_NONE;
    play(m, context);
    for (size_t i = 0; i < m->buffers.count; i++)
        memory_object_free(&m->buffers.items[i]);
}

static void judge_once(machine *m, batch_player *play, const void *context) {
    m->is_scouting = true;
    m->watched = 0;
    attempt(m, play, context);
    if (m->stop == STOP_RESTART || (!m->has_used_undefined && !m->collected.writes.count))
        return;
    m->is_scouting = false;
    m->expected = m->collected;
    m->expected.graph = m->order;
    m->collected = (late_writes){0};
    m->order = (order_graph){0};
    attempt(m, play, context);
    if (m->stop == STOP_TRACE) {
        m->watched = m->culprit;
        attempt(m, play, context);
    }
}

void machine_judge(machine *m, batch_player *play, batch_refiner *refine, const void *context) {
    m->rows = row_functions_here();
    do {
        judge_once(m, play, context);
        late_writes_free(&m->collected);
        late_writes_free(&m->expected);
    } while (m->stop == STOP_RESTART || (m->stop == STOP_FOUND && refine(context)));
    if (m->stop == STOP_TRACE) {
        m->stop = STOP_LACKING;
        error_record(&m->lack, ERROR_FAILED, "the simulator did not repeat a run exactly");
    }
    undo_finish(m, false);
    order_graph_free(&m->order);
    number_map_free(&m->page_positions);
    number_map_free(&m->latest_offsets);
    number_map_free(&m->strides_taken);
    number_map_free(&m->available_until);
    free(m->undo.items);
    free(m->later.entries.items);
    free(m->group_numbers.items);
}
