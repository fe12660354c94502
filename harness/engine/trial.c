#include "harness/engine/trial.h"

#include "base/host.h"
#include "harness/engine/blame.h"
#include "harness/engine/fit.h"

#include <stdlib.h>
#include <string.h>

enum {
    CALL_SECONDS = 300,
    LEAST_TIMEOUT = 10,
    COMPILE_GRACE = 15,
    HOST_GRACE = 90, /* a library may compile or search for any new shape */
    SANITIZER_TIMEOUT = 120,
    SHOWN_OUTPUT = 1500,
    MUCH_MEMORY = 32 << 20,
};
/* Up to this cost a case also runs on fresh inputs, which takes a second reference. */
static const double SMALL_COST = 2e7, FEW_THREADS = 3e5;
static const char ON_NEW_INPUTS[] = "on a later launch with new inputs";
/* The cost that even a naive kernel gets through in a second. */
static const double SLOWEST_CPU = 2e7, SLOWEST_GPU = 2e9;
/* What an emulator spends on a thread with barriers, even if that has nothing to do. */
static const double EMULATED_THREAD_COST = 200;

trial trial_new(const run_settings *settings, runner *on, workload *w, const test_case *c,
                const kernel *k) {
    trial t = {.settings = settings,
               .on = runner_for_kernel(on, k),
               .w = w,
               .r = result_new(c, k, &runner_of_device(on)->info)};
    t.r.sanitizer = on->tool ? on->tool->name : NULL;
    return t;
}

workload *trial_workload(const trial *t, tensor_set inputs) {
    return inputs == SET_CHANGED_INPUTS ? t->changed : t->w;
}

static void forget_changed_inputs(trial *t) {
    if (t->changed)
        workload_free(t->changed);
    free(t->changed);
    t->changed = NULL;
}

void trial_free(trial *t) {
    forget_changed_inputs(t);
    free(t->setup);
    result_free(&t->r);
}

static double threads_of(const trial *t) {
    double threads = 0;
    for (size_t i = 0; t->setup && i < t->setup->job.stage_count; i++) {
        const job_stage *stage = &t->setup->job.stages[i];
        double product = 1;
        for (int d = 0; d < 3; d++)
            product *= (double)stage->grid[d] * (double)MAX(stage->local[d], 1);
        threads += product;
    }
    return threads;
}

double trial_timeout(const trial *t) {
    if (t->settings->timeout_s > 0 && !t->on->tool)
        return t->settings->timeout_s;
    double least = t->on->tool ? SANITIZER_TIMEOUT : LEAST_TIMEOUT;
    double cost =
        case_cost(t->r.c) + (t->on->info.emulated ? EMULATED_THREAD_COST * threads_of(t) : 0);
    return ceil(MAX(least, cost / (t->on->info.on_cpu ? SLOWEST_CPU : SLOWEST_GPU)));
}

void trial_fail(trial *t, const tl_error *err) {
    const text *output = &t->on->worker.output;
    t->has_output = false;
    if (err->kind == ERROR_NO_MEMORY) {
        result_set(&t->r, STATUS_SKIP, CAUSE_MEMORY, "%s", err->message);
    } else if (error_is_skip(err)) {
        result_set(&t->r, STATUS_SKIP,
                   err->kind == ERROR_UNSUPPORTED ? CAUSE_LIMIT : CAUSE_UNAVAILABLE, "%s",
                   err->message);
    } else if (err->kind == ERROR_BUILD) {
        result_set(&t->r, STATUS_BUILD_ERROR, CAUSE_BUILD, "%s", err->message);
    } else if (err->kind == ERROR_LOST && t->on->worker.timed_out) {
        result_set(&t->r, STATUS_TIMEOUT, CAUSE_TIMEOUT,
                   "a launch did not end within %g s: an endless loop or a barrier that some "
                   "threads miss? --timeout allows more",
                   MAX(t->allowed_s, trial_timeout(t)));
    } else {
        result_set(&t->r, STATUS_CRASH, CAUSE_CRASH, "%s", err->message);
        if (strstr(err->message, "Segmentation") || strstr(err->message, "Bus error"))
            text_append(&t->r.reason,
                        "; look for an access far outside a buffer, or a misaligned one");
        text_append(&t->r.detail,
                    text_string(output) + (output->length - MIN(output->length, SHOWN_OUTPUT)));
        runner_stop(t->on, t->on->tool != NULL);
    }
}

