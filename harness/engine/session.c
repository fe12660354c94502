#include "harness/engine/session.h"

#include "base/cache.h"
#include "base/file.h"
#include "base/host.h"
#include "harness/analysis/times.h"
#include "harness/engine/run_start.h"
#include "harness/load/earlier.h"
#include "harness/store/stored_result.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool session_open(session *s, const run_settings *settings, device_set *devices, tl_error *err) {
    arena pool = {0};
    *s = (session){.settings = settings, .devices = devices, .lock = PTHREAD_MUTEX_INITIALIZER};
    workload_init(&s->workloads[0]);
    workload_init(&s->workloads[1]);
    s->w = &s->workloads[0];
    if (!calm_begin(&s->calm, err))
        return false;
    bool ok = (s->db = store_open_for_writing(settings->database, err));
    if (ok && settings->resumes)
        ok = store_reopen_run(s->db, settings->plan_hash, host_process(&pool), &s->resumed_id,
                              &s->run_id, err);
    if (ok && !s->resumed_id)
        ok = store_begin_run(s->db, run_start_describe(&pool, settings, devices), &s->run_id, err);
    arena_free(&pool);
    const shard *part = &settings->shard;
    if (ok && part->count)
        session_note(s, NOTE_SHARDS, NULL, NULL,
                     "Shard %" PRId64 " of %" PRId64 ": %zu of %zu cases", part->number,
                     part->count, part->cases, part->all_cases);
    for (size_t i = 0; ok && i < settings->uncovered.count; i++)
        session_note(s, NOTE_UNCOVERED, NULL, NULL, "%s", settings->uncovered.items[i]);
    return ok || error_prefix(err, "cannot store results");
}

void session_close(session *s) {
    for (size_t i = 0; i < s->records.count; i++) {
        free(s->records.items[i]->judged.items);
        free(s->records.items[i]->skips.items);
        free(s->records.items[i]->efforts.items);
        free(s->records.items[i]);
    }
    free(s->records.items);
    free(s->timed.items);
    free(s->done);
    arena_free(&s->reasons);
    workload_free(&s->workloads[0]);
    workload_free(&s->workloads[1]);
    store_close(s->db);
}

kernel_record *session_record_of(session *s, const kernel *k, runner *on) {
    kernel_record *found = NULL;
    on = runner_of_device(on);
    pthread_mutex_lock(&s->lock);
    for (size_t i = 0; i < s->records.count && !found; i++)
        if (s->records.items[i]->k == k && s->records.items[i]->on == on)
            found = s->records.items[i];
    if (!found) {
        found = xmalloc(sizeof(*found));
        *found = (kernel_record){.k = k, .on = on};
        ARRAY_PUSH(&s->records, found);
    }
    pthread_mutex_unlock(&s->lock);
    return found;
}

bool session_should_stop(session *s) {
    pthread_mutex_lock(&s->lock);
    bool stop = s->lost || s->halted || (s->settings->fail_fast && s->failed);
    pthread_mutex_unlock(&s->lock);
    return stop;
}

void session_tell_progress(const session *s, size_t done, size_t total, const test_case *next) {
    const command_listener *listener = &s->settings->listener;
    if (listener->progress)
        listener->progress(listener->context, &(run_progress){done, total, s->failed, next});
}

void session_tell_detail(const session *s, const text *lines) {
    const command_listener *listener = &s->settings->listener;
    if (listener->detail)
        listener->detail(listener->context, text_string(lines));
}

static void tell_result(const session *s, const trial *t) {
    text lines = {0};
    text_printf(&lines, "%s%-11s %s %s %s ", text_string(&t->on->worker.output),
                STATUS_NAMES[t->r.status], t->on->id, t->r.k->name, DTYPES[t->r.c->dtype].name);
    case_format_params(t->r.c, ",", &lines);
    text_printf(&lines, " %s%s%s\n", PATTERN_NAMES[t->r.c->pattern], t->r.reason.length ? ": " : "",
                text_string(&t->r.reason));
    if (t->simulation.first_steps)
        text_printf(&lines,
                    "%11s %" PRIu64 " steps; the first launch took %" PRIu64 ", and ran %" PRIu64
                    " instructions of threads in %.3f ms\n",
                    "", t->simulation.steps, t->simulation.first_steps, t->simulation.thread_steps,
                    t->simulation.running_ns / 1e6);
    session_tell_detail(s, &lines);
    text_clear(&t->on->worker.output);
    text_free(&lines);
}

void session_count(session *s, kernel_record *history, judged_case entry) {
    s->passed += entry.status == STATUS_PASS;
    s->failed += status_is_failure(entry.status);
    history->failures += status_is_failure(entry.status);
    history->crashes += entry.status == STATUS_CRASH;
    history->timeouts += entry.status == STATUS_TIMEOUT;
    if (entry.status != STATUS_SKIP)
        ARRAY_PUSH(&history->judged, entry);
}

void session_count_untimed(session *s, const kernel *k, runner *on, const char *why) {
    kernel_record *history = session_record_of(s, k, on);
    if (!history->untimed++)
        history->why_untimed = arena_string(&s->reasons, why);
}

