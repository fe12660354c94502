/* From what one launch left behind to a verdict. */
#include "harness/engine/trial.h"

#include "harness/cases/range_values.h"
#include "harness/engine/verdict_cache.h"
#include "harness/judge/bias.h"
#include "harness/judge/diagnose.h"
#include "harness/judge/error_location.h"
#include "harness/judge/non_finite.h"
#include "harness/judge/starting_values.h"
#include "harness/judge/unfit.h"
#include "harness/model/case_files.h"

#include <inttypes.h>
#include <stdio.h>

/* No honest kernel loops tens of thousands of times in one thread for so little work. Larger
 * cases are skips, until endless.c has looked at them. */
static const double TRIVIAL_WORK = 1000;

static void skip_for_loop_cap(trial *t, const char *verb) {
    result_set(&t->r, STATUS_SKIP, CAUSE_LOOP_CAP,
               "%s the driver's loop cap of %" PRId64 " iterations a thread", verb,
               t->on->info.loop_cap);
    text_clear(&t->r.detail);
    t->r.max_rel_error = t->r.error_limit = t->r.correlation = t->r.correlation_limit = NAN;
}

static double work_of(const test_case *c) {
    return c->flops + (double)c->elements;
}

void trial_fail_by_hazard(trial *t, const hazard *found) {
    static const cause_kind CAUSES[] = {
        [HAZARD_RACE] = CAUSE_RACE,         [HAZARD_BARRIER] = CAUSE_BARRIER,
        [HAZARD_SUBGROUP] = CAUSE_SUBGROUP, [HAZARD_UNSET] = CAUSE_UNSET,
        [HAZARD_BOUNDS] = CAUSE_BOUNDS,     [HAZARD_MISALIGNED] = CAUSE_MISALIGNED,
        [HAZARD_ASYNC] = CAUSE_ASYNC,       [HAZARD_TRAP] = CAUSE_CRASH,
        [HAZARD_HANG] = CAUSE_TIMEOUT};
    result *r = &t->r;
    result_status status = found->kind == HAZARD_TRAP   ? STATUS_CRASH
                           : found->kind == HAZARD_HANG ? STATUS_TIMEOUT
                                                        : STATUS_FAIL;
    r->cause = cause_at(CAUSES[found->kind], found->place);
    result_set(r, status, r->cause.kind, "%s", found->summary);
    text_clear(&r->detail);
    text_append(&r->detail, found->details);
    r->max_rel_error = r->error_limit = r->correlation = r->correlation_limit = NAN;
}

static void judge_cut_short(trial *t) {
    if (t->on->info.is_simulated)
        result_set(&t->r, STATUS_SKIP, CAUSE_BUDGET, "%s", BEYOND_BUDGET);
    else if (work_of(t->r.c) > TRIVIAL_WORK)
        skip_for_loop_cap(t, "cut short by");
    else
        result_set(&t->r, STATUS_TIMEOUT, CAUSE_TIMEOUT,
                   "an endless loop: on a case this small, a thread still ran until the driver "
                   "stopped it at %" PRId64 " iterations",
                   t->on->info.loop_cap);
}

static void describe_gaps(trial *t, const job_buffer *buffer, const damage *d) {
    t->r.cause = cause_about(CAUSE_GAP_WRITE, buffer->name);
    result_set(&t->r, STATUS_FAIL, CAUSE_GAP_WRITE,
               "writes into the gaps that the strides of %s leave: %" PRId64
               " element%s, the first at offset %" PRId64 "; its strides are ",
               buffer->name, d->count, d->count == 1 ? "" : "s", d->first);
    dims_format(buffer->strides, buffer->rank, &t->r.reason);
}

static void describe_damage(trial *t, int index, buffer_zone zone, const damage *d) {
    const job_buffer *buffer = &t->setup->job.buffers[index];
    if (zone == ZONE_GAPS) {
        describe_gaps(t, buffer, d);
        return;
    }
    const char *plural = d->count == 1 ? "" : "s";
    cause_kind cause = zone == ZONE_INSIDE  ? CAUSE_MODIFIED
                       : zone == ZONE_AFTER ? CAUSE_OVERRUN
                                            : CAUSE_UNDERRUN;
    t->r.cause = cause_about(cause, buffer->name);
    if (zone == ZONE_INSIDE) {
        result_set(&t->r, STATUS_FAIL, cause,
                   "modifies its input %s: %" PRId64 " element%s changed, from ", buffer->name,
                   d->count, plural);
        element_format(t->r.c, index, MAX(d->first, 0), &t->r.reason);
        text_append(&t->r.detail,
                    "if it overwrites the input on purpose, the header must say so with 'inplace'");
        return;
    }
    result_set(&t->r, STATUS_FAIL, cause, "writes %s of %s by %s%" PRId64 " element%s",
               zone == ZONE_AFTER ? "past the end" : "before the start", buffer->name,
               d->to_the_edge ? "at least " : "", d->last, d->last == 1 ? "" : "s");
    if (d->count != d->last)
        text_printf(&t->r.reason, " (%" PRId64 " written, the nearest %" PRId64 " away)", d->count,
                    d->first);
}