/* Says what is wrong the first time, and skips the cases that would only repeat it. */
static bool fail_build(trial *t, built_function *f, const tl_error *err) {
    bool is_skip = error_is_skip(err);
    if (is_skip) {
        trial_fail(t, err);
    } else if (f->reported) {
        result_set(&t->r, STATUS_SKIP, CAUSE_DROPPED, "it did not build");
    } else {
        result_set(&t->r, STATUS_BUILD_ERROR, CAUSE_BUILD, "%s", err->message);
        text_append(&t->r.detail, f->failed ? text_string(&f->log) : "");
        f->reported = true;
    }
    return false;
}

static bool build_stages(trial *t, bound_kernel *bound) {
    const kernel *k = t->r.k;
    t->r.compile_ns = isnan(t->r.compile_ns) ? 0 : t->r.compile_ns;
    t->watches_loops = true;
    /* A build may restart the worker, which then lacks the stages before it. */
    for (size_t i = 0; k->stage_count > 1 && i < k->stage_count; i++)
        if (runner_build(t->on, k, &bound->builds[i], t->r.c->dtype, &t->r.compile_ns)->failed)
            break;
    for (size_t i = 0; i < k->stage_count; i++) {
        built_function *f =
            runner_build(t->on, k, &bound->builds[i], t->r.c->dtype, &t->r.compile_ns);
        tl_error err;
        if (f->failed)
            return fail_build(t, f, &f->error);
        if (!fit_function(k, &bound->job, i, &f->reply.info, &t->on->info, &err))
            return fail_build(t, f, &err);
        bound->job.stages[i].function = f->reply.function;
        t->watches_loops &= f->reply.info.watches_loops;
        /* Without --timeout, every case may be the first of its shape. */
        t->first_launch |= bound->job.stages[i].on_host && t->settings->timeout_s <= 0;
        t->first_launch |=
            !f->launched || (t->on->info.builds_per_local && !bound->job.stages[i].local[0]);
        f->launched = true;
    }
    return true;
}

bool trial_prepare(trial *t, int job_index) {
    runner *on = t->on;
    const kernel *k = t->r.k;
    arena pool = {0};
    tl_error err;
    bound_kernel *bound = xmalloc(sizeof(*bound));
    bool ready = runner_open(on, &err) && kernel_bind(&pool, k, t->r.c, &on->info, bound, &err) &&
                 fit_device(&bound->job, &on->info, &err);
    bool built = ready && build_stages(t, bound);
    if (built) {
        size_t used = offsetof(job, stages) + k->stage_count * sizeof(job_stage);
        t->setup = t->setup ? t->setup : xmalloc(sizeof(setup_request));
        memset(t->setup, 0, offsetof(setup_request, job));
        memcpy(&t->setup->job, &bound->job, used);
        t->setup->job_index = job_index;
        on->holds_much |= job_bytes(&bound->job) > MUCH_MEMORY;
        ready = shared_memory_reserve(&on->outputs, t->r.c->output_bytes, &err) &&
                runner_share(on, SET_OUTPUTS, &on->outputs, &err) &&
                runner_call(on, REQUEST_SETUP, t->setup, offsetof(setup_request, job) + used,
                            CALL_SECONDS, NULL, 0, &err);
    }
    if (!ready)
        trial_fail(t, &err);
    free(bound);
    arena_free(&pool);
    return ready && built;
}

/* Plain C on the CPU does not, and a --timeout is taken at its word. */
static bool may_compile_on_host(const trial *t) {
    const kernel *k = t->r.k;
    bool is_plain = t->settings->timeout_s > 0 && t->on->info.on_cpu && !t->on->info.emulated &&
                    k->source.language != LANGUAGE_PYTHON && !k->source.compiler;
    return language_is_host(k->source.language) && (k->baseline || (!k->builtin && !is_plain));
}

