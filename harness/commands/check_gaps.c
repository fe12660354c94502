#include "harness/commands/check_gaps.h"

#include "harness/commands/check_simulation.h"

static void note(execution *e, note_kind kind, const kernel *k, const runner *on,
                 const char *words) {
    ARRAY_PUSH(&e->notes, (early_note){kind, words, k, on});
}

static void note_pins(execution *e, const kernel *k, const runner *on) {
    arena *pool = &e->out->pool;
    text pins = {0};
    FOR_EACH_TENSOR (i, k->op->inputs) {
        const kernel_buffer *b = &k->buffers[i];
        if (b->fill) {
            text_separate(&pins, ", ");
            text_printf(&pins, "%s = %s", b->name, b->fill->source);
        }
    }
    if (pins.length)
        note(e, NOTE_UNCOVERED, k, on,
             arena_format(pool, "any pattern in the inputs that the header pins: %s",
                          text_finish(&pins, pool)));
}

static void note_left_out(execution *e, const kernel *k, const runner *on) {
    FOR_EACH_TENSOR (i, kernel_tensors(k, ROLE_LEFT_OUT))
        note(e, NOTE_UNCOVERED, k, on,
             arena_format(&e->out->pool, "the optional output %s, which the header leaves out",
                          k->buffers[i].name));
}

/* What a user's op or real tensors keep from varying. */
static void note_untried(execution *e, const check_request *request, const kernel *k,
                         const runner *on) {
    for (unsigned left = k->op->own ? k->named_options : 0; left; left &= left - 1)
        if (!k->op->params[__builtin_ctz(left)].trials.count)
            note(e, NOTE_UNCOVERED, k, on,
                 arena_format(&e->out->pool, "other values of %s, for the op lists none to try",
                              op_variable_name(k->op, __builtin_ctz(left))));
    if (request->cases.inputs.count)
        note(e, NOTE_UNCOVERED, k, on,
             "other shapes and patterns of the tensors that --input gives");
}

static void note_unwatched(execution *e, const check_request *request, const kernel *k,
                           const runner *on) {
    if (check_is_simulated(e, k)) {
        if (request->depth == DEPTH_QUICK)
            note(e, NOTE_UNTRIED, k, on, "offsets in tensors of gigabytes (without --quick)");
        if (request->depth != DEPTH_THOROUGH)
            note(e, NOTE_UNTRIED, k, on,
                 k->align || request->unaligned
                     ? "tensors past 2^31 elements (--thorough)"
                     : "unaligned buffers and tensors past 2^31 elements (--thorough)");
        if (on->info.is_simulated)
            note(
                e, NOTE_UNTRIED, k, on,
                k->source.language == LANGUAGE_METAL
                    ? "what Apple's compiler and hardware make of it"
                    : "what a real device's compiler, limits and approximate functions make of it");
        return;
    }
    if (request->depth != DEPTH_THOROUGH)
        note(e, NOTE_UNTRIED, k, on,
             "unaligned buffers and tensors past 2^31 elements (--thorough)");
    if (!request->sanitize)
        note(e, NOTE_UNTRIED, k, on, "races that leave right values (--sanitize)");
    note(e, NOTE_UNTRIED, k, on,
         "unset shared memory or variables that happen to be harmless here");
}

/* An op that lists no patterns expects all of them. */
static void note_idle_patterns(execution *e, const kernel *k, const runner *on) {
    const op_origin *own = k->op->own;
    unsigned tried = k->op->def->patterns | k->op->def->advisory_patterns | OP_PATTERN(EXACT);
    unsigned idle = ((1U << PATTERN_COUNT) - 1) & ~tried;
    if (!own || own->is_problem || !own->default_patterns || !idle)
        return;
    text names = {0};
    patterns_format(idle, &names);
    note(e, NOTE_UNCOVERED, k, on,
         arena_format(&e->out->pool,
                      "patterns %s, for every float input has a range or is a weight",
                      text_finish(&names, &e->out->pool)));
}

void check_note_gaps(execution *e, const check_request *request, const kernel *k,
                     const runner *on) {
    arena *pool = &e->out->pool;
    text names = {0};
    note_pins(e, k, on);
    note_left_out(e, k, on);
    note_idle_patterns(e, k, on);
    for (unsigned left = k->op->options & ~k->named_options; left; left &= left - 1) {
        text_separate(&names, ", ");
        text_append(&names, op_variable_name(k->op, __builtin_ctz(left)));
    }
    if (names.length)
        note(e, NOTE_UNCOVERED, k, on,
             arena_format(pool, "options that the header does not name: %s",
                          text_finish(&names, pool)));
    note_untried(e, request, k, on);
    for (size_t i = 0; i < k->clause_count; i++) {
        bool is_loose = k->clause_count > 1 &&
                        (k->clauses[i]->kind == EXPR_OR || k->clauses[i]->kind == EXPR_CHOOSE);
        text_separate(&names, " && ");
        text_printf(&names, is_loose ? "(%s)" : "%s", k->clauses[i]->source);
    }
    if (names.length)
        note(e, NOTE_UNCOVERED, k, on,
             arena_format(pool, "cases outside %s", text_finish(&names, pool)));
    note_unwatched(e, request, k, on);
    if (on->info.bounded_ranges && !check_is_simulated(e, k))
        note(e, NOTE_GUARDS, k, on,
             "behind each buffer only, for on this backend a negative index reaches no guard");
}
