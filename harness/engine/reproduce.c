/* The command that runs a failed case again. */
#include "harness/engine/session.h"

#include "base/shareable.h"

#include <inttypes.h>

static void append_problem(const kernel *k, text *out) {
    text_append(out, " --problem ");
    text_append_shell_word(out, k->op->own->source);
    if (k->op->own->workloads) {
        text_append(out, " --workloads ");
        text_append_shell_word(out, k->op->own->workloads);
    }
    if (k->precision) {
        text_append(out, " --precision ");
        text_append_shell_word(out, k->precision->name);
    }
}

void session_set_reproduce(const session *s, trial *t) {
    const test_case *c = t->r.c;
    const case_options *o = &c->options;
    text *out = &t->r.reproduce;
    if (t->r.k->revision || o->launches || o->workers || o->has_error || o->has_correlation ||
        t->r.cause.kind == CAUSE_TIMED)
        return; /* only `replay` brings these back */
    text_append(out, "tlbench check ");
    text_append_shell_word(out, t->r.k->name);
    if (op_is_problem(c->op))
        append_problem(t->r.k, out);
    for (size_t i = 0; i < t->r.k->override_count; i++) {
        text_append(out, " -D ");
        text_append_shell_word(out, t->r.k->overrides[i]);
    }
    if (t->r.cause.kind == CAUSE_DEFAULTS || t->is_pooled) { /* it takes other cases */
        text_printf(out, " --device %s", t->on->id);
        return;
    }
    arena pool = {0};
    FOR_EACH_TENSOR (i, c->op->inputs) {
        if (c->files[i]) {
            text_printf(out, " --input %s=", c->op->tensors[i].def->name);
            text_append_shell_word(out, shareable_path(&pool, c->files[i]->source));
        }
    }
    text params = {0};
    case_format_params(c, ",", &params);
    if (params.length) {
        text_append(out, " --set ");
        text_append_shell_word(out, text_finish(&params, &pool));
    }
    arena_free(&pool);
    text_printf(out, " --dtype %s --pattern %s --seed %" PRIu64 " --device %s%s%s%s",
                DTYPES[c->dtype].name, PATTERN_NAMES[c->pattern], c->seed, t->on->id,
                o->unaligned ? " --unaligned" : "", s->settings->strict ? " --strict" : "",
                t->on->tool ? " --sanitize" : "");
    if (s->settings->timeout_s > 0)
        text_printf(out, " --timeout %g", s->settings->timeout_s);
}
