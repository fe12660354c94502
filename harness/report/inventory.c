#include "harness/report/inventory.h"

#include "harness/report/layout.h"
#include "harness/report/report.h"

#include <inttypes.h>

enum { INDENT = 10, LOG_LINES = 10 };

static const char *const STEP_NAMES[STEP_COUNT] = {"device", "compile", "answer", "timer"};
static const char *const HEALTH_NAMES[] = {
    [HEALTH_OK] = "ok", [HEALTH_FAILED] = "failed", [HEALTH_ABSENT] = "absent"};

static json_t *device_json(const present_device *device) {
    const device_info *d = &device->info;
    const struct {
        const char *name;
        int64_t value;
    } limits[] = {{"compute_units", d->compute_units},
                  {"subgroup_size", d->subgroup_size},
                  {"max_local", d->max_local},
                  {"max_groups", d->max_groups[0]},
                  {"max_shared", d->max_shared},
                  {"max_buffer", MIN(d->max_buffer, d->max_range)},
                  {"memory", d->memory},
                  {"cache", d->cache},
                  {"loop_cap", d->loop_cap},
                  {"watchdog_ms", (int64_t)(1000 * d->watchdog_s)},
                  {"cuda_version", d->cuda_version}};
    json_t *object = json_pack(
        "{ss ss so so so so sb sb sb sb}", "device", device->id, "backend", d->backend, "name",
        json_text(d->name), "driver", json_text(d->driver), "compiler", json_text(d->compiler),
        "arch", json_text(*d->arch ? d->arch : NULL), "software", d->emulated, "simulated",
        d->is_simulated, "has_f16", d->has_f16, "has_f64", d->has_f64);
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        json_object_set_new(object, limits[i].name, json_integer(limits[i].value));
    return object;
}

void report_inventory_json(const device_inventory *all, text *out) {
    json_t *devices = json_array(), *absent = json_array();
    for (size_t i = 0; i < all->present_count; i++)
        json_array_append_new(devices, device_json(&all->present[i]));
    for (const absent_device *a = all->absent; a < all->absent + all->absent_count; a++)
        json_array_append_new(
            absent, json_pack("{ss so}", "name", a->name, "reason", json_text(a->reason)));
    json_t *both = json_pack("{so so}", "devices", devices, "unavailable", absent);
    report_json_value(both, out);
    json_decref(both);
}

static void print_device(const present_device *device, text *out) {
    const device_info *d = &device->info;
    layout_line(out, 0, "%-9s %s%s%s%s", device->id, d->name, *d->arch ? ", " : "", d->arch,
                d->is_simulated ? " (simulated)"
                : d->emulated   ? " (software)"
                                : "");
    layout_line(out, INDENT, "driver    %s", d->driver);
    layout_line(out, INDENT, "compiler  %s", *d->compiler ? d->compiler : "none");
    layout_line(out, INDENT, "memory    %s, %s in one buffer", format_bytes((double)d->memory).text,
                format_bytes((double)MIN(d->max_buffer, d->max_range)).text);
    text units = {0};
    text_printf(&units, "%" PRId64, d->compute_units);
    if (d->subgroup_size)
        text_printf(&units, ", subgroups of %" PRId64, d->subgroup_size);
    layout_line(out, INDENT, "units     %s, %sf16 arithmetic, %sf64", units.data,
                d->has_f16 ? "" : "no ", d->has_f64 ? "" : "no ");
    text_free(&units);
    if (d->languages & LANGUAGE_BIT(LANGUAGE_PORTABLE))
        layout_line(out, INDENT,
                    "groups    up to %" PRId64 ", of %" PRId64 " threads and %s of shared memory",
                    d->max_groups[0], d->max_local, format_bytes((double)d->max_shared).text);
    if (d->loop_cap)
        layout_line(out, INDENT, "loop cap  %" PRId64 " iterations a thread", d->loop_cap);
}

void report_inventory_table(const device_inventory *all, text *out) {
    for (size_t i = 0; i < all->present_count; i++)
        print_device(&all->present[i], out);
    for (const absent_device *a = all->absent; a < all->absent + all->absent_count; a++)
        layout_line(out, 0, "%-9s unavailable: %s", a->name, a->reason);
    if (all->absent_count)
        layout_line(out, 0, "`tlbench doctor` says what to do about those that are unavailable.");
}

static json_t *finding_json(const checkup_finding *f) {
    json_t *steps = json_object(), *advice = json_array();
    for (checkup_step s = 0; s < STEP_COUNT; s++)
        json_object_set_new(steps, STEP_NAMES[s],
                            s > f->reached ? json_null() : json_boolean(s < f->reached));
    for (size_t i = 0; i < f->advice_count; i++)
        json_array_append_new(advice, json_text(f->advice[i]));
    return json_pack("{ss so ss so so so so}", "name", f->name, "device_name",
                     json_text(f->device_name), "status", HEALTH_NAMES[f->health], "steps", steps,
                     "problem", json_text(f->problem), "log", json_text(f->log), "advice", advice);
}

void report_checkup_json(const device_checkup *checkup, text *out) {
    json_t *all = json_array();
    for (size_t i = 0; i < checkup->count; i++)
        json_array_append_new(all, finding_json(&checkup->findings[i]));
    report_json_member("checks", all, out);
}

static void print_finding(const checkup_finding *f, text *out) {
    static const char *const PASSED[] = {"opens", "compiles", "gives the right answer"};
    static const char *const FAILED[STEP_COUNT] = {"", "a tiny kernel does not compile",
                                                   "a tiny kernel goes wrong", "the timer fails"};
    layout_line(out, 0, "%-9s %s: %s", f->name, HEALTH_NAMES[f->health],
                f->device_name ? f->device_name : f->problem);
    text passed = {0};
    for (checkup_step s = 0; s < MIN(f->reached, STEP_TIMER); s++) {
        text_separate(&passed, ", ");
        text_append(&passed, PASSED[s]);
    }
    if (f->reached == STEP_COUNT && f->launch_ns > 0)
        text_printf(&passed, ", times a launch at %s", format_time(f->launch_ns).text);
    if (f->device_name)
        layout_line(out, INDENT, "%s", text_string(&passed));
    if (f->device_name && f->reached < STEP_COUNT)
        layout_line(out, INDENT, "%s: %s", FAILED[f->reached], f->problem);
    layout_verbatim(out, INDENT + 2, f->log, LOG_LINES);
    for (size_t i = 0; i < f->advice_count; i++)
        layout_line(out, INDENT, "- %s", f->advice[i]);
    text_free(&passed);
}

void report_checkup_table(const device_checkup *checkup, text *out) {
    for (size_t i = 0; i < checkup->count; i++)
        print_finding(&checkup->findings[i], out);
    layout_line(out, 0, "%zu working device%s, %zu problem%s", checkup->working,
                plural(checkup->working), checkup->problems, plural(checkup->problems));
}