static bool judge_memory(trial *t, const launch_report *report) {
    bool intact = true, spread = false;
    for (int i = 0; i < (int)t->setup->job.buffer_count; i++) {
        for (buffer_zone zone = 0; zone < ZONE_COUNT; zone++) {
            const damage *d = &report->damage[i][zone];
            if (d->count && intact)
                describe_damage(t, i, zone, d), intact = false;
            spread |= d->count && d->to_the_edge;
        }
    }
    if (spread && !t->on->tool) /* the next kernel must not inherit a damaged heap */
        runner_stop(t->on, false);
    return intact;
}

static void record_errors(result *r, const comparison *found) {
    r->max_rel_error = found->error;
    r->error_limit = found->limit;
    r->correlation = found->correlation;
    r->correlation_limit = found->least_correlation;
}

static bool compare_or_recall(const trial *t, tensor_set which, digest outputs, comparison *found,
                              tl_error *err) {
    workload *w = trial_workload(t, which);
    const input_set *inputs = &w->sets[which];
    const precision *declared = t->r.k->precision;
    if (verdict_cache_get(inputs, declared, outputs, found))
        return true;
    if (!workload_compare(w, which, t->on->outputs.data, declared, found, err))
        return false;
    if (comparison_passes(found))
        verdict_cache_put(inputs, declared, outputs, found);
    return true;
}

/* tlbench cannot tell every inexact step from an exact one, but the op can say which it has. */
static void suggest_ties(result *r, const expected *reference, const comparison *found) {
    const unsigned char *jumps = reference->tensors[found->tensor].jumps;
    const op_tensor *output = r->c->op->tensors[found->tensor].def;
    if (found->is_verified || !found->wrong || !jumps || jumps[found->worst] == JUMP_NONE ||
        output->ties)
        return;
    text_printf(&r->detail,
                "\nthe reference jumps there. If %s is rounded or chosen from inexact results, so "
                "that either side of a tie is right, add ",
                output->name);
    if (r->c->op->own->host)
        text_printf(&r->detail, "\"ties\": \"%s\" to OP", output->name);
    else
        text_printf(&r->detail, ".ties = true to %s", output->name);
    text_printf(&r->detail, " in %s. If equal inputs may come in any order, judge it with verify()",
                r->c->op->own->source);
}

/* Nor can it tell whether the digits far down a tail matter. */
static void suggest_scale(result *r, const expected *reference, const comparison *found) {
    const double negligible = 1e-5, tail = 1e-2;
    const expected_tensor *e = &reference->tensors[found->tensor];
    if (!found->look || !found->wrong || found->is_unfair ||
        reference->scaled & TENSOR_BIT(found->tensor) || OP_PLAIN_PATTERNS >> r->c->pattern & 1 ||
        r->c->pattern == PATTERN_TINY || e->flat[found->worst])
        return;
    double scale = expected_scale(e, found->worst);
    if (fabs(e->value[found->worst]) < tail && found->error * scale < negligible)
        text_printf(&r->detail,
                    "\nthe reference keeps its digits this close to 0. If a kernel need not, give "
                    "the op a scale in %s, such as the larger of 1 and the value's size",
                    r->c->op->own->source);
}

/* Nor whether an infinity is meant. */
static void suspect_reference(result *r, const output_view *out, const comparison *found) {
    if (!r->c->op->own || !found->wrong || found->worst < 0 || found->is_verified ||
        found->is_unfair || r->c->pattern == PATTERN_INF || expected_is_masked(out->reference))
        return;
    double value = out->reference->tensors[found->tensor].value[found->worst];
    double actual = dtype_get(out->dtype, out->actual, found->worst);
    if (isinf(value) && stands_for_infinity(out->dtype, value, actual))
        text_printf(&r->detail,
                    "\nif a finite value may stand for that infinity, as in a mask, write %.17g "
                    "in its place in the reference, in %s",
                    actual, r->c->op->own->source);
    else if (isinf(value))
        text_printf(&r->detail,
                    "\nif that infinity is not meant, a step of the reference overflows, "
                    "underflows or lacks a guard: mend it in %s",
                    r->c->op->own->source);
}