launch_request trial_request(const trial *t, tensor_set inputs, poison_style style) {
    launch_request request = {
        .job_index = t->setup->job_index, .inputs = inputs, .timeout_s = trial_timeout(t)};
    for (int i = 0; i < MAX_BUFFERS; i++)
        for (int zone = 0; zone < ZONE_COUNT; zone++)
            request.poison[i][zone] = style;
    if (t->first_launch && t->on->info.compiles_at_launch)
        request.timeout_s = MAX(request.timeout_s, COMPILE_GRACE);
    if (t->first_launch && may_compile_on_host(t))
        request.timeout_s =
            MAX(request.timeout_s, t->settings->timeout_s > 0 ? COMPILE_GRACE : HOST_GRACE);
    return request;
}

bool trial_launch(trial *t, const launch_request *request, launch_report *report) {
    tl_error err;
    const input_set *inputs =
        workload_inputs(trial_workload(t, request->inputs), request->inputs, &err);
    double seconds = CALL_SECONDS + 10 * request->timeout_s * (double)(request->repeats + 1);
    t->allowed_s = request->timeout_s;
    t->has_output = inputs && runner_share(t->on, request->inputs, &inputs->memory, &err) &&
                    runner_call(t->on, REQUEST_LAUNCH, request, sizeof(*request), seconds, report,
                                sizeof(*report), &err);
    t->inputs = request->inputs;
    t->first_launch = false;
    if (!t->has_output)
        trial_fail(t, &err);
    return t->has_output;
}

digest trial_output_digest(const trial *t) {
    const test_case *c = t->r.c;
    digest sum = {0};
    for (int i = c->op->input_count; i < c->op->tensor_count; i++) {
        digest one = tensor_digest(t->on->outputs.data + c->tensors[i].offset, c->tensors[i].bytes);
        digest_add(&sum, &one, sizeof(one));
    }
    return sum;
}

static bool run_round(trial *t, launch_request request, const char *when) {
    launch_report report;
    /* After a case that was too weak, failing on other inputs shows no state. */
    if (request.inputs == SET_FRESH_INPUTS && t->r.status != STATUS_PASS)
        when = NULL;
    bool passed = trial_launch(t, &request, &report);
    if (passed && isnan(t->r.upload_ns)) {
        t->r.input_hash = t->w->sets[SET_INPUTS].hash;
        t->r.upload_ns = report.upload_ns;
        t->r.download_ns = report.download_ns;
    }
    if (passed) {
        t->launch_ns = report.launch_ns;
        if (request.repeats)
            t->r.wall_ns = report.repeats_ns / (double)request.repeats;
        passed = trial_judge(t, &request, &report);
    }
    if (!passed && status_is_failure(t->r.status))
        blame_failure(t, &request, when);
    return passed;
}

void trial_excuse_advisory(trial *t) {
    result *r = &t->r;
    cause_kind cause = r->cause.kind;
    bool about_values = cause_is_wrong_value(cause) || cause == CAUSE_UNWRITTEN ||
                        cause == CAUSE_STATE || cause == CAUSE_BIASED;
    if (r->status != STATUS_FAIL || !about_values || settings_gate(t->settings, r->k, r->c))
        return;
    const char *pattern = PATTERN_NAMES[r->c->pattern];
    text_printf(&r->detail, "\n%s", text_string(&r->reason));
    result_warn(r,
                "differs from the reference on the pattern '%s', which fails only under --strict",
                pattern);
    result_set(r, STATUS_SKIP, CAUSE_ADVISORY, "only a warning: wrong on the pattern '%s'",
               pattern);
}

static void read_sanitizer(trial *t) {
    tl_error ignored;
    const backend *api = backend_find(t->on->info.backend, &ignored);
    text finding = {0};
    /* Tools hold their reports back, or give each only once: so every case gets a new process. */
    runner_stop(t->on, true);
    if (api && api->sanitizer->read(text_string(&t->on->worker.output), &finding)) {
        const char *all = text_string(&finding), *rest = strchrnul(all, '\n');
        result_set(&t->r, STATUS_FAIL, CAUSE_SANITIZER, "%s: %.*s", t->on->tool->name,
                   (int)(rest - all), all);
        text_clear(&t->r.detail);
        text_append(&t->r.detail, *rest ? rest + 1 : "");
    }
    text_free(&finding);
}

/* Tiny tensors can still take a CPU long, if each of many rows gets a whole group of threads. */
static bool is_small(const trial *t) {
    return case_cost(t->r.c) <= SMALL_COST && (!t->on->info.on_cpu || threads_of(t) <= FEW_THREADS);
}

