/* Ending a run: its last notes, and its exit code. */
#include "harness/engine/session.h"

#include <inttypes.h>

static bool has_failure_that_counts(const session *s) {
    size_t passed_over = 0;
    FOR_EACH (history, s->records)
        passed_over += history->is_passed_over ? history->failures : 0;
    return s->failed > passed_over;
}

static void tell_pool_figures(const session *s) {
    const device_set *f = s->devices;
    text lines = {0};
    for (size_t i = 0; i < f->runners.count; i++) {
        runner *on = f->runners.items[i];
        pool_figures figures;
        tl_error ignored;
        if (on->opened &&
            runner_call(on, REQUEST_POOL, "", 0, 60, &figures, sizeof(figures), &ignored))
            text_printf(&lines,
                        "%s: buffer pool: %" PRId64 " requests, %" PRId64 " reused, %" PRId64
                        " allocations, peak %.1f MiB\n",
                        on->id, figures.requests, figures.requests - figures.allocations,
                        figures.allocations, (double)figures.peak_bytes / (1 << 20));
    }
    session_tell_detail(s, &lines);
    text_free(&lines);
}

int session_finish(session *s, const device_choice *choice, const kernel_list *named) {
    const command_listener *listener = &s->settings->listener;
    if (listener->progress)
        listener->progress(listener->context, NULL);
    if (s->settings->verbose)
        tell_pool_figures(s);
    for (size_t i = 0; i < s->devices->absent.count; i++) {
        const absence *a = &s->devices->absent.items[i];
        session_note(s, a->matters ? NOTE_PROBLEM : NOTE_UNAVAILABLE, NULL, NULL, "%s %s: %s",
                     a->name, a->why.kind == ERROR_UNAVAILABLE ? "is unavailable" : "does not work",
                     a->why.message);
    }
    if (!session_should_stop(s))
        session_note_omissions(s, choice, named);
    if (!s->passed && !s->failed && !s->noted.incomplete)
        session_add_note(s, note_nothing_ran());
    objections found = s->noted;
    found.failed = has_failure_that_counts(s);
    int code = verdict_exit_code(found);
    s->lost = s->lost || !store_finish_run(s->db, s->run_id, code, &s->why_lost);
    return s->lost ? EXIT_NOT_RUN : code;
}
