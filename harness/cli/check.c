#include "harness/cli/cli.h"

#include "base/clock.h"
#include "harness/cases/shapes.h"
#include "harness/cli/case_flags.h"
#include "harness/engine/dump.h"
#include "harness/model/case_files.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    note_kind kind;
    const char *text;
    const kernel *k;
    const runner *on;
} pending_note;

typedef struct {
    options *o;
    run_settings settings;
    device_choice choice;
    kernel_list kernels;
    unsigned dtypes, patterns;
    double seconds; /* --for */
    device_set devices;
    plan p;
    ARRAY(pending_note) notes;
} request;

static void note(request *r, note_kind kind, const kernel *k, const runner *on,
                 const char *message_text) {
    ARRAY_PUSH(&r->notes, (pending_note){kind, message_text, k, on});
}

static bool choose_dtypes(request *r, const kernel *k, unsigned *out, tl_error *err) {
    *out = k->dtypes & r->dtypes;
    return cli_choose_dtypes(r->o, k->op, k, out, err);
}

static bool fixed_case(request *r, const kernel *k, uint64_t seed, test_case *out, tl_error *err) {
    *out = case_new(k->op, seed);
    out->options.unaligned = r->o->unaligned;
    if (!cli_start_case(r->o, k, out, err))
        return false;
    if ((out->given & k->op->sizes) != k->op->sizes)
        return true;
    test_case whole = *out;
    unsigned dtypes = 0;
    if (!choose_dtypes(r, k, &dtypes, err))
        return false;
    for (; dtypes; dtypes &= dtypes - 1) {
        whole.dtype = (dtype)__builtin_ctz(dtypes);
        if ((case_has_files(out) || !(k->named_options & ~out->given)) &&
            !case_complete(&whole, err))
            return false;
    }
    return true;
}

static void note_pins(request *r, const kernel *k, const runner *on) {
    arena *pool = &r->o->pool;
    text pins = {0};
    for (const kernel_buffer *b = k->buffers; b < k->buffers + k->op->input_count; b++) {
        if (b->fill) {
            text_separate(&pins, ", ");
            text_printf(&pins, "%s = %s", b->name, b->fill->source);
        }
    }
    if (pins.length)
        note(r, NOTE_UNCOVERED, k, on,
             arena_format(pool, "any pattern in the inputs that the header pins: %s",
                          text_finish(&pins, pool)));
}

/* What a user's op or real tensors keep from varying. */
static void note_untried(request *r, const kernel *k, const runner *on) {
    for (unsigned left = k->op->own ? k->named_options : 0; left; left &= left - 1)
        if (!k->op->params[__builtin_ctz(left)].trials.count)
            note(r, NOTE_UNCOVERED, k, on,
                 arena_format(&r->o->pool, "other values of %s, for the op lists none to try",
                              op_variable_name(k->op, __builtin_ctz(left))));
    if (r->o->inputs.count)
        note(r, NOTE_UNCOVERED, k, on,
             "other shapes and patterns of the tensors that --input gives");
}

static void note_unwatched(request *r, const kernel *k, const runner *on) {
    if (!r->o->thorough)
        note(r, NOTE_UNCOVERED, k, on,
             "unaligned buffers and tensors past 2^31 elements (--thorough)");
    if (!r->o->sanitize)
        note(r, NOTE_UNCOVERED, k, on, "races that leave right values (--sanitize)");
    note(r, NOTE_UNCOVERED, k, on,
         "unset shared memory or variables that happen to be harmless here");
}

static void note_gaps(request *r, const kernel *k, const runner *on) {
    arena *pool = &r->o->pool;
    text names = {0};
    note_pins(r, k, on);
    for (unsigned left = k->op->options & ~k->named_options; left; left &= left - 1) {
        text_separate(&names, ", ");
        text_append(&names, op_variable_name(k->op, __builtin_ctz(left)));
    }
    if (names.length)
        note(r, NOTE_UNCOVERED, k, on,
             arena_format(pool, "options that the header does not name: %s",
                          text_finish(&names, pool)));
    note_untried(r, k, on);
    for (size_t i = 0; i < k->clause_count; i++) {
        bool is_loose = k->clause_count > 1 &&
                        (k->clauses[i]->kind == EXPR_OR || k->clauses[i]->kind == EXPR_CHOOSE);
        text_separate(&names, " && ");
        text_printf(&names, is_loose ? "(%s)" : "%s", k->clauses[i]->source);
    }
    if (names.length)
        note(r, NOTE_UNCOVERED, k, on,
             arena_format(pool, "cases outside %s", text_finish(&names, pool)));
    note_unwatched(r, k, on);
    if (on->info.bounded_ranges)
        note(r, NOTE_GUARDS, k, on,
             "behind each buffer only, for on this backend a negative index reaches no guard");
}

