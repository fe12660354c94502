/* Taking up an interrupted run. Its plan is the same, so a position names the same task. */
#include "harness/engine/session.h"

#include <stdlib.h>

static void restore_result(session *s, const plan_item *item, const task *planned,
                           const stored_result *row) {
    judged_case entry = {.c = &item->c, .status = row->status, .cause = row->cause, .id = row->id};
    if (*row->place)
        entry.cause = cause_at(row->cause.kind, row->place);
    int64_t rounds = (int64_t)row->rounds.count;
    kernel_record *history = session_record_of(s, planned->k, planned->on);
    session_count(s, history, entry);
    if (entry.status == STATUS_SKIP)
        ARRAY_PUSH(&history->skips, (skipped_case){entry, arena_string(&s->reasons, row->reason)});
    if (entry.status == STATUS_PASS && !rounds && s->settings->timed && case_is_timed(&item->c) &&
        !planned->on->info.is_simulated)
        session_count_untimed(s, planned->k, planned->on, "timing failed before the run resumed");
    if (rounds && (rounds < s->settings->rounds || s->settings->against))
        ARRAY_PUSH(&s->timed, (timed_result){item, planned->k, planned->on, entry.id,
                                             .launch_ns = row->median_ns, .passing = true,
                                             .extra_rounds = rounds - 1});
}

void session_restore(session *s, const plan *p) {
    arena pool = {0};
    const stored_run *run = store_read_run(s->db, &pool, s->run_id, &s->why_lost);
    result_list rows = run ? run->results : (result_list){0}; /* in the order of positions */
    size_t total = 0, next = 0, position = 0;
    s->lost |= !run;
    for (size_t i = 0; i < p->items.count; i++)
        total += p->items.items[i]->tasks.count;
    s->done = xcalloc(total + 1, sizeof(bool));
    for (size_t i = 0; i < p->items.count; i++) {
        const plan_item *item = p->items.items[i];
        for (size_t j = 0; j < item->tasks.count; j++, position++) {
            if (next == rows.count || rows.items[next]->position != (int64_t)position)
                continue;
            restore_result(s, item, &item->tasks.items[j], rows.items[next]);
            s->done[position] = true;
            next++;
        }
    }
    if (next < rows.count)
        session_note(s, NOTE_PROBLEM, NULL, NULL, "the stored results do not fit this run's plan");
    arena_free(&pool);
}
