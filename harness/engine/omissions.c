/* What the user asked for and did not get. See "Skips" in docs/checking.md. */
#include "harness/engine/session.h"

#include "base/file.h"
#include "base/numbering.h"

#include <stdlib.h>
#include <string.h>

/* A part of a run's results. What is left out does not narrow it. */
typedef struct {
    const kernel *k;     /* with its variants */
    const char *builtin; /* as --kernel names it */
    const char *place;   /* a backend or a device */
    bool sanitized;
    bool (*counts)(const run_settings *settings, const kernel *k);
    unsigned dtypes, patterns; /* these count only for the kernels that the command is about */
} subject;

static const char NO_CASE[] = "there was no case for it";

static bool is_at(const runner *on, const char *place) {
    return string_equal(place, on->id) || string_equal(place, on->info.backend);
}

static bool is_called(const kernel *k, const char *name) {
    return string_equal(name, k->name) || string_equal(name, path_name(k->name));
}

static bool has_record(const session *s, subject wanted, const kernel_record *t) {
    return (!wanted.k || t->k == wanted.k || t->k->origin == wanted.k) &&
           (!wanted.builtin || is_called(t->k, wanted.builtin)) &&
           (!wanted.counts || wanted.counts(s->settings, t->k)) &&
           (!wanted.sanitized || t->on->tool) && (!wanted.place || is_at(t->on, wanted.place)) &&
           (!(wanted.dtypes | wanted.patterns) || settings_concern(s->settings, t->k));
}

static bool has_case(subject wanted, const test_case *c) {
    return (!wanted.dtypes || wanted.dtypes >> c->dtype & 1) &&
           (!wanted.patterns || wanted.patterns >> c->pattern & 1);
}

/* NULL if the subject ran a case; else why not, as far as is known. */
static const char *why_never_ran(const session *s, subject wanted, const char *otherwise) {
    for (size_t i = s->records.count; i-- > 0;) {
        const kernel_record *t = s->records.items[i];
        if (!has_record(s, wanted, t))
            continue;
        for (size_t j = 0; j < t->judged.count; j++)
            if (has_case(wanted, t->judged.items[j].c))
                return NULL;
        for (size_t j = t->skips.count; j-- > 0;)
            if (has_case(wanted, t->skips.items[j].result.c))
                otherwise = t->skips.items[j].reason;
    }
    return otherwise;
}

static bool is_absent(const device_set *f, const char *place) {
    for (size_t i = 0; i < f->absent.count; i++)
        if (f->absent.items[i].matters && string_starts_with(place, f->absent.items[i].name))
            return true;
    return false;
}

static bool can_build_any(const device_set *f, const char *place, const kernel_list *kernels) {
    for (size_t i = 0; i < f->runners.count; i++)
        for (size_t j = 0; j < kernels->count; j++)
            if (is_at(f->runners.items[i], place) &&
                kernel_runs_on(kernels->items[j], &f->runners.items[i]->info))
                return true;
    return false;
}

/* Whether --kernel or --baselines has asked for it. */
static bool is_chosen_rival(const run_settings *settings, const kernel *k) {
    bool found = k->baseline;
    for (size_t i = 0; i < settings->named.builtins.count; i++)
        found |= is_called(k, settings->named.builtins.items[i]);
    return found;
}

/* Reports give speed-ups over the cpu backend, which is reason enough to name it. */
static bool is_yardstick(const device_set *f, const char *place) {
    for (size_t i = 0; i < f->runners.count; i++)
        if (is_at(f->runners.items[i], place) && is_at(f->runners.items[i], "cpu"))
            return true;
    return false;
}

/* Built-in kernels that merely run beside the user's do not make a place good. */
static void note_idle_place(session *s, const char *place, const kernel_list *named) {
    static const char NO_KERNEL[] = "no kernel had a case for it";
    subject wanted = {.place = place, .counts = settings_concern};
    const char *why = NO_KERNEL;
    if (named->count && !can_build_any(s->devices, place, named)) {
        wanted.counts = is_yardstick(s->devices, place) ? NULL : is_chosen_rival;
        why = s->settings->kind == RUN_KIND_RUN
                  ? "it can build none of the kernels that were named; to time built-in kernels "
                    "there, ask for them with --kernel or --baselines"
                  : "it can build none of the kernels that were named";
    }
    why = why_never_ran(s, wanted, why);
    if (why && !is_absent(s->devices, place))
        session_note_idle(s, NULL, place, why, why == NO_KERNEL);
}

