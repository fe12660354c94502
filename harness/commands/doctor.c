#include "harness/commands/doctor.h"

#include "base/clock.h"
#include "base/embedded.h"
#include "base/stats.h"
#include "harness/analysis/verdict.h"
#include "harness/commands/chosen_devices.h"
#include "harness/engine/trial.h"
#include "harness/load/header.h"
#include "harness/load/header_comment.h"
#include "harness/load/kernel_load.h"
#include "harness/report/layout.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { ELEMENTS = 100003 };

/* A finding in the making. */
typedef struct {
    const char *name;
    const device_info *info; /* NULL if it did not open */
    checkup_step reached;    /* the first step that failed, or STEP_COUNT */
    int code;
    tl_error problem;
    double launch_ns;
    text log, advice;
} finding;

static bool load_probes(arena *pool, kernel_list *out, tl_error *err) {
    const embedded_file *file = embedded_find("harness/worker/probe_kernels/doctor.tl");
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

static checkup_step run_steps(trial *t, finding *f) {
    if (!trial_prepare(t, 0) && !trial_holds(t, f))
        return STEP_COMPILE;
    trial_check(t);
    if (!trial_holds(t, f))
        return STEP_ANSWER;
    return t->on->info.is_simulated || timer_works(t, f) ? STEP_COUNT : STEP_TIMER;
}

static finding examine(runner *on, const kernel_list *probes, const test_case *c) {
    const run_settings settings = {.timed = true, .hot = true};
    const kernel *k = probes->items[!kernel_runs_on(probes->items[0], &on->info)];
    finding f = {.name = on->id, .info = &on->info};
    if (!kernel_runs_on(k, &on->info)) {
        error_record(&f.problem, ERROR_UNAVAILABLE, "it has no compiler for the portable dialect");
        f.info = NULL;
        return f;
    }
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
    bool broken = a->matters || strchr(a->name, ':') || a->why.is_installed;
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

static void split_advice(arena *pool, const char *lines, checkup_finding *told) {
    size_t most = 1;
    for (const char *c = lines; *c; c++)
        most += *c == '\n';
    told->advice = arena_alloc(pool, most, sizeof(const char *));
    while (*lines) {
        size_t length = strcspn(lines, "\n");
        told->advice[told->advice_count++] = arena_copy(pool, lines, length);
        lines += length + (lines[length] != '\0');
    }
}

/* Frees the finding. */
static void add_finding(command_outcome *out, finding *f) {
    arena *pool = &out->pool;
    bool works = f->reached == STEP_COUNT;
    checkup_finding *told = &out->checkup.findings[out->checkup.count++];
    add_advice(pool, f);
    *told = (checkup_finding){.name = arena_string(pool, f->name),
                              .device_name = f->info ? arena_string(pool, f->info->name) : NULL,
                              .health = works     ? HEALTH_OK
                                        : f->code ? HEALTH_FAILED
                                                  : HEALTH_ABSENT,
                              .reached = f->reached,
                              .problem = works ? NULL : arena_string(pool, f->problem.message),
                              .log = text_finish(&f->log, pool),
                              .launch_ns = f->launch_ns};
    split_advice(pool, text_string(&f->advice), told);
    text_free(&f->advice);
    out->checkup.working += works;
    out->checkup.problems += f->code != EXIT_PASSED;
}

static void examine_all(device_choice *choice, const kernel_list *probes, const test_case *c,
                        command_outcome *out) {
    device_set devices;
    ARRAY(finding) findings = {0};
    choice->options.timed = true;
    choice->adds_simulator =
        !choice->automatic && !choice->backends.count && !choice->devices.count;
    device_set_open(choice, &devices);
    for (size_t i = 0; i < devices.runners.count; i++)
        ARRAY_PUSH(&findings, examine(devices.runners.items[i], probes, c));
    for (size_t i = 0; i < devices.absent.count; i++)
        ARRAY_PUSH(&findings, explain_absence(&devices.absent.items[i]));
    out->kind = OUTCOME_CHECKUP;
    out->checkup = (device_checkup){
        .findings = arena_alloc(&out->pool, findings.count, sizeof(checkup_finding))};
    objections found = {0};
    for (size_t i = 0; i < findings.count; i++) {
        objections_add_exit_code(&found, findings.items[i].code);
        add_finding(out, &findings.items[i]);
    }
    found.incomplete |= !out->checkup.working;
    out->exit_code = verdict_exit_code(found);
    free(findings.items);
    device_set_close(&devices);
}

command_outcome command_doctor(const doctor_request *request) {
    command_outcome out = outcome_new(&request->common);
    device_choice choice;
    kernel_list probes = {0};
    test_case c;
    tl_error err;
    if (!destinations_check(&out.places, &err) ||
        !devices_choose(&out.pool, &request->where, &choice, &err))
        outcome_fail(&out, EXIT_USAGE, &err);
    else if (!load_probes(&out.pool, &probes, &err) || !make_case(probes.items[0]->op, &c, &err))
        outcome_fail(&out, EXIT_NOT_RUN, &err);
    else
        examine_all(&choice, &probes, &c, &out);
    free(probes.items);
    return out;
}
