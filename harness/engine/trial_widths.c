#include "harness/engine/trial_widths.h"

#include "harness/engine/trial_simulate.h"
#include "harness/model/device_variables.h"

#include <inttypes.h>
#include <string.h>

enum { NARROWEST = 8, NARROW_CASES_BESIDE_DEVICE = 4 };

static bool has_wrong_values(const result *r) {
    return r->status == STATUS_FAIL &&
           (cause_is_wrong_value(r->cause.kind) || r->cause.kind == CAUSE_UNWRITTEN);
}

static void blame_width(trial *t, int64_t right, int64_t wrong) {
    result *r = &t->r;
    const char *place = *t->simulation.subgroup_place ? t->simulation.subgroup_place : r->k->name;
    r->cause = cause_at(CAUSE_SUBGROUP, place);
    result_set(r, STATUS_FAIL, CAUSE_SUBGROUP,
               "%s: right with subgroups of %" PRId64 ", but wrong with %" PRId64 ": %s", place,
               right, wrong, text_string(&r->reason));
}

static bool is_right_on(trial *t, runner *other) {
    tl_error ignored; /* then nothing is known of that width */
    if (!runner_open(other, &ignored) || !kernel_runs_on(t->r.k, &other->info) ||
        !kernel_admits(t->r.k, t->r.c, &other->info, &ignored))
        return false;
    trial twin = trial_new(t->settings, other, t->w, t->r.c, t->r.k);
    twin.simulation.allowance = t->simulation.allowance;
    trial_simulate(&twin);
    bool is_right = twin.r.status == STATUS_PASS;
    t->simulation.steps += twin.simulation.steps;
    text_clear(&other->worker.output);
    trial_free(&twin);
    return is_right;
}

/* The device's own, unless the header allows only a narrower one. */
static int64_t width_of(const trial *t) {
    number variables[VARIABLE_COUNT];
    kernel_variables(t->r.k, t->r.c, &t->on->info, variables);
    return variables[VARIABLE_SUBGROUP_SIZE].integer;
}

void trial_compare_widths(trial *t) {
    if (t->r.status == STATUS_FAIL && width_of(t) != t->on->info.subgroup_size) {
        text_separate(&t->r.detail, "\n");
        text_printf(&t->r.detail, "it ran with subgroups of %" PRId64 ", as its header allows",
                    width_of(t));
    }
    if (!has_wrong_values(&t->r))
        return;
    runner *other = runner_other_width(t->on);
    if (!is_right_on(t, other))
        return;
    blame_width(t, other->info.subgroup_size, width_of(t));
    text_printf(&t->r.detail,
                "\nif it is meant for one width only, say 'require: subgroup_size == %" PRId64 "'",
                other->info.subgroup_size);
}

/* One of the two devices tries it. The first would build a portable kernel as CUDA. */
static bool may_depend_on_narrowness(const trial *t) {
    const kernel_text *source = &t->r.k->source;
    bool names_subgroups =
        strcasestr(source->text, "subgroup") || strstr(source->text, "sub_group");
    if (source->language == LANGUAGE_PORTABLE)
        return t->on->info.index == 1 && names_subgroups;
    return t->on->info.index == 0 && (names_subgroups || *t->simulation.subgroup_place) &&
           language_has_narrow_subgroups(source->language);
}

/* 0 if the header allows none. */
static uint32_t narrowest_allowed(const trial *t) {
    device_info narrow = t->on->info;
    tl_error ignored;
    narrow.subgroup_sizes = 0;
    for (narrow.subgroup_size = NARROWEST; narrow.subgroup_size < 32; narrow.subgroup_size *= 2)
        if (kernel_admits(t->r.k, t->r.c, &narrow, &ignored))
            return (uint32_t)narrow.subgroup_size;
    return 0;
}

void trial_try_narrow_subgroups(trial *t) {
    step_allowance allowance = t->simulation.allowance;
    if (t->r.status != STATUS_PASS || t->simulation.ran_ends || allowance.is_shallow ||
        (allowance.is_beside_device && allowance.rank >= NARROW_CASES_BESIDE_DEVICE) ||
        !may_depend_on_narrowness(t))
        return;
    uint32_t width = narrowest_allowed(t);
    int64_t own = width_of(t);
    if (!width || width == own)
        return;
    trial twin = trial_new(t->settings, t->on, t->w, t->r.c, t->r.k);
    allowance.most_steps = steps_allowed(t->settings, &allowance) * (uint64_t)own / width;
    allowance.is_shallow = true;
    twin.simulation = (simulated_trial){allowance, .narrow_width = width};
    trial_simulate(&twin);
    trial_excuse_advisory(&twin);
    if (has_wrong_values(&twin.r))
        blame_width(&twin, own, width);
    if (status_is_failure(twin.r.status) && twin.r.status != STATUS_BUILD_ERROR) {
        text_separate(&twin.r.detail, "\n");
        text_printf(&twin.r.detail,
                    "it shows with subgroups of %u, as Intel's, Arm's and software devices have "
                    "them; if it is not meant for those, add 'subgroup_size >= %" PRId64
                    "' to `require`",
                    width, own);
        result passed = t->r;
        twin.r.position = passed.position;
        t->r = twin.r;
        twin.r = passed;
    }
    trial_free(&twin);
}
