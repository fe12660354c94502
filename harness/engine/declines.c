/* A host function may decline a shape. One that declines by its inputs' values escapes the very
 * cases that would show it wrong. */
#include "harness/engine/session.h"

static bool is_declined(const kernel_record *t, const judged_case *skip) {
    return !t->k->builtin && !t->k->revision && !t->on->tool &&
           language_is_host(t->k->source.language) && skip->cause.kind == CAUSE_LIMIT;
}

static digest digest_without_values(const test_case *c) {
    test_case bare = *c;
    bare.pattern = 0;
    bare.seed = 0;
    return case_digest(&bare);
}

typedef bool likeness(const test_case *a, const test_case *b);

static bool has_same_dtype(const test_case *a, const test_case *b) {
    return a->op == b->op && a->dtype == b->dtype;
}

static bool has_same_pattern(const test_case *a, const test_case *b) {
    return has_same_dtype(a, b) && a->pattern == b->pattern;
}

static bool has_same_shape(const test_case *a, const test_case *b) {
    return has_same_dtype(a, b) && a->elements == b->elements &&
           digest_equal(digest_without_values(a), digest_without_values(b));
}

static bool has_same_options(const test_case *a, const test_case *b) {
    for (unsigned left = a->op->options; left && a->op == b->op; left &= left - 1) {
        int option = __builtin_ctz(left);
        if (number_value(a->params[option]) != number_value(b->params[option]))
            return false;
    }
    return has_same_dtype(a, b);
}

/* A case that the kernel took, and that is like `c`; or NULL. */
static const test_case *find_taken(const kernel_record *t, const test_case *c, likeness *is_like) {
    for (size_t i = 0; i < t->judged.count; i++)
        if (is_like(t->judged.items[i].c, c))
            return t->judged.items[i].c;
    for (size_t i = 0; i < t->skips.count; i++) {
        const judged_case *skip = &t->skips.items[i].result;
        if ((skip->cause.kind == CAUSE_TOO_WEAK || skip->cause.kind == CAUSE_ADVISORY) &&
            is_like(skip->c, c))
            return skip->c;
    }
    return NULL;
}

static void plan_with_pattern(plan *p, const kernel_record *t, test_case c, op_pattern pattern) {
    tl_error ignored; /* the shape was planned once before */
    c.pattern = pattern;
    if (case_complete(&c, &ignored))
        plan_add(p, &c, t->k, t->on, &ignored);
}

void session_plan_for_declines(const session *s, plan *p) {
    for (size_t i = 0; i < s->records.count; i++) {
        const kernel_record *t = s->records.items[i];
        for (size_t j = 0; j < t->skips.count; j++) {
            const test_case *c = t->skips.items[j].result.c, *taken = NULL;
            if (!is_declined(t, &t->skips.items[j].result) ||
                !(taken = find_taken(t, c, has_same_dtype)))
                continue;
            if (!find_taken(t, c, has_same_shape))
                plan_with_pattern(p, t, *c, taken->pattern);
            if (!find_taken(t, c, has_same_pattern))
                plan_with_pattern(p, t, *taken, c->pattern);
        }
    }
}

/* What shows that the skip was not for its shape; or NULL. */
static const char *find_evidence(const session *s, const kernel_record *t,
                                 const judged_case *skip) {
    const test_case *c = skip->c;
    if (skip->cause.kind == CAUSE_FICKLE)
        return t->k->revision ? NULL : "";
    if (!is_declined(t, skip))
        return NULL;
    if (find_taken(t, c, has_same_shape))
        return "it takes that shape with other values, and declines these: ";
    bool lacks_pattern = c->source == CASE_GENERATED && settings_gate(s->settings, t->k, c) &&
                         find_taken(t, c, has_same_dtype) && !find_taken(t, c, has_same_pattern);
    return lacks_pattern ? "it declines every case with that pattern: " : NULL;
}

/* An answer to a problem owes every option. Its worker declines the varied weights where it cannot
 * give them to the answer, and the other cases do not show that the answer heeds its weights. */
static bool lacks_an_option(const kernel_record *t, const judged_case *skip) {
    return op_is_problem(skip->c->op) && is_declined(t, skip) &&
           find_taken(t, skip->c, has_same_dtype) && !find_taken(t, skip->c, has_same_options);
}

void session_note_declines(session *s, const kernel_record *t) {
    for (const skipped_case *skip = t->skips.items; skip < t->skips.items + t->skips.count;
         skip++) {
        const test_case *c = skip->result.c;
        if (lacks_an_option(t, &skip->result)) {
            session_note(s, NOTE_PROBLEM, t->k, NULL, "%s is only partly judged on %s: %s",
                         t->k->name, t->on->id, skip->reason);
            return;
        }
        const char *evidence = find_evidence(s, t, &skip->result);
        if (!evidence)
            continue;
        text shape = {0};
        case_format_params(c, ",", &shape);
        session_note(s, NOTE_PROBLEM, t->k, NULL,
                     "%s may decline a shape, but not values. On %s, at %s %s %s, %s%s", t->k->name,
                     t->on->id, DTYPES[c->dtype].name, text_string(&shape),
                     PATTERN_NAMES[c->pattern], evidence, skip->reason);
        text_free(&shape);
        return;
    }
}
