/* Taking up an interrupted run. Its plan is the same, so a position names the same task. */
#include "harness/engine/session.h"

#include <stdlib.h>

static void restore_result(session *s, const plan_item *item, const task *planned,
                           const json_t *row) {
    outcome entry = {.c = &item->c,
                     .status = status_parse(json_get_text(row, "status")),
                     .id = json_get_integer(row, "id")};
    int64_t rounds = (int64_t)json_array_size(json_object_get(row, "rounds"));
    entry.cause = cause_parse(json_get_text(row, "cause"));
    session_count(s, session_record_of(s, planned->k, planned->on), entry);
    if (rounds && (rounds < s->settings->rounds || s->settings->against))
        ARRAY_PUSH(&s->timed, (timed_result){item, planned->k, planned->on, entry.id,
                                             .launch_ns = json_get_number(row, "median_ns"),
                                             .passing = true, .extra_rounds = rounds - 1});
}

void session_restore(session *s, const plan *p) {
    json_t *document = store_load_run(s->db, s->run_id, &s->why_lost);
    const json_t *rows = json_object_get(document, "results"); /* in the order of positions */
    size_t total = 0, next = 0, position = 0;
    s->lost |= !document;
    for (size_t i = 0; i < p->items.count; i++)
        total += p->items.items[i]->tasks.count;
    s->done = xcalloc(total + 1, sizeof(bool));
    for (size_t i = 0; i < p->items.count; i++) {
        const plan_item *item = p->items.items[i];
        for (size_t j = 0; j < item->tasks.count; j++, position++) {
            const json_t *row = json_array_get(rows, next);
            if (!row || json_get_integer(row, "position") != (json_int_t)position)
                continue;
            restore_result(s, item, &item->tasks.items[j], row);
            s->done[position] = true;
            next++;
        }
    }
    if (next < json_array_size(rows))
        session_note(s, "problem", NULL, NULL, "the stored results do not fit this run's plan");
    json_decref(document);
}
