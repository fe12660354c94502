#include "harness/engine/trial.h"

#include "harness/cases/input_digest.h"
#include "harness/engine/fit.h"
#include "harness/model/tolerance.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    CALL_SECONDS = 300,
    LEAST_TIMEOUT = 10,
    COMPILE_GRACE = 15,
    HOST_GRACE = 90, /* a library may compile or search for any new shape */
    SANITIZER_TIMEOUT = 120,
    LITERAL_SHARE = 4, /* of the steps, which a build without optimisation takes more of */
    SHOWN_OUTPUT = 1500,
    MUCH_MEMORY = 32 << 20,
};
/* The cost that even a naive kernel gets through in a second. */
static const double SLOWEST_CPU = 2e7, SLOWEST_GPU = 2e9, SLOWEST_STEPS = 2e4;
/* What an emulator spends on a thread with barriers, even if that has nothing to do. */
static const double EMULATED_THREAD_COST = 200;

/* A case that does not bind fails before it builds, so any runner will do for it. */
static runner *runner_for_case(runner *on, const kernel *k, const test_case *c) {
    if (!LANGUAGES[k->source.language].builds_clash)
        return runner_for_kernel(on, k);
    arena pool = {0};
    tl_error ignored;
    digest builds = {0};
    bound_kernel *bound = xmalloc(sizeof(*bound));
    bool binds = kernel_bind(&pool, k, c, &on->info, bound, &ignored);
    for (size_t i = 0; binds && i < k->stage_count; i++)
        digest_add(&builds, &bound->builds[i].key, sizeof(digest));
    free(bound);
    arena_free(&pool);
    return binds ? runner_for_builds(on, k, builds) : runner_for_kernel(on, k);
}

trial trial_new(const run_settings *settings, runner *on, workload *w, const test_case *c,
                const kernel *k) {
    trial t = {.settings = settings,
               .on = runner_for_case(on, k, c),
               .w = w,
               .r = result_new(c, k, &runner_of_device(on)->info)};
    t.r.sanitizer = on->tool ? on->tool->name : NULL;
    return t;
}

workload *trial_workload(const trial *t, tensor_set inputs) {
    return inputs == SET_CHANGED_INPUTS ? t->changed : t->w;
}

void trial_forget_changed_inputs(trial *t) {
    if (t->changed)
        workload_free(t->changed);
    free(t->changed);
    t->changed = NULL;
}

void trial_free(trial *t) {
    trial_forget_changed_inputs(t);
    free(t->setup);
    result_free(&t->r);
}

bool trial_can_remember(const trial *t) {
    const job *j = &t->setup->job;
    bool has_scratch = false;
    for (size_t i = 0; i < j->buffer_count; i++)
        has_scratch |= j->buffers[i].role == BUFFER_SCRATCH;
    return has_scratch || j->stages[0].on_host;
}

double trial_threads(const trial *t) {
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
    if (t->on->info.is_simulated) /* its steps end a launch, so this is for a fault of its own */
        return SANITIZER_TIMEOUT +
               (double)steps_allowed(t->settings, &t->simulation.allowance) / SLOWEST_STEPS;
    if (t->settings->timeout_s > 0 && !t->on->tool)
        return t->settings->timeout_s;
    double least = t->on->tool ? SANITIZER_TIMEOUT : LEAST_TIMEOUT;
    double cost =
        case_cost(t->r.c) + (t->on->info.emulated ? EMULATED_THREAD_COST * trial_threads(t) : 0);
    return ceil(MAX(least, cost / (t->on->info.on_cpu ? SLOWEST_CPU : SLOWEST_GPU)));
}

static bool has_compiler_aborted(const trial *t) {
    const char *sources = t->on->info.compiler_sources;
    const char *place = *sources ? strstr(text_string(&t->on->worker.output), sources) : NULL;
    return place && strstr(place, "Assertion") && !language_is_host(t->r.k->source.language);
}