void session_overturn(session *s, runner *on, int64_t id, result_status was, const result *now) {
    kernel_record *history = session_record_of(s, now->k, on);
    s->lost = s->lost || !store_overturn(s->db, id, now, &s->why_lost);
    s->passed -= was == STATUS_PASS;
    s->failed = s->failed + status_is_failure(now->status) - status_is_failure(was);
    history->failures = history->failures + status_is_failure(now->status) - status_is_failure(was);
}

void session_fail_skip(session *s, kernel_record *history, int64_t id, const result *now,
                       const test_case *c) {
    s->lost = s->lost || !store_overturn(s->db, id, now, &s->why_lost) ||
              !store_set_smallest(s->db, id, now, "", &s->why_lost);
    session_count(s, history,
                  (judged_case){.c = c, .id = id, .status = now->status, .cause = now->cause});
}

/* One sum, or a few, cannot show that it was cut off, but many cases together can. */
void session_pool_bias(kernel_record *history, trial *t) {
    text reason = {0};
    t->is_pooled = t->r.status == STATUS_PASS &&
                   bias_streak_add(&history->streaks[t->r.c->dtype], &t->bias, &reason);
    if (t->is_pooled)
        result_set(&t->r, STATUS_FAIL, CAUSE_BIASED,
                   "%s; if that is meant, say 'precision: truncating'", reason.data);
    text_free(&reason);
}

void session_pass_over(session *s, const kernel *k, runner *on) {
    session_record_of(s, k, on)->is_passed_over = true;
}

int64_t session_take_position(session *s) {
    return s->positions++;
}

/* Compilers fail on a full disk in many ways, and none is the kernel's fault. */
static bool check_scratch_space(const result *r, tl_error *err) {
    if (r->status != STATUS_BUILD_ERROR && r->status != STATUS_CRASH)
        return true;
    arena pool = {0};
    const char *const folders[] = {folder_for_temporaries(), cache_root(&pool)};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(folders); i++)
        ok = !folders[i] || !folder_is_full(folders[i]) ||
             error_set(err, "the disk of %s is full, which may be why %s failed: %s", folders[i],
                       r->k->name, text_string(&r->reason));
    arena_free(&pool);
    return ok;
}

static bool add_result(session *s, const result *r, int64_t *id) {
    arena pool = {0};
    stored_result *row = stored_result_of(&pool, r);
    if (r->time.count)
        times_add_round(&pool, row, r);
    bool ok = store_add_result(s->db, s->run_id, row, stored_device_of(&pool, r), id, &s->why_lost);
    arena_free(&pool);
    return ok;
}

void session_record_round(session *s, int64_t id, const result *r) {
    arena pool = {0};
    stored_result *row = s->lost ? NULL : store_read_timed_result(s->db, &pool, id, &s->why_lost);
    if (row)
        times_add_round(&pool, row, r);
    s->lost = !row || !store_add_round(s->db, row, &s->why_lost);
    arena_free(&pool);
}

int64_t session_record(session *s, trial *t) {
    const result *r = &t->r;
    kernel_record *history = session_record_of(s, r->k, t->on);
    if (r->k->revision) { /* so that it is dropped like any other */
        history->crashes += r->status == STATUS_CRASH;
        history->timeouts += r->status == STATUS_TIMEOUT;
        earlier_excuse(&t->r);
    }
    judged_case entry = {.c = r->c, .status = r->status};
    t->r.shard = s->settings->shard.number;
    if (status_is_failure(r->status) || r->cause.kind == CAUSE_ADVISORY)
        session_set_reproduce(s, t);
    pthread_mutex_lock(&s->lock);
    s->lost = s->lost || !check_scratch_space(r, &s->why_lost) || !add_result(s, r, &entry.id);
    entry.cause = r->cause;
    if (!s->lost)
        session_count(s, history, entry);
    if (r->status == STATUS_SKIP)
        ARRAY_PUSH(&history->skips,
                   (skipped_case){entry, arena_string(&s->reasons, text_string(&r->reason))});
    if (s->settings->verbose && !s->lost)
        tell_result(s, t);
    pthread_mutex_unlock(&s->lock);
    return entry.id;
}

void session_add_note(session *s, run_note note) {
    objections_add_note(&s->noted, note.kind);
    s->lost = s->lost || !store_add_note(s->db, s->run_id, &note, &s->why_lost);
}

void session_note(session *s, note_kind kind, const kernel *k, const runner *on, const char *format,
                  ...) {
    char note[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(note, sizeof(note), format, args);
    va_end(args);
    session_add_note(s, (run_note){.kind = kind,
                                   .kernel = k ? k->name : NULL,
                                   .device = on ? on->id : NULL,
                                   .text = note});
}

void session_note_idle(session *s, const kernel *k, const char *subject, const char *why,
                       bool lacked_cases) {
    text note = {0};
    bool is_left_to_merge = lacked_cases && s->settings->shard.count;
    text_printf(&note, "%s never ran a case: %s", subject, why);
    session_add_note(s, (run_note){.kind = is_left_to_merge ? NOTE_IDLE : NOTE_PROBLEM,
                                   .kernel = k ? k->name : NULL,
                                   .device = k ? NULL : subject,
                                   .text = note.data,
                                   .missed = MISSED_SUBJECT});
    text_free(&note);
}