/* Cases that could not have failed prove nothing. */
static bool ran_gating_case(const session *s, const kernel *k) {
    for (size_t i = 0; i < s->records.count; i++) {
        const kernel_record *t = s->records.items[i];
        for (size_t j = 0; has_record(s, (subject){.k = k}, t) && j < t->judged.count; j++)
            if (status_is_failure(t->judged.items[j].status) ||
                settings_gate(s->settings, t->k, t->judged.items[j].c))
                return true;
    }
    return false;
}

/* True if the kernel never ran. */
static bool note_idle_kernel(session *s, const kernel *k) {
    bool has_device = false;
    for (size_t j = 0; j < s->devices->runners.count; j++)
        has_device |= kernel_runs_on(k, &s->devices->runners.items[j]->info);
    const char *why = why_never_ran(
        s, (subject){.k = k},
        has_device ? NO_CASE
        : k->source.language == LANGUAGE_METAL
            ? "Metal runs only on the simulator, which needs clang and gives no times"
        : k->source.language == LANGUAGE_SYCL ? "SYCL needs one of Intel's OpenCL devices; "
                                                "`tlbench-install sycl` installs the one for CPUs"
                                              : "no device at hand can build it");
    if (why) {
        session_note_idle(s, k, k->name, why, why == NO_CASE);
        return true;
    }
    if (!s->settings->shard.count && !ran_gating_case(s, k))
        session_note(s, NOTE_PROBLEM, k, NULL, "%s was judged on advisory patterns only", k->name);
    if (s->settings->sanitize && (why = why_never_ran(s, (subject){.k = k, .sanitized = true},
                                                      "none is installed for its devices")))
        session_note(s, NOTE_PROBLEM, k, NULL, "%s never ran under a sanitizer: %s", k->name, why);
    return false;
}

static void note_if_idle(session *s, subject wanted, const char *name) {
    const char *why = why_never_ran(s, wanted, NO_CASE);
    if (why)
        session_note_idle(s, NULL, name, why, why == NO_CASE);
}

static void note_idle_names(session *s) {
    const named_things *named = &s->settings->named;
    for (unsigned left = named->dtypes; left; left &= left - 1)
        note_if_idle(s, (subject){.dtypes = left & -left}, DTYPES[__builtin_ctz(left)].name);
    for (unsigned left = named->patterns; left; left &= left - 1)
        note_if_idle(s, (subject){.patterns = left & -left}, PATTERN_NAMES[__builtin_ctz(left)]);
    for (size_t i = 0; i < named->builtins.count; i++)
        if (!string_equal(named->builtins.items[i], "none"))
            note_if_idle(s, (subject){.builtin = named->builtins.items[i]},
                         named->builtins.items[i]);
}

/* Whether the kernel's header claims a case that was skipped, and nothing lets it off. */
static bool is_owed(const judged_case *skip) {
    const test_case *c = skip->c;
    if (skip->cause.kind == CAUSE_LARGE)
        return c->source == CASE_WRITTEN && !c->options.large;
    if (skip->cause.kind == CAUSE_TOO_WEAK)
        return c->source != CASE_SUPPLIED;
    return skip->cause.kind != CAUSE_REQUIRE && skip->cause.kind != CAUSE_ADVISORY &&
           skip->cause.kind != CAUSE_DROPPED && skip->cause.kind != CAUSE_MEMORY &&
           skip->cause.kind != CAUSE_FICKLE && skip->cause.kind != CAUSE_UNFIT;
}

/* What a case stands for: itself; or if it was generated, its dtype and any pattern that was named.
 */
static const char *claim_of(const session *s, const test_case *c, arena *pool) {
    const char *type = DTYPES[c->dtype].name, *pattern = PATTERN_NAMES[c->pattern];
    if (c->source != CASE_GENERATED)
        return arena_string(pool, digest_hex(case_digest(c)).hex);
    return s->settings->named.patterns ? arena_format(pool, "%s with the pattern %s", type, pattern)
                                       : type;
}

/* False if it was settled before. */
static bool settle(numbering *settled, const char *claim) {
    size_t known = settled->count;
    return numbering_add(settled, claim, strlen(claim)) == known;
}

/* The claims that the kernel has met there. */
static numbering met_claims(const session *s, subject wanted, arena *pool) {
    numbering met = {0};
    for (size_t i = 0; i < s->records.count; i++) {
        const kernel_record *t = s->records.items[i];
        for (size_t j = 0; has_record(s, wanted, t) && j < t->judged.count; j++) {
            const test_case *c = t->judged.items[j].c;
            if (c->source != CASE_GENERATED || settings_gate(s->settings, t->k, c))
                settle(&met, claim_of(s, c, pool));
        }
    }
    return met;
}

