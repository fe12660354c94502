/* doctor: takes each device from its library to a timed launch, and says where that ends. */
#include "harness/cli/cli.h"

#include "base/clock.h"
#include "base/embedded.h"
#include "base/stats.h"
#include "harness/engine/trial.h"
#include "harness/load/header.h"
#include "harness/load/header_comment.h"
#include "harness/load/kernel_load.h"
#include "harness/report/layout.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { ELEMENTS = 100003, INDENT = 10, LOG_LINES = 10 };

typedef enum { STEP_DEVICE, STEP_COMPILE, STEP_ANSWER, STEP_TIMER, STEP_COUNT } step;
static const char *const STEP_NAMES[STEP_COUNT] = {"device", "compile", "answer", "timer"};

/* What became of one device, or of a backend that has none. */
typedef struct {
    const char *name;
    const device_info *info; /* NULL if it did not open */
    step reached;            /* the first step that failed, or STEP_COUNT */
    int code;
    tl_error problem;
    double launch_ns;
    text log, advice;
} finding;

typedef ARRAY(finding) finding_list;

static bool load_probes(arena *pool, kernel_list *out, tl_error *err) {
    const embedded_file *file = embedded_find("kernels/probe/doctor.tl");
    const char *stamp = arena_format(pool, "STAMP=%d", (int)fmod(clock_ns() / 1e3, 1e9) + 1);
    kernel_loader loader = {.pool = pool, .overrides = &(string_list){.items = &stamp, .count = 1}};
    kernel *k = arena_alloc(pool, 1, sizeof(*k));
    *k = (kernel){.name = "doctor", .builtin = true};
    k->source = (kernel_text){.language = LANGUAGE_PORTABLE,
                              .path = file->path,
                              .text = file->data,
                              .size = strlen(file->data)};
    int line = 0;
    const char *yaml = header_comment_find(pool, file->data, &line);
    const node *header = document_parse(pool, yaml, file->path, line, err);
    ARRAY_PUSH(out, k);
    return header && header_read(&loader, header, k, err) &&
           kernels_load(&loader, "add/cpu", out, err);
}

static bool make_case(const op_spec *op, test_case *out, tl_error *err) {
    *out = case_new(op, 1);
    case_set(out, op_param_index(op, "n"), number_integer(ELEMENTS));
    return case_complete(out, err);
}

static bool trial_holds(const trial *t, finding *f) {
    if (t->r.status == STATUS_PASS)
        return true;
    f->code = t->r.status == STATUS_SKIP ? EXIT_NOT_RUN : EXIT_FAILED;
    text_append(&f->log, text_string(&t->r.detail));
    return error_set_kind(&f->problem,
                          t->r.status == STATUS_BUILD_ERROR ? ERROR_BUILD : ERROR_FAILED, "%s",
                          text_string(&t->r.reason));
}

/* A working timer moves, and no faster than the host's clock. */
static bool timer_works(trial *t, finding *f) {
    double start = clock_ns(), total_ns = 0;
    trials_time_next(&t, 1);
    double host_ns = clock_ns() - start;
    const timing *time = &t->r.time;
    if (!trial_holds(t, f))
        return false;
    f->code = EXIT_FAILED;
    if (!time->count)
        return error_set(&f->problem, "%s", text_string(&t->r.warnings));
    for (size_t i = 0; i < time->count; i++)
        total_ns += time->samples[i] * (double)time->launches;
    f->launch_ns = stats_summarise(time->samples, time->count).median;
    if (!(f->launch_ns > 0))
        return error_set(&f->problem, "the device's clock does not advance");
    if (total_ns > host_ns)
        return error_set(&f->problem, "the device's clock counted %s while the host's counted %s",
                         format_time(total_ns).text, format_time(host_ns).text);
    f->code = EXIT_PASSED;
    return true;
}

static step run_steps(trial *t, finding *f) {
    if (!trial_prepare(t, 0) && !trial_holds(t, f))
        return STEP_COMPILE;
    trial_check(t);
    return !trial_holds(t, f) ? STEP_ANSWER : !timer_works(t, f) ? STEP_TIMER : STEP_COUNT;
}

static finding examine(runner *on, const kernel_list *probes, const test_case *c) {
    const run_settings settings = {.timed = true, .hot = true};
    const kernel *k = probes->items[!kernel_runs_on(probes->items[0], &on->info)];
    finding f = {.name = on->id, .info = &on->info};
    workload w;
    workload_init(&w);
    workload_select(&w, c, &(input_pins){0});
    trial t = trial_new(&settings, on, &w, c, k);
    f.reached = run_steps(&t, &f);
    trial_free(&t);
    workload_free(&w);
    return f;
}

/* Other commands carry on past a driver that is there but will not start. Here it is a fault. */
static finding explain_absence(const absence *a) {
    bool broken = a->matters || strchr(a->name, ':') || strstr(a->why.message, "does not load") ||
                  strstr(a->why.message, "does not start");
    return (finding){.name = a->name, .problem = a->why, .code = broken ? EXIT_NOT_RUN : 0};
}

/* From a worker that has loaded the driver, or a bare one where loading it is fatal. */
static void ask_backend(const char *backend_name, finding *f) {
    enum { SECONDS = 60 };
    runner *on = runner_new(backend_name, 0, (open_options){0}, NULL);
    advice_request request = {.has_problem = f->reached != STEP_COUNT, .problem = f->problem};
    size_t count = 0;
    tl_error err;
    string_copy(request.backend, sizeof(request.backend), backend_name);
    runner_list(on, NULL, &count, &err); /* its failure is the finding's problem */
    if ((on->worker.pid || worker_start(&on->worker, NULL, &err)) &&
        runner_call(on, REQUEST_ADVISE, &request, sizeof(request), SECONDS, NULL, 0, &err))
        text_append(&f->advice, worker_reply_text(&on->worker, 0));
    runner_free(on);
}

