#include "harness/commands/against.h"

#include "harness/load/earlier_reads.h"
#include "harness/load/kernel_load.h"
#include "harness/report/comparison.h"
#include "harness/report/matching.h"
#include "harness/report/paired.h"
#include "harness/report/results.h"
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
    return !request->times.skipped ||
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
    if (!earlier_load(&loader, request->against, &e->named, &out->versions, err))
        return error_prefix(err, "--against");
    insert_earlier(&out->versions, kernels);
    out->allow_missing = request->gate.allow_missing;
    settings->against = request->against;
    settings->rounds = MAX(settings->rounds, LEAST_ROUNDS);
    for (size_t i = 0; settings->shard.count && i < out->versions.checkouts.count; i++)
        digest_add_string(&settings->shard.set, out->versions.checkouts.items[i].commit);
    return true;
}

static void add_row(session *s, json_t *rows, json_t *row, const lineage *line) {
    json_t *copy = json_copy(row),
           *samples = store_load_samples(s->db, json_get_integer(row, "id"), &s->why_lost);
    s->lost |= !samples;
    json_object_update_new(
        copy, json_pack("{so? so}", "samples", samples, "kernel", json_text(line->current->name)));
    json_array_append_new(rows, copy);
}

static bool is_of(const json_t *row, const kernel *k) {
    json_t *name = json_text(k->name);
    bool same = json_equal(json_object_get(row, "kernel"), name);
    json_decref(name);
    return same;
}

/* The stored results of both versions, as matching_pairs gives them, with their samples. */
static json_t *load_pairs(const revision_gate *gate, session *s) {
    json_t *document = store_load_run(s->db, s->run_id, &s->why_lost), *before = json_array(),
           *now = json_array(), *row;
    const earlier_versions *all = &gate->versions;
    size_t i;
    s->lost |= !document;
    json_array_foreach (json_object_get(document, "results"), i, row)
        for (const lineage *line = all->lines.items; line < all->lines.items + all->lines.count;
             line++)
            if (line->earlier && (is_of(row, line->current) || is_of(row, line->earlier)))
                add_row(s, json_result_is_current(row) ? now : before, row, line);
    json_t *pairs = matching_pairs(before, now);
    json_decref(now);
    json_decref(before);
    json_decref(document);
    return pairs;
}

static timed_result *find_timed(session *s, const json_t *row) {
    for (size_t i = 0; i < s->timed.count; i++)
        if (s->timed.items[i].id == json_get_integer(row, "id") && s->timed.items[i].passing)
            return &s->timed.items[i];
    return NULL;
}

/* Leaves only the open questions to the next round. False if there is none. */
static bool choose_open(const revision_gate *gate, session *s, const json_t *pairs) {
    double risk = comparison_risk(results_count(pairs, revision_pair_is_timed));
    bool any = false;
    for (size_t i = 0; i < s->timed.count; i++)
        s->timed.items[i].settled = true;
    for (size_t i = 0; i < json_array_size(pairs); i++) {
        const json_t *pair = json_array_get(pairs, i), *base = json_object_get(pair, "base"),
                     *newer = json_object_get(pair, "new");
        timed_result *first = find_timed(s, base), *second = find_timed(s, newer);
        if (!revision_pair_is_timed(pair) || !first || !second ||
            paired_compare(base, newer, gate->threshold, risk).decided)
            continue;
        first->settled = second->settled = false;
        any = true;
    }
    return any;
}

static void note_reads(const earlier_versions *all, const lineage *line, session *s) {
    arena pool = {0};
    const kernel *k = line->current;
    earlier_reads reads = earlier_reads_survey(&pool, all, line);
    if (*reads.todays)
        session_note(s, NOTE_UNDECIDED, k, NULL,
                     "%s was not compared, for its version at %s reads today's %s; name that by a "
                     "relative path",
                     k->name, all->revision, reads.todays);
    if (*reads.shared)
        session_note(s, NOTE_AGAINST, k, NULL,
                     "Not covered: both versions of %s use today's %s, which git does not hold",
                     k->name, reads.shared);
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
            note_reads(all, line, s);
    }
}

void against_decide(const revision_gate *gate, session *s) {
    json_t *pairs = load_pairs(gate, s);
    for (int64_t round = s->settings->rounds;
         round < MOST_ROUNDS && !session_should_stop(s) && choose_open(gate, s, pairs); round++) {
        session_time_round(s, round);
        json_decref(pairs);
        pairs = load_pairs(gate, s);
    }
    for (size_t i = 0; i < s->devices->runners.count; i++) /* each logs what it has loaded */
        runner_stop_all(s->devices->runners.items[i]);
    note_files(gate, s);
    const comparison_rules rules = {.threshold = gate->threshold,
                                    .allow_missing = gate->allow_missing};
    json_t *notes = revision_notes(pairs, gate->versions.revision, &rules), *note;
    size_t i;
    const string_list kinds = {.items = (const char **)NOTE_KIND_NAMES, .count = NOTE_KIND_COUNT};
    json_array_foreach (notes, i, note)
        session_note_at(s, (note_kind)string_list_find(&kinds, json_get_text(note, "kind")),
                        json_string_value(json_object_get(note, "kernel")),
                        json_string_value(json_object_get(note, "device")),
                        json_get_text(note, "text"));
    json_decref(notes);
    json_decref(pairs);
}