/* Nor whether the op ever meets masks or poles; nor, without a right answer to try, whether
 * `verify` would accept any on a hard pattern. */
static void suggest_patterns(result *r, const expected *reference, const comparison *found) {
    if (found->is_unfair || !found->wrong || !case_is_tentative(r->c))
        return;
    if (expected_is_masked(reference) || non_finite_is_tentative(r->c) ||
        (found->is_verified ? (reference->verified & ~reference->given) != 0
                            : expected_demands_infinity(reference, found->tensor, found->worst)))
        text_printf(&r->detail,
                    "\nif the op is not meant for such inputs, name '%s' among its "
                    "advisory_patterns in %s",
                    PATTERN_NAMES[r->c->pattern], r->c->op->own->source);
}

/* Nor whether a range is meant to be open. */
static void suggest_ranges(result *r, const comparison *found) {
    FOR_EACH_TENSOR (i, found->wrong && !found->is_unfair ? r->c->op->inputs : 0)
        if (range_values_apply(r->c, i))
            text_printf(&r->detail,
                        "\nif %s never comes so close to %s, narrow its entry in ranges, in %s",
                        r->c->op->tensors[i].def->name,
                        r->c->pattern == PATTERN_SATURATED ? "the ends of its range" : "0",
                        r->c->op->own->source);
}

/* Nor whether a near miss is the price of a longer chain of sums than the shapes show. */
static void suggest_terms(result *r, const comparison *found) {
    const double near_miss = 4;
    if (found->look && found->wrong && !found->is_unfair && found->error < near_miss * found->limit)
        text_printf(&r->detail,
                    "\nif long serial sums explain so small an error, give the op more `terms` or "
                    "a wider `tolerance` in %s",
                    r->c->op->own->source);
}

/* The first launch's poison in floats is NaN, which makes no finite error. */
static void mention_poison(result *r, const input_set *inputs, bool is_first) {
    FOR_EACH_TENSOR (i, inputs->unused.poisoned) {
        if (is_first && dtype_has_nan(r->c->tensors[i].dtype) && r->cause.kind != CAUSE_NAN)
            continue;
        bool is_declared = unused_is_declared(r->c);
        text_printf(&r->detail,
                    "\n%s holds poison where %s; multiplying that by 0 does not remove it",
                    r->c->op->tensors[i].def->name,
                    is_declared ? "the op says that it is unused" : "the reference never reads it");
    }
    if (inputs->unused.poisoned && !unused_is_declared(r->c))
        text_printf(&r->detail, "\nif such elements are always finite, add %s to %s",
                    r->c->op->own->host ? "`def unused(): return {}`"
                                        : "an .unused that marks none",
                    r->c->op->own->source);
}

static void describe_weakness(result *r, const comparison *found) {
    const char *name = r->c->op->tensors[found->tensor].def->name;
    if (found->all_nan)
        result_set(r, STATUS_SKIP, CAUSE_TOO_WEAK,
                   "too weak to count: the reference is NaN everywhere%s",
                   case_has_files(r->c) ? "" : "; do the op's inputs need `ranges`?");
    else if (found->too_weak && found->is_verified)
        result_set(r, STATUS_SKIP, CAUSE_TOO_WEAK,
                   "too weak to count: verify() accepts %s even with every element %s", name,
                   DTYPES[r->c->tensors[found->tensor].dtype].is_float ? "5% too large"
                                                                       : "off by one");
    else if (found->too_weak)
        result_set(r, STATUS_SKIP, CAUSE_TOO_WEAK,
                   "too weak to count: its tolerance would accept an output 5%% too large");
    else if (found->accepts_zeros)
        result_warn(r, "the op's verify() would also accept %s if it were all zeros", name);
}

static void describe_bias(result *r, const comparison *found) {
    text reason = {0};
    bias_describe(&found->bias, r->c->op->tensors[found->tensor].def->name,
                  r->c->tensors[found->tensor].dtype, &reason);
    result_set(r, STATUS_FAIL, CAUSE_BIASED, "%s", reason.data);
    text_append(&r->detail, "round to nearest wherever a value is narrowed; if it is cut off on "
                            "purpose, say 'precision: truncating'");
    text_free(&reason);
}