static bool plan_kernel(request *r, const kernel *k, runner *on, check_effort effort, uint64_t seed,
                        tl_error *err) {
    shape_request wanted = {.k = k,
                            .device = &on->info,
                            .patterns = r->patterns,
                            .effort = on->tool ? EFFORT_SANITIZE : effort};
    case_list cases = {0};
    text remarks = {0};
    if (!fixed_case(r, k, seed, &wanted.fixed, err) || !choose_dtypes(r, k, &wanted.dtypes, err))
        return false;
    bool ok = shapes_generate(&wanted, &cases, &remarks, err),
         tells = effort != EFFORT_RANDOM && !on->tool;
    if (!ok && err->kind == ERROR_UNSUPPORTED) {
        if (tells)
            note(r, NOTE_UNAVAILABLE, k, NULL,
                 arena_format(&r->o->pool, "%s on %s: %s", k->name, on->id, err->message));
        ok = true;
    } else if (tells) {
        note_gaps(r, k, on);
    }
    if (remarks.length && tells)
        note(r, NOTE_UNCOVERED, k, on, string_trim(&r->o->pool, remarks.data, remarks.length));
    for (size_t i = 0; ok && i < cases.count; i++)
        ok = plan_add(&r->p, &cases.items[i], k, on, err);
    free(cases.items);
    text_free(&remarks);
    return ok;
}

static bool plan_all(request *r, check_effort effort, uint64_t seed, tl_error *err) {
    for (size_t i = 0; i < r->kernels.count; i++) {
        for (size_t j = 0; j < r->devices.runners.count; j++) {
            runner *on = r->devices.runners.items[j];
            if (kernel_runs_on(r->kernels.items[i], &on->info) &&
                !(on->tool && effort == EFFORT_RANDOM) &&
                !plan_kernel(r, r->kernels.items[i], on, effort, seed, err))
                return false;
        }
    }
    return true;
}

static void draw_until(request *r, session *s, double deadline_ns) {
    for (uint64_t batch_number = 1; clock_ns() < deadline_ns && !session_should_stop(s);
         batch_number++) {
        size_t first = r->p.items.count, ran = s->passed + s->failed;
        tl_error err;
        if (!plan_all(r, EFFORT_RANDOM, op_mix(r->settings.seed, batch_number) >> 32, &err)) {
            session_note(s, NOTE_PROBLEM, NULL, NULL, "%s", err.message);
            return;
        }
        session_execute(s, &r->p, first, deadline_ns);
        if (s->passed + s->failed == ran) /* every kernel has been dropped */
            return;
    }
}

/* A fault of a shape must not pass for a weakness on an advisory pattern. So each shape that was
 * wrong on one runs again with plain inputs. */
static void recheck_excused_shapes(request *r, session *s) {
    size_t first = r->p.items.count;
    for (size_t i = 0; i < s->records.count; i++) {
        const kernel_record *t = s->records.items[i];
        for (size_t j = 0; j < t->skips.count; j++) {
            test_case plain = *t->skips.items[j].result.c;
            tl_error ignored; /* the case was planned once before */
            plain.pattern = (op_pattern)__builtin_ctz(plain.op->def->patterns);
            if (t->skips.items[j].result.cause.kind == CAUSE_ADVISORY &&
                case_complete(&plain, &ignored))
                plan_add(&r->p, &plain, t->k, t->on, &ignored);
        }
    }
    session_execute(s, &r->p, first, 0);
}

static void run_cases(request *r, session *s, double started_ns) {
    for (const pending_note *n = r->notes.items; n < r->notes.items + r->notes.count; n++)
        session_note(s, n->kind, n->k, n->on, "%s", n->text);
    session_execute(s, &r->p, 0, 0);
    if (r->seconds > 0)
        draw_until(r, s, started_ns + r->seconds * 1e9);
    recheck_excused_shapes(r, s);
}

static int execute(request *r, double started_ns) {
    session s;
    if (r->o->dry_run)
        return cli_show_plan(r->o, &r->p, &r->devices, &r->kernels);
    if (!cli_begin(r->o, &s, &r->settings, &r->devices))
        return EXIT_NOT_RUN;
    run_cases(r, &s, started_ns);
    return cli_conclude(r->o, &s, &r->choice, &r->kernels);
}