static void add_advice(arena *pool, finding *f) {
    ask_backend(arena_copy(pool, f->name, strcspn(f->name, ":")), f);
    if (f->reached == STEP_ANSWER)
        text_append(&f->advice, "trust no result from this device until its driver is replaced\n");
    if (f->reached == STEP_TIMER)
        text_append(&f->advice, "`check` and `run --no-time` need no timer\n");
    if (f->info && f->info->loop_cap)
        text_printf(&f->advice,
                    "this driver silently ends a thread's loops after %" PRId64 " iterations, so "
                    "cases that need more are skipped; a newer Mesa has no such loop cap\n",
                    f->info->loop_cap);
}

static const char *verdict_of(const finding *f) {
    return f->reached == STEP_COUNT ? "ok" : f->code ? "failed" : "absent";
}

static json_t *finding_json(arena *pool, const finding *f) {
    json_t *steps = json_object(), *advice = json_array();
    for (step s = 0; s < STEP_COUNT; s++)
        json_object_set_new(steps, STEP_NAMES[s],
                            s > f->reached ? json_null() : json_boolean(s < f->reached));
    for (const char *line = text_string(&f->advice); *line;) {
        size_t length = strcspn(line, "\n");
        json_array_append_new(advice, json_text(arena_copy(pool, line, length)));
        line += length + (line[length] != '\0');
    }
    return json_pack("{ss so ss so so so so}", "name", f->name, "device_name",
                     json_text(f->info ? f->info->name : NULL), "status", verdict_of(f), "steps",
                     steps, "problem",
                     json_text(f->reached == STEP_COUNT ? NULL : f->problem.message), "log",
                     json_text(text_string(&f->log)), "advice", advice);
}

static void print_finding(const finding *f, const json_t *advice, text *out) {
    static const char *const PASSED[] = {"opens", "compiles", "gives the right answer"};
    static const char *const FAILED[STEP_COUNT] = {"", "a tiny kernel does not compile",
                                                   "a tiny kernel goes wrong", "the timer fails"};
    layout_line(out, 0, "%-9s %s: %s", f->name, verdict_of(f),
                f->info ? f->info->name : f->problem.message);
    text passed = {0};
    for (step s = 0; s < MIN(f->reached, STEP_TIMER); s++) {
        text_separate(&passed, ", ");
        text_append(&passed, PASSED[s]);
    }
    if (f->reached == STEP_COUNT)
        text_printf(&passed, ", times a launch at %s", format_time(f->launch_ns).text);
    if (f->info)
        layout_line(out, INDENT, "%s", text_string(&passed));
    if (f->info && f->reached < STEP_COUNT)
        layout_line(out, INDENT, "%s: %s", FAILED[f->reached], f->problem.message);
    layout_verbatim(out, INDENT + 2, text_string(&f->log), LOG_LINES);
    for (size_t i = 0; i < json_array_size(advice); i++)
        layout_line(out, INDENT, "- %s", json_string_value(json_array_get(advice, i)));
    text_free(&passed);
}

static int report_findings(options *o, finding_list *findings) {
    json_t *all = json_array();
    text out = {0};
    size_t working = 0, problems = 0;
    int code = EXIT_PASSED;
    for (finding *f = findings->items; f < findings->items + findings->count; f++) {
        add_advice(&o->pool, f);
        json_t *entry = finding_json(&o->pool, f);
        json_array_append_new(all, entry);
        print_finding(f, json_object_get(entry, "advice"), &out);
        working += f->reached == STEP_COUNT;
        problems += f->code != EXIT_PASSED;
        code = code == EXIT_FAILED || !f->code ? code : f->code;
        text_free(&f->log);
        text_free(&f->advice);
    }
    layout_line(&out, 0, "%zu working device%s, %zu problem%s", working, plural(working), problems,
                plural(problems));
    code = working || code ? code : EXIT_NOT_RUN;
    json_t *document = json_pack("{so}", "checks", all);
    if (cli_wants_json(o)) {
        text_free(&out);
        return cli_write_json(o, document, code);
    }
    json_decref(document);
    return cli_write(o, &out, code);
}

int cli_doctor(options *o) {
    device_choice choice;
    kernel_list probes = {0};
    finding_list findings = {0};
    test_case c;
    tl_error err;
    if (!cli_most_operands(o, 0, &err) || !cli_device_choice(o, &choice, &err))
        return cli_fail(EXIT_USAGE, &err);
    if (!load_probes(&o->pool, &probes, &err) || !make_case(probes.items[0]->op, &c, &err)) {
        free(probes.items);
        return cli_fail(EXIT_NOT_RUN, &err);
    }
    device_set f;
    choice.options.timed = true;
    device_set_open(&choice, &f);
    for (size_t i = 0; i < f.runners.count; i++)
        ARRAY_PUSH(&findings, examine(f.runners.items[i], &probes, &c));
    for (size_t i = 0; i < f.absent.count; i++)
        ARRAY_PUSH(&findings, explain_absence(&f.absent.items[i]));
    int code = report_findings(o, &findings);
    device_set_close(&f);
    free(findings.items);
    free(probes.items);
    return code;
}