static void describe_lost(result *r, const comparison *found) {
    const char *name = r->c->op->tensors[found->tensor].def->name;
    r->cause = cause_about(CAUSE_MODIFIED, name);
    result_set(r, STATUS_FAIL, CAUSE_MODIFIED,
               "changes %" PRId64 " element%s of %s that the op leaves alone, from ", found->lost,
               found->lost == 1 ? "" : "s", name);
    element_format(r->c, found->tensor, found->worst, &r->reason);
}

static void describe_overwriting(result *r, int tensor) {
    const char *name = r->c->op->tensors[tensor].def->name;
    r->cause = cause_about(CAUSE_OVERWRITES, name);
    result_set(r, STATUS_FAIL, CAUSE_OVERWRITES, "overwrites %s, which it should add to: %s", name,
               text_string(&r->reason));
}

static bool judge_values(trial *t, const launch_request *request) {
    result *r = &t->r;
    bool repeats = request->inputs == SET_INPUTS && !digest_equal(t->verified, (digest){0});
    digest outputs = trial_output_digest(t);
    if (repeats && digest_equal(outputs, t->verified))
        return true;
    comparison found;
    tl_error err;
    if (!compare_or_recall(t, request->inputs, outputs, &found, &err)) {
        if (err.kind == ERROR_UNFIT)
            trial_fail(t, &err);
        else
            result_set(r, STATUS_SKIP, CAUSE_REFERENCE, "%s", err.message);
        return false;
    }
    if (found.lost) {
        describe_lost(r, &found);
        return false;
    }
    if (found.bias.direction) {
        record_errors(r, &found);
        describe_bias(r, &found);
        return false;
    }
    if (!comparison_passes(&found)) {
        const workload *w = trial_workload(t, request->inputs);
        const expected *reference = workload_judge_of(w, request->inputs, &found);
        output_view out =
            output_view_of(reference, found.tensor, t->on->outputs.data, r->k->precision);
        record_errors(r, &found);
        bool is_poisoned = t->setup->job.buffers[found.tensor].role == BUFFER_OUTPUT;
        diagnose_output(&out, &found,
                        is_poisoned ? request->poison[found.tensor][ZONE_INSIDE] : POISON_NONE, r);
        if (found.wrong && starting_value_is_lost(&out, found.worst))
            describe_overwriting(r, found.tensor);
        suggest_ties(r, reference, &found);
        suggest_scale(r, reference, &found);
        suggest_patterns(r, reference, &found);
        suggest_ranges(r, &found);
        suggest_terms(r, &found);
        suspect_reference(r, &out, &found);
        mention_poison(r, &w->sets[request->inputs], request->inputs == SET_INPUTS);
        t->is_unfair = found.is_unfair || (found.is_verified && case_is_tentative(r->c) &&
                                           pattern_is_advisory(r->c, NULL));
        return false;
    }
    if (repeats && t->on->info.is_simulated) /* in another build, or another order */
        return true;
    if (repeats) {
        result_warn(
            r, "its results differ from launch to launch, within tolerance (atomics, or a race)");
    } else if (request->inputs == SET_INPUTS) {
        t->verified = outputs;
        t->bias = found.bias;
        record_errors(r, &found);
        r->status = STATUS_PASS;
        describe_weakness(r, &found);
    }
    return true;
}

bool trial_judge(trial *t, const launch_request *request, const launch_report *report) {
    if (report->found.kind) {
        trial_fail_by_hazard(t, &report->found);
        return false;
    }
    if (report->cut_short) {
        judge_cut_short(t);
        return false;
    }
    if (report->unguarded)
        result_warn(&t->r, "accesses past the end go unseen: %s",
                    t->setup->job.buffers[0].measured
                        ? "the source uses .length(), which would count a guard behind a buffer"
                        : "a buffer is at the device's size limit, so no guard fits behind it");
    if (judge_memory(t, report) && judge_values(t, request))
        return true;
    /* Where nothing can tell whether the cap was hit, only cases too small to reach it gate. */
    if (status_is_failure(t->r.status) && t->on->info.loop_cap && !t->watches_loops &&
        work_of(t->r.c) >= (double)t->on->info.loop_cap)
        skip_for_loop_cap(t, "wrong, but large enough to have been cut short by");
    return false;
}
