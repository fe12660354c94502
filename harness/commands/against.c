#include "harness/commands/against.h"

#include "base/json.h"
#include "harness/load/earlier_reads.h"
#include "harness/load/kernel_load.h"
#include "harness/report/revision_notes.h"

#include <stdlib.h>

enum { LEAST_ROUNDS = 3, MOST_ROUNDS = 30 };

static bool check_request_fits(const run_request *request, tl_error *err) {
    if (!request->against)
        return (!request->gate.has_threshold && !request->gate.allow_missing) ||
               error_set(err, "%s needs --against REVISION",
                         request->gate.has_threshold ? "--threshold" : "--allow-missing");
    if (!request->what.kernels.files.count)
        return error_set(err, "--against needs a kernel's file");
    return !request->times.skipped || request->gate.counts ||
           error_set(err, "--against compares times, so leave out --no-time");
}

/* Kernels that stand together are timed together. */
static void insert_earlier(const earlier_versions *all, kernel_list *kernels) {
    kernel_list joined = {0};
    for (size_t i = 0; i < kernels->count; i++) {
        ARRAY_PUSH(&joined, kernels->items[i]);
        for (const lineage *line = all->lines.items; line < all->lines.items + all->lines.count;
             line++)
            if (line->current == kernels->items[i] && line->earlier)
                ARRAY_PUSH(&joined, line->earlier);
    }
    free(kernels->items);
    *kernels = joined;
}

bool against_prepare(execution *e, const run_request *request, kernel_list *kernels,
                     revision_gate *out, tl_error *err) {
    run_settings *settings = &e->settings;
    if (!check_request_fits(request, err) ||
        !request_threshold(&request->gate, &out->threshold, err))
        return false;
    if (!request->against)
        return true;
    const kernel_loader loader = {.pool = &e->out->pool,
                                  .overrides = &request->what.kernels.overrides};
    if (!earlier_load(&loader, request->against, &request->what.kernels.files, &e->named,
                      &out->versions, err))
        return error_prefix(err, "--against");
    insert_earlier(&out->versions, kernels);
    out->allow_missing = request->gate.allow_missing;
    settings->against = request->against;
    settings->rounds = MAX(settings->rounds, LEAST_ROUNDS);
    for (size_t i = 0; settings->shard.count && i < out->versions.checkouts.count; i++)
        digest_add_string(&settings->shard.set, out->versions.checkouts.items[i].commit);
    return true;
}

/* As the store has it, which keeps only valid UTF-8. */
static const char *stored_name(arena *pool, const kernel *k) {
    json_t *name = json_text(k->name);
    const char *stored = arena_string(pool, json_string_value(name));
    json_decref(name);
    return stored;
}

/* The stored results of both versions under today's name, with their samples. */
static pair_list load_pairs(arena *pool, const revision_gate *gate, session *s) {
    const stored_run *run = store_read_run(s->db, pool, s->run_id, &s->why_lost);
    result_list before = {0}, now = {0};
    s->lost |= !run;
    if (!run)
        return (pair_list){0};
    FOR_EACH (row, run->results) {
        FOR_EACH (line, gate->versions.lines) {
            const char *name = stored_name(pool, line.current);
            if (!line.earlier || (result_is_simulated(row) && !s->settings->counts) ||
                !(string_equal(row->kernel, name) ||
                  string_equal(row->kernel, stored_name(pool, line.earlier))))
                continue;
            stored_result *copy = record_copy(pool, &RESULT_TYPE, row);
            copy->kernel = name;
            s->lost |= !store_read_samples(s->db, pool, copy, &s->why_lost);
            result_list *side = result_is_current(row) ? &now : &before;
            ARENA_PUSH(pool, side, copy);
        }
    }
    return matching_pairs(pool, before, now);
}

static timed_result *find_timed(session *s, const stored_result *row) {
    for (size_t i = 0; i < s->timed.count; i++)
        if (s->timed.items[i].id == row->id && s->timed.items[i].passing)
            return &s->timed.items[i];
    return NULL;
}