void trial_fail(trial *t, const tl_error *err) {
    const text *output = &t->on->worker.output;
    t->has_output = false;
    if (err->kind == ERROR_NO_MEMORY) {
        result_set(&t->r, STATUS_SKIP, CAUSE_MEMORY, "%s", err->message);
    } else if (err->kind == ERROR_LOST && t->on->info.is_simulated) {
        result_set(&t->r, STATUS_SKIP, CAUSE_UNSIMULATED, "a fault of the simulator's own: %s",
                   err->message);
    } else if (err->kind == ERROR_LOST && has_compiler_aborted(t)) {
        result_set(&t->r, STATUS_SKIP, CAUSE_UNAVAILABLE,
                   "the driver's compiler fails an assertion of its own on this kernel");
    } else if (err->kind == ERROR_UNFIT) {
        if (t->r.status != STATUS_PASS) /* else only a later launch's inputs are so */
            result_set(&t->r, STATUS_SKIP, CAUSE_UNFIT, "%s", err->message);
    } else if (err->kind == ERROR_RAISED) {
        result_set(&t->r, STATUS_FAIL, CAUSE_EXCEPTION, "%s", err->message);
        text_append(&t->r.detail, text_string(output));
    } else if (err->kind == ERROR_MISCONDUCT) {
        result_set(&t->r, STATUS_FAIL, CAUSE_MISCONDUCT, "%s", err->message);
    } else if (err->kind == ERROR_MISMATCH) {
        result_set(&t->r, STATUS_FAIL, CAUSE_MISMATCH, "%s", err->message);
    } else if (error_is_skip(err)) {
        result_set(&t->r, STATUS_SKIP,
                   err->kind == ERROR_UNSUPPORTED ? CAUSE_LIMIT : CAUSE_UNAVAILABLE, "%s",
                   err->message);
    } else if (err->kind == ERROR_BUILD) {
        result_set(&t->r, STATUS_BUILD_ERROR, CAUSE_BUILD, "%s", err->message);
    } else if (err->kind == ERROR_LOST && err->by_watchdog) {
        result_set(&t->r, STATUS_TIMEOUT, CAUSE_TIMEOUT,
                   "the driver's watchdog ended a launch: it is endless, or too long for this "
                   "card, and then --timeout cannot help (%s)",
                   err->message);
    } else if (err->kind == ERROR_LOST && t->on->worker.timed_out) {
        result_set(&t->r, STATUS_TIMEOUT, CAUSE_TIMEOUT,
                   "a launch did not end within %g s: an endless loop or a barrier that some "
                   "threads miss? --timeout allows more",
                   MAX(t->allowed_s, trial_timeout(t)));
    } else {
        result_set(&t->r, STATUS_CRASH, CAUSE_CRASH, "%s", err->message);
        if (t->on->worker.touched_bad_memory)
            text_append(&t->r.reason,
                        "; look for an access far outside a buffer, or a misaligned one");
        text_append(&t->r.detail,
                    text_string(output) + (output->length - MIN(output->length, SHOWN_OUTPUT)));
        runner_stop(t->on, t->on->tool != NULL);
    }
}

/* Then the reference shows whether the case is fair. An op that disowns masks disowns infinities.
 */
static bool is_advisory_by_default(const test_case *c) {
    return case_is_tentative(c) && pattern_is_advisory(c, NULL) &&
           (c->pattern == PATTERN_NAN || c->tentative_patterns & OP_PATTERN(MASKED));
}

void trial_excuse_advisory(trial *t) {
    result *r = &t->r;
    cause_kind cause = r->cause.kind;
    bool about_values = cause_is_wrong_value(cause) || cause == CAUSE_UNWRITTEN ||
                        cause == CAUSE_STATE || cause == CAUSE_BIASED;
    bool is_required = settings_gate(t->settings, r->k, r->c);
    bool is_doubtful = is_required && t->is_unfair;
    bool may_gate = is_required || (is_advisory_by_default(r->c) && cause != CAUSE_BIASED);
    bool gates = may_gate && (!t->is_unfair || t->settings->strict);
    if (r->status != STATUS_FAIL || !about_values || gates)
        return;
    const char *pattern = PATTERN_NAMES[r->c->pattern];
    text_printf(&r->detail, "\n%s", text_string(&r->reason));
    result_warn(r, "%s on the pattern '%s', %s fails only under --strict",
                is_doubtful ? "may be wrong" : "is wrong", pattern,
                is_doubtful ? "on which the op may have no right answer; --pattern shows it, and it"
                            : "which");
    result_set(r, STATUS_SKIP, CAUSE_ADVISORY, "only a warning: wrong on the pattern '%s'",
               pattern);
}

void trial_fail_as_endless(trial *t, uint64_t steps) {
    result_set(&t->r, STATUS_TIMEOUT, CAUSE_TIMEOUT,
               "an endless loop: it was still running after %" PRIu64
               " steps, which the work of the case does not explain",
               steps);
    if (*t->simulation.loop_place)
        text_printf(&t->r.reason, "; look at the loop at %s, and at those around it",
                    t->simulation.loop_place);
}

void trial_fail_in_backend(trial *t, const tl_error *err) {
    trial_fail(t, err);
    if (t->on->info.is_simulated && t->r.status == STATUS_SKIP && t->r.cause.kind != CAUSE_MEMORY)
        t->r.cause.kind = CAUSE_UNSIMULATED;
}