static launch_request later_request(const trial *t, tensor_set inputs) {
    launch_request request = trial_request(t, inputs, POISON_NAN);
    request.keep_scratch = true;
    for (size_t i = 0; i < t->setup->job.buffer_count; i++)
        if (t->setup->job.buffers[i].role == BUFFER_OUTPUT)
            request.poison[i][ZONE_INSIDE] = POISON_PLAIN;
    return request;
}

/* A kernel that is right gives other bits for other inputs, so a reference is only worth its cost
 * where the bits stay, or where `judges` says so. `ignored` tells whether they stayed. */
static bool run_changed(trial *t, const input_changes *changes, int input, bool judges,
                        bool *ignored) {
    launch_request request = trial_request(t, SET_CHANGED_INPUTS, POISON_NAN);
    launch_report report;
    digest before = trial_output_digest(t);
    request.keep_scratch = request.keep_outputs = true;
    workload_change(t->changed, changes);
    bool ran = trial_launch(t, &request, &report);
    *ignored = ran && digest_equal(trial_output_digest(t), before);
    if (ran && ((!*ignored && !judges) || trial_judge(t, &request, &report)))
        return true;
    if (*ignored && t->r.status == STATUS_FAIL)
        blame_ignored_change(t, input);
    else if (status_is_failure(t->r.status))
        blame_failure(t, &request, "on a later launch with a few inputs changed");
    return false;
}

/* Changes a few elements of one input at a time, and leaves the outputs as they are. That finds
 * what is kept under a key that leaves out an input, or that samples its ends and its middle. */
static bool change_each_input(trial *t) {
    enum { MOST_CHANGED = 32 };
    const test_case *c = t->r.c;
    input_changes changes = {0};
    bool ok = true;
    t->changed = xmalloc(sizeof(*t->changed));
    workload_init(t->changed);
    workload_select(t->changed, c, &t->w->pins);
    for (int i = 0; ok && i < c->op->input_count; i++) {
        int64_t count = c->tensors[i].count, first = count * 19 / 32;
        bool ignored = false, judges = i + 1 == c->op->input_count && is_small(t);
        changes.stretches[i].first = first;
        changes.stretches[i].end = first + MAX(1, MIN(count / 64, MOST_CHANGED));
        ok = run_changed(t, &changes, i, judges, &ignored);
        if (ok && ignored) { /* the op may have no use for those elements */
            changes.stretches[i].first = 0;
            changes.stretches[i].end = count;
            ok = run_changed(t, &changes, i, false, &ignored);
        }
    }
    return ok;
}

static void run_rounds(trial *t) {
    const test_case *c = t->r.c;
    if (!run_round(t, trial_request(t, SET_INPUTS, POISON_NAN), NULL) || t->on->tool)
        return;
    launch_request again = trial_request(t, SET_INPUTS, POISON_FINITE);
    again.keep_scratch = true;
    again.repeats = MAX(c->options.launches - 2, 0);
    if (!run_round(t, again, again.repeats ? "after many launches" : "on the second launch") ||
        (t->r.k->builtin && !is_small(t)))
        return;
    if (!is_small(t) && 2 * c->input_bytes + expected_bytes(c) > host_available_memory() / 4 * 3) {
        result_set(&t->r, STATUS_SKIP, CAUSE_LIMIT,
                   "right on its first inputs, but the host lacks the memory to check others");
        return;
    }
    if ((t->r.k->builtin || change_each_input(t)) &&
        run_round(t, later_request(t, SET_FRESH_INPUTS), ON_NEW_INPUTS))
        forget_changed_inputs(t);
}

static void check_once(trial *t) {
    text_clear(&t->on->worker.output);
    runner_make_room(t->on);
    if (!trial_prepare(t, 0))
        return;
    run_rounds(t);
    trial_excuse_advisory(t);
    if (t->on->tool)
        read_sanitizer(t);
}

void trial_check(trial *t) {
    check_once(t);
    if ((t->r.status != STATUS_CRASH && t->r.status != STATUS_BUILD_ERROR) ||
        !runner_mend_cache(t->on))
        return;
    trial fresh = trial_new(t->settings, t->on, t->w, t->r.c, t->r.k);
    fresh.r.position = t->r.position;
    trial_free(t);
    *t = fresh;
    check_once(t);
}
