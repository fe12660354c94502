#include "harness/report/compiled.h"

#include "base/shareable.h"
#include "harness/report/layout.h"

#include <string.h>

enum { LOG_LINES = 20 };

static const char *const BUILD_STATUS_NAMES[] = {"compiled", "build_error", "skip", "unavailable"};

static json_t *macros_json(const compiled_build *b) {
    json_t *macros = json_object();
    for (size_t i = 0; i < b->macro_count; i++)
        json_object_set_new(macros, b->macros[i].name, json_text(b->macros[i].value));
    return macros;
}

static json_t *figure_json(int64_t figure) {
    return figure < 0 ? json_null() : json_integer(figure);
}

json_t *report_compiled_value(const compiled_builds *builds) {
    json_t *all = json_array();
    for (const compiled_build *b = builds->items; b < builds->items + builds->count; b++)
        json_array_append_new(
            all,
            json_pack("{so ss ss so ss? so so ss so so so so so}", "kernel", json_text(b->k->name),
                      "backend", b->target->backend, "arch", b->target->arch, "compiler",
                      json_text(b->compiler), "dtype", b->is_build ? DTYPES[b->type].name : NULL,
                      "entry", json_text(b->entry), "defines", macros_json(b), "status",
                      BUILD_STATUS_NAMES[b->status], "reason", json_text(b->reason), "registers",
                      figure_json(b->registers), "shared_bytes", figure_json(b->shared_bytes),
                      "spill_bytes", figure_json(b->spill_bytes), "log", json_text(b->log)));
    shareable_json(all);
    return all;
}

static void print_row(const compiled_build *b, text *out) {
    const int64_t figures[] = {b->registers, b->shared_bytes, b->spill_bytes};
    text row = {0};
    text_printf(&row, "%-5s %-12s", DTYPES[b->type].name, BUILD_STATUS_NAMES[b->status]);
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        if (figures[i] < 0)
            text_printf(&row, "%10s", "-");
        else
            text_printf(&row, "%10lld", (long long)figures[i]);
    }
    text_printf(&row, "  %s", b->entry);
    for (const compiled_macro *m = b->macros; m < b->macros + b->macro_count; m++)
        if (m->varies)
            text_printf(&row, " %s=%s", m->name, m->value);
    layout_line(out, 2, "%s", row.data);
    text_free(&row);
}

static void print_heading(const compiled_build *first, const compiled_build *end, text *out) {
    text names = {0};
    for (const compiled_build *b = first; b < end; b++) {
        if (b->compiler && !strstr(text_string(&names), b->compiler)) {
            text_separate(&names, ", ");
            text_append(&names, b->compiler);
        }
    }
    layout_line(out, 0, names.length ? "%s for %s (%s)" : "%s for %s", first->k->name,
                first->target->arch, text_string(&names));
    text_free(&names);
}

/* The builds of one kernel for one target. A reason that they share is told once. */
static void print_group(const report_style *style, const compiled_build *first,
                        const compiled_build *end, text *out) {
    print_heading(first, end, out);
    if (first->is_build)
        layout_line(out, 2, "%-18s%10s%10s%10s  entry", "dtype status", "registers", "shared B",
                    "spilled B");
    for (const compiled_build *b = first; b < end && b->is_build; b++)
        print_row(b, out);
    for (const compiled_build *b = first; b < end; b++) {
        bool told = b->status == BUILD_COMPILED;
        for (const compiled_build *earlier = first; earlier < b; earlier++)
            told |= earlier->status == b->status && string_equal(earlier->reason, b->reason);
        if (!told)
            layout_line(out, 2, "%s: %s", BUILD_STATUS_NAMES[b->status], b->reason);
        if ((!told && b->status == BUILD_BROKEN) || style->verbose)
            layout_verbatim(out, 4, b->log, LOG_LINES);
    }
}

void report_compiled_table(const compiled_builds *builds, const report_style *style, text *out) {
    const compiled_build *end = builds->items + builds->count;
    size_t compiled = 0, total = 0;
    for (const compiled_build *first = builds->items, *b = first; first < end; first = b) {
        for (; b < end && b->k == first->k && b->target == first->target; b++) {
            compiled += b->status == BUILD_COMPILED;
            total += b->is_build;
        }
        print_group(style, first, b, out);
    }
    layout_line(out, 0, "%zu of %zu build%s compiled. Nothing was run, so no value was checked.",
                compiled, total, plural(total));
}