static void note_unmet(session *s, subject wanted, const kernel_record *t, const skipped_case *skip,
                       const char *claim) {
    const test_case *c = skip->result.c;
    text what = {0};
    if (c->source == CASE_GENERATED) {
        text_printf(&what, "any case in %s", claim);
    } else {
        text_printf(&what, "%s ", DTYPES[c->dtype].name);
        case_format_params(c, ",", &what);
        text_printf(&what, " %s", PATTERN_NAMES[c->pattern]);
    }
    session_note(s, NOTE_PROBLEM, wanted.k, NULL,
                 "%s was not judged on %s, which its header claims: on %s, %s", wanted.k->name,
                 what.data, t->on->id, skip->reason);
    text_free(&what);
}

/* A claim is met if any of the subject's devices has judged it. */
static void note_unmet_claims(session *s, subject wanted) {
    enum { MOST_NOTES = 5 };
    arena pool = {0};
    numbering settled = met_claims(s, wanted, &pool);
    size_t unmet = 0;
    for (size_t i = 0; i < s->records.count; i++) {
        const kernel_record *t = s->records.items[i];
        for (size_t j = 0; has_record(s, wanted, t) && !t->on->tool && j < t->skips.count; j++) {
            const skipped_case *skip = &t->skips.items[j];
            const char *claim = claim_of(s, skip->result.c, &pool);
            if (!is_owed(&skip->result) || !settle(&settled, claim))
                continue;
            if (unmet++ < MOST_NOTES)
                note_unmet(s, wanted, t, skip, claim);
        }
    }
    if (unmet > MOST_NOTES)
        session_note(s, NOTE_PROBLEM, wanted.k, NULL, "nor was %s judged on %zu more",
                     wanted.k->name, unmet - MOST_NOTES);
    numbering_free(&settled);
    arena_free(&pool);
}

/* A built-in kernel may skip cases, but not for this reason one that the user wrote. */
static void note_watchdog_skips(session *s, const kernel_record *t) {
    if (!t->k->builtin || t->on->tool ||
        !(settings_concern(s->settings, t->k) ||
          (!t->k->baseline && is_chosen_rival(s->settings, t->k))))
        return;
    for (const skipped_case *skip = t->skips.items; skip < t->skips.items + t->skips.count; skip++)
        if (skip->result.cause.kind == CAUSE_WATCHDOG && skip->result.c->source == CASE_WRITTEN)
            note_unmet(s, (subject){.k = t->k}, t, skip, NULL);
}

static void note_lack_of_memory(session *s, const kernel_record *t) {
    const char *why = NULL;
    size_t count = 0;
    for (size_t i = 0; i < t->skips.count; i++)
        if (t->skips.items[i].result.cause.kind == CAUSE_MEMORY && !count++)
            why = t->skips.items[i].reason;
    if (why)
        session_note(s, NOTE_PROBLEM, t->k, NULL,
                     "tlbench lacked memory for %zu case%s of %s on %s: %s", count,
                     count == 1 ? "" : "s", t->k->name, t->on->id, why);
}

/* The gate judges an earlier version, and tune its own candidates. */
static void note_lack_of_times(session *s, const kernel_record *t) {
    const kernel *k = t->k;
    if (t->untimed && !k->builtin && !k->revision && (!k->origin || k->tuned_from))
        session_note(s, NOTE_PROBLEM, k, NULL, "%s could not be timed in %zu case%s on %s: %s",
                     k->name, t->untimed, t->untimed == 1 ? "" : "s", t->on->id, t->why_untimed);
}

void session_note_omissions(session *s, const device_choice *choice, const kernel_list *named) {
    string_list places = {0};
    for (size_t i = 0; i < choice->backends.count; i++)
        ARRAY_PUSH(&places, choice->backends.items[i]);
    for (size_t i = 0; i < choice->devices.count; i++)
        ARRAY_PUSH(&places, choice->devices.items[i]);
    for (size_t i = 0; i < s->records.count; i++) {
        note_lack_of_memory(s, s->records.items[i]);
        note_lack_of_times(s, s->records.items[i]);
        note_watchdog_skips(s, s->records.items[i]);
        session_note_declines(s, s->records.items[i]);
    }
    for (size_t i = 0; i < places.count; i++)
        note_idle_place(s, places.items[i], named);
    for (size_t i = 0; i < named->count; i++) {
        const kernel *k = named->items[i];
        bool is_idle = note_idle_kernel(s, k);
        /* A shard's idle kernel may be made good by another shard, but none of its cases is. */
        if (k->builtin || (is_idle && !s->settings->shard.count))
            continue;
        for (size_t j = 0; j < MAX(places.count, 1); j++)
            note_unmet_claims(s, (subject){.k = k, .place = places.count ? places.items[j] : NULL});
    }
    if (s->settings->shard.count || (!s->noted.incomplete && s->passed + s->failed))
        note_idle_names(s);
    free(places.items);
}