/* Says what is wrong the first time, and skips the cases that would only repeat it. */
static bool fail_build(trial *t, built_function *f, const tl_error *err) {
    bool is_skip = error_is_skip(err);
    if (is_skip) {
        (f->failed ? trial_fail_in_backend : trial_fail)(t, err);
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
        t->may_pin_cache |= f->reply.info.may_pin_cache || bound->job.stages[i].on_host;
        t->watches_loops &= f->reply.info.watches_loops;
        t->r.has_hardware_tiles |= f->reply.info.has_hardware_tiles;
        /* Without --timeout, every case may be the first of its shape. */
        t->first_launch |= bound->job.stages[i].on_host && t->settings->timeout_s <= 0;
        t->first_launch |=
            !f->launched || (t->on->info.builds_per_local && !bound->job.stages[i].local[0]);
        f->launched = true;
    }
    return true;
}

static void settle_alignment(trial *t) {
    job *j = &t->setup->job;
    for (job_buffer *buffer = j->buffers; buffer < j->buffers + j->buffer_count; buffer++) {
        if (t->simulation.keeps_aligned)
            buffer->skew = 0;
        if (buffer->is_overaligned)
            result_warn(&t->r,
                        "this device cannot misalign a buffer: each is still aligned to %" PRId64
                        " bytes, and only the simulator gives less",
                        t->on->info.offset_align);
    }
}

static bool bind_at_width(const trial *t, arena *pool, bound_kernel *out, tl_error *err) {
    uint32_t width = t->simulation.narrow_width;
    device_info target = t->on->info;
    if (width) {
        target.subgroup_size = width;
        target.subgroup_sizes = 0;
    }
    if (!kernel_bind(pool, t->r.k, t->r.c, &target, out, err))
        return false;
    for (size_t i = 0; width && i < t->r.k->stage_count; i++) {
        out->builds[i].subgroup_size = width;
        digest_add(&out->builds[i].key, &width, sizeof(width));
    }
    return true;
}

bool trial_prepare(trial *t, int job_index) {
    runner *on = t->on;
    const kernel *k = t->r.k;
    arena pool = {0};
    tl_error err;
    bound_kernel *bound = xmalloc(sizeof(*bound));
    bool ready = runner_open(on, &err) && bind_at_width(t, &pool, bound, &err) &&
                 fit_device(&bound->job, &on->info, &err);
    bool built = ready && build_stages(t, bound);
    if (built) {
        size_t used = offsetof(job, stages) + k->stage_count * sizeof(job_stage);
        t->setup = t->setup ? t->setup : xmalloc(sizeof(setup_request));
        memset(t->setup, 0, offsetof(setup_request, job));
        memcpy(&t->setup->job, &bound->job, used);
        t->setup->job_index = job_index;
        settle_alignment(t);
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
    if (t->on->info.is_simulated)
        request.simulation =
            (simulation_terms){.literal = t->simulation.is_literal,
                               .most_steps = steps_allowed(t->settings, &t->simulation.allowance) *
                                             (t->simulation.is_literal ? LITERAL_SHARE : 1)};
    if (t->first_launch && t->on->info.compiles_at_launch)
        request.timeout_s = MAX(request.timeout_s, COMPILE_GRACE);
    if (t->first_launch && may_compile_on_host(t))
        request.timeout_s =
            MAX(request.timeout_s, t->settings->timeout_s > 0 ? COMPILE_GRACE : HOST_GRACE);
    return request;
}

void trial_count_steps(trial *t, const launch_report *report) {
    simulated_trial *state = &t->simulation;
    state->steps += report->steps;
    if (!t->has_launched) {
        state->first_steps = report->steps;
        state->thread_steps = report->thread_steps;
        state->running_ns = report->launch_ns;
        string_copy(state->loop_place, sizeof(state->loop_place), report->loop_place);
    }
    if (!*state->subgroup_place)
        string_copy(state->subgroup_place, sizeof(state->subgroup_place), report->subgroup_place);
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
        (inputs ? trial_fail_in_backend : trial_fail)(t, &err);
    else if (t->on->info.is_simulated)
        trial_count_steps(t, report);
    if (!t->has_output && t->has_launched && t->r.cause.kind == CAUSE_LIMIT && !t->r.k->builtin &&
        language_is_host(t->r.k->source.language))
        result_set(&t->r, STATUS_SKIP, CAUSE_FICKLE,
                   "it takes the first launch, and declines a later one: %s", err.message);
    t->has_launched |= t->has_output;
    return t->has_output;
}

digest trial_output_digest(const trial *t) {
    const test_case *c = t->r.c;
    digest sum = {0};
    FOR_EACH_TENSOR (i, c->op->outputs & ~kernel_tensors(t->r.k, ROLE_LEFT_OUT)) {
        digest one =
            tensor_digest(t->on->outputs.data + c->tensors[i].output_offset, c->tensors[i].bytes);
        digest_add(&sum, &one, sizeof(one));
    }
    return sum;
}
