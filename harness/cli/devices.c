#include "harness/cli/cli.h"

#include "harness/report/layout.h"

#include <inttypes.h>

static json_t *device_json(const runner *on) {
    const device_info *d = &on->info;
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
                  {"loop_cap", d->loop_cap}};
    json_t *object =
        json_pack("{ss ss so so so so sb sb sb}", "device", on->id, "backend", d->backend, "name",
                  json_text(d->name), "driver", json_text(d->driver), "compiler",
                  json_text(d->compiler), "arch", json_text(*d->arch ? d->arch : NULL), "software",
                  d->emulated, "has_f16", d->has_f16, "has_f64", d->has_f64);
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        json_object_set_new(object, limits[i].name, json_integer(limits[i].value));
    return object;
}

static json_t *device_set_json(const device_set *f) {
    json_t *devices = json_array(), *absent = json_array();
    for (size_t i = 0; i < f->runners.count; i++)
        json_array_append_new(devices, device_json(f->runners.items[i]));
    for (const absence *a = f->absent.items; a < f->absent.items + f->absent.count; a++)
        json_array_append_new(
            absent, json_pack("{ss so}", "name", a->name, "reason", json_text(a->why.message)));
    return json_pack("{so so}", "devices", devices, "unavailable", absent);
}

static void print_device(const runner *on, text *out) {
    enum { INDENT = 10 };
    const device_info *d = &on->info;
    layout_line(out, 0, "%-9s %s%s%s%s", on->id, d->name, *d->arch ? ", " : "", d->arch,
                d->emulated ? " (software)" : "");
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

static void print_device_set(const device_set *f, text *out) {
    for (size_t i = 0; i < f->runners.count; i++)
        print_device(f->runners.items[i], out);
    for (const absence *a = f->absent.items; a < f->absent.items + f->absent.count; a++)
        layout_line(out, 0, "%-9s unavailable: %s", a->name, a->why.message);
    if (f->absent.count)
        layout_line(out, 0, "`tlbench doctor` says what to do about those that are unavailable.");
}

int cli_devices(options *o) {
    device_choice choice;
    tl_error err;
    if (!cli_most_operands(o, 0, &err) || !cli_device_choice(o, &choice, &err))
        return cli_fail(EXIT_USAGE, &err);
    device_set f;
    text out = {0};
    cli_open_device_set(&choice, &f);
    bool named = choice.backends.count || choice.devices.count;
    int code = !f.runners.count || (named && f.absent.count) ? EXIT_NOT_RUN : EXIT_PASSED;
    if (cli_wants_json(o)) {
        code = cli_write_json(o, device_set_json(&f), code);
    } else {
        print_device_set(&f, &out);
        code = cli_write(o, &out, code);
    }
    device_set_close(&f);
    return code;
}
