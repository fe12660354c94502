/* --repeat: timing every result again in fresh workers. Where buffers lie and how clocks stand
 * differs between processes, which no number of samples in one of them shows. */
#include "harness/engine/session.h"

#include "harness/load/earlier.h"

#include <inttypes.h>
#include <stdlib.h>

void session_remember_timed(session *s, const plan_item *item, const trial *t, int64_t id) {
    ARRAY_PUSH(&s->timed, (timed_result){item, t->r.k, runner_of_device(t->on), id, t->verified,
                                         t->launch_ns, .passing = true});
}

static void record_round(session *s, timed_result *timed, trial *t, int64_t round) {
    bool failed = status_is_failure(t->r.status);
    earlier_excuse(&t->r);
    timed->passing = t->r.status == STATUS_PASS && t->r.time.count;
    if (timed->passing)
        session_record_round(s, timed->id, &t->r);
    if (failed) {
        session_overturn(s, timed->on, timed->id, STATUS_PASS, &t->r);
    } else if (!timed->passing) {
        text warning = {0};
        text_printf(&warning, "timed in only %" PRId64 " of %" PRId64 " workers: %s", round,
                    MAX(s->settings->rounds, round + 1), trial_why_untimed(t));
        session_count_untimed(s, timed->k, timed->on, warning.data);
        s->lost = s->lost || !store_add_warning(s->db, timed->id, warning.data, &s->why_lost);
        text_free(&warning);
    }
    trial_free(t);
}

static bool is_due(const timed_result *r, int64_t round) {
    return r->passing && !r->settled && r->extra_rounds < round;
}

/* Times results [first, end), which share a case and a runner. */
static void time_again(session *s, size_t first, size_t end, int64_t round) {
    trial *trials = xcalloc(end - first, sizeof(trial));
    trial_list pending = {0};
    for (size_t nth = first; nth < end; nth++) {
        size_t i = round % 2 ? first + end - 1 - nth : nth; /* none always gets its buffers first */
        const timed_result *timed = &s->timed.items[i];
        trial *t = &trials[i - first];
        if (!is_due(timed, round))
            continue;
        *t = trial_new(s->settings, timed->on, s->w, &timed->item->c, timed->k);
        t->r.status = STATUS_PASS;
        t->verified = timed->verified;
        t->launch_ns = timed->launch_ns;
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

void session_time_round(session *s, int64_t round) {
    const timed_result *all = s->timed.items;
    const plan_item *selected = NULL;
    for (size_t i = 0; i < s->devices->runners.count; i++)
        runner_stop_all(s->devices->runners.items[i]);
    for (size_t first = 0, end = 1; first < s->timed.count && !session_should_stop(s);
         first = end++) {
        const plan_item *item = all[first].item;
        bool any_due = is_due(&all[first], round);
        for (; end < s->timed.count && all[end].item == item && all[end].on == all[first].on; end++)
            any_due |= is_due(&all[end], round);
        if (!any_due)
            continue;
        session_tell_progress(s, first, s->timed.count, &item->c);
        if (selected != item)
            workload_select(s->w, &item->c, &item->pins);
        selected = item;
        time_again(s, first, end, round);
    }
}

void session_repeat(session *s) {
    for (int64_t round = 1; round < s->settings->rounds; round++)
        session_time_round(s, round);
}