static int plan_and_check(request *r) {
    const options *o = r->o;
    double started_ns = clock_ns();
    tl_error err;
    r->choice.kernels = &r->kernels;
    cli_open_device_set(&r->choice, &r->devices);
    if (o->sanitize)
        device_set_add_sanitizers(&r->o->pool, &r->devices);
    r->p = plan_new(&r->settings);
    bool ok = plan_all(r,
                       o->thorough ? EFFORT_THOROUGH
                       : o->quick  ? EFFORT_QUICK
                                   : EFFORT_NORMAL,
                       r->settings.seed, &err);
    r->settings.dump_all = r->p.items.count == 1;
    ok = ok && dump_check(&r->p, &err);
    int code = ok ? execute(r, started_ns) : cli_fail(EXIT_USAGE, &err);
    plan_free(&r->p);
    device_set_close(&r->devices);
    return code;
}

static json_t *execute_quietly(request *r, tl_error *err) {
    session s;
    json_t *document = NULL;
    if (session_open(&s, &r->settings, &r->devices, err)) {
        run_cases(r, &s, 0);
        session_explain(&s);
        session_finish(&s, &r->choice, &r->kernels);
        if (s.lost)
            *err = s.why_lost;
        else
            document = store_load_run(s.db, s.run_id, err);
    }
    session_close(&s);
    return document;
}

json_t *cli_check_quietly(const run_settings *like, const kernel *k, dtype type,
                          const char *device_id, tl_error *err) {
    options no_flags = {.id = VERB_CHECK};
    request r = {.o = &no_flags,
                 .settings = {.kind = RUN_KIND_CHECK,
                              .command = like->command,
                              .database = like->database,
                              .seed = like->seed,
                              .timeout_s = like->timeout_s,
                              .rounds = 1,
                              .strict = like->strict,
                              .fail_fast = true},
                 .choice.devices = {.items = &device_id, .count = 1},
                 .kernels = {.items = &k, .count = 1},
                 .dtypes = 1U << type};
    r.choice.kernels = &r.kernels;
    device_set_open(&r.choice, &r.devices);
    r.p = plan_new(&r.settings);
    json_t *document =
        plan_all(&r, EFFORT_NORMAL, like->seed, err) ? execute_quietly(&r, err) : NULL;
    plan_free(&r.p);
    device_set_close(&r.devices);
    free(r.notes.items);
    arena_free(&no_flags.pool);
    return document;
}

static bool check_flags(request *r, tl_error *err) {
    const options *o = r->o;
    if (!r->kernels.count)
        return error_set(err, "say which kernel to check; see `tlbench check --help`");
    if (o->inputs.count && r->patterns & OP_PATTERN(EXACT))
        return error_set(err,
                         "the pattern 'exact' draws every input, so it cannot go with --input");
    if (o->quick && o->thorough)
        return error_set(err, "give --quick or --thorough, not both");
    if (o->compile_only != (o->archs.count > 0))
        return error_set(
            err, "--compile-only and --arch go together, as in --compile-only --arch sm_90a");
    for (size_t i = 0; i < r->kernels.count; i++) {
        const kernel *k = r->kernels.items[i];
        test_case unused;
        if (r->dtypes && !(k->dtypes & r->dtypes))
            return error_set(err, "the header of %s does not list the dtype %s", k->name,
                             o->dtypes.items[0]);
        if (!fixed_case(r, k, 0, &unused, err))
            return false;
    }
    return !o->duration || cli_parse_seconds("--for", o->duration, &r->seconds, err);
}

int cli_check(options *o) {
    request r = {.o = o};
    tl_error err;
    bool ok = cli_settings(o, RUN_KIND_CHECK, &r.settings, &err) &&
              cli_device_choice(o, &r.choice, &err) && cli_dtypes(o, &r.dtypes, &err) &&
              cli_patterns(o, &r.patterns, &err) && cli_load_kernels(o, &r.kernels, &err) &&
              check_flags(&r, &err);
    r.settings.timed = false;
    r.settings.strict |= r.patterns != 0; /* a pattern that is asked for gates */
    r.settings.named =
        (named_things){.kernels = r.kernels, .dtypes = r.dtypes, .patterns = r.patterns};
    int code = !ok               ? cli_fail(EXIT_USAGE, &err)
               : o->compile_only ? cli_compile_only(o, &r.kernels)
                                 : plan_and_check(&r);
    free(r.kernels.items);
    free(r.notes.items);
    return code;
}
