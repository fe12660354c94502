/* --repeat: timing every result again in fresh workers. Where buffers lie and how clocks stand
 * differs between processes, which no number of samples in one of them shows. */
#include "harness/run/session.h"

#include "harness/run/progress.h"

#include <inttypes.h>
#include <stdlib.h>

void session_remember_timed(session *s, const plan_item *item, const trial *t, int64_t id) {
    ARRAY_PUSH(&s->timed, (timed_result){item, t->r.k, lane_of_device(t->l), id, t->verified,
                                         t->launch_ns, .passing = true});
}

static void record_round(session *s, timed_result *earlier, trial *t, int64_t round) {
    earlier->passing = t->r.status == STATUS_PASS && t->r.time.count;
    if (earlier->passing)
        s->lost = s->lost || !store_add_round(s->db, earlier->id, &t->r, &s->why_lost);
    if (status_is_failure(t->r.status)) {
        s->lost = s->lost || !store_overturn(s->db, earlier->id, &t->r, &s->why_lost);
        s->passed--, s->failed++;
    } else if (!earlier->passing) {
        const text *why = t->r.status == STATUS_PASS ? &t->r.warnings : &t->r.reason;
        text warning = {0};
        text_printf(&warning, "timed in only %" PRId64 " of %" PRId64 " workers: %s", round,
                    s->settings->rounds, text_string(why));
        s->lost = s->lost || !store_add_warning(s->db, earlier->id, warning.data, &s->why_lost);
        text_free(&warning);
    }
    trial_free(t);
}

/* Times results [first, end), which share a case and a lane. */
static void time_again(session *s, size_t first, size_t end, int64_t round) {
    trial *trials = xcalloc(end - first, sizeof(trial));
    trial_list pending = {0};
    for (size_t i = first; i < end; i++) {
        const timed_result *earlier = &s->timed.items[i];
        trial *t = &trials[i - first];
        if (!earlier->passing || earlier->extra_rounds >= round)
            continue;
        *t = trial_new(s->settings, earlier->l, s->w, &earlier->item->c, earlier->k);
        t->r.status = STATUS_PASS;
        t->verified = earlier->verified;
        t->launch_ns = earlier->launch_ns;
        ARRAY_PUSH(&pending, t);
    }
    for (size_t done = 0; done < pending.count;)
        done += calm_time_next(&s->calm, pending.items + done, pending.count - done);
    for (size_t i = first; i < end; i++)
        if (trials[i - first].settings)
            record_round(s, &s->timed.items[i], &trials[i - first], round);
    free(pending.items);
    free(trials);
}

void session_repeat(session *s) {
    const timed_result *all = s->timed.items;
    for (int64_t round = 1; round < s->settings->rounds; round++) {
        for (size_t i = 0; i < s->devices->lanes.count; i++)
            lane_stop_all(s->devices->lanes.items[i]);
        for (size_t first = 0, end = 1; first < s->timed.count && !session_should_stop(s);
             first = end++) {
            const plan_item *item = all[first].item;
            while (end < s->timed.count && all[end].item == item && all[end].l == all[first].l)
                end++;
            progress_show(first, s->timed.count, s->failed, &item->c);
            if (!first || all[first - 1].item != item)
                workload_select(s->w, &item->c, &item->pins);
            time_again(s, first, end, round);
        }
    }
}