/* Leaves only the open questions to the next round. False if there is none. */
static bool choose_open(const revision_gate *gate, session *s, pair_list pairs) {
    double risk = comparison_risk(pairs_count_timed(pairs));
    bool any = false;
    for (size_t i = 0; i < s->timed.count; i++)
        s->timed.items[i].settled = true;
    FOR_EACH (pair, pairs) {
        if (!pair_is_timed(pair))
            continue;
        timed_result *first = find_timed(s, pair.base), *second = find_timed(s, pair.newer);
        if (!first || !second ||
            paired_compare(pair.base, pair.newer, gate->threshold, risk).decided)
            continue;
        first->settled = second->settled = false;
        any = true;
    }
    return any;
}

static void note_reads(const earlier_versions *all, const lineage *line, note_kind uncompared,
                       session *s) {
    arena pool = {0};
    const kernel *k = line->current;
    earlier_reads reads = earlier_reads_survey(&pool, all, line);
    if (*reads.todays)
        session_note(s, NOTE_UNDECIDED, k, NULL,
                     "%s was not compared, for its version at %s reads today's %s; name that by a "
                     "relative path, or use an editable install",
                     k->name, all->revision, reads.todays);
    if (*reads.shared)
        session_note(s, uncompared, k, NULL,
                     "The comparison of %s does not cover %s, for git does not hold that as it was "
                     "at %s%s",
                     k->name, reads.shared, all->revision,
                     uncompared == NOTE_UNDECIDED
                         ? "; #include its sources, or give --allow-missing if it has not changed"
                         : "");
    if (reads.is_unwatched)
        session_note(
            s, uncompared, k, NULL,
            "%s was not compared, for this system does not let tlbench see which files its "
            "version at %s reads",
            k->name, all->revision);
    if (*reads.unused)
        session_note(s, NOTE_AGAINST, k, NULL,
                     "Both versions of %s seem to be the same code, so this does not cover what "
                     "has changed: %s",
                     k->name, reads.unused);
    arena_free(&pool);
}

static void note_files(const revision_gate *gate, session *s) {
    const earlier_versions *all = &gate->versions;
    note_kind uncompared = gate->allow_missing ? NOTE_AGAINST : NOTE_UNDECIDED;
    bool all_new = true;
    for (size_t i = 0; i < all->lines.count; i++)
        all_new &= !all->lines.items[i].earlier && !all->lines.items[i].trouble;
    for (size_t i = 0; i < all->checkouts.count; i++)
        session_note(s, NOTE_AGAINST, NULL, NULL,
                     "Against %s, commit %.12s, at a threshold of %g%%:", all->revision,
                     all->checkouts.items[i].commit, 100 * gate->threshold);
    FOR_EACH (name, all->vanished)
        session_note(s, uncompared, NULL, NULL, "%s was there at %s, but is gone or renamed", name,
                     all->revision);
    for (const lineage *line = all->lines.items; line < all->lines.items + all->lines.count;
         line++) {
        const kernel *k = line->current;
        if (line->trouble)
            session_note(s, uncompared, k, NULL,
                         "%s was not compared, for its version at %s cannot be used: %s", k->name,
                         all->revision, line->trouble);
        else if (!line->earlier)
            session_note(s, all_new ? uncompared : NOTE_AGAINST, k, NULL,
                         "%s was not compared, for it is new since %s%s", k->name, all->revision,
                         all_new && !gate->allow_missing ? "; --allow-missing lets that pass" : "");
        else
            note_reads(all, line, uncompared, s);
    }
}

void against_decide(const revision_gate *gate, session *s) {
    arena pool = {0};
    pair_list pairs = load_pairs(&pool, gate, s);
    for (int64_t round = s->settings->rounds;
         round < MOST_ROUNDS && !session_should_stop(s) && choose_open(gate, s, pairs); round++) {
        session_time_round(s, round);
        arena_free(&pool);
        pairs = load_pairs(&pool, gate, s);
    }
    for (size_t i = 0; i < s->devices->runners.count; i++) /* each logs what it has loaded */
        runner_stop_all(s->devices->runners.items[i]);
    note_files(gate, s);
    const comparison_rules rules = {.threshold = gate->threshold,
                                    .allow_missing = gate->allow_missing,
                                    .counts = s->settings->counts};
    revision_verdicts verdicts = revisions_judge(&pool, pairs, &rules);
    note_list notes = revision_notes(&pool, &verdicts, gate->versions.revision);
    FOR_EACH (note, notes)
        session_add_note(s, *note);
    arena_free(&pool);
}
